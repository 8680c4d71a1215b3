import { benchmarkChart, hardestFor } from "../charts/league.js";
import { addressOf } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, count, percent, plural, points } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { panelChange } from "../widgets/feeds.js";
import { select } from "../widgets/fields.js";
import { card, empty, heading, notice, table } from "../widgets/layout.js";
import {
  fightAddress,
  fightLink,
  intervalBar,
  intervalText,
  leadOf,
  leadText,
  personaAddress,
  personaLink,
  toneOf,
} from "../widgets/personas.js";
import { unseenCard } from "../widgets/unseen.js";

const FIRST_PANELS = 3;
const VERDICTS = { good: "Stronger", bad: "Weaker", soft: "No clear change" };
const LEAGUE = h("code", "personas league");

export function progressPage() {
  let since = null;
  let isEveryPanelShown = false;

  function benchmarkCard({ league: { epochs }, latest_soak: began }) {
    const measured = epochs.filter((each) => each.benchmark);
    if (!measured.length) {
      return card(
        { title: "Against the benchmark" },
        empty("No champion has met the benchmark opponents yet. A soak measures it as it ends, and so does ", LEAGUE),
      );
    }
    const [latest, earlier] = [measured.at(-1), measured.slice(0, -1)];
    const wasOver = ({ epoch }) => epochs.some((next) => next.epoch > epoch && next.started <= began);
    const atStart = earlier.find((each) => each.started <= began && !wasOver(each));
    // The epoch in which the soak began shows its last champion, whom that soak may have bred.
    const beforeSoak = atStart?.champion.created < began ? atStart : earlier.findLast(wasOver);
    const baseline = earlier.find((each) => each.epoch === since) ?? beforeSoak ?? earlier[0];
    const option = (each) => [each.epoch, `Since epoch ${each.epoch}${each === beforeSoak ? ", before the soak" : ""}`];
    const onchange = ({ target }) => {
      since = Number(target.value);
      redraw();
    };
    return card(
      {
        title: "Against the benchmark",
        about: began && `The latest soak began ${ago(began)}.`,
        tools: baseline && select({ "aria-label": "Since", value: baseline.epoch, onchange }, earlier.map(option)),
      },
      h(
        "div.stack",
        verdict(latest, baseline),
        benchmarkChart(measured, baseline),
        latest !== epochs.at(-1) &&
          notice(`The champion of epoch ${epochs.at(-1).epoch} is not measured yet: `, LEAGUE, " does that now."),
      ),
    );
  }

  function panelsCard({ epochs }) {
    const changed = epochs.filter(({ joined, left }) => joined.length || left.length).reverse();
    const showAll = () => {
      isEveryPanelShown = !isEveryPanelShown;
      redraw();
    };
    function panel({ epoch, started, joined, left }) {
      const champion = epochs.find((each) => each.epoch === epoch - 1)?.champion;
      const newcomer = ({ persona, text }) => {
        const { name, reason } = panelChange(text);
        return h(
          "li.row.apart",
          h("div", persona ? h("a.name", { href: personaAddress(persona) }, name) : h("b", name), h("small", reason)),
          persona && champion && fightLink(persona, champion.id, `${name} against ${champion.name}`),
        );
      };
      return h(
        "li",
        { key: epoch },
        h("h3.eyebrow", `Epoch ${epoch}, ${ago(started)}`),
        h("ul.newcomers", joined.map(newcomer)),
        left.length > 0 && h("small.soft", `Left: ${left.map(({ text }) => text).join(", ")}`),
      );
    }
    return card(
      {
        title: "Who joined the panel",
        about: "Each can be watched against the outgoing champion",
        tools:
          changed.length > FIRST_PANELS &&
          h("button.button", { "aria-expanded": isEveryPanelShown, onclick: showAll }, `All ${changed.length} epochs`),
      },
      changed.length
        ? h("ol.steps", changed.slice(0, isEveryPanelShown ? Infinity : FIRST_PANELS).map(panel))
        : empty("Nobody yet. A league changes the panel once an epoch has stopped paying."),
    );
  }

  const view = (data) => [
    heading("Progress", "Each epoch’s champion on one scale: frozen opponents that nothing is selected on"),
    data.league.epochs.length
      ? [
          unseenCard(data.league),
          h(
            "div.halves",
            h("div.stack", benchmarkCard(data), data.game !== "melee" && opponentsCard(data.league)),
            h(
              "div.stack",
              data.game === "melee"
                ? opponentsCard(data.league)
                : [crossTableCard(data.league), panelsCard(data.league)],
            ),
          ),
          epochsCard(data.league),
        ]
      : notice("The archive is empty. Run ", h("code", "personas soak"), " and this page fills by itself."),
  ];

  return { title: () => "Progress", load: () => get("console/league"), view };
}

