// The champions' score against the benchmark or a ladder's unseen bots, epoch by epoch.

import { h } from "../core/dom.js";
import { percent, plural } from "../core/format.js";
import { fightAddress, intervalText } from "../widgets/personas.js";
import { chart, extent, followUnlessTapped, nearest, whisker } from "./frame.js";

/** The benchmark opponent that an epoch's champion does worst against. */
export const hardestFor = ({ by_opponent: scores }) =>
  Object.keys(scores).reduce((one, other) => (scores[other].mean < scores[one].mean ? other : one));

const NAMES = { benchmark: "Score against the benchmark", unseen: "Score against the unseen bots" };

/** `yardstick` is a key of `NAMES` and of each epoch. The score `level` is drawn as a dashed line. */
export function championChart(yardstick, epochs, level) {
  const scores = [...epochs.map((each) => each[yardstick]), level].filter(Boolean);
  const [low, high] = extent(
    scores.flatMap(({ low, high }) => [low, high]),
    yardstick === "unseen" ? 0.03 : 0.1,
  );
  const placeOf = (x, y) => (each) => [x(each.epoch), y(each[yardstick].mean)];
  const watch = (each) =>
    yardstick === "benchmark" && followUnlessTapped(fightAddress(each.champion.id, hardestFor(each)));
  return chart({
    id: yardstick,
    name: NAMES[yardstick],
    label: `${NAMES[yardstick]} in ${plural(epochs.length, "epoch")}, now ${percent(epochs.at(-1)[yardstick].mean)}`,
    height: 280,
    across: { domain: [epochs[0].epoch - 0.5, epochs.at(-1).epoch + 0.5], format: String, title: "epoch", finest: 1 },
    up: { domain: [Math.max(0, low), Math.min(1, high)], format: (value) => percent(value, 0), finest: 0.01 },
    draw: (x, y) =>
      h(
        "g.accent",
        level && h("path.border", { d: `M${x.start} ${y(level.mean)}H${x.end}` }),
        h("path.trace", { d: `M${epochs.map(placeOf(x, y)).join(" ")}` }),
        epochs.map((each) =>
          h(
            "g",
            { key: each.epoch, class: watch(each) && "linked", onclick: watch(each) },
            whisker(x(each.epoch), y, each[yardstick], Math.min(5, 1 + (x(1) - x(0)) / 3)),
          ),
        ),
      ),
    read(pointer, x, y) {
      const { item } = nearest(epochs, pointer, (each) => [x(each.epoch), pointer.y], Infinity);
      const { epoch, champion, [yardstick]: score } = item;
      return {
        at: placeOf(x, y)(item),
        lines: [`${percent(score.mean)} (${intervalText(score)})`, `Epoch ${epoch}: ${champion.name}`],
      };
    },
  });
}
