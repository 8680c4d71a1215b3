import { behaviourMap } from "../charts/behaviour.js";
import { cellScores, overallChart, scoreLegend, timeAxis } from "../charts/progress.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, fixed } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { OBJECTIVES, epochNotice } from "../widgets/epoch.js";
import { segments } from "../widgets/fields.js";
import { card, empty, heading } from "../widgets/layout.js";
import { ROLES, SKILLS, glyph } from "../widgets/roles.js";

export function chartsPage({ epoch }) {
  const shown = { against: "samples", skill: "all" };
  const choice = (label, name, options) =>
    segments(label, options, shown[name], (value) => {
      shown[name] = value;
      redraw();
    });

  function progress(data) {
    if (!data.history.length) return card({ title: "Scores" }, empty("The lines begin with the first elite. Keep a soak running."));
    const axis = timeAxis(data, shown.against);
    const panel = (role) => h("div", h("h3", glyph(role), capitalised(role)), cellScores(role, data, axis));
    return [
      h(
        "div.halves",
        card(
          { title: "QD-score", about: "The sum of the twelve cells’ scores" },
          overallChart({ name: "QD-score", field: "qd_score", write: (value) => fixed(value, 2) }, data, axis),
        ),
        card(
          { title: "Coverage", about: "Cells that have an elite" },
          overallChart({ name: "Coverage", field: "coverage", write: String, top: data.overview.cells.length }, data, axis),
        ),
      ),
      card(
        { title: "Each cell’s score", about: `The elite’s held-out ${OBJECTIVES[data.overview.objective]}`, tools: scoreLegend() },
        h("div.panels", Object.keys(ROLES).map(panel)),
      ),
    ];
  }

  const map = (data) =>
    card(
      {
        title: "Power by distance",
        about: "The elites and the latest personas, against the neutral genome. An elite must sit inside a shaded area.",
        tools: choice("Skill", "skill", ["all", ...SKILLS].map((skill) => [skill, capitalised(skill)])),
      },
      data.personas.length ? behaviourMap(data, shown.skill) : empty("A persona appears here once it has fought a whole block."),
    );

  return {
    title: () => "Charts",
    load: () => get("console/charts", { epoch }),
    view: (data) => [
      heading(
        "Charts",
        data.overview.epoch > 0 && `Epoch ${data.overview.epoch}`,
        choice("Horizontal axis", "against", [["samples", "By samples"], ["time", "By time"]]),
      ),
      epochNotice(data, "charts"),
      h("div.stack", progress(data)),
      map(data),
    ],
  };
}
