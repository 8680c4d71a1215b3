// Scores over the course of an epoch.

import { h } from "../core/dom.js";
import { cellName, compact, count, moment, percent } from "../core/format.js";
import { SKILLS } from "../widgets/roles.js";
import { chart, extent, nearest } from "./frame.js";
import { stepPath } from "./steps.js";

const MARKS = { promotion: "M0-4.5 4.5 3.5H-4.5z", demotion: "M0 3.5 3.5-2.5H-3.5z" };
const VERBS = { promotion: "promoted", demotion: "demoted" };
const HOURS_FROM_SECONDS = 3 * 3600;

/** An axis, and `of(row)`: a row's place along it. */
export function timeAxis({ history, overview }, against) {
  if (against === "samples") return { domain: [0, overview.samples], format: compact, title: "samples", finest: 1, of: (row) => row.samples };
  const [start, end] = [history[0].time, history.at(-1).time];
  const [unit, seconds] = end - start > HOURS_FROM_SECONDS ? ["hours", 3600] : ["minutes", 60];
  const of = (row) => Math.max(0, row.time - start) / seconds;
  return { domain: [0, of(history.at(-1))], format: compact, title: `${unit} since the first elite`, finest: 0.1, of };
}

const whenOf = (row) => `${count(row.samples)} samples · ${moment(row.time)}`;

export function overallChart({ name, field, write, top }, { history }, axis) {
  const highest = top ?? 1.1 * Math.max(...history.map((row) => row[field]), 0.1);
  const placeOf = (x, y) => (row) => [x(axis.of(row)), y(row[field])];
  return chart({
    id: field,
    label: `${name}: now ${write(history.at(-1)[field])}`,
    height: 190,
    across: axis,
    up: { domain: [0, highest], format: compact },
    draw(x, y) {
      const line = stepPath([[x.start, y.start], ...history.map(placeOf(x, y))], x.end);
      return h("g.overall", h("path.under", { d: `${line}V${y.start}z` }), h("path.trace", { d: line }));
    },
    read(pointer, x, y) {
      const { item } = nearest(history, pointer, (row) => [x(axis.of(row)), pointer.y], Infinity);
      return { at: placeOf(x, y)(item), lines: [`${name} ${write(item[field])}`, whenOf(item)] };
    },
  });
}

export function cellScores(role, { history, changes }, axis) {
  const scored = [...changes, ...history].filter((row) => row.score !== null);
  const [low, high] = extent(scored.map((row) => row.score), 0.1); // The same in every panel, so that they compare.
  const own = (rows) => rows.filter((row) => row.role === role);
  const placeOf = (x, y) => (row) => [x(axis.of(row)), row.score === null ? null : y(row.score)];
  return chart({
    id: role,
    label: `Scores of the ${role} cells, with ${own(changes).length} promotions and demotions`,
    height: 250,
    across: axis,
    up: { domain: [Math.max(0, low), Math.min(1, high)], format: (value) => percent(value, 0), finest: 0.01 },
    draw(x, y) {
      const place = placeOf(x, y);
      const trace = (skill) => h("path.trace", { class: skill, d: stepPath(own(history).filter((row) => row.skill === skill).map(place), x.end) });
      const mark = (change) => h("path", { class: change.kind, d: MARKS[change.kind], transform: `translate(${place(change)})` });
      return h("g", { class: role }, SKILLS.map(trace), own(changes).map(mark));
    },
    read(pointer, x, y) {
      const found = nearest(own(scored), pointer, placeOf(x, y));
      if (!found) return null;
      const { item, at } = found;
      return { at, lines: [`${item.kind ? `${item.name} ${VERBS[item.kind]} at` : cellName(item)} ${percent(item.score)}`, whenOf(item)] };
    },
  });
}

export function scoreLegend() {
  const line = (skill) => h("li", h("svg", { width: 22 }, h("path.trace", { class: skill, d: "M0 6H22" })), skill);
  const mark = ([kind, d]) => h("li", h("svg", { width: 10 }, h("path", { class: kind, d, transform: "translate(5 6)" })), kind);
  return h("ul.legend", SKILLS.map(line), Object.entries(MARKS).map(mark));
}