function verdict(latest, baseline) {
  const { champion, benchmark } = latest;
  const isSame = baseline?.champion.id === champion.id;
  const lead = baseline && !isSame && leadOf(benchmark, baseline.benchmark);
  return h(
    "div.verdict-line",
    h("a.headline", { href: fightAddress(champion.id, hardestFor(latest)) }, percent(benchmark.mean)),
    h(
      "div",
      h(
        "p",
        lead && [h("b", { class: toneOf(lead) }, VERDICTS[toneOf(lead)]), ": ", leadText(lead)],
        isSame && [h("b", "No change"), `: it was the champion in epoch ${baseline.epoch} too`],
        !baseline && "The first measurement. The next epoch’s will show what was gained.",
      ),
      h("p.soft", personaLink(champion), `, ${intervalText(benchmark)} over ${plural(benchmark.samples, "battle")}`),
    ),
  );
}

const scoreLink = (score, champion, opponent, opponentName = opponent, digits = 1) =>
  h(
    "a",
    {
      href: fightAddress(champion.id, opponent),
      title: `${intervalText(score)} over ${plural(score.samples, "battle")}. Watch ${champion.name} against ${opponentName}.`,
    },
    percent(score.mean, digits),
  );

function opponentsCard({ epochs }) {
  const latest = epochs.findLast((each) => each.benchmark);
  if (!latest) return null;
  const columns = [
    ["Opponent", ([name]) => name, "wraps"],
    ["Share", ([name, score]) => scoreLink(score, latest.champion, name), "number"],
    ["", ([, score]) => intervalBar(score), "wide accent"],
    ["95% interval", ([, score]) => intervalText(score), "number soft roomy"],
  ];
  const rows = Object.entries(latest.by_opponent).toSorted(([, one], [, other]) => one.mean - other.mean);
  return card(
    { title: "By benchmark opponent", about: `${latest.champion.name}, hardest first. Each share opens a fight.` },
    table("Benchmark opponents", columns, rows, ([name]) => name),
  );
}

function epochsCard({ epochs }) {
  const columns = [
    ["Epoch", ({ epoch }) => h("a", { href: addressOf("", { epoch }), "aria-label": `Grid of epoch ${epoch}` }, epoch)],
    ["Champion", ({ champion, epoch }) => (champion ? personaLink(champion, epoch) : "–")],
    ["Samples", ({ samples }) => count(samples), "number roomy"],
    ["Benchmark", (e) => (e.benchmark ? scoreLink(e.benchmark, e.champion, hardestFor(e)) : "–"), "number"],
    ["95% interval", ({ benchmark }) => benchmark && intervalText(benchmark), "number soft roomy"],
  ];
  return card(
    { title: "Champions" },
    table("Champions", columns, epochs.toReversed(), ({ epoch }) => epoch),
  );
}

function crossTableCard({ champions, cross_table: pairings }) {
  function entry(row, column) {
    const met = (one, other) => pairings.find(({ first, second }) => first === one.id && second === other.id)?.score;
    const [own, theirs] = [met(row, column), met(column, row)];
    const score = own ?? (theirs && { ...theirs, mean: 1 - theirs.mean, low: 1 - theirs.high, high: 1 - theirs.low });
    if (!score) return h("span.soft", row === column ? "" : "–");
    return h(
      "div.pairing",
      { class: toneOf({ low: score.low - 0.5, high: score.high - 0.5 }) },
      scoreLink(score, row, column.id, column.name, 0),
      h("small", `±${points((score.high - score.low) / 2, 0)}`),
    );
  }
  const label = ({ id, name }) =>
    h("a.name", { href: personaAddress(id) }, h("span.roomy", name.split("#")[0]), `#${id}`);
  const columns = [
    ["", label],
    ...champions.map((column) => [`#${column.id}`, (row) => entry(row, column), "centred"]),
  ];
  return card(
    { title: "Champion against champion", about: "The row’s share, newest first. Colour marks a clear win or loss." },
    champions.length > 1
      ? table("Cross-table", columns, champions, ({ id }) => id)
      : empty("This needs two champions, so it begins in the second epoch."),
  );
}
