// What a tune believes of a knob that is a number.

import { h } from "../core/dom.js";
import { geneValue, precise, signed } from "../core/format.js";
import { Z_95, leadText } from "../widgets/personas.js";
import { chart, extent, nearest, whisker } from "./frame.js";

const FEW_VALUES = 5;

export const leadsOf = (curve) =>
  curve.map(({ value, gain, error }) => ({ value, mean: gain, low: gain - Z_95 * error, high: gain + Z_95 * error }));

/** `gains` are those of all the knobs, so that they share one scale. */
export function knobChart({ name, start, value, curve }, gains) {
  const domain = extent([0, ...gains], 0.04);
  const within = (gain) => Math.min(Math.max(gain, domain[0]), domain[1]);
  const leads = leadsOf(curve);
  const [chosen] = leads.toSorted((one, other) => Math.abs(one.value - value) - Math.abs(other.value - value));
  const isFew = leads.length <= FEW_VALUES;
  const values = leads.map((lead) => lead.value);
  return chart({
    id: `knob ${name}`,
    name: `${name} against the score`,
    label: `${name} against the score: best at ${geneValue(value)}`,
    height: 170,
    across: {
      domain: [Math.min(start, ...values), Math.max(start, ...values)],
      ticks: isFew && values,
      format: precise,
      title: "",
    },
    up: { domain, format: (gain) => signed(100 * gain, 0), finest: 0.01 },
    draw(x, y) {
      const line = (end) => leads.map((lead) => [x(lead.value), y(within(lead[end]))]);
      const bounded = (lead) => ({ ...lead, low: within(lead.low), high: within(lead.high) });
      return h(
        "g.accent",
        h("path.base", { d: `M${x.start} ${y(0)}H${x.end}` }),
        h("path.border", { d: `M${x(start)} ${y.start}V${y.end}` }),
        isFew
          ? leads.map((lead) => whisker(x(lead.value), y, bounded(lead), 3))
          : [
              h("path.band", { d: `M${[...line("high"), ...line("low").reverse()].join(" ")}z` }),
              h("path.trace", { d: `M${line("mean").join(" ")}` }),
            ],
        h("circle.dot", { cx: x(chosen.value), cy: y(chosen.mean), r: 6 }),
      );
    },
    read(pointer, x, y) {
      const { item } = nearest(leads, pointer, (lead) => [x(lead.value), pointer.y], Infinity);
      return { at: [x(item.value), y(item.mean)], lines: [`${name} ${geneValue(item.value)}`, leadText(item)] };
    },
  });
}
