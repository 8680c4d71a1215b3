import { h } from "../core/dom.js";

const PATHS = {
  alert: "M8 2 1.5 13.5h13zM8 6.5v3M8 11.6v.01",
  back: "M12 3.5v9L5.5 8zM3.5 3.5v9",
  compare: "M2.5 5h10M10 2.5 12.5 5 10 7.5M13.5 11h-10M6 8.5 3.5 11 6 13.5",
  contrast: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 2v12M8 5.5h5M8 8h6M8 10.5h5",
  dot: "M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z",
  down: "M8 3v10M4 9l4 4 4-4",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
  flag: "M3.5 14V2.5h9L10.5 6l2 3.5h-9",
  forward: "M4 3.5v9L10.5 8zM12.5 3.5v9",
  info: "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 7.5V11M8 5v.01",
  keys: "M1.5 4h13v8h-13zM4.5 6.8v.01M8 6.8v.01M11.5 6.8v.01M5.5 9.5h5",
  leave: "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3",
  lock: "M3.5 7h9v7h-9zM5.5 7V4.5a2.5 2.5 0 0 1 5 0V7",
  moon: "M13.5 9.5A6 6 0 0 1 6.5 2.5a6 6 0 1 0 7 7z",
  pause: "M5.5 3v10M10.5 3v10",
  pin: "M5 2h6M6 2v4.5L3.5 10h9L10 6.5V2M8 10v4.5",
  play: "M4.5 2.8v10.4L13 8z",
  stop: "M3.5 3.5h9v9h-9z",
  sun: "M8 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM8 1v1M8 14v1M1 8h1M14 8h1M3 3l.8.8M12.2 12.2l.8.8M3 13l.8-.8M12.2 3.8 13 3",
  tick: "M3 8.5 6.5 12 13 4.5",
  up: "M8 13V3M4 7l4-4 4 4",
};

export const icon = (name, tone) =>
  h("svg.icon", { viewBox: "0 0 16 16", class: tone, "aria-hidden": true }, h("path", { d: PATHS[name] }));
