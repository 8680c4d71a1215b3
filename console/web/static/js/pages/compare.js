import { addressOf, go } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, percent, plural, signed, spaced } from "../core/format.js";
import { field, onSubmit } from "../widgets/fields.js";
import { geneReading, genomeByPart } from "../widgets/genome.js";
import { icon } from "../widgets/icons.js";
import { card, empty, heading, notice, table, warning } from "../widgets/layout.js";
import { intervalText, personaLink, scoreOf, suggestions } from "../widgets/personas.js";

const FACTS = {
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
  Gun: ({ persona }) => spaced(persona.gun),
  Mover: ({ persona }) => spaced(persona.mover),
  Generation: ({ persona }) => count(persona.generation),
};

export function comparePage({ first, second }) {
  async function load() {
    const choices = await get("console/choices");
    if (!first || !second) return { choices };
    try {
      return { choices, pair: await Promise.all([first, second].map((who) => get("console/persona", { who }))) };
    } catch (error) {
      if (error.isPassing) throw error;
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
      placeholder: "Name, number or cell",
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
      suggestions("personas", choices.elites),
    ),
    problem && warning(problem),
    pair ? comparison(pair) : !problem && notice("Name two personas. The fields suggest the elites."),
  ];

  return { title: () => "Compare", load, view };
}

function comparison(pair) {
  const profiles = pair.map((data) => data.profile);
  const numbers = profiles.map(({ persona }) => `#${persona.id}`);
  const facts = [
    ["", ([label]) => label, "soft wraps"],
    ...profiles.map((profile) => [personaLink(profile.persona), ([, read]) => read(profile), "number"]),
  ];
  const shareOf = (profile, name) => profile.opponents.find((record) => record.opponent === name)?.share;
  const opponents = [...new Set(profiles.flatMap((profile) => profile.opponents.map((record) => record.opponent)))];
  const lead = (name) => 100 * (shareOf(profiles[0], name) - shareOf(profiles[1], name));
  const shares = [
    ["Opponent", (name) => name, "wraps"],
    ...profiles.map((profile, side) => [numbers[side], (name) => percent(shareOf(profile, name)), "number"]),
    ["Difference", (name) => (Number.isNaN(lead(name)) ? "–" : signed(lead(name))), "number"],
  ];
  const genes = pair[0].genes
    .map((gene, index) => ({
      ...gene,
      other: pair[1].genes[index].value,
      active: gene.active || pair[1].genes[index].active,
    }))
    .filter((gene) => gene.active && gene.value !== gene.other);
  return h(
    "div.halves",
    h(
      "div.stack",
      profiles[0].epoch !== profiles[1].epoch &&
        warning("They were scored in different epochs, so their scores do not compare."),
      h(
        "div.facts",
        card(
          { title: "Standing" },
          table("Standing", facts, Object.entries(FACTS), ([label]) => label),
        ),
      ),
      card(
        {
          title: "Share by opponent",
          about: [
            "For a verdict with an interval, run ",
            h("code", `personas ab ${profiles[0].persona.id} ${profiles[1].persona.id}`),
          ],
        },
        opponents.length
          ? table("Share by opponent", shares, opponents, (name) => name)
          : empty("Neither has fought a sample."),
      ),
    ),
    card(
      { title: "Genes that differ", about: `${plural(genes.length, "gene")} that either of them uses` },
      genes.length
        ? genomeByPart(genes, numbers, (gene) => [geneReading(gene, gene.value), geneReading(gene, gene.other)])
        : empty("They agree in every gene that they use."),
    ),
  );
}
