import { lossChart } from "../charts/losses.js";
import { addressOf } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, percent, plural, points } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { breakable, card, headline, table } from "../widgets/layout.js";
import { intervalText, leadText, toneOf, watchLink } from "../widgets/personas.js";
import { asLead, trialPage } from "../widgets/trials.js";
import { unseenCard } from "../widgets/unseen.js";

const FIRST_OPPONENTS = 12;
const LOSSES = {
  bullets: ["Bullet damage", ["bullet_damage"]],
  kills: ["Kills", ["bullet_kill_bonus"]],
  survival: ["Survival", ["survival", "last_survivor_bonus"]],
  ramming: ["Ramming", ["ram_damage", "ram_kill_bonus"]],
};
const VERDICTS = { good: "better than", bad: "worse than", soft: "not clearly different from" };

export function laddersPage({ trial }) {
  let isEveryOpponentShown = false;

  function showAll() {
    isEveryOpponentShown = !isEveryOpponentShown;
    redraw();
  }

  function costliestCard({ entries: [lead, ...others] }, { id, recordings }) {
    const worst = 1 - lead.rows[0].share;
    const watch = ({ recording, opponent }) =>
      recordings.includes(recording) &&
      watchLink(addressOf("replay", { trial: id, recording }), `a fight against ${opponent}`);
    function rival({ name, rows }) {
      const shares = new Map(rows.map((row) => [row.opponent, row.share]));
      return [name, (row) => percent(shares.get(row.opponent)), "number soft ample rival"];
    }
    const columns = [
      ["Opponent", (row) => breakable(row.opponent), "wraps"],
      ["Share", (row) => percent(row.share), "number"],
      ["Lost to", (row) => lossBar(row.lost_to, worst), "wide"],
      ...others.map(rival),
      ["", watch, "number"],
    ];
    const toggle = { "aria-expanded": isEveryOpponentShown, onclick: showAll };
    return card(
      {
        title: "Who costs most",
        about: `The share that ${lead.name} takes from each, and what it lost the rest to`,
        tools: lead.rows.length > FIRST_OPPONENTS && h("button.button", toggle, `All ${count(lead.rows.length)}`),
      },
      table(
        "Costliest opponents",
        columns,
        lead.rows.slice(0, isEveryOpponentShown ? Infinity : FIRST_OPPONENTS),
        (row) => row.opponent,
      ),
    );
  }

  return trialPage(
    {
      section: "ladders",
      kind: "ladder",
      title: "Ladders",
      about: "The mean share over other people’s bots, as the rumbles score it",
      command: "personas ladder WHO --against PATH",
      lead: { load: () => get("console/league"), view: ({ league }) => unseenCard(league) },
      summary,
      details: (report, about) => h("div.thirds", costliestCard(report, about), lossesCard(report.entries[0])),
    },
    trial,
  );
}

function summary({ entries, differences, failures, battles, rounds, finished, interval_over: over }) {
  const entry = (each) => headline(percent(each.share), h("b", each.name), `95% interval ${intervalText(each)}`);
  const difference = (each) =>
    h(
      "p.prose",
      `${each.first} is `,
      h("b", { class: toneOf(each) }, VERDICTS[toneOf(each)]),
      ` ${each.second}: ${leadText(asLead(each))}.`,
    );
  const failed = [...new Set(failures.map(({ opponent }) => opponent))];
  return [
    h("div.entries", entries.map(entry)),
    differences.length > 0 && h("div", differences.map(difference)),
    h(
      "small.soft.prose",
      `${finished ? "Over" : "So far, over"} ${plural(entries[0].rows.length, "opponent")}, `,
      `from ${plural(battles, "battle")} of ${plural(rounds, "round")}${entries.length > 1 ? " each" : ""}. `,
      over === "opponents" && "With one battle against each, an interval includes how the opponents differ. ",
      failed.length > 0 && `Battles against ${failed.join(", ")} failed, and are left out.`,
    ),
  ];
}

const lossesOf = (lostTo) =>
  Object.entries(LOSSES).map(([kind, [label, parts]]) => ({
    kind,
    label,
    size: parts.reduce((sum, part) => sum + (lostTo[part] ?? 0), 0),
  }));

function lossBar(lostTo, whole) {
  const losses = lossesOf(lostTo);
  const words = losses.map(({ label, size }) => `${label} ${points(size)}`).join(", ");
  return h(
    "span.losses",
    { role: "img", "aria-label": words, title: words },
    losses.map(({ kind, size }) => h("i", { class: kind, style: { width: `${(100 * size) / (whole || 1)}%` } })),
  );
}

const lossesCard = (lead) =>
  card(
    { title: "Where the points go", about: `${lead.name} loses ${points(1 - lead.share)} points of 100` },
    h(
      "div.stack",
      lossBar(lead.lost_to, 1 - lead.share),
      h(
        "ul.legend",
        lossesOf(lead.lost_to).map(({ kind, label, size }) =>
          h("li", h("i", { class: kind }), label, h("b", points(size))),
        ),
      ),
      lead.rows.length > 1 && [
        lossChart(lead),
        h("small.soft", "On the dashed line, every opponent would cost the same."),
      ],
    ),
  );
