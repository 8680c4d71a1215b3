import { geneChart } from "../charts/gene.js";
import { amendAddress } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { cellName, count, geneValue, plural, signed } from "../core/format.js";
import { refresh } from "../core/navigation.js";
import { redraw } from "../core/redraw.js";
import { OBJECTIVES } from "../widgets/epoch.js";
import { select } from "../widgets/fields.js";
import { card, empty, heading, notice, table, withCode } from "../widgets/layout.js";
import { milestoneList } from "../widgets/milestones.js";
import { personaLink, reachOf, signedBar, signedInterval } from "../widgets/personas.js";
import { ROLES, SKILLS } from "../widgets/roles.js";

const FIRST_GENES = 15;
const SOAK = h("code", "personas soak");
const CELLS = SKILLS.flatMap((skill) =>
  Object.keys(ROLES).map((role) => [`${role}-${skill}`, cellName({ role, skill })]),
);

export function whyPage({ cell }) {
  let chosen = null;
  let isEveryGeneShown = false;

  function chooseCell({ target }) {
    [cell, chosen] = [target.value, null];
    amendAddress("why", { cell });
    refresh();
  }

  function choose(name) {
    chosen = name;
    redraw();
    document.querySelector(".against-score").scrollIntoView({ block: "nearest" });
  }

  function showAll() {
    isEveryGeneShown = !isEveryGeneShown;
    redraw();
  }

  function importanceCard({ genes, unprobed, probes, objective }, current) {
    if (!genes.length) {
      const advice = [`The cell has ${plural(probes, "probe")}, too few to tell. Keep `, SOAK, " running."];
      return card({ title: "Genes that matter" }, empty(advice));
    }
    const shown = genes.slice(0, isEveryGeneShown ? Infinity : FIRST_GENES);
    const button = ({ name }) =>
      h("button.choice", { "aria-pressed": name === current.name, onclick: () => choose(name) }, h("code", name));
    const columns = [
      [
        "Gene",
        (gene) => [button(gene), h("small.under-figure", `${geneValue(gene.start)} → ${geneValue(gene.end)}`)],
        "wraps",
      ],
      ["Points", (gene) => h(gene.clear ? "b" : "span.soft", signed(100 * gene.effect)), "number"],
      ["", (gene) => signedBar({ ...gene, mean: gene.effect }, reachOf(shown), gene.clear), "wide"],
      ["95% interval", signedInterval, "number soft roomy"],
    ];
    const clear = genes.filter((gene) => gene.clear).length;
    return card(
      {
        title: "Genes that matter",
        about: `The gain in ${OBJECTIVES[objective]}, from a step below the elite’s value to a step above`,
        tools:
          genes.length > FIRST_GENES &&
          h("button.button", { "aria-expanded": isEveryGeneShown, onclick: showAll }, `All ${genes.length} genes`),
      },
      table("Genes that matter", columns, shown, ({ name }) => name),
      h(
        "small.soft",
        `In bold are those that stand out, allowing for how many were looked at: ${clear} of ${genes.length}. `,
        "A gene with no effect is idle, or already at its best. ",
        isEveryGeneShown && `Not probed enough to tell: ${unprobed.join(", ")}.`,
      ),
    );
  }

  function view(data) {
    const { elite, genes, probes, battles, milestones } = data;
    const current = genes?.find(({ name }) => name === chosen) ?? genes?.[0];
    return [
      heading(
        "Why it wins",
        elite && [personaLink(elite), `, from its cell’s latest ${count(probes)} probes in ${count(battles)} battles`],
        select({ "aria-label": "Cell", value: data.cell, onchange: chooseCell }, CELLS),
      ),
      data.other_behaviour && notice("The probes were fought by another behaviour version than this release’s."),
      elite
        ? h(
            "div.halves",
            importanceCard(data, current),
            h("div.stack", h("div.against-score", current && geneCard(current, elite)), milestonesCard(milestones)),
          )
        : notice("This cell has no elite yet. Run ", SOAK, "."),
    ];
  }

  return { title: () => "Why it wins", load: () => get("console/importance", { cell }), view, isStill: true };
}

const geneCard = (gene, elite) =>
  card(
    { title: `${gene.name} against the score`, about: withCode(gene.help) },
    h(
      "div.stack",
      gene.bands.length ? geneChart(gene) : empty("Too few probes at any one value."),
      h(
        "small.soft",
        "What the probes say each value gains on the elite’s own, which is the dashed line. To check: ",
        h("code.command", `personas ab ${elite.id} --sweep ${gene.name}=${gene.start},${gene.end}`),
      ),
    ),
  );

const milestonesCard = (milestones) =>
  card(
    {
      title: "The changes that mattered",
      about: "The steps of its descent that gained most, with their largest changes",
    },
    milestones.length ? milestoneList(milestones) : empty("None of its line has yet beaten a measured ancestor."),
  );
