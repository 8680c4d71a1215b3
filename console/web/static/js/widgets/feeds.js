// The lists of samples and events that several pages show.

import { addressOf } from "../core/address.js";
import { h } from "../core/dom.js";
import { ago, capitalised, moment, percent } from "../core/format.js";
import { icon } from "./icons.js";
import { sentence, table } from "./layout.js";
import { personaAddress, personaLink } from "./personas.js";

const JOBS = {
  mutate: "new child",
  candidate: "re-check",
  elite: "elite re-check",
  race: "race",
  probe: "probe",
  style: "style map",
};
const HANDS = { promotion: ["up", "good", "promoted"], demotion: ["down", "bad", "demoted"] };
const SYMBOLS = { epoch: "flag", pin: "pin", joined: "forward", left: "leave" };

export const when = (time) => h("time", { title: moment(time) }, ago(time));

/** The log has "Counter #5: why it joined". A name may hold a colon, and a reason does not. */
export function panelChange(text) {
  const colon = text.lastIndexOf(": ");
  return { name: text.slice(0, colon), reason: capitalised(text.slice(colon + 2)) };
}

function panelEvent({ kind, persona, reason: text }) {
  const { name, reason } = kind === "joined" ? panelChange(text) : { name: text };
  return [
    persona ? h("a.name", { href: personaAddress(persona) }, name) : h("b", name),
    ` ${kind} the panel`,
    reason && h("small", reason),
  ];
}

export function eventList(events) {
  const item = (event) => {
    const [symbol, tone, verb] = HANDS[event.kind] ?? [SYMBOLS[event.kind] ?? "info", "soft"];
    const subject = verb && [
      personaLink({ id: event.persona, name: event.name }, event.epoch),
      ` ${verb}`,
      h("small", sentence(event.reason)),
    ];
    return h(
      "li",
      { key: event.id },
      icon(symbol, tone),
      h("div", subject || (["joined", "left"].includes(event.kind) ? panelEvent(event) : sentence(event.reason))),
      when(event.time),
    );
  };
  return h("ol.events", events.map(item));
}

function replayLink({ id, replayable, outside_bot }) {
  const title = outside_bot ? "No seed fixes an outside bot." : "It was fought under another behaviour version.";
  if (!replayable) return h("span.soft", { title }, "cannot replay");
  return h(
    "a",
    { href: addressOf("replay", { sample: id }), "aria-label": `Replay sample ${id}` },
    icon("play"),
    h("span.roomy", " Replay"),
  );
}

export function sampleTable(samples, { withPersona }) {
  const columns = [
    withPersona && ["Persona", ({ persona, name, epoch }) => personaLink({ id: persona, name }, epoch)],
    ["Opponent", (sample) => sample.opponent_name, "wraps"],
    ["Share", (sample) => percent(sample.share), "number"],
    withPersona && ["Survival", (sample) => percent(sample.survival, 0), "number ample"],
    ["Job", (sample) => [JOBS[sample.job], " ", Boolean(sample.held_out) && h("span.tag", "held out")], "roomy"],
    withPersona && ["Finder", (sample) => sample.finder, "soft ample"],
    withPersona && ["When", (sample) => when(sample.time), "number soft roomy"],
    ["Watch", replayLink, "number"],
  ];
  return table("Samples", columns.filter(Boolean), samples, (sample) => sample.id);
}
