import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { compact, count } from "../core/format.js";
import { actionButton } from "../widgets/actions.js";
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

const FIRST_EVENTS = 40;
const MORE_EVENTS = 200;
const SOAK = h("code", "personas soak");

export function activityPage() {
  let shown = null;
  let isPointedAt = false; // Not :hover, which a touch screen keeps after a tap.
  let eventsWanted = FIRST_EVENTS;
  const onpointer = ({ type }) => (isPointedAt = type === "pointerenter");
  const showOlder = () => void (eventsWanted += MORE_EVENTS);

  // A soak replaces every row within seconds, so they hold still for whoever is reaching for one.
  async function load() {
    const data = await get("console/activity", { events: eventsWanted });
    const isInUse = shown && (isPointedAt || document.querySelector(".feeds tbody :focus-visible"));
    shown = isInUse ? shown : data.samples;
    return { ...data, samples: shown };
  }

  const view = ({ learners, samples, events, has_older_events: hasOlder }) => [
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
        samples.length
          ? h(
              "div",
              { onpointerenter: onpointer, onpointerleave: onpointer },
              sampleTable(samples, { withPersona: true }),
            )
          : empty("No samples yet. Run ", SOAK, "."),
      ),
      card(
        { title: "Event log" },
        events.length ? eventList(events) : empty("Promotions, demotions, pins and epochs will be logged here."),
        hasOlder && actionButton({ id: "older events", label: "Show older events", symbol: "down", action: showOlder }),
      ),
    ),
  ];

  return { title: () => "Activity", load, view, leave: () => (isPointedAt = false) };
}
