import { extent } from "../charts/frame.js";
import { stepPath } from "../charts/steps.js";
import { addressOf } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, cellName, count, fixed, plural, points, spaced } from "../core/format.js";
import { OBJECTIVES, OPPOSITION, epochNotice, isWaiting, leagueNotice, pastEpoch, qdScore } from "../widgets/epoch.js";
import { eventList } from "../widgets/feeds.js";
import { icon } from "../widgets/icons.js";
import { card, figures, heading } from "../widgets/layout.js";
import { intervalBar, intervalText, personaAddress, scoreOf } from "../widgets/personas.js";
import { likeness } from "../widgets/portrait.js";
import { verdictCard } from "../widgets/verdict.js";
import { ROLES, SKILLS, glyph, rank } from "../widgets/roles.js";

const NEWS_MS = 8000;
const SPARK = { width: 100, height: 30 };

export function gridPage({ epoch }) {
  const holders = new Map();

  /** Remembers who is shown in each cell, and when that last changed under the viewer's eyes. */
  function noteChanges({ cells }) {
    for (const cell of cells) {
      const holder = cell.elite ? `elite ${cell.elite.persona.id}` : `candidate ${cell.candidates[0]?.persona.id}`;
      const known = holders.get(cellName(cell));
      if (known?.holder !== holder) holders.set(cellName(cell), { holder, since: known ? Date.now() : 0 });
    }
  }

  async function load() {
    const data = await get("console/grid", { epoch });
    noteChanges(data.overview);
    return data;
  }

  function view(data) {
    const { overview, history, events } = data;
    const column = ([role, { style, niche }]) =>
      h(
        "section.role",
        { class: role, "aria-label": capitalised(role) },
        h("header", h("h2", glyph(role), capitalised(role)), h("p", { title: style }, capitalised(niche))),
        SKILLS.map((skill) => {
          const isHere = (row) => row.role === role && row.skill === skill;
          return cellCard(
            overview.cells.find(isHere),
            history.filter(isHere),
            data,
            holders.get(cellName({ role, skill })).since,
          );
        }),
      );
    const log = h("a", { href: addressOf("activity") }, "All activity");
    return [
      overview.epoch === data.current_epoch && verdictCard(data.comparison, overview.pin, data.game),
      heading(
        overview.epoch ? `Epoch ${overview.epoch}` : "The grid",
        `Held-out ${OBJECTIVES[overview.objective]} ${OPPOSITION[data.game]}, with 95% intervals`,
        summary(data),
      ),
      epochNotice(data, ""),
      leagueNotice(data),
      h("div.roster", Object.entries(ROLES).map(column)),
      events.length > 0 && h("div.promotions", card({ title: "Latest promotions", tools: log }, eventList(events))),
    ];
  }

  return { title: () => "Grid", load, view };
}

function summary({ overview, learners, current_epoch: current }) {
  const rate = learners.reduce((sum, learner) => sum + learner.samples_per_second, 0);
  const isBreeding = rate > 0 && overview.epoch === current;
  return figures(
    ["QD-score", fixed(qdScore(overview), 2)],
    ["Cells filled", overview.cells.filter((cell) => cell.elite).length, `of ${overview.cells.length}`],
    ["Samples", count(overview.samples)],
    ["Learning", ...(isBreeding ? [count(60 * rate), "a minute"] : ["Idle"])],
  );
}

function cellCard(cell, history, data, changedAt) {
  const { overview } = data;
  const entry = cell.elite ?? cell.candidates[0];
  const isNews = Date.now() - changedAt < NEWS_MS;
  const waits = isWaiting(cell.elite, overview);
  const address = entry && personaAddress(entry.persona.id, waits ? entry.epoch : pastEpoch(data));
  // The figures lie above the card's link, so that they can be selected; a plain click on them opens it too.
  const onclick = ({ target }) => !target.closest("a") && getSelection().isCollapsed && location.assign(address);
  const tags = entry && [
    entry.persona.id === overview.pin?.id && h("span.tag", icon("pin"), "Pinned"),
    waits && h("span.tag", { title: "It waits to be scored in this epoch." }, `Epoch ${entry.epoch} score`),
    cell.elite ? isNews && h("span.tag.good", icon("up"), "New elite") : h("span.tag", "Candidate"),
  ];
  return h(
    "article.cell",
    { class: (!cell.elite || waits) && "open", "aria-label": cellName(cell), onclick: entry && onclick },
    h("header", rank(cell.skill), h("span.eyebrow", cell.skill), h("span.row", tags)),
    entry
      ? holder(entry, address, cell.elite && !waits && sparkline(history, data.posted))
      : h("p.empty", "Nobody yet"),
    isNews && h("i.flash", { key: changedAt }),
  );
}

function holder({ persona, standing }, address, spark) {
  const score = scoreOf(standing);
  const samples = score
    ? `${count(score.samples)} ${score.isHeldOut ? "held out" : "selecting"}`
    : plural(standing.samples, "sample");
  return [
    h("h3", h("a", { href: address }, persona.name)),
    h(
      "div.score",
      score ? h("strong", points(score.mean), h("small", "%")) : h("span.soft", "Awaits its first block"),
      spark,
    ),
    score && intervalBar(score),
    h("p.evidence", h("span", score && intervalText(score)), h("span", samples)),
    likeness(persona.id),
    h(
      "dl.parts",
      [
        ["Gun", spaced(persona.gun)],
        ["Mover", spaced(persona.mover)],
        ["Gen", count(persona.generation)],
      ].map(([label, value]) => h("div", h("dt", label), h("dd", value))),
    ),
  ];
}

function sparkline(history, samples) {
  const [low, high] = extent(
    history.map((row) => row.score).filter((score) => score !== null),
    0.1,
  );
  const place = (row) => [
    (SPARK.width * row.samples) / (samples || 1),
    row.score === null ? null : (SPARK.height * (high - row.score)) / (high - low),
  ];
  return h(
    "svg.spark",
    { viewBox: `0 0 ${SPARK.width} ${SPARK.height}`, preserveAspectRatio: "none", "aria-hidden": true },
    h("path", { d: stepPath(history.map(place), SPARK.width) }),
  );
}
