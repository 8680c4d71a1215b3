// What a brain believes, drawn under the tanks. Enemy waves are its guesses from energy drops, not the real bullets.

import { disc, faded, outline, plate, project, radians, ring, stroke } from "./paint.js";

const SAFE = "#45e0a8";
const HOT = "#ff5468";
const PALE = "#dfe7f5";
const DANGER_HEIGHT = 22;
const AIM_LENGTH = 1.08; // of the distance to the enemy

export const LAYERS = {
  band: { label: "Range band", has: (view) => view.range_band, draw: rangeBand },
  heat: { label: "Heat tiles", has: (view) => view.tiles.length, draw: heatTiles },
  strafe: { label: "Strafe line", has: (view) => view.strafe_line, draw: strafeLine },
  waves: { label: "Waves", has: (view) => view.waves.length, draw: waves },
  danger: { label: "Danger", has: (view) => view.waves.some((wave) => wave.danger.length), draw: danger },
  aim: { label: "Aim", has: (view) => view.aim !== null, draw: aim },
};

export function drawBrain(context, view, layers, setting) {
  for (const [name, { has, draw }] of Object.entries(LAYERS)) {
    if (layers[name] && has(view)) draw(context, view, setting);
  }
}

const radiusOf = (wave, part) => wave.radius + part * (20 - 3 * wave.power);

function rangeBand(context, { enemy: [x, y], range_band: [inner, outer] }, { own }) {
  ring(context, x, y, (inner + outer) / 2, faded(own, 0.07), outer - inner);
  for (const radius of [inner, outer]) ring(context, x, y, radius, faded(own, 0.25), 1, [2, 6]);
}

function heatTiles(context, view, setting) {
  for (const [x, y, size, heat, isSafe] of view.tiles) {
    const half = size / 2 - 2;
    plate(
      context,
      x - half,
      y - half,
      2 * half,
      2 * half,
      4,
      isSafe ? faded(SAFE, 0.07) : faded(HOT, Math.min(0.42, 0.1 + 0.06 * heat)),
    );
    if (isSafe) outline(context, faded(SAFE, 0.5), 1);
  }
  goal(context, view, setting);
}

function goal(context, view, { me }) {
  if (!view.goal) return;
  stroke(context, [[me.x, me.y], view.goal], faded(SAFE, 0.5), 1.2, [1, 5]);
  ring(context, ...view.goal, 6, SAFE, 1.5);
}

function strafeLine(context, { strafe_line: ends }) {
  stroke(context, ends, faded(PALE, 0.55), 2, [8, 7]);
  for (const [x, y] of ends) disc(context, x, y, 3.5, PALE);
}

function waves(context, view, { part, theirs }) {
  for (const wave of view.waves) {
    const [radius, dash] = [radiusOf(wave, part), wave.imagined ? [3, 7] : []];
    const reach = Math.asin(8 / (20 - 3 * wave.power)); // As far as a tank at full speed can get.
    ring(context, wave.x, wave.y, radius, faded(theirs, 0.11), 1, dash);
    context.beginPath();
    context.arc(wave.x, wave.y, radius, radians(wave.bearing) - reach, radians(wave.bearing) + reach);
    outline(context, faded(theirs, 0.55), 1.5, dash);
  }
}

// A histogram standing on each wave: its height says what its colour says.
function danger(context, view, setting) {
  for (const wave of view.waves) {
    const radius = radiusOf(wave, setting.part);
    const height = Math.min(DANGER_HEIGHT, radius / 4);
    wave.danger.forEach((level, slice) => {
      const [from, to] = wave.edges.slice(slice, slice + 2);
      const width = Math.max(1, 0.62 * radius * radians(to - from));
      const bar = [radius, radius - 2 - level * height].map((distance) => project(wave, (from + to) / 2, distance));
      context.lineCap = "butt";
      stroke(context, bar, `hsl(${155 * (1 - level) - 8} 85% 60% / ${0.45 + 0.45 * level})`, width);
      context.lineCap = "round";
    });
  }
  goal(context, view, setting);
}

function aim(context, view, { me, enemy, own }) {
  const distance = Math.hypot(enemy.x - me.x, enemy.y - me.y);
  stroke(
    context,
    [project(me, view.aim, 30), project(me, view.aim, AIM_LENGTH * distance)],
    faded(own, 0.4),
    1,
    [5, 6],
  );
  ring(context, ...project(me, view.aim, distance), 7, faded(own, 0.9), 1.5, [5.5, 5.5]);
}
