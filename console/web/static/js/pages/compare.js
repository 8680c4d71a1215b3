import { addressOf, go } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, count, fixed, percent, plural, signed, spaced } from "../core/format.js";
import { OBJECTIVES } from "../widgets/epoch.js";
import { field, onSubmit } from "../widgets/fields.js";
import { geneReading, genomeByPart } from "../widgets/genome.js";
import { icon } from "../widgets/icons.js";
import { card, empty, heading, notice, sentence, table, warning } from "../widgets/layout.js";
import { intervalText, personaLink, scoreOf, suggestions } from "../widgets/personas.js";

const partOf = ({ genes }, part) => spaced(genes.find(({ name }) => name === part).value);

const FACTS = {
  Skill: ({ skill }) => (typeof skill === "string" ? capitalised(skill) : fixed(skill, 2)),
  Score: ({ standing }) => {
    const score = scoreOf(standing);
    return score
      ? [h("b", percent(score.mean)), h("small.under-figure", intervalText(score), !score.isHeldOut && ", selecting")]
      : "–";
  },
  Samples: ({ standing }) => count(standing?.samples),
  "Scored in epoch": ({ epoch }) => count(epoch),
  "In its role": ({ standing }) => percent(standing?.in_role, 0),
  "Distance on neutral": ({ standing }) => signed(standing?.distance, 0),
  "Power on neutral": ({ standing }) => signed(standing?.power, 2),
  Gun: (side) => partOf(side, "gun"),
  Mover: (side) => partOf(side, "mover"),
  Generation: ({ persona }) => count(persona?.generation),
};

export function comparePage({ first, second }) {
  async function load() {
    const choices = await get("console/choices");
    if (!first || !second) return { choices };
    try {
      return { choices, pair: await get("console/compare", { first, second }) };
    } catch (error) {
      if (!error.isBadRequest) throw error;
      return { choices, problem: error.message };
    }
  }

  const input = (name, value) =>
    h("input", {
      name,
      value,
      list: "personas",
      required: true,
      autocomplete: "off",
      placeholder: "Persona, cell or opponent",
    });

  const view = ({ choices, pair, problem }) => [
    heading(
      "Compare",
      "Two personas side by side",
      pair && h("a.button", { href: addressOf("replay", { first, second }) }, icon("play"), "Watch them fight"),
    ),
    h(
      "form.card.fields",
      { onsubmit: onSubmit((values) => go("compare", values)) },
      field("First", input("first", first)),
      field("Second", input("second", second)),
      h("button.button.primary", "Compare"),
      suggestions("personas", choices.elites, ["default", ...(choices.conditions?.panel ?? [])]),
    ),
    problem && warning(sentence(problem)),
    pair ? comparison(pair) : !problem && notice("Name any two personas, cells or opponents."),
  ];

  return { title: () => "Compare", load, view };
}

function comparison({ sides, leads }) {
  const titles = sides.map(({ name, persona }) => (persona ? `#${persona.id}` : name));
  const facts = [
    ["", ([label]) => label, "soft wraps"],
    ...sides.map((side) => [
      side.persona ? personaLink(side.persona, side.epoch) : side.name,
      ([, read]) => read(side),
      "number",
    ]),
  ];
  const [first, second] = sides;
  const genes = first.genes
    .map((gene, index) => ({
      ...gene,
      other: second.genes[index].value,
      active: gene.active || second.genes[index].active,
    }))
    .filter((gene) => gene.active && gene.value !== gene.other);
  const skills = sides.map(FACTS.Skill).join(" against ").toLowerCase();
  const skillNote = (link) => (first.skill === second.skill ? "" : `, ${link} they differ in skill: ${skills}`);
  return h(
    "div.halves",
    h(
      "div.stack",
      first.epoch &&
        second.epoch &&
        first.epoch !== second.epoch &&
        warning("They never fought in the same epoch, so their scores do not compare."),
      h(
        "div.facts",
        card(
          { title: "Standing" },
          table("Standing", facts, Object.entries(FACTS), ([label]) => label),
        ),
      ),
      opponentsCard(sides, leads, titles),
    ),
    card(
      {
        title: "Genes that differ",
        about: genes.length > 0 && `${plural(genes.length, "gene")} that either of them uses${skillNote("and")}`,
      },
      genes.length
        ? genomeByPart(genes, titles, (gene) => [geneReading(gene, gene.value), geneReading(gene, gene.other)])
        : empty(`They agree in every gene that they use${skillNote("but")}.`),
    ),
  );
}

function opponentsCard(sides, leads, titles) {
  const opponents = [...new Set(sides.flatMap(({ results }) => Object.keys(results)))];
  const under = (words) => h("small.under-figure", words);
  const result = ({ results }, opponent) =>
    Object.hasOwn(results, opponent)
      ? [percent(results[opponent].mean), under(plural(results[opponent].samples, "battle"))]
      : "–";

  function difference(opponent) {
    if (!Object.hasOwn(leads, opponent)) return "–";
    if (!leads[opponent]) return h("span.soft", "too few to tell");
    const { mean, low, high } = leads[opponent];
    return [
      h(low > 0 || high < 0 ? "b" : "span.soft", signed(100 * mean)),
      under(`${signed(100 * low)} to ${signed(100 * high)}`),
    ];
  }

  const columns = [
    ["Opponent", (opponent) => opponent, "wraps"],
    ...sides.map((side, index) => [titles[index], (opponent) => result(side, opponent), "number"]),
    ["Difference", difference, "number"],
  ];
  const measures = new Set(sides.flatMap(({ objective }) => OBJECTIVES[objective] ?? []));
  const isStored = sides.every(({ persona }) => persona);
  return card(
    {
      title: "Results by opponent",
      about: [
        measures.size > 0 &&
          `Mean ${[...measures].join(" and ")} over all samples, with 95% intervals for the differences. `,
        isStored && [
          "For a paired test on fresh seeds, run ",
          h("code", `personas ab ${sides.map(({ persona }) => persona.id).join(" ")}`),
        ],
      ],
    },
    opponents.length
      ? table("Results by opponent", columns, opponents, (name) => name)
      : empty("The archive holds no results for either."),
  );
}
