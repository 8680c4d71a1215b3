// Turns the keyboard, the pointer and the on-screen pad into orders for the first tank.

import { h } from "../core/dom.js";
import { redraw } from "../core/redraw.js";
import { segments } from "../widgets/fields.js";

const ACTIONS = {
  ArrowUp: "ahead",
  KeyW: "ahead",
  ArrowDown: "back",
  KeyS: "back",
  ArrowLeft: "left",
  KeyA: "left",
  ArrowRight: "right",
  KeyD: "right",
  KeyQ: "leadLeft",
  KeyE: "leadRight",
  Space: "fire",
};
const POWERS = { Digit1: 1, Digit2: 2, Digit3: 3 };
const PAD = [
  ["left", "Turn left", "↺"],
  ["ahead", "Ahead", "↑"],
  ["back", "Back", "↓"],
  ["right", "Turn right", "↻"],
  ["fire", "Fire", "Fire"],
];

export const DRIVING_KEYS = [
  [["↑", "↓", "←", "→"], "drive (or W S A D)"],
  [["Space"], "fire"],
  [["1", "2", "3"], "bullet power"],
  [["Q", "E"], "lead left or right"],
];

export function driverOf(broadcast) {
  const held = new Set();
  let [power, aim] = [2, null];
  const axis = (positive, negative) => held.has(positive) - held.has(negative);

  const takeOver = () =>
    broadcast.drive({
      drive: axis("ahead", "back"),
      steer: axis("left", "right"),
      lead: axis("leadLeft", "leadRight"),
      fire: held.has("fire"),
      power,
      aim,
    });

  // Only a press takes a run over: a release or a passing pointer must not spoil its sample.
  const update = () => broadcast.isTouched && takeOver();

  function press(action) {
    held.add(action);
    takeOver();
  }

  function release(...actions) {
    for (const action of actions) held.delete(action);
    update();
  }

  function choosePower(chosen) {
    power = chosen;
    update();
    redraw();
  }

  // Whoever is driving has the keys wherever the focus is, and keeps a held one past the battle's end.
  function onKeyDown(event) {
    const action = ACTIONS[event.code];
    const isDriving = broadcast.isTouched && broadcast.isFighting;
    const isOurs = isDriving || held.has(action) || (broadcast.isOn && event.target.matches("canvas"));
    if (!isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.code in POWERS) choosePower(POWERS[event.code]);
    if (!action) return;
    event.preventDefault();
    if (isDriving || !event.repeat) press(action);
  }

  function onKeyUp(event) {
    if (!held.has(ACTIONS[event.code])) return;
    event.preventDefault(); // Or Space would press the focused button.
    release(ACTIONS[event.code]);
  }

  /** Until `signal` is aborted. */
  function listen(signal) {
    addEventListener("keydown", onKeyDown, { signal });
    addEventListener("keyup", onKeyUp, { signal });
    addEventListener("blur", () => release(...held), { signal });
  }

  const handlers = {
    onpointermove({ offsetX, offsetY, currentTarget: canvas }) {
      if (!broadcast.card) return;
      const scale = broadcast.card.arena.width / canvas.clientWidth;
      aim = [offsetX * scale, (canvas.clientHeight - offsetY) * scale];
      update();
    },
    onpointerleave() {
      aim = null;
      update();
    },
  };

  const padButton = ([action, label, face]) =>
    h(
      "button.button",
      {
        "aria-label": label,
        tabindex: -1,
        "aria-disabled": !broadcast.isTouched,
        onpointerdown: () => broadcast.isTouched && press(action),
        onpointerup: () => release(action),
        onpointerleave: () => release(action),
      },
      face,
    );

  const powers = Object.values(POWERS).map((each) => [each, each]);

  return {
    handlers,
    listen,
    takeOver,
    pad: () => h("div.pad", PAD.map(padButton)),
    powerChoice: () => h("div.power", h("span.soft", "Power"), segments("Bullet power", powers, power, choosePower)),
  };
}
