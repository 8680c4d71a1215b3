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
  "font-family",
  "font-size",
  "font-weight",
];
const TITLE_HEIGHT = 28;
const PADDING = 12;

/** As `rgb()` and an opacity. Other programs draw black for the newer ways to write a colour, such as `oklab()`. */
function plainColour(colour) {
  const canvas = new OffscreenCanvas(2, 1).getContext("2d");
  [`rgb(from ${colour} r g b / 1)`, colour].forEach((each, x) => {
    canvas.fillStyle = each;
    canvas.fillRect(x, 0, 1, 1);
  });
  const [red, green, blue, ...rest] = canvas.getImageData(0, 0, 2, 1).data;
  return [`rgb(${red}, ${green}, ${blue})`, rest.at(-1) / 255];
}

export function saveChart(svg, name) {
  const copy = svg.cloneNode(true);
  const copied = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((element, index) => {
    const style = getComputedStyle(element);
    const looks = Object.fromEntries(LOOKS.map((look) => [look, style.getPropertyValue(look)]));
    for (const paint of ["fill", "stroke"].filter((each) => looks[each] !== "none")) {
      const [colour, opacity] = plainColour(looks[paint]);
      Object.assign(looks, { [paint]: colour, [`${paint}-opacity`]: opacity * looks[`${paint}-opacity`] });
    }
    if (style.vectorEffect === "non-scaling-stroke")
      looks["stroke-width"] = parseFloat(style.strokeWidth) / element.getCTM().a;
    for (const [look, value] of Object.entries(looks)) copied[index].setAttribute(look, value);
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
      h("rect", { width, height, fill: plainColour(backgroundColor)[0] }),
      h(
        "text",
        { x: PADDING, y: PADDING + 14, fill: plainColour(color)[0], "font-family": fontFamily, "font-size": 14, "font-weight": 700 },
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
