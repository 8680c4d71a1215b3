import { h } from "../core/dom.js";
import { count, percent, plural, points, signed } from "../core/format.js";
import { card, headline, table } from "../widgets/layout.js";
import { doubtOf, reachOf, signedBar, signedInterval, toneOf } from "../widgets/personas.js";
import { asLead, trialPage } from "../widgets/trials.js";

const VERDICTS = { better: "A is better", worse: "A is worse", undecided: "No clear difference" };

export const abPage = ({ trial }) =>
  trialPage(
    {
      section: "ab",
      kind: "ab",
      title: "A/B tests",
      about: "Is this change better? Both arms meet the same opponents on the same seeds.",
      command: "personas ab WHO WHO",
      summary,
      details: (report) => [report.sweep.length > 0 && sweepCard(report), opponentsCard(report)],
    },
    trial,
  );

const verdictOf = ({ verdict, took_effect: tookEffect }) =>
  tookEffect ? VERDICTS[verdict] : "The change never took effect";

function summary(report) {
  const { first, second, difference, battles, mde, rounds } = report;
  return [
    headline(
      [signed(100 * difference), h("small", " points")],
      [h("b", { class: toneOf(report) }, verdictOf(report)), ": ", doubtOf(report)],
      [
        `From ${plural(battles, "battle")} of ${plural(rounds, "round")} for each arm. `,
        mde < 1 && `A difference of ${points(mde)} points would probably have shown.`,
      ],
    ),
    h("dl.arms", h("dt", "A"), h("dd", first), h("dt", "B"), h("dd", second)),
  ];
}

const differenceColumns = (rows) => [
  ["A − B", (row) => [signed(100 * row.difference), h("small.under-figure", signedInterval(row))], "number"],
  ["", (row) => signedBar(asLead(row), reachOf(rows)), "wide roomy"],
];

function sweepCard({ sweep }) {
  const columns = [
    ["Arm", (arm) => [arm.first, h("small.under-figure", verdictOf(arm))], "wraps"],
    ...differenceColumns(sweep),
    ["Battles", (arm) => count(arm.battles), "number roomy"],
  ];
  return card(
    {
      title: "Each value",
      about: `The intervals hold together, over all ${sweep.length} arms. The leader is A above.`,
    },
    table("Arms", columns, sweep, (arm) => arm.first),
  );
}

function opponentsCard({ opponents }) {
  const both = (read) => (row) => `${read(row.first)} / ${read(row.second)}`;
  const columns = [
    ["Opponent", (row) => row.opponent, "wraps"],
    ["A", (row) => percent(row.first.share), "number"],
    ["B", (row) => percent(row.second.share), "number"],
    ...differenceColumns(opponents),
    ["Dealt a round, A / B", both((arm) => count(arm.damage_dealt)), "number soft ample"],
    ["Taken", both((arm) => count(arm.damage_taken)), "number soft ample"],
  ];
  return card(
    { title: "By opponent", about: "A’s largest gain first. These rows only describe: the verdict is the test." },
    table(
      "Opponents",
      columns,
      opponents.toSorted((one, other) => other.difference - one.difference),
      (row) => row.opponent,
    ),
  );
}
