import { addressOf } from "../core/address.js";
import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { fixed } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { Broadcast } from "../fight/broadcast.js";
import { DRIVING_KEYS, driverOf } from "../fight/driver.js";
import { VERDICT_MARKS, overlay, overlaySettings } from "../fight/overlay.js";
import { GAMES, keyHelp, layerSwitches, stage } from "../fight/stage.js";
import { field, onSubmit, segments, select } from "../widgets/fields.js";
import { icon } from "../widgets/icons.js";
import { card, heading, sentence } from "../widgets/layout.js";
import { personaAddress, personaLink } from "../widgets/personas.js";
import { SKILL_LEVELS } from "../widgets/roles.js";

const SPEEDS = [1, 2, 4, 16].map((speed) => [speed, `${speed}×`]);

/** With the driving pad in sight too. */
function focusArena() {
  document.querySelector("canvas").focus({ preventScroll: true });
  for (const part of [".transport", ".scoreboard"]) document.querySelector(part).scrollIntoView({ block: "nearest" });
}

const roundsWon = ({ rounds_won: [own, ...others] }) => `${own}–${others.reduce((sum, won) => sum + won)}`;

export function livePage() {
  const broadcast = new Broadcast();
  const driver = driverOf(broadcast);
  let listening = null;
  let against = null;
  let skill = null; // The opponent's own, until the dial is moved.

  function screen() {
    const { isOn, isFighting, isTouched, verdict, frames, meters } = broadcast;
    const frame = frames.at(-1);
    const button = (label, symbol, isEnabled, onclick) =>
      h("button.button", { "aria-disabled": !isEnabled, onclick: () => isEnabled && onclick() }, icon(symbol), label);
    const takeOver = () => {
      driver.takeOver();
      focusArena();
    };
    const next = () => {
      broadcast.next();
      if (isTouched) focusArena();
    };
    const startOrStop = ({ detail: clicks }) => clicks < 2 && (isOn ? broadcast.stop() : broadcast.start());
    return stage(
      broadcast,
      {
        label: "The arena. During a run, the arrow keys or Space take over the first tank.",
        caption: frame && [
          h("b", `Round ${frame.round} of ${broadcast.card.rounds}`),
          h("span", `turn ${frame.turn}`),
          meters && h("span", `rounds won ${roundsWon(meters)}`),
        ],
        handlers: driver.handlers,
        overlay: overlay(broadcast),
        cover: cover(broadcast),
      },
      h("button.button.primary", { onclick: startOrStop }, icon(isOn ? "stop" : "play"), isOn ? "Stop" : "Start"),
      button("Skip to the end", "forward", isFighting, () => broadcast.send({ skip: true })),
      button("Next battle", "play", Boolean(verdict), next),
      isTouched ? driver.powerChoice() : button("Take over", "keys", isFighting, takeOver),
      driver.pad(),
      segments("Speed", SPEEDS, broadcast.speed, (speed) => broadcast.setSpeed(speed)),
    );
  }

  function duelCard({ elites, conditions }) {
    const everyone = [...elites, { id: "default", name: "default", skill: "strong" }];
    const opponent = everyone.find(({ id }) => String(id) === against) ?? everyone[0];
    const level = skill ?? SKILL_LEVELS[opponent.skill];
    const levelName = Object.keys(SKILL_LEVELS).find((name) => SKILL_LEVELS[name] === level);
    const choose = (...choice) => {
      [against, skill] = choice;
      redraw();
    };
    const onsubmit = onSubmit(({ game }) => {
      broadcast.start({ against: String(opponent.id), skill: level, game });
      focusArena();
    });
    return card(
      {
        title: "Take the controls",
        about: "The gun follows the pointer, or else the nearest enemy. A run that you touch never scores.",
      },
      h(
        "div.stack",
        h(
          "form.stack",
          { onsubmit },
          select(
            { "aria-label": "Opponent", value: opponent.id, onchange: ({ target }) => choose(target.value, null) },
            everyone.map(({ id, name }) => [id, name]),
          ),
          field(
            `Skill: ${fixed(level, 2)}${levelName ? ` (${levelName})` : ""}`,
            h("input", {
              type: "range",
              min: 0,
              max: 1,
              step: 0.05,
              value: level,
              oninput: ({ target }) => choose(String(opponent.id), Number(target.value)),
            }),
          ),
          select({ name: "game", "aria-label": "Game", value: conditions?.game ?? "duel" }, GAMES),
          h("button.button", "Play against"),
        ),
        keyHelp(DRIVING_KEYS),
      ),
    );
  }

  const view = (choices) => [
    heading(
      "Live",
      h("span.plan", plan(choices, broadcast), " ", h("a", { href: addressOf("controls") }, "Change this")),
    ),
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

  function load() {
    if (!listening) driver.listen((listening = new AbortController()).signal);
    return get("console/choices");
  }

  function leave() {
    listening?.abort();
    listening = null;
    broadcast.stop();
  }

  return { title: () => "Live", load, view, leave };
}

/** The archive's rule for new battles, unless the battle on the screen is an exception to it. */
function plan({ pin, settings }, { card: battle, verdict, isTouched }) {
  if (isTouched) return "You have the controls, so nothing is posted.";
  const rule = pin ? [personaLink(pin), " is pinned"] : `Learning is ${settings.learning ? "on" : "off"}`;
  const arePosted = !pin && settings.learning;
  const isPosted = verdict ? verdict.outcome !== "unscored" : arePosted && (battle?.is_job ?? true);
  if (isPosted !== arePosted)
    return [rule, isPosted ? " now, but this battle was posted first." : ", but this battle does not count."];
  if (pin) return [rule, ", so it flies and nothing is posted."];
  return [
    rule,
    isPosted
      ? ": each battle is a job, and its sample is posted."
      : ": the default persona flies and nothing is posted.",
  ];
}

function cover({ problem, isOn, frames, status }) {
  if (problem) return h("p", { role: "alert" }, sentence(problem));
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
