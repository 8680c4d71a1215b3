// One gene against the score.

import { h } from "../core/dom.js";
import { geneValue, plural, signed } from "../core/format.js";
import { leadText } from "../widgets/personas.js";
import { chart, extent, nearest, whisker } from "./frame.js";

const SWITCH = ["off", "on"];

export function geneChart({ name, bands, value, unit }) {
  const isSwitch = typeof value === "string";
  const written = (at) => (isSwitch ? SWITCH[Math.round(at)] : geneValue(at));
  const own = isSwitch ? SWITCH.indexOf(value) : value;
  const placeOf = (x, y) => (band) => [x(band.value), y(band.lead)];
  return chart({
    id: "gene",
    name: `${name} against the score`,
    label: `${name} against the score, at ${plural(bands.length, "value")}`,
    height: 260,
    across: {
      domain: isSwitch ? [-0.5, 1.5] : extent([own, ...bands.map((band) => band.value)], 1e-6),
      ticks: isSwitch && [0, 1],
      format: written,
      title: unit ? `${name}, ${unit}` : name,
    },
    up: {
      domain: extent([0, ...bands.flatMap(({ low, high }) => [low, high])], 0.02),
      format: (lead) => signed(100 * lead),
      finest: 0.001,
      title: "lead in points",
    },
    draw: (x, y) =>
      h(
        "g.accent",
        h("path.border", { d: `M${x(own)} ${y.start}V${y.end}` }),
        h("path.base", { d: `M${x.start} ${y(0)}H${x.end}` }),
        h("path.trace", { d: `M${bands.map(placeOf(x, y)).join(" ")}` }),
        bands.map((band) => whisker(x(band.value), y, { ...band, mean: band.lead })),
      ),
    read(pointer, x, y) {
      const { item } = nearest(bands, pointer, (band) => [x(band.value), pointer.y], Infinity);
      return {
        at: placeOf(x, y)(item),
        lines: [`${name} ${written(item.value)}`, leadText({ ...item, mean: item.lead }), plural(item.probes, "probe")],
      };
    },
  });
}
