// Roles and skills as marks. Each role has a shape and each skill a number of bars, so colour is never alone.

import { h } from "../core/dom.js";

export const ROLES = {
  tank: { style: "Stands in and outlasts", niche: "near, light shots", shape: "M-5-5H5V5H-5z" },
  support: { style: "Artillery", niche: "far, heavy shots", shape: "M0-6 6.2 5H-6.2z" },
  damage: { style: "Brawls", niche: "near, heavy shots", shape: "M0-6.4 6.4 0 0 6.4-6.4 0z" },
  utility: {
    style: "Evades and denies",
    niche: "far, light shots",
    shape: "M0-5.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11z",
  },
};
export const SKILLS = ["strong", "median", "weak"];
export const SKILL_LEVELS = { weak: 0, median: 0.5, strong: 1 };

const NO_ROLE = "M-5-1.2H5V1.2H-5z";

export const shapeOf = (role) => ROLES[role]?.shape ?? NO_ROLE;

export const glyph = (role) =>
  h("svg.glyph", { class: role, viewBox: "-6.5 -6.5 13 13", "aria-hidden": true }, h("path", { d: shapeOf(role) }));

export function rank(skill) {
  const earned = SKILLS.length - SKILLS.indexOf(skill);
  const bar = (_, index) =>
    h("rect", {
      class: index < earned && "earned",
      x: 5 * index,
      y: 7 - 3.5 * index,
      width: 3,
      height: 4 + 3.5 * index,
      rx: 1,
    });
  return h("svg.rank", { viewBox: "0 0 13 11", "aria-hidden": true }, SKILLS.map(bar));
}
