// How much of a ladder's lost points its costliest opponents take.

import { h } from "../core/dom.js";
import { count, percent, plural, points } from "../core/format.js";
import { chart, nearest } from "./frame.js";

/** `rows` come costliest first. */
export function lossChart({ name, share, rows }) {
  let lost = 0;
  const steps = rows.map((row, index) => ({ ...row, rank: index + 1, lost: (lost += (1 - row.share) / rows.length) }));
  const placeOf = (x, y) => (step) => [x(step.rank), y(step.lost)];
  return chart({
    id: "losses",
    name: `Points lost by ${name}`,
    label: `The ${points(1 - share)} points that ${name} lost, summed from its costliest opponent on`,
    height: 240,
    across: { domain: [0, rows.length], format: count, title: "opponents, costliest first", finest: 1 },
    up: {
      domain: [0, lost || 0.01],
      format: (value) => points(value, lost < 0.1 ? 1 : 0),
      finest: 0.001,
      title: "points lost",
    },
    draw(x, y) {
      const line = `M${[[x.start, y.start], ...steps.map(placeOf(x, y))].join(" ")}`;
      return h(
        "g.accent",
        h("path.band", { d: `${line}V${y.start}z` }),
        h("path.border", { d: `M${x.start} ${y.start} ${x.end} ${y(lost)}` }),
        h("path.trace", { d: line }),
      );
    },
    read(pointer, x, y) {
      const { item } = nearest(steps, pointer, (step) => [x(step.rank), pointer.y], Infinity);
      return {
        at: placeOf(x, y)(item),
        lines: [
          `${plural(item.rank, "opponent")}: ${points(item.lost, 2)} points`,
          `${item.opponent}, ${percent(item.share)}`,
        ],
      };
    },
  });
}
