import { knobChart, leadsOf } from "../charts/knob.js";
import { h } from "../core/dom.js";
import { count, geneValue, percent, plural, signed } from "../core/format.js";
import { card, empty, headline } from "../widgets/layout.js";
import { doubtOf, leadText, reachOf, signedBar, toneOf } from "../widgets/personas.js";
import { trialPage } from "../widgets/trials.js";

const MOST_CURVES = 40;
const MOST_CHOICES = 6;
const MOST_OPPONENTS_NAMED = 8;
const VERDICTS = {
  better: "The tuned values are better",
  undecided: "No gain was found",
  worse: "The tuned values are worse",
};

export const tunesPage = ({ trial }) =>
  trialPage(
    {
      section: "tunes",
      kind: "tune",
      title: "Tunes",
      about: "Better values for a bot’s knobs or a persona’s genes, tested on fresh battles",
      command: "personas tune WHO --out FILE",
      summary,
      details: knobsCard,
    },
    trial,
  );

function summary(report) {
  const { finished, share, difference, verdict, opponents, test_battles: battles } = report;
  const against = opponents.length > MOST_OPPONENTS_NAMED ? plural(opponents.length, "opponent") : opponents.join(", ");
  const tested = () =>
    headline(
      [signed(100 * difference), h("small", " points")],
      [h("b", { class: toneOf(report) }, VERDICTS[verdict]), ": ", doubtOf(report)],
      `In a fresh test of ${count(battles)} battles they took ${percent(share)}, and the starting values ${percent(share - difference)}.`,
    );
  return [
    !finished && h("p", "Nothing is tested yet. A fresh test against the starting values ends the tune."),
    finished && share === null && h("p", h("b", VERDICTS.undecided), ": no value looked better than the starting one."),
    finished && share !== null && tested(),
    h("small.soft.prose", `Against ${against}.`),
  ];
}

const isChoice = ({ start }) => typeof start === "string";

function choiceList({ name, start, value, curve }) {
  const ranked = leadsOf(curve).toSorted((one, other) => other.mean - one.mean);
  const shown = ranked.filter((each, place) => place < MOST_CHOICES || [start, value].includes(each.value));
  const line = (each) =>
    h(
      "li",
      { title: leadText(each) },
      h(each.value === value ? "b" : "span", each.value),
      signedBar(each, reachOf(shown)),
      h("span", signed(100 * each.mean)),
    );
  return h("ol.options", { "aria-label": `The best choices of ${name}` }, shown.map(line));
}

function knobsCard({ knobs, finished }) {
  const telling = knobs.filter(({ curve }) => curve.length).slice(0, MOST_CURVES);
  // While it runs the order is fixed, so that a curve can be watched.
  const shown = finished ? telling : telling.toSorted((one, other) => one.name.localeCompare(other.name));
  const gains = shown.filter((knob) => !isChoice(knob)).flatMap(({ curve }) => curve.map(({ gain }) => gain));
  const panel = (knob) =>
    h(
      "section",
      { key: knob.name, "aria-label": knob.name },
      h("h3.row.apart", h("code.prose", knob.name), knob.matters && h("span.tag.good", "matters")),
      h(
        "small.soft",
        knob.value === knob.start
          ? `Stays at ${geneValue(knob.start)}`
          : [`${geneValue(knob.start)} → `, h("b", geneValue(knob.value)), `, for ${signed(100 * knob.gain)} points`],
      ),
      isChoice(knob) ? choiceList(knob) : knobChart(knob, gains),
    );
  return card(
    {
      title: "Each knob’s curve",
      about:
        "What the search believes a value gains on the starting one, in points, with a 95% band. The dashed line is the " +
        "start and the dot its choice. These gains flatter, since they made the choice.",
    },
    shown.length ? h("div.knobs", shown.map(panel)) : empty("No knob has shown an effect yet."),
    knobs.length > shown.length && h("small.soft", `${count(knobs.length - shown.length)} more showed little effect.`),
  );
}
