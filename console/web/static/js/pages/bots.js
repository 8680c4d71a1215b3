import { addressOf, amendAddress } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, fixed, moment, percent, plural, spaced } from "../core/format.js";
import { refresh } from "../core/navigation.js";
import { when } from "../widgets/feeds.js";
import { select } from "../widgets/fields.js";
import { icon } from "../widgets/icons.js";
import { card, figures, heading, notice, sentence, table } from "../widgets/layout.js";
import { intervalBar, intervalText, watchLink } from "../widgets/personas.js";

const versionOf = ({ content_hash: hash }) => hash.slice(0, 8);

export function botsPage({ gauntlet }) {
  function choose(id) {
    gauntlet = id;
    amendAddress("bots", { gauntlet });
    refresh();
  }

  function versionsCard({ runs, shown }) {
    const button = (run) =>
      h(
        "button.choice",
        { "aria-pressed": run.id === shown.id, onclick: () => choose(run.id) },
        h("code", versionOf(run)),
      );
    const columns = [
      ["Version", (run) => [button(run), " ", !run.finished && h("span.tag", "cut short")], "wraps"],
      ["Share", (run) => percent(run.share), "number"],
      ["", (run) => intervalBar({ ...run, mean: run.share }), "wide accent"],
      ["Even skill", (run) => fixed(run.even_skill, 2), "number roomy"],
      ["When", (run) => when(run.time), "number soft"],
    ];
    return card(
      { title: "Versions", about: "By a hash of the content. The opponents may differ from one gauntlet to the next." },
      table("Versions", columns, runs, (run) => run.id),
    );
  }

  function view(data) {
    const { bots, shown } = data;
    if (!shown) {
      return [
        heading("Gauntlets", "Where your bot is weak, version by version"),
        notice("None yet. Run ", h("code", "personas gauntlet FOLDER"), " on your bot, and it appears here."),
      ];
    }
    const onchange = ({ target }) => choose(bots.find(({ name }) => name === target.value).latest);
    return [
      heading(
        "Gauntlets",
        "Where your bot is weak. Shares are its own, with 95% intervals.",
        select(
          { class: "bounded", "aria-label": "Bot", value: shown.name, onchange },
          bots.map(({ name }) => [name, name]),
        ),
      ),
      summaryCard(data),
      h("div.halves", opponentsCard(data), h("div.stack", findingsCard(data), versionsCard(data))),
    ];
  }

  return { title: () => "Gauntlets", load: () => get("console/bots", { gauntlet }), view };
}

function summaryCard({ shown, description, changes }) {
  const { name, time, rounds, seed, rows, even, finished } = shown;
  const battles = rows.reduce((sum, row) => sum + row.shares.length, 0);
  return card(
    {
      title: `${name}, version ${versionOf(shown)}`,
      about: `${moment(time)}: ${plural(battles, "battle")} of ${plural(rounds, "round")}, seed ${seed}${finished ? "" : ", cut short"}`,
    },
    h(
      "div.stack",
      figures(
        ["Share", percent(shown.share), intervalText(shown)],
        ["Opponents beaten", rows.filter((row) => row.low > 0.5).length, `of ${rows.length}, clearly`],
        ["Even skill", fixed(even?.skill, 2), even && `against ${even.persona}`],
      ),
      h(
        "div",
        [description && `Its style: ${description}.`, even?.text, ...changes].map(
          (line) => line && h("p.prose", sentence(line)),
        ),
      ),
    ),
  );
}

function opponentsCard({ shown: { id, rows }, recordings }) {
  const watch = ({ recording, opponent }) =>
    recordings.includes(recording)
      ? watchLink(addressOf("replay", { trial: id, recording }), `the battle against ${opponent}`)
      : h("span.soft", { title: "Its recording is not beside this archive." }, "–");
  const columns = [
    ["Opponent", (row) => [row.opponent, h("small.under-figure", capitalised(row.description))], "wraps"],
    ["Share", (row) => [percent(row.share), h("small.under-figure", intervalText(row))], "number"],
    ["", (row) => intervalBar({ ...row, mean: row.share }), "accent roomy"],
    ["Watch", watch, "number"],
  ];
  return card(
    { title: "Opponents", about: "Worst first" },
    table("Opponents", columns, rows, (row) => `${row.opponent} ${row.identity}`),
  );
}

function findingsCard({ shown: { id, findings }, recordings }) {
  function sighting({ recording, round, turn, text }) {
    const place = `Round ${round}, turn ${turn}`;
    const address = addressOf("replay", { trial: id, recording, round, turn });
    return h("small", recordings.includes(recording) ? h("a", { href: address }, place) : place, `: ${text}.`);
  }
  const item = ({ topic, weak, text, points, moment: seen }) =>
    h(
      "li",
      icon(weak ? "alert" : "dot", weak ? "bad" : "soft"),
      h(
        "div",
        h("b", capitalised(spaced(topic)), points >= 0.5 && `: about ${fixed(points, points < 10 ? 1 : 0)} points`),
        h("p.prose", { class: !weak && "soft" }, sentence(text)),
        seen && (weak || points >= 0.5) && sighting(seen),
      ),
      weak && h("span", h("span.tag.bad", "weak")),
    );
  return (
    findings.length > 0 &&
    card(
      { title: "Diagnosis", about: "The points are what a cure might gain. They overlap, and do not add up." },
      h("ul.events", findings.toSorted((one, other) => other.weak - one.weak).map(item)),
    )
  );
}
