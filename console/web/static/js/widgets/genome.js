// A genome, part by part.

import { h } from "../core/dom.js";
import { geneValue, spaced } from "../core/format.js";
import { withCode } from "./layout.js";

/** `cells(gene)` gives the columns after a gene's name, and `titles` their headings. */
export function genomeByPart(genes, titles, cells) {
  const row = (gene) =>
    h(
      "tr",
      { key: gene.name },
      h(
        "td.wraps",
        h("code", gene.name),
        " ",
        !gene.active && h("span.tag", "unused"),
        h("small", withCode(gene.help)),
      ),
      cells(gene).map((cell) => h("td.number", cell)),
    );
  const part = ([name, members]) =>
    h(
      "tbody",
      { key: name },
      h(
        "tr.part",
        h("th", { scope: "rowgroup" }, spaced(name)),
        titles.map((title) => h("th.number", { scope: "col" }, title)),
      ),
      members.map(row),
    );
  return h(
    "div.scroller",
    h("table.genome", { "aria-label": "Genes" }, [...Map.groupBy(genes, (gene) => gene.part)].map(part)),
  );
}

/** A gene's value, over a line that shows where in its range the value and the default lie. */
export function geneReading(gene, value) {
  const along = (number) => `${(100 * (number - gene.low)) / (gene.high - gene.low)}%`;
  const range = `${geneValue(gene.low)} to ${geneValue(gene.high)} ${gene.unit}`;
  return [
    h("b", geneValue(value)),
    gene.unit && h("span.unit", ` ${gene.unit}`),
    !gene.choices.length &&
      h("span.gauge", { title: range, style: { "--value": along(value), "--default": along(gene.default) } }),
  ];
}
