import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { compact, count } from "../core/format.js";
import { eventList, sampleTable, when } from "../widgets/feeds.js";
import { card, empty, heading, table } from "../widgets/layout.js";

const LEARNER_COLUMNS = [
  [
    "Learner",
    (learner) => [
      h("code", learner.id.slice(0, 12)),
      " ",
      Boolean(learner.set_aside) && h("span.tag.bad", "set aside"),
    ],
  ],
  ["Finder", (learner) => learner.finder, "roomy"],
  ["Samples", (learner) => count(learner.samples), "number"],
  ["A minute", (learner) => count(60 * learner.samples_per_second), "number"],
  ["Turns a second", (learner) => compact(learner.turns_per_second), "number roomy"],
  ["Last post", (learner) => when(learner.last_seen), "number soft"],
];

const SOAK = h("code", "personas soak");

export function activityPage() {
  let shown = null;

  // A soak replaces every row within seconds, so they hold still for whoever is reaching for one.
  async function load() {
    const data = await get("console/activity");
    const isInUse = shown && document.querySelector(".feeds tbody:is(:hover, :has(:focus-visible))");
    shown = isInUse ? shown : data.samples;
    return { ...data, samples: shown };
  }

  const view = ({ learners, samples, events }) => [
    heading("Activity", "Who is learning, and what they have found"),
    card(
      {
        title: "Active learners",
        about: "Those that posted in the last ten minutes, with their rates over the last one",
      },
      learners.length
        ? table("Learners", LEARNER_COLUMNS, learners, (learner) => learner.id)
        : empty("Nobody is learning. Run ", SOAK, ", or start a live run."),
    ),
    h(
      "div.feeds",
      card(
        { title: "Latest samples", about: "They hold still while you point at them" },
        samples.length ? sampleTable(samples, { withPersona: true }) : empty("No samples yet. Run ", SOAK, "."),
      ),
      card(
        { title: "Event log" },
        events.length ? eventList(events) : empty("Promotions, demotions, pins and epochs will be logged here."),
      ),
    ),
  ];

  return { title: () => "Activity", load, view };
}
