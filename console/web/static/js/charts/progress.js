// Scores over the course of an epoch.

import { h } from "../core/dom.js";
import { cellName, compact, count, moment, percent, precise } from "../core/format.js";
import { intervalText } from "../widgets/personas.js";
import { chart, extent, nearest } from "./frame.js";
import { stepPath } from "./steps.js";

const MARKS = { promotion: "M0-5.5 5.5 4H-5.5z", demotion: "M0 4 4-3H-4z" };
const VERBS = { promotion: "promoted", demotion: "demoted" };
const HOURS_FROM_SECONDS = 3 * 3600;

/** An axis, and `of(row)`: a row's place along it. */
export function timeAxis({ history, posted }, against) {
  if (against === "samples")
    return { domain: [0, posted], format: compact, title: "samples posted", finest: 1, of: (row) => row.samples };
  const [start, end] = [history[0].time, history.at(-1).time];
  const [unit, seconds] = end - start > HOURS_FROM_SECONDS ? ["hours", 3600] : ["minutes", 60];
  const of = (row) => Math.max(0, row.time - start) / seconds;
  return { domain: [0, of(history.at(-1))], format: compact, title: `${unit} since the first elite`, finest: 0.1, of };
}

const whenOf = (row) => `${count(row.samples)} samples · ${moment(row.time)}`;

/** The y axis spans `domain`; what lies below it is left out. */
export function overallChart({ name, field, write, domain }, history, axis) {
  const placeOf = (x, y) => (row) => [x(axis.of(row)), Math.min(y.start, y(row[field]))];
  const from = Math.max(
    0,
    history.findIndex((row) => row[field] >= domain[0]),
  );
  return chart({
    id: field,
    name,
    label: `${name}: now ${write(history.at(-1)[field])}`,
    height: 200,
    across: axis,
    up: { domain, format: precise, finest: 0.01 },
    draw: (x, y) =>
      h("path.trace.overall", {
        d: stepPath([[x(axis.of(history[from])), y.start], ...history.slice(from).map(placeOf(x, y))], x.end),
      }),
    read(pointer, x, y) {
      const { item } = nearest(history, pointer, (row) => [x(axis.of(row)), pointer.y], Infinity);
      return { at: placeOf(x, y)(item), lines: [`${name} ${write(item[field])}`, whenOf(item)] };
    },
  });
}

export function cellChart(cell, history, changes, axis) {
  const scored = history.filter((row) => row.score !== null);
  const [low, high] = extent(
    [...changes.map((row) => row.score), ...scored.flatMap((row) => [row.low, row.high])],
    0.1,
  );
  const placeOf = (x, y) => (row) => [x(axis.of(row)), row.score === null ? null : y(row.score)];
  return chart({
    id: cellName(cell),
    name: `Score of ${cellName(cell)}`,
    label: `Score of ${cellName(cell)}, with ${changes.length} promotions and demotions`,
    height: 160,
    across: axis,
    up: { domain: [Math.max(0, low), Math.min(1, high)], format: (value) => percent(value, 0), finest: 0.01 },
    draw(x, y) {
      const place = placeOf(x, y);
      const until = (index) => (history[index + 1] ? x(axis.of(history[index + 1])) : x.end);
      const band = history.map((row, index) =>
        row.score === null
          ? ""
          : `M${x(axis.of(row))} ${y(row.low)}H${until(index)}V${y(row.high)}H${x(axis.of(row))}z`,
      );
      const mark = (change) =>
        h("path", { class: change.kind, d: MARKS[change.kind], transform: `translate(${place(change)})` });
      return [
        h("path.band", { d: band.join("") }),
        h("path.trace", { d: stepPath(history.map(place), x.end) }),
        changes.map(mark),
      ];
    },
    read(pointer, x, y) {
      const found = nearest([...changes, ...scored], pointer, placeOf(x, y), Infinity);
      if (!found) return null;
      const { item, at } = found;
      const headline = item.kind
        ? `${item.name} ${VERBS[item.kind]} at ${percent(item.score)}`
        : `${percent(item.score)} (${intervalText(item)})`;
      return { at, lines: [headline, whenOf(item)] };
    },
  });
}

export function scoreLegend() {
  const entry = (label, width, mark) => h("li", h("svg", { width }, mark), label);
  return h(
    "ul.legend",
    entry("95% interval", 18, h("path.band", { d: "M0 0H18V12H0z" })),
    Object.entries(MARKS).map(([kind, d]) =>
      entry(kind, 10, h("path", { class: kind, d, transform: "translate(5 6)" })),
    ),
  );
}
