// The panel over a live run: who is flying and why, how it is doing, and what came of it.

import { CORNERS } from "../charts/behaviour.js";
import { h } from "../core/dom.js";
import { capitalised, percent, signed } from "../core/format.js";
import { prefer, preferences } from "../core/preferences.js";
import { field, select } from "../widgets/fields.js";
import { icon } from "../widgets/icons.js";
import { geneChanges } from "../widgets/personas.js";
import { ROLES, glyph } from "../widgets/roles.js";

const CHANGES_SHOWN = 4;
const METER_REACH = { distance: 250, power: 1.4 };
const PLACES = ["top-left", "top-right", "bottom-left", "bottom-right"].map((corner) => [
  corner,
  capitalised(corner.replace("-", " ")),
]);

export const VERDICT_MARKS = {
  promoted: ["up", "good"],
  demoted: ["down", "bad"],
  elite: ["tick", "good"],
  candidate: ["tick", "soft"],
  unscored: ["info", "soft"],
};

export function overlay({ card, meters, verdict, isTouched }) {
  if (!card) return null;
  const hidden = card.changes.length - CHANGES_SHOWN;
  const progress = [
    isTouched && h("p.taken", icon("keys"), " You have the controls. This run will not score."),
    card.changes.length > 0 &&
      h("div", geneChanges(card.changes.slice(0, CHANGES_SHOWN)), hidden > 0 && h("small.soft", `and ${hidden} more`)),
    meters?.role && roleMeter(meters),
    meters && ghostBar(meters.score, card),
  ];
  return h(
    "aside.overlay",
    { class: preferences.corner, style: { "--opacity": preferences.opacity }, "aria-label": "This run" },
    h(
      "header",
      h("h2", card.role && glyph(card.role), card.names[0]),
      h("p.soft", card.cell && `Cell: ${card.cell}`),
      h("p.soft", `Job: ${card.job}`),
    ),
    !verdict && progress,
    h(
      "div.verdict",
      { key: "verdict", role: "status" },
      verdict && [h("h3", icon(...VERDICT_MARKS[verdict.outcome]), " ", verdict.headline), h("p", verdict.detail)],
    ),
  );
}

function roleMeter({ role, distance, power }) {
  const along = (value, reach) => 27 * Math.min(1, Math.max(-1, value / reach));
  const quarter = ([name, [across, up]]) =>
    h("rect", {
      class: `${name} ${name === role ? "current" : ""}`,
      x: across > 0 ? 1 : -30,
      y: up > 0 ? -30 : 1,
      width: 29,
      height: 29,
      rx: 5,
    });
  return h(
    "div.role-meter",
    h(
      "svg",
      { viewBox: "-30 -30 60 60", "aria-hidden": true },
      Object.entries(CORNERS).map(quarter),
      h("circle", { r: 4, cx: along(distance, METER_REACH.distance), cy: -along(power, METER_REACH.power) }),
    ),
    h(
      "p",
      h("span.eyebrow", "Playing as"),
      h("b", glyph(role), " ", capitalised(role)),
      h("small", ROLES[role].niche),
      h("small.soft", `${signed(distance, 0)} px, ${signed(power, 2)} power`),
    ),
  );
}

function ghostBar(score, { elite_score: elite, objective }) {
  return h(
    "div",
    h(
      "p.evidence",
      h("span", `${capitalised(objective)} `, h("b", percent(score, 0))),
      h("span", elite === null ? "" : `elite ${percent(elite, 0)}`),
    ),
    h(
      "div.ghost",
      { style: { "--own": `${100 * score}%`, "--elite": `${100 * elite}%` }, "aria-hidden": true },
      elite !== null && h("i"),
    ),
  );
}

export function overlaySettings() {
  const slider = (name, min, max, step) =>
    h("input", {
      type: "range",
      min,
      max,
      step,
      value: preferences[name],
      oninput: (event) => prefer({ [name]: Number(event.target.value) }),
    });
  return h(
    "div.fields",
    field(
      "Corner",
      select({ value: preferences.corner, onchange: (event) => prefer({ corner: event.target.value }) }, PLACES),
    ),
    field(`Opacity: ${percent(preferences.opacity, 0)}`, slider("opacity", 0.2, 1, 0.05)),
    field(`Verdict time: ${preferences.verdictSeconds} s`, slider("verdictSeconds", 1, 30, 1)),
  );
}
