// How a persona moves: its track in a real round, and its line in plain words. Each is asked for when it is first drawn.

import { COMPILE_PATIENCE_MS, get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { key } from "../core/session.js";

export const ARENA = { width: 800, height: 600 };
const ASKED_AT_ONCE = 12;
const RETRY_MS = 5000;
const TANK = "m-18 0a18 18 0 1 0 36 0a18 18 0 1 0-36 0"; // at the end, so that one that sits still shows too

const known = new Map(); // by key and id, since another key opens another archive
const wanted = new Set();
let isAsking = false;

/** `{own, enemy, description}`; undefined until it has come, and null for a persona that cannot fight here. */
export function portraitOf(id) {
  const portrait = known.get(`${key()} ${id}`);
  if (portrait === undefined) {
    wanted.add(id);
    queueMicrotask(ask);
  }
  return portrait;
}

async function ask() {
  if (isAsking || !wanted.size) return;
  const [archive, ids] = [key(), [...wanted].slice(0, ASKED_AT_ONCE)];
  isAsking = true;
  try {
    const answer = await get("console/portraits", { ids: ids.join(",") }, COMPILE_PATIENCE_MS);
    for (const id of ids) known.set(`${archive} ${id}`, drawn(answer[id]));
  } catch {
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
  wanted.clear(); // The redraw asks again for those that are still on the page.
  isAsking = false;
  redraw();
}

const pathOf = (points) => `M${points.map(([x, y]) => `${x} ${ARENA.height - y}`).join(" ")}`;
const drawn = (sent) => (sent ? { ...sent, own: pathOf(sent.own) + TANK, enemy: pathOf(sent.enemy) } : null);

export function trackPicture(id) {
  const portrait = portraitOf(id);
  return h(
    "svg.track",
    {
      viewBox: `0 0 ${ARENA.width} ${ARENA.height}`,
      role: "img",
      "aria-label": portrait ? "Its track in a real round" : "No track yet",
    },
    portrait && [h("path.enemy", { d: portrait.enemy }), h("path.own", { d: portrait.own })],
  );
}

export const likeness = (id, description = portraitOf(id)?.description) =>
  h("div.likeness", trackPicture(id), h("p", capitalised(description ?? "")));
