// Turns the keyboard, the pointer and the on-screen pad into orders for the first tank.

import { h } from "../core/dom.js";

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

  function takeOver() {
    if (!broadcast.isFighting) return;
    if (!broadcast.isTouched) broadcast.setSpeed(1);
    broadcast.send({
      driver: {
        drive: axis("ahead", "back"),
        steer: axis("left", "right"),
        lead: axis("leadLeft", "leadRight"),
        fire: held.has("fire"),
        power,
        aim,
      },
    });
  }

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

  const handlers = {
    onkeydown(event) {
      if (event.ctrlKey || event.metaKey || event.altKey || !broadcast.isFighting) return;
      if (event.code in POWERS) {
        power = POWERS[event.code];
        update();
      } else if (event.code in ACTIONS) {
        event.preventDefault();
        if (!event.repeat) press(ACTIONS[event.code]);
      }
    },
    onkeyup: (event) => release(ACTIONS[event.code]),
    onblur: () => release(...held),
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
        onpointerdown: () => press(action),
        onpointerup: () => release(action),
        onpointerleave: () => release(action),
      },
      face,
    );

  return { handlers, takeOver, pad: () => h("div.pad", PAD.map(padButton)) };
}
