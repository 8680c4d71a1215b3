// The few steps of a persona's descent that gained most.

import { h } from "../core/dom.js";
import { plural, points } from "../core/format.js";
import { fightLink, geneChanges, leadOf, leadText, personaLink } from "./personas.js";

function step({ persona, ancestor, epoch, before, after, changes, changed }) {
  const lead = before && after && leadOf(after, before);
  return h(
    "li",
    { key: persona.id },
    h(
      "div.row.apart",
      h("span", personaLink(persona, epoch), h("small.soft", ` over #${ancestor.id}, epoch ${epoch}`)),
      fightLink(persona.id, ancestor.id, `${persona.name} against ${ancestor.name}`),
    ),
    h(
      "p",
      lead
        ? [leadText(lead), h("small.soft", ` held out, from ${points(before.mean)} to ${points(after.mean)}%`)]
        : h("small.soft", "It led in the battles that chose it; there are no held-out ones of both."),
    ),
    geneChanges(changes),
    changed > changes.length && h("small.soft", `and ${plural(changed - changes.length, "smaller change")}`),
  );
}

export const milestoneList = (milestones) =>
  h("ol.steps", { "aria-label": "The steps that gained most" }, milestones.map(step));
