import { behaviourMap } from "../charts/behaviour.js";
import { extent } from "../charts/frame.js";
import { cellChart, overallChart, scoreLegend, timeAxis } from "../charts/progress.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, cellName, fixed, percent } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { OBJECTIVES, epochNotice, leagueNotice } from "../widgets/epoch.js";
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
    if (!data.history.length)
      return card({ title: "Scores" }, empty("The lines begin with the first elite. Keep a soak running."));
    const axis = timeAxis(data, shown.against);
    const { history, changes, overview } = data;
    const fullest = Math.max(...history.map((row) => row.coverage));
    const gains = history.filter((row) => row.coverage === fullest).map((row) => row.qd_score);
    const peak = Math.max(...history.map((row) => row.qd_score));
    const [low, high] = extent([...gains, peak], 0.5); // Filling the cells would dwarf all that comes after.

    function panel(cell) {
      const own = (rows) => rows.filter((row) => row.role === cell.role && row.skill === cell.skill);
      const scores = own(history).filter((row) => row.scored_in === overview.epoch);
      const waiting = own(history).find((row) => row.scored_in < overview.epoch);
      const blank = waiting
        ? `${waiting.name} had ${percent(waiting.score)} in epoch ${waiting.scored_in}, and has no score here yet`
        : "No elite yet";
      return h(
        "div",
        { class: cell.role },
        h("h3", glyph(cell.role), cellName(cell)),
        scores.some((row) => row.score !== null) ? cellChart(cell, scores, own(changes), axis) : empty(blank),
      );
    }

    return [
      h(
        "div.halves",
        card(
          { title: "QD-score", about: "The sum of the twelve cells’ scores. The axis does not start at zero." },
          overallChart(
            {
              name: "QD-score",
              field: "qd_score",
              write: (value) => fixed(value, 2),
              domain: [Math.max(0, low), high],
            },
            history,
            axis,
          ),
        ),
        card(
          { title: "Coverage", about: "Cells that have an elite" },
          overallChart(
            { name: "Coverage", field: "coverage", write: String, domain: [0, overview.cells.length] },
            history,
            axis,
          ),
        ),
      ),
      card(
        {
          title: "Each cell’s score",
          about: `The elite’s held-out ${OBJECTIVES[overview.objective]}, each on a scale of its own`,
          tools: scoreLegend(),
        },
        h(
          "div.panels",
          Object.keys(ROLES).map((role) => SKILLS.map((skill) => panel({ role, skill }))),
        ),
      ),
    ];
  }

  const map = (data) =>
    card(
      {
        title: "Power by distance",
        about:
          "The elites and the latest personas, against the neutral genome. An elite must sit inside a shaded area.",
        tools: choice(
          "Skill",
          "skill",
          ["all", ...SKILLS].map((skill) => [skill, capitalised(skill)]),
        ),
      },
      data.personas.length
        ? behaviourMap(data, shown.skill)
        : empty("A persona appears here once it has fought a whole block."),
    );

  return {
    title: () => "Charts",
    load: () => get("console/charts", { epoch }),
    view: (data) => [
      heading(
        "Charts",
        data.overview.epoch > 0 && `Epoch ${data.overview.epoch}`,
        choice("Horizontal axis", "against", [
          ["samples", "By samples"],
          ["time", "By time"],
        ]),
      ),
      epochNotice(data, "charts"),
      leagueNotice(data),
      h("div.stack", progress(data)),
      map(data),
    ],
  };
}
