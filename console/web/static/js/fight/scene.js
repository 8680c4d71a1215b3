// One picture of the arena, at a moment that may lie between two turns.

import { drawBrain } from "./brain.js";
import { LONGEST_EFFECT, drawEffect } from "./effects.js";
import { faded, project, stroke, write } from "./paint.js";
import { drawBullet, drawNameplate, drawTank } from "./tanks.js";

const SIDE_COLOURS = "#4fd1ff #ffab4a #7be07b #ff7bb8 #b79bff #f2e35b #ff6b5e #3fe0c5 #7f9dff #d9b99b".split(" ");

export const colourOf = (side) => SIDE_COLOURS[side % SIDE_COLOURS.length];
export const TURNS_PER_SECOND = 30;

const CROSSFIRE = "#9aa7bd";
const FLOOR_TILE = 50;
const TRAIL_TURNS = 40;
const DAMAGE_TURNS = 32;

/** `moment` counts frames, and runs past the last one while a round's final explosion fades. */
export function drawScene(canvas, { arena, names, frames, moment, layers, watchedBot }) {
  const context = fitted(canvas, arena);
  drawFloor(context, arena);
  if (!frames.length) return;

  const index = Math.min(Math.floor(moment), frames.length - 1);
  const frame = frames[index];
  const next = frames[index + 1] ?? frame;
  const part = next === frame ? 0 : moment - index;
  const bots = frame.bots.map((bot, at) => between(bot, next.bots[at], part));
  const recent = frames.slice(Math.max(0, index - LONGEST_EFFECT), index + 1);
  const textSize = Math.max(11, (9 * arena.width) / canvas.clientWidth);
  // In a crowd, a wreck goes once it has blown up.
  const shown = [...bots.entries()].filter(([at]) => bots.length === 2 || recent[0].bots[at].energy >= 0);

  if (frame.view) drawBrain(context, frame.view, layers, { ...viewpoint(bots, watchedBot, frame.view), part });
  for (const [at, { side }] of shown) drawTrail(context, recent.slice(-TRAIL_TURNS), at, colourOf(side));
  for (const [, bot] of shown) drawTank(context, bot, bot.side, colourOf(bot.side), bot.speed * moment * 0.2);
  for (const bullet of frame.bullets) {
    const [x, y] = project(bullet, bullet.direction, part * (20 - 3 * bullet.power));
    drawBullet(context, { ...bullet, x, y }, colourOf(bullet.side));
  }
  recent.forEach(({ events }, position) => {
    const turnsAgo = moment - index + recent.length - 1 - position;
    for (const event of events) {
      drawEffect(context, event, turnsAgo, colourOf(event.side), bots);
      if (event.damage && turnsAgo < DAMAGE_TURNS) {
        write(
          context,
          `−${event.damage.toFixed(1)}`,
          event.x + 34,
          event.y + 0.8 * turnsAgo,
          textSize + 1,
          faded("#ffe9b8", 2 - (2 * turnsAgo) / DAMAGE_TURNS),
        );
      }
    }
  });
  for (const [at, bot] of shown) drawNameplate(context, bot, names[at], colourOf(bot.side), arena, textSize);
}

/** The watched bot, and the enemy that is nearest to where it believes its target to be. */
function viewpoint(bots, watchedBot, view) {
  const me = bots[watchedBot];
  const [x, y] = view.enemy ?? [me.x, me.y];
  const gap = (bot) => Math.hypot(bot.x - x, bot.y - y);
  const enemy = bots.filter(({ side }) => side !== me.side).reduce((a, b) => (gap(b) < gap(a) ? b : a));
  return { me, enemy, own: colourOf(me.side), theirs: bots.length === 2 ? colourOf(enemy.side) : CROSSFIRE };
}

/** Adds frames to a round. Heat tiles are sent only when they change. */
export function append(frames, arrived) {
  for (const frame of arrived) {
    if (frame.view) frame.view.tiles ??= frames.at(-1)?.view?.tiles ?? [];
    frames.push(frame);
  }
  return frames;
}

function fitted(canvas, arena) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round((width * arena.height) / arena.width);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { alpha: false });
  context.setTransform(width / arena.width, 0, 0, -height / arena.height, 0, height);
  context.lineCap = "round";
  return context;
}

function drawFloor(context, { width, height }) {
  context.fillStyle = "#0f141d";
  context.fillRect(0, 0, width, height);
  context.fillStyle = "#19202d";
  for (let x = FLOOR_TILE; x < width; x += FLOOR_TILE) context.fillRect(x - 0.5, 0, 1, height);
  for (let y = FLOOR_TILE; y < height; y += FLOOR_TILE) context.fillRect(0, y - 0.5, width, 1);
}

function drawTrail(context, frames, at, colour) {
  const points = frames.map(({ bots }) => [bots[at].x, bots[at].y]);
  // Overlapping tails of growing length add up to a line that fades with age.
  for (const length of [10, 20, 30, 40]) stroke(context, points.slice(-length), faded(colour, 0.09), 3);
}

function between(from, to, part) {
  const along = (name) => from[name] + part * (to[name] - from[name]);
  const around = (name) => from[name] + part * (((to[name] - from[name] + 540) % 360) - 180);
  return {
    ...from,
    x: along("x"),
    y: along("y"),
    direction: around("direction"),
    gun: around("gun"),
    radar: around("radar"),
  };
}
