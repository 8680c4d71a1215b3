import { binName, binOf, styleMap } from "../charts/styles.js";
import { amendAddress } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, count, fixed, percent, points, spaced } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { field, select } from "../widgets/fields.js";
import { card, empty, figures, heading, notice } from "../widgets/layout.js";
import { intervalText, personaLink, roleOf } from "../widgets/personas.js";
import { likeness } from "../widgets/portrait.js";

const BINS_OFF_THE_MAP = 5; // for a measure that is none of the map's own axes
const MAP_HEIGHT = { least: 340, most: 620 };
const LEAST_SPAN = 0.1; // of scores, from the palest square to the deepest

export function stylesPage(query) {
  const chosen = { across: query.across, up: query.up };
  const slices = {};

  function mapCard({ axes, measures, styles }) {
    const all = measures.map((each) => ({
      bins: BINS_OFF_THE_MAP,
      ...each,
      ...axes.find(({ measure }) => measure === each.measure),
    }));
    const first = (...names) => names.map((name) => all.find(({ measure }) => measure === name)).filter(Boolean);
    const usual = [...axes, ...all].map(({ measure }) => measure);
    const [across] = first(chosen.across, ...usual);
    const up = first(chosen.up, ...usual).find((axis) => axis !== across);
    const rest = first(...axes.map(({ measure }) => measure)).filter((axis) => axis !== across && axis !== up);

    function axisField(label, side, other) {
      const now = { across, up };
      function onchange({ target: { value } }) {
        chosen[other] = now[value === now[other].measure ? side : other].measure;
        chosen[side] = value;
        amendAddress("styles", chosen);
        redraw();
      }
      const options = all.map(({ measure }) => [measure, capitalised(spaced(measure))]);
      return field(label, select({ value: now[side].measure, onchange }, options), now[side].help);
    }

    function sliceField(axis) {
      const onchange = ({ target }) => {
        slices[axis.measure] = target.value;
        redraw();
      };
      const bins = Array.from({ length: axis.bins }, (_, bin) => [String(bin), binName(axis, bin)]);
      const control = select({ value: slices[axis.measure] ?? "", onchange }, [["", "Any"], ...bins]);
      return h("div", { key: axis.measure }, field(capitalised(spaced(axis.measure)), control, axis.help));
    }

    const isInSlice = (style) =>
      rest.every((axis) => !slices[axis.measure] || Number(slices[axis.measure]) === binOf(axis, style));
    const scores = styles.map(({ score }) => score.mean).toSorted((one, other) => one - other);
    const deepest = scores.at(-1);
    const palest = Math.max(0, Math.min(scores[Math.floor(scores.length / 4)], deepest - LEAST_SPAN));
    return card(
      {
        title: "The map",
        about:
          "Each square shows the best persona in it, and its track. Narrow the other measures to see one niche each.",
        tools: h("div.ramp", `${points(palest, 0)}% or less`, h("i"), percent(deepest, 0)),
      },
      h(
        "div.atlas",
        styleMap({
          styles: styles.filter(isInSlice),
          across,
          up,
          shade: (score) => Math.max(0, (score - palest) / (deepest - palest || 1)),
          height: Math.min(Math.max(0.5 * innerWidth, MAP_HEIGHT.least), MAP_HEIGHT.most),
        }),
        h("div.fields", axisField("Across", "across", "up"), axisField("Up", "up", "across"), rest.map(sliceField)),
      ),
    );
  }

  function view(data) {
    const { styles, niches, jury } = data;
    const waiting = styles.filter((style) => !style.current).length;
    if (!styles.length) {
      return [
        heading("Styles", "The best strong persona in each niche of measured behaviour"),
        notice("The style map is empty. Run ", h("code", "personas soak"), " and it fills by itself."),
      ];
    }
    return [
      heading(
        "Styles",
        `The best strong persona in each niche, by held-out battles against ${jury.join(", ")}`,
        figures(["Niches filled", count(styles.length), `of ${count(niches)}`], ["QD-score", fixed(data.qd_score)]),
      ),
      waiting > 0 &&
        notice(`${waiting} were scored under earlier conditions, and wait for a soak to score them again.`),
      mapCard(data),
      pickedCard(data),
    ];
  }

  return { title: () => "Styles", load: () => get("console/styles"), view };
}

function pickedCard({ styles, picked, competent }) {
  const entry = (style) =>
    h(
      "li",
      { key: style.id, class: roleOf(style) },
      h(
        "div.row.apart",
        personaLink(style),
        h("b", { title: intervalText(style.score) }, percent(style.score.mean, 0)),
      ),
      likeness(style.id, style.description),
      h("small.soft", `${spaced(style.gun)} gun, ${spaced(style.mover)} mover`),
    );
  return card(
    { title: "The most different", about: `Of those that score ${percent(competent, 0)} or more` },
    picked.length
      ? h("ul.gallery", styles.filter(({ id }) => picked.includes(id)).map(entry))
      : empty("None does yet. Keep a soak running."),
  );
}
