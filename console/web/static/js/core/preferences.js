// What this browser remembers about how its user likes the console.

import { redraw } from "./redraw.js";

const ITEM = "personas.preferences";
const DEFAULTS = {
  theme: "auto",
  corner: "top-left",
  opacity: 0.7,
  verdictSeconds: 4,
  layers: { waves: true, danger: true, heat: true, strafe: true, band: false, aim: true },
};

export const preferences = { ...DEFAULTS, ...JSON.parse(localStorage.getItem(ITEM)) };

export function prefer(changes) {
  localStorage.setItem(ITEM, JSON.stringify(Object.assign(preferences, changes)));
  redraw();
}
