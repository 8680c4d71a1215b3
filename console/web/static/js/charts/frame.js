// What every chart shares: its size in real pixels, scales, axes and a readout under the pointer.

import { h } from "../core/dom.js";
import { redraw } from "../core/redraw.js";
import { icon } from "../widgets/icons.js";
import { saveChart } from "./saving.js";

const MARGIN = { top: 12, right: 14, bottom: 40, left: 44 };
const TITLE_ROOM = 12;
const LETTER_WIDTH = 6;
const TICK_SPACING = { x: 70, y: 36 };

const widths = new Map();
let pointer = null; // `{id, x, y}`: a mouse while it is over a chart, and a finger until the next touch

function pointAt(place) {
  pointer = place;
  redraw();
}

addEventListener("pointerdown", () => pointer && pointAt(null), { capture: true });

const sizes = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (target.isConnected) widths.set(target.dataset.chart, contentRect.width);
    else sizes.unobserve(target);
  }
  redraw();
});

function scale([from, to], [start, end]) {
  const place = (value) => start + ((value - from) / (to - from || 1)) * (end - start);
  return Object.assign(place, { start, end });
}

function ticks([from, to], wanted, finest = 0) {
  const rough = Math.max((to - from || 1) / Math.max(wanted, 2), finest);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= 0.8 * rough);
  const first = Math.ceil(from / step - 1e-9);
  return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

/** The range of `values` with a little air, and at least `least` across. */
export function extent(values, least) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const air = Math.max(0.08 * (high - low), (least - (high - low)) / 2);
  return [low - air, high + air];
}

/**
 * An axis is `{domain, format, title, shortTitle, finest, ticks}`. `draw(x, y)` gives the marks, and
 * `read(pointer, x, y)` gives `{at: [x, y], lines}` for what the pointer is near.
 */
export function chart({ id, name, label, height, across, up, draw, read }) {
  const point = ({ currentTarget, clientX, clientY }) => {
    const box = currentTarget.getBoundingClientRect();
    pointAt({ id, x: clientX - box.left, y: clientY - box.top });
  };
  const save = ({ currentTarget }) => saveChart(currentTarget.parentElement.querySelector("svg"), name);

  const width = widths.get(id) ?? 0;
  const x = scale(across.domain, [MARGIN.left + (up.title ? TITLE_ROOM : 0), width - MARGIN.right]);
  const y = scale(up.domain, [height - MARGIN.bottom, MARGIN.top]);
  const reading = pointer?.id === id && read(pointer, x, y);
  return h(
    "div.chart",
    {
      key: id,
      "data-chart": id,
      mount: (element) => sizes.observe(element),
      style: { height: `${height}px` },
    },
    width > 0 &&
      h(
        "svg",
        {
          width,
          height,
          role: "group",
          "aria-label": label,
          onpointerdown: point,
          onpointermove: point,
          onpointerleave: (event) => event.pointerType === "mouse" && pointAt(null),
        },
        axes(x, y, across, up),
        h("g", draw(x, y)),
      ),
    h(
      "button.button.quiet",
      { title: "Save as SVG", "aria-label": `Save the chart: ${name}`, onclick: save },
      icon("download"),
    ),
    reading && readout(reading, width),
  );
}

const titleOf = ({ title, shortTitle = title }, { start, end }) =>
  LETTER_WIDTH * title.length < Math.abs(end - start) ? title : shortTitle;

function axes(x, y, across, up) {
  const level = (value) => [
    h("line.rule", { x1: x.start, x2: x.end, y1: y(value), y2: y(value) }),
    h("text", { x: x.start - 8, y: y(value) + 4, "text-anchor": "end" }, up.format(value)),
  ];
  const mark = (value) => [
    h("line.base", { x1: x(value), x2: x(value), y1: y.start, y2: y.start + 4 }),
    h("text", { x: x(value), y: y.start + 17, "text-anchor": "middle" }, across.format(value)),
  ];
  return h(
    "g.axes",
    { "aria-hidden": true },
    (up.ticks || ticks(up.domain, (y.start - y.end) / TICK_SPACING.y, up.finest)).map(level),
    (across.ticks || ticks(across.domain, (x.end - x.start) / TICK_SPACING.x, across.finest)).map(mark),
    h("line.base", { x1: x.start, x2: x.end, y1: y.start, y2: y.start }),
    h("text", { x: (x.start + x.end) / 2, y: y.start + 35, "text-anchor": "middle" }, titleOf(across, x)),
    up.title &&
      h(
        "text",
        { transform: `translate(9 ${(y.start + y.end) / 2}) rotate(-90)`, "text-anchor": "middle" },
        titleOf(up, y),
      ),
  );
}

function readout({ at: [left, top], lines }, width) {
  const style = { left: `${left}px`, top: `${top}px` };
  return h(
    "div.readout",
    { class: left > width / 2 && "leftward", style },
    h(
      "div",
      lines.map((line) => h("div", line)),
    ),
  );
}

/** A mean with its interval. */
export const whisker = (at, y, { mean, low, high }, radius = 5) => [
  h("path.whisker", { d: `M${at} ${y(low)}V${y(high)}` }),
  h("circle.dot", { cx: at, cy: y(mean), r: radius }),
];

/** A click handler for a small mark. A tap only reads it. */
export const followUnlessTapped =
  (address) =>
  ({ pointerType }) =>
    pointerType !== "touch" && location.assign(address);

/** The item whose place is nearest the pointer, within `reach` pixels. */
export function nearest(items, from, placeOf, reach = 40) {
  let found = null;
  for (const item of items) {
    const at = placeOf(item);
    const distance = Math.hypot(at[0] - from.x, at[1] - from.y);
    if (distance < (found?.distance ?? reach)) found = { item, at, distance };
  }
  return found;
}
