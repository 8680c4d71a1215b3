// The style map seen along two measures. A square shows the best persona that lies in it.

import { h } from "../core/dom.js";
import { percent, plural, points, spaced } from "../core/format.js";
import { intervalText, personaAddress } from "../widgets/personas.js";
import { ARENA, portraitOf } from "../widgets/portrait.js";
import { chart } from "./frame.js";

const GAP = 1.5;
const ROOMY_SQUARE = 100;
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, signDisplay: "negative" });

const edge = ({ low, high, bins }, index) => low + ((high - low) * index) / bins;

export function binOf({ measure, low, high, bins }, { measures }) {
  const place = ((measures[measure] ?? low) - low) / (high - low);
  return Math.min(Math.max(Math.floor(place * bins), 0), bins - 1);
}

/** The outer bins also take whatever lies beyond them. */
export function binName(axis, bin) {
  const [from, to] = [bin, bin + 1].map((index) => short.format(edge(axis, index)));
  return bin === 0 ? `under ${to}` : bin === axis.bins - 1 ? `over ${from}` : `${from} to ${to}`;
}

/** `styles` come best first, and `shade(score)` runs from 0 to 1. */
export function styleMap({ styles, across, up, shade, height }) {
  const squares = Map.groupBy(styles, (style) => `${binOf(across, style)} ${binOf(up, style)}`);
  const axisOf = (axis) => ({
    domain: [axis.low, axis.high],
    ticks: Array.from({ length: axis.bins - 1 }, (_, index) => edge(axis, index + 1)),
    format: short.format,
    title: `← ${axis.words[0]} · ${spaced(axis.measure)} · ${axis.words[1]} →`,
    shortTitle: spaced(axis.measure),
  });

  function square(column, row, x, y) {
    const [left, top] = [x(edge(across, column)) + GAP, y(edge(up, row + 1)) + GAP];
    const [width, height] = [x(edge(across, column + 1)) - GAP - left, y(edge(up, row)) - GAP - top];
    const box = { x: left, y: top, width, height, rx: 6 };
    const inside = squares.get(`${column} ${row}`);
    if (!inside) return h("rect.vacant", { key: `${column} ${row}`, ...box });
    const [{ id, name, score, description }] = inside;
    const track = portraitOf(id)?.own;
    const scale = Math.max(0, Math.min((width - 8) / ARENA.width, (height - 26) / ARENA.height));
    const corner = [left + (width - scale * ARENA.width) / 2, top + 22 + (height - 26 - scale * ARENA.height) / 2];
    const isRoomy = width > ROOMY_SQUARE;
    return h(
      "a.niche",
      {
        key: `${column} ${row}`,
        href: personaAddress(id),
        "aria-label": `${name}, ${percent(score.mean)}: ${description}`,
      },
      h("rect.heat", { ...box, style: { "--shade": shade(score.mean) } }),
      h(
        "g",
        { transform: `translate(${corner}) scale(${scale})` },
        h("rect.floor", { ...ARENA, rx: 20 }),
        track && h("path.own", { d: track }),
      ),
      h("text.mark", { x: left + 7, y: top + 17 }, points(score.mean, 0), isRoomy && "%"),
      isRoomy && h("text.holder", { x: left + width - 7, y: top + 16, "text-anchor": "end" }, `#${id}`),
    );
  }

  const each = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  return chart({
    id: "styles",
    name: `Styles by ${spaced(across.measure)} and ${spaced(up.measure)}`,
    label: `The style map: ${plural(styles.length, "persona")} in ${plural(squares.size, "square")}`,
    height,
    across: axisOf(across),
    up: axisOf(up),
    draw: (x, y) =>
      each(up.bins, (row) => each(across.bins, (column) => square(column, up.bins - 1 - row, x, y))).flat(),
    read(pointer, x, y) {
      const [column, row] = [
        Math.floor((across.bins * (pointer.x - x.start)) / (x.end - x.start)),
        Math.floor((up.bins * (pointer.y - y.start)) / (y.end - y.start)),
      ];
      const inside = squares.get(`${column} ${row}`);
      if (!inside) return null;
      const [{ name, score, description }] = inside;
      const others = inside.length > 1 ? [`The best of ${inside.length} in this square`] : [];
      return {
        at: [pointer.x, pointer.y],
        lines: [name, description, `${percent(score.mean)} (${intervalText(score)})`, ...others],
      };
    },
  });
}
