// The arena with its scoreboard and its layer switches: what a replay and a live run have in common.

import { h } from "../core/dom.js";
import { fixed } from "../core/format.js";
import { prefer, preferences } from "../core/preferences.js";
import { checkbox } from "../widgets/fields.js";
import { LAYERS } from "./brain.js";
import { colourOf, drawScene } from "./scene.js";

const LONGEST_STEP_SECONDS = 0.1;
const STANDARD_ARENA = { width: 800, height: 600 };

/** Keeps a canvas painted for as long as it is on the page. `show.advance(seconds)` moves time on. */
function animate(canvas, show) {
  let [before, painted] = [performance.now(), []];
  requestAnimationFrame(function tick(now) {
    if (!canvas.isConnected) return;
    show.advance(Math.min(Math.max(0, now - before) / 1000, LONGEST_STEP_SECONDS));
    before = now;
    const scene = { ...show.scene(), layers: preferences.layers };
    const state = [...Object.values(scene), scene.frames.length, canvas.clientWidth];
    if (state.some((value, index) => value !== painted[index]))
      drawScene(canvas, { ...scene, arena: scene.arena ?? STANDARD_ARENA });
    painted = state;
    requestAnimationFrame(tick);
  });
}

export function stage(show, { caption, label, handlers, overlay, cover }, ...controls) {
  const { arena = STANDARD_ARENA, names, frames, moment } = show.scene();
  const frame = frames[Math.min(Math.floor(moment), frames.length - 1)];
  const side = (index) => {
    const energy = frame ? Math.max(0, frame.bots[index].energy) : null;
    return h(
      "div.side",
      {
        class: energy === 0 && "out",
        style: { "--side": colourOf(frame?.bots[index].side ?? index), "--energy": `${Math.min(100, energy)}%` },
      },
      h("p", h("i.turret"), h("b", names?.[index] ?? "–"), h("span", { "aria-label": "Energy" }, fixed(energy))),
      h("div.energy"),
    );
  };
  const canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": label,
    mount: (element) => animate(element, show),
    ...handlers,
  });
  return h(
    "div.stage",
    { style: { "--aspect": arena.width / arena.height } },
    names?.length > 2
      ? h("div.scoreboard.crowd", h("p.clock", caption), [...names.keys()].map(side))
      : h("div.scoreboard", side(0), h("p.clock", caption), side(1)),
    h("div.field-of-play", h("div.arena", canvas, cover && h("div.cover", cover)), overlay),
    h("div.transport", controls),
  );
}

export function layerSwitches(frames) {
  const toggle = ([name, { label, has }]) => {
    const isIdle = frames.length > 100 && !frames.some((frame) => frame.view && has(frame.view));
    const onchange = (event) => prefer({ layers: { ...preferences.layers, [name]: event.target.checked } });
    return checkbox([label, isIdle && h("small.soft", { "aria-hidden": true }, "unused")], {
      checked: preferences.layers[name],
      onchange,
    });
  };
  return h("div.layers", Object.entries(LAYERS).map(toggle));
}

export const GAMES = [
  ["duel", "Duel"],
  ["melee", "Melee of ten"],
  ["twin-duel", "Twin duel"],
];

export const keyHelp = (rows) =>
  h(
    "dl.keys",
    rows.map(([keys, effect]) => [
      h(
        "dt",
        keys.map((key) => h("kbd", key)),
      ),
      h("dd", effect),
    ]),
  );
