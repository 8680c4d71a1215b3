import { lineageGraph } from "../charts/lineage.js";
import { addressOf } from "../core/address.js";
import { get, save } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, count, fixed, geneValue, moment, percent, plural, signed, spaced } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { actionButton } from "../widgets/actions.js";
import { OBJECTIVES } from "../widgets/epoch.js";
import { sampleTable } from "../widgets/feeds.js";
import { segments } from "../widgets/fields.js";
import { geneReading, genomeByPart } from "../widgets/genome.js";
import { icon } from "../widgets/icons.js";
import { card, empty, figures, heading, notice, table } from "../widgets/layout.js";
import { milestoneList } from "../widgets/milestones.js";
import { intervalBar, intervalText, personaAddress, personaLink, roleOf, scoreOf } from "../widgets/personas.js";
import { clearPinButton, pinButton } from "../widgets/pin.js";
import { portraitOf, trackPicture } from "../widgets/portrait.js";
import { ROLES, glyph } from "../widgets/roles.js";

const FIRST_ANCESTORS = 12;
const MORE_ANCESTORS = 200;
const MOST_OPPONENTS = 30;
const GENE_FILTERS = [
  ["changed", "Changed"],
  ["active", "In use"],
  ["all", "All"],
];

const OPPONENT_COLUMNS = [
  ["Opponent", ({ opponent, weight }) => (weight > 1 ? `${opponent} ×${weight}` : opponent), "wraps"],
  ["Share", (record) => percent(record.share), "number"],
  ["", (record) => intervalBar({ mean: record.share }), "wide"],
  ["Survival", (record) => percent(record.survival, 0), "number roomy"],
  ["Distance", (record) => count(record.distance), "number roomy"],
  ["Power", (record) => fixed(record.power, 2), "number roomy"],
  ["Samples", (record) => count(record.samples), "number"],
];
const LIVE_COLUMNS = [
  ["Opponent", (record) => record.opponent || "(not named)", "wraps"],
  ["Battles", (record) => count(record.battles), "number"],
  ["Share", (record) => percent(record.share), "number"],
  ["Rounds won", (record) => `${count(record.rounds_won)} of ${count(record.rounds)}`, "number"],
  ["Skipped turns", (record) => count(record.skipped_turns), "number roomy"],
];

export function personaPage({ id, epoch }) {
  let who = id;
  let geneFilter = "active";
  let lineage = null;
  let milestones = null;

  async function load() {
    const data = await get("console/persona", { who, epoch });
    who = data.profile.persona.id; // An address may name a cell; the page stays with whoever held it then.
    milestones ??= await get("console/milestones", { who });
    if (!lineage) await trace([], FIRST_ANCESTORS);
    return data;
  }

  // Ancestors never change, so they are fetched and drawn once, however deep the lineage goes.
  async function trace(known, limit) {
    const page = await get("personas/lineage", { who, limit, skip: known.length || null });
    const ancestors = [...known, ...page.ancestors];
    lineage = { ancestors, complete: page.complete, graph: lineageGraph(ancestors) };
  }

  function lineageCard() {
    const older = () => trace(lineage.ancestors, MORE_ANCESTORS);
    return card(
      {
        title: "Lineage",
        about: milestones.length > 0 && "The steps that gained most, with their largest changes",
      },
      milestones.length > 0 && [milestoneList(milestones), h("h3.eyebrow", "Every step")],
      h("small.soft", "Youngest first. A dashed line leads to a crossover’s second parent."),
      lineage.graph,
      !lineage.complete && actionButton({ id: "older", label: "Show older ancestors", symbol: "down", action: older }),
    );
  }

  function genomeCard({ genes, profile, parents }) {
    const inParent = new Map(profile.changes.map((change) => [change.gene, change.old]));
    const isChanged = (gene) => inParent.has(gene.name) || gene.value !== gene.default;
    const shown = genes.filter(
      (gene) => geneFilter === "all" || (gene.active && (geneFilter === "active" || isChanged(gene))),
    );
    const other = (gene, value) => (value === gene.value ? h("span.same", "same") : geneValue(value));
    const filter = segments("Genes shown", GENE_FILTERS, geneFilter, (value) => {
      geneFilter = value;
      redraw();
    });
    const cells = (gene) => [
      geneReading(gene, gene.value),
      parents.length ? other(gene, inParent.get(gene.name) ?? gene.value) : "–",
      other(gene, gene.default),
    ];
    return card(
      { title: "Genome", about: `${shown.length} of ${plural(genes.length, "gene")}`, tools: filter },
      shown.length
        ? genomeByPart(shown, ["Value", "Parent", "Default"], cells)
        : empty("Every gene in use has its default value."),
    );
  }

  const view = (data) => [
    header(data),
    standingCard(data),
    epochLinks(data),
    h(
      "div.halves",
      h(
        "div.stack",
        h("div.stack", { class: roleOf(data.profile.persona) }, styleCard(data), opponentsCard(data.profile)),
        lineageCard(),
        samplesCard(data),
        liveCard(data.profile),
      ),
      genomeCard(data),
    ),
  ];

  return { title: (data) => data.profile.persona.name, load, view };
}

