// The champions' score against the benchmark opponents, epoch by epoch.

import { h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { fightAddress, intervalText } from "../widgets/personas.js";
import { chart, extent, followUnlessTapped, nearest, whisker } from "./frame.js";

/** The benchmark opponent that an epoch's champion does worst against. */
export const hardestFor = ({ by_opponent: scores }) =>
  Object.keys(scores).reduce((one, other) => (scores[other].mean < scores[one].mean ? other : one));

export function benchmarkChart(epochs, baseline) {
  const [low, high] = extent(
    epochs.flatMap(({ benchmark }) => [benchmark.low, benchmark.high]),
    0.1,
  );
  const placeOf = (x, y) => (each) => [x(each.epoch), y(each.benchmark.mean)];
  return chart({
    id: "benchmark",
    name: "Score against the benchmark",
    label: `Score against the benchmark in ${epochs.length} epochs, now ${percent(epochs.at(-1).benchmark.mean)}`,
    height: 280,
    across: { domain: [epochs[0].epoch - 0.5, epochs.at(-1).epoch + 0.5], format: String, title: "epoch", finest: 1 },
    up: { domain: [Math.max(0, low), Math.min(1, high)], format: (value) => percent(value, 0), finest: 0.01 },
    draw: (x, y) =>
      h(
        "g.accent",
        baseline && h("path.border", { d: `M${x.start} ${y(baseline.benchmark.mean)}H${x.end}` }),
        h("path.trace", { d: `M${epochs.map(placeOf(x, y)).join(" ")}` }),
        epochs.map((each) =>
          h(
            "g.linked",
            { key: each.epoch, onclick: followUnlessTapped(fightAddress(each.champion.id, hardestFor(each))) },
            whisker(x(each.epoch), y, each.benchmark, Math.min(5, 1 + (x(1) - x(0)) / 3)),
          ),
        ),
      ),
    read(pointer, x, y) {
      const { item } = nearest(epochs, pointer, (each) => [x(each.epoch), pointer.y], Infinity);
      const { epoch, champion, benchmark } = item;
      return {
        at: placeOf(x, y)(item),
        lines: [`${percent(benchmark.mean)} (${intervalText(benchmark)})`, `Epoch ${epoch}: ${champion.name}`],
      };
    },
  });
}
