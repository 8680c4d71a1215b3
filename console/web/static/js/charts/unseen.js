// Each champion's lead over the best starter, on a ladder's unseen bots.

import { h } from "../core/dom.js";
import { moment, plural, signed } from "../core/format.js";
import { leadText } from "../widgets/personas.js";
import { chart, extent, nearest, whisker } from "./frame.js";

export function unseenChart(gains) {
  const steps = gains.map((each, place) => ({ ...each, place }));
  const placeOf = (x, y) => (step) => [x(step.place), y(step.gain.mean)];
  return chart({
    id: "unseen",
    name: "Gain on the unseen bots",
    label: `Gain on the unseen bots, of ${plural(steps.length, "champion")}: now ${leadText(steps.at(-1).gain)}`,
    height: 260,
    across: {
      domain: [-0.5, steps.length - 0.5],
      format: (place) => `#${steps[place].champion.id}`,
      title: "champion",
      finest: 1,
    },
    up: {
      domain: extent([0, ...steps.flatMap(({ gain }) => [gain.low, gain.high])], 0.02),
      format: (gain) => signed(100 * gain),
      finest: 0.001,
      title: "points on the starter",
    },
    draw: (x, y) =>
      h(
        "g.accent",
        h("path.border", { d: `M${x.start} ${y(0)}H${x.end}` }),
        h("path.trace", { d: `M${steps.map(placeOf(x, y)).join(" ")}` }),
        steps.map((step) => whisker(x(step.place), y, step.gain, Math.min(5, 1 + (x(1) - x(0)) / 3))),
      ),
    read(pointer, x, y) {
      const { item } = nearest(steps, pointer, (step) => [x(step.place), pointer.y], Infinity);
      const { name, created } = item.champion;
      return { at: placeOf(x, y)(item), lines: [leadText(item.gain), `${name}, bred ${moment(created)}`] };
    },
  });
}
