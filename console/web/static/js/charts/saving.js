// A chart as an SVG file that stands alone: titled, on its card's colour, and with no need of the style sheets.

import { save } from "../core/api.js";
import { h, patch } from "../core/dom.js";

const LOOKS = [
  "display",
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-opacity",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linejoin",
  "vector-effect",
  "font-family",
  "font-size",
  "font-weight",
];
const TITLE_HEIGHT = 28;
const PADDING = 12;

export function saveChart(svg, name) {
  const copy = svg.cloneNode(true);
  const copied = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((element, index) => {
    const style = getComputedStyle(element);
    for (const look of LOOKS) copied[index].setAttribute(look, style.getPropertyValue(look));
    copied[index].removeAttribute("href");
  });

  const { backgroundColor, color, fontFamily } = getComputedStyle(svg.closest(".card"));
  const [width, height] = [
    svg.width.baseVal.value + 2 * PADDING,
    svg.height.baseVal.value + TITLE_HEIGHT + 2 * PADDING,
  ];
  const holder = document.createElement("div");
  patch(
    holder,
    h(
      "svg",
      { width, height, viewBox: `0 0 ${width} ${height}` },
      h("rect", { width, height, fill: backgroundColor }),
      h(
        "text",
        { x: PADDING, y: PADDING + 14, fill: color, "font-family": fontFamily, "font-size": 14, "font-weight": 700 },
        name,
      ),
      h("g", {
        transform: `translate(${PADDING} ${PADDING + TITLE_HEIGHT})`,
        mount: (group) => group.append(...copy.children),
      }),
    ),
  );
  const text = new XMLSerializer().serializeToString(holder.firstChild);
  save(new Blob([text], { type: "image/svg+xml" }), `${name.toLowerCase().replace(/\W+/g, "-")}.svg`);
}
