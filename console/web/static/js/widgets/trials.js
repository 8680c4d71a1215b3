// What the pages of ladders, tunes and A/B tests share: one trial's report, its progress, and the list of the others.

import { amendAddress } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, duration, moment, plural } from "../core/format.js";
import { refresh } from "../core/navigation.js";
import { when } from "./feeds.js";
import { card, empty, heading, notice, table } from "./layout.js";

/**
 * `summary(report)` goes in the trial's own card, and `details(report, trial)` below it. `lead` is `{load, view}`, for
 * what stands above both. With no `id`, the page follows the newest trial.
 */
export function trialPage({ section, kind, title, about, command, summary, details, lead }, id) {
  let shown = null;

  async function load() {
    const [trials, above] = await Promise.all([get("console/trials", { kind }), lead?.load()]);
    const wanted = id ?? trials[0]?.id;
    const listed = trials.find((each) => each.id === wanted);
    const isKnown = shown?.id === wanted && (!listed || listed.time === shown?.time); // A report can be large.
    if (!isKnown) shown = wanted ? await get("console/trial", { trial: wanted }) : null;
    return { trials, above, trial: shown && { ...shown, ...listed } };
  }

  async function choose(chosen) {
    id = chosen;
    amendAddress(section, { trial: id });
    await refresh();
    document.querySelector(".trial")?.scrollIntoView({ block: "nearest" });
  }

  function listCard(trials, trial) {
    const button = (each) =>
      h("button.choice", { "aria-pressed": each.id === trial.id, onclick: () => choose(each.id) }, each.title);
    const columns = [
      ["Trial", button, "wraps"],
      ["Result", (each) => (each.finished ? each.summary : stateTag(each)), "wraps"],
      ["Battles", (each) => count(each.battles), "number roomy"],
      ["When", (each) => when(each.time), "number soft"],
    ];
    return card(
      { title: "All of them", about: "Newest first" },
      table(title, columns, trials, (each) => each.id),
    );
  }

  function view({ trials, trial, above }) {
    const report = trial?.kind === kind && trial.report;
    return [
      heading(title, about),
      lead?.view(above),
      trial
        ? h("div.trial", { key: trial.id }, trialCard(trial, report ? summary(report) : empty("No result yet.")))
        : notice("None yet. Run ", h("code", command), " and it appears here as it runs."),
      report && details(report, trial),
      trials.length > 1 && listCard(trials, trial),
    ];
  }

  return { title: () => title, load, view };
}

const stateTag = ({ running }) => (running ? h("span.tag.good", "Running") : h("span.tag", "Stopped"));

function trialCard(trial, summary) {
  const { id, title, time, battles, seconds, seed, finished, running } = trial;
  return card(
    {
      title,
      about: `${moment(time)}: ${plural(battles, "battle")} in ${duration(seconds)}. Trial ${id}, seed ${seed}.`,
      tools: !finished && stateTag(trial),
    },
    h(
      "div.stack",
      running && h("label.meter", h("progress", { max: 1, value: trial.part_done }), h("small.soft", trial.progress)),
      summary,
      !finished && !running && h("small.soft", "Its command, run again, goes on from here."),
    ),
  );
}

/** A stored difference, as the console's intervals are. */
export const asLead = ({ difference, low, high }) => ({ mean: difference, low, high });
