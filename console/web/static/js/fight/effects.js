// Flashes, sparks and wrecks. Each is a function of an event and its age in turns, so that scrubbing backwards
// shows the same picture as playing forwards.

import { disc, ring, stroke } from "./paint.js";

export const LONGEST_EFFECT = 44;

const FIRE = "#ffd98a";

const EFFECTS = {
  shot: { turns: 5, draw: muzzleFlash },
  hit: { turns: 26, draw: hit },
  clash: { turns: 12, draw: (context, event, age) => sparks(context, event, age, 8, 22, "#fff") },
  miss: { turns: 9, draw: (context, event, age, colour) => ring(context, event.x, event.y, 2 + 9 * age, colour, 1.2) },
  bump: { turns: 10, draw: (context, event, age) => sparks(context, event, age, 7, 34, "#c5cedd") },
  death: { turns: LONGEST_EFFECT, draw: explosion },
};

export function drawEffect(context, event, turnsAgo, colour, bots) {
  const { turns, draw } = EFFECTS[event.kind];
  if (turnsAgo < 0 || turnsAgo >= turns) return;
  context.save();
  const victim = bots[event.victim];
  if (event.kind === "hit") context.translate(victim.x - event.x, victim.y - event.y); // It stays on the tank.
  context.globalCompositeOperation = "lighter";
  context.globalAlpha = 1 - turnsAgo / turns;
  draw(context, event, turnsAgo / turns, colour);
  context.restore();
}

const easedOut = (age) => 1 - (1 - age) ** 3;

function scatter(event, index) {
  const wave = Math.sin(event.x * 12.9 + event.y * 78.2 + index * 37.7) * 43758.5;
  return wave - Math.floor(wave);
}

function sparks(context, event, age, amount, reach, colour) {
  for (let index = 0; index < amount; index++) {
    const angle = 2 * Math.PI * scatter(event, index);
    const tip = reach * (0.4 + 0.6 * scatter(event, index + amount)) * easedOut(age);
    const at = (distance) => [event.x + distance * Math.cos(angle), event.y + distance * Math.sin(angle)];
    stroke(context, [at(tip * (0.5 + 0.5 * age)), at(tip + 2)], colour, 1.6);
  }
}

function glow(context, { x, y }, radius, colour) {
  const light = context.createRadialGradient(x, y, 0, x, y, radius);
  light.addColorStop(0, "#fff");
  light.addColorStop(0.3, colour);
  light.addColorStop(1, "#0000");
  disc(context, x, y, radius, light);
}

function muzzleFlash(context, event, age, colour) {
  glow(context, event, (8 + 4 * event.power) * (1 - 0.4 * age), colour);
}

function hit(context, event, age, colour) {
  if (age < 0.4) glow(context, event, (14 + 8 * event.power) * (1 - 1.5 * age), FIRE);
  ring(context, event.x, event.y, (12 + 9 * event.power) * easedOut(age), colour, 1.5);
  sparks(context, event, age, 6 + Math.round(4 * event.power), 26 + 12 * event.power, FIRE);
}

function explosion(context, event, age, colour) {
  glow(context, event, 30 + 50 * easedOut(age), "#ff8a3c");
  ring(context, event.x, event.y, 150 * easedOut(age), colour, 3 * (1 - age));
  sparks(context, event, age, 42, 130, FIRE);
}
