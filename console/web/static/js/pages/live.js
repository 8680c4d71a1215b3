import { addressOf } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised } from "../core/format.js";
import { Broadcast } from "../fight/broadcast.js";
import { DRIVING_KEYS, driverOf } from "../fight/driver.js";
import { VERDICT_MARKS, overlay, overlaySettings } from "../fight/overlay.js";
import { keyHelp, layerSwitches, stage } from "../fight/stage.js";
import { onSubmit, segments, select } from "../widgets/fields.js";
import { icon } from "../widgets/icons.js";
import { card, heading } from "../widgets/layout.js";
import { personaAddress, personaLink } from "../widgets/personas.js";

const SPEEDS = [1, 2, 4, 16].map((speed) => [speed, `${speed}×`]);

const focusArena = () => document.querySelector("canvas").focus();

export function livePage() {
  const broadcast = new Broadcast();
  const driver = driverOf(broadcast);

  function screen() {
    const { isOn, isFighting, isTouched, verdict, frames } = broadcast;
    const frame = frames.at(-1);
    const button = (label, symbol, isEnabled, onclick) =>
      h("button.button", { "aria-disabled": !isEnabled, onclick: () => isEnabled && onclick() }, icon(symbol), label);
    const takeOver = () => {
      driver.takeOver();
      focusArena();
    };
    return stage(
      broadcast,
      {
        label: "The arena. During a run, the arrow keys or Space take over the first tank.",
        caption: frame && [h("b", `Round ${frame.round} of ${broadcast.card.rounds}`), `turn ${frame.turn}`],
        handlers: driver.handlers,
        overlay: overlay(broadcast),
        cover: cover(broadcast),
      },
      h(
        "button.button.primary",
        { onclick: () => (isOn ? broadcast.stop() : broadcast.start()) },
        icon(isOn ? "stop" : "play"),
        isOn ? "Stop" : "Start",
      ),
      verdict
        ? button("Next battle", "forward", true, () => broadcast.next())
        : button("Skip to the end", "forward", isFighting, () => broadcast.send({ skip: true })),
      button("Take over", "keys", isFighting && !isTouched, takeOver),
      segments("Speed", SPEEDS, broadcast.speed, (speed) => broadcast.setSpeed(speed)),
      isTouched && isFighting && driver.pad(),
    );
  }

  function duelCard({ elites }) {
    const opponents = [...elites.map(({ id, name }) => [id, name]), ["default", "default"]];
    const onsubmit = onSubmit(({ against }) => {
      broadcast.start(against);
      focusArena();
    });
    return card(
      {
        title: "Take the controls",
        about: "The gun follows the pointer, or else the enemy. A run that you touch never scores.",
      },
      h(
        "div.stack",
        h(
          "form.inline-form",
          { onsubmit },
          select({ name: "against", "aria-label": "Opponent" }, opponents),
          h("button.button", "Play against"),
        ),
        keyHelp(DRIVING_KEYS),
      ),
    );
  }

  const view = (choices) => [
    heading("Live", [plan(choices), " ", h("a", { href: addressOf("controls") }, "Change this")]),
    h(
      "div.theatre",
      h("div.stack", screen(), broadcast.verdicts.length > 0 && verdictsCard(broadcast.verdicts)),
      h(
        "div.stack",
        duelCard(choices),
        card({ title: "What the brain sees" }, layerSwitches(broadcast.frames)),
        card({ title: "Overlay" }, overlaySettings()),
      ),
    ),
  ];

  return { title: () => "Live", load: () => get("console/choices"), view, leave: () => broadcast.stop() };
}

function plan({ pin, settings }) {
  if (pin) return [personaLink(pin), " is pinned, so it flies and nothing is posted."];
  return settings.learning
    ? "Learning is on: each battle is a job, and its sample is posted."
    : "Learning is off: the default persona flies and nothing is posted.";
}

function cover({ problem, isOn, frames, status }) {
  if (problem) return h("p", { role: "alert" }, capitalised(problem));
  if (!isOn) return h("p", "Press Start to watch battles as they are fought, or choose an elite to play against.");
  return !frames.length && [h("div.spinner"), h("p", status)];
}

function verdictsCard(verdicts) {
  const item = ({ number, outcome, headline, detail, persona }) =>
    h(
      "li",
      { key: number },
      icon(...VERDICT_MARKS[outcome]),
      h("div", persona ? h("a.name", { href: personaAddress(persona) }, headline) : headline, h("small", detail)),
    );
  return card({ title: "Verdicts so far" }, h("ol.events", verdicts.map(item)));
}