function header({ profile: { persona, elite }, file: contents, parents, pin }) {
  const role = roleOf(persona);
  const isPinned = pin?.id === persona.id;
  const file = () =>
    save(new Blob([`${JSON.stringify(contents, null, 2)}\n`]), `${persona.name.toLowerCase().replace(" #", "-")}.json`);
  return heading(
    [
      glyph(role),
      persona.name,
      elite && h("span.tag.toned", { class: role }, "Elite"),
      isPinned && h("span.tag", icon("pin"), "Pinned"),
    ],
    [
      `Generation ${persona.generation}, made by ${spaced(persona.emitter)}`,
      parents.map((parent, index) => [index ? " and " : " from ", personaLink(parent)]),
      `. Finder: ${persona.finder}, ${moment(persona.created)}.`,
    ],
    h(
      "div.row",
      h(
        "a.button.primary",
        { href: addressOf("replay", { first: persona.name, second: "default" }) },
        icon("play"),
        "Watch",
      ),
      h(
        "a.button",
        { href: addressOf("compare", { first: persona.name, second: parents[0]?.name }) },
        icon("compare"),
        "Compare",
      ),
      h("button.button", { onclick: file }, icon("download"), "Download"),
      isPinned ? clearPinButton() : pinButton(() => persona.id),
    ),
  );
}

function epochLinks({ profile: { persona }, epoch, fought_in: epochs, pruned, is_waiting: isWaiting, lacks }) {
  const others = epochs.filter((other) => other !== epoch);
  const link = (other, index) => [
    index ? ", " : " ",
    h("a", { href: personaAddress(persona.id, other) }, `epoch ${other}`),
  ];
  return [
    lacks && notice(`It cannot fight here: ${lacks}.`),
    isWaiting && notice("It keeps its cell from an earlier epoch, and waits to be scored against the new panel."),
    pruned &&
      epochs.includes(epoch) &&
      notice(`The samples of epoch ${epoch} were pruned. These totals remain, but no battle can be replayed.`),
    others.length > 0 && notice("It has a standing in", others.map(link), " too."),
  ];
}

function standingCard({
  profile: { persona, standing },
  epoch,
  objective,
  current_epoch: current,
  fought_in: epochs,
  pruned,
  recruits,
  on_map: onMap,
}) {
  const juryScore = onMap?.shown && ["On the style map", percent(onMap.shown.mean), intervalText(onMap.shown)];
  const jury = juryScore ? " The style map’s score is from held-out battles against its jury alone." : "";
  if (!standing) {
    const reason = pruned
      ? `The samples of epoch ${epoch ?? persona.epoch} were pruned, and it had not finished a block there.`
      : `It has fought no samples${epoch ? ` in epoch ${epoch}` : ""}. A soak scores the personas that it breeds or is given.`;
    return card({ title: "Standing", about: jury }, juryScore && figures(juryScore), empty(reason));
  }
  const isLast = epoch !== current && epoch === epochs.at(-1);
  const score = scoreOf(standing);
  const basis = score?.isHeldOut
    ? `Its ${OBJECTIVES[objective]} comes from ${count(score.samples)} held-out samples, which played no part in choosing it.`
    : score
      ? "It has no held-out block, so its score on the panel comes from selecting samples, and flatters it."
      : "It has not met the whole panel.";
  const panel = recruits ? ` The panel holds ${plural(recruits, "bred opponent")}, which lowers its scores.` : "";
  return card(
    { title: `Standing in epoch ${epoch}${isLast ? ", its last" : ""}`, about: basis + panel + jury },
    figures(
      ...(score || !juryScore ? [["Score", percent(score?.mean), score && intervalText(score)]] : []),
      ...(juryScore ? [juryScore] : []),
      ["Samples", count(standing.samples), plural(standing.blocks + standing.held_out_blocks, "block")],
      ["Role", capitalised(standing.role), ROLES[standing.role].niche],
      ["In its role", percent(standing.in_role, 0), "of battles"],
      ["Distance", signed(standing.distance, 0), "px on neutral"],
      ["Power", signed(standing.power, 2), "on neutral"],
      ["Gun", spaced(persona.gun)],
      ["Mover", spaced(persona.mover)],
    ),
  );
}

function styleCard({ profile: { persona, measures }, description, measure_help: help }) {
  const reading = ([name, value]) => [
    h("dt", { title: help[name] }, capitalised(spaced(name))),
    h("dd", fixed(value, Math.abs(value) < 20 ? 2 : 0)),
  ];
  return card(
    {
      title: "How it plays",
      about: capitalised(description ?? portraitOf(persona.id)?.description ?? ""),
    },
    h("div.manner", trackPicture(persona.id), h("dl", Object.entries(measures).map(reading))),
    h("small.soft", "Its track in the first 15 seconds against orbiter, whose own is grey."),
  );
}

function opponentsCard({ opponents }) {
  const isLong = opponents.length > MOST_OPPONENTS; // as on a ladder
  const shown = isLong
    ? opponents.toSorted((one, other) => one.share - other.share).slice(0, MOST_OPPONENTS)
    : opponents;
  const which = isLong ? `. These are the costliest ${MOST_OPPONENTS} of ${count(opponents.length)}.` : "";
  const weights = shown.some(({ weight }) => weight > 1) ? ", with × for a weight in its score" : "";
  return (
    opponents.length > 0 &&
    card(
      { title: "Results by opponent", about: `Over all of its samples, selecting and held out${weights}${which}` },
      table("Opponents", OPPONENT_COLUMNS, shown, (record) => record.opponent),
    )
  );
}

const samplesCard = ({ samples }) =>
  samples.length > 0 && card({ title: "Latest samples" }, sampleTable(samples, { withPersona: false }));

const liveCard = ({ live }) =>
  card(
    { title: "Live record", about: "Battles on a Tank Royale server. They never promote." },
    live.length
      ? table("Live record", LIVE_COLUMNS, live, (record) => record.opponent)
      : empty("None yet. Pin it and run ", h("code", "personas live"), "."),
  );
