// The blocks that pages are built from.

import { h } from "../core/dom.js";
import { capitalised } from "../core/format.js";
import { icon } from "./icons.js";

export const heading = (title, subtitle, ...aside) =>
  h("header.heading", h("div", h("h1", title), subtitle && h("p", subtitle)), aside);

export const card = ({ title, about, tools }, ...content) =>
  h(
    "section.card",
    { "aria-label": title },
    h("header", h("div", h("h2", title), about && h("p", about)), tools && h("div.row", tools)),
    content,
  );

/** Text that was written for a terminal, where code stands between backticks. */
export const withCode = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));
export const sentence = (text) => withCode(capitalised(text));

/** A large figure, and beside it what it means. */
export const headline = (figure, ...lines) =>
  h(
    "div.verdict-line",
    h("div.headline", figure),
    h(
      "div",
      lines.map((line, index) => line && h("p", { class: index > 0 && "soft" }, line)),
    ),
  );

/** A classic robot's long name breaks best after a dot. */
export const breakable = (name) => name.split(/(?<=\.)/).map((part) => [part, h("wbr")]);

export const empty = (...advice) => h("p.empty", advice);
export const notice = (...words) => h("div.notice", icon("info"), h("p", words));
export const warning = (...words) => h("div.notice.warning", icon("alert"), h("p", words));

/** Each figure is `[label, value, unit]`. */
export const figures = (...rows) =>
  h(
    "dl.figures",
    rows.map(([label, value, unit]) => h("div", h("dt.eyebrow", label), h("dd", value, unit && h("small", " ", unit)))),
  );

/** Each column is `[title, row => content, classes]`. A phone leaves out `roomy` columns, and a tablet `ample` ones too. */
export function table(label, columns, rows, keyOf) {
  const head = columns.map(([title, , classes]) => h("th", { scope: "col", class: classes }, title));
  const line = (row) =>
    h(
      "tr",
      { key: keyOf(row) },
      columns.map(([, cell, classes]) => h("td", { class: classes }, cell(row))),
    );
  return h("div.scroller", h("table", { "aria-label": label }, h("thead", h("tr", head)), h("tbody", rows.map(line))));
}
