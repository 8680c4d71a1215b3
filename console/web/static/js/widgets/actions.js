// Buttons that ask something of the server. They are disabled while in flight, and those that are hard to undo
// want a second click, which counts only after a pause that no double click outlasts.

import { h } from "../core/dom.js";
import { refresh } from "../core/navigation.js";
import { redraw } from "../core/redraw.js";
import { icon } from "./icons.js";
import { sayDone, sayFailed } from "./toasts.js";

const CONFIRM_AFTER_MS = 400;
const DISARM_AFTER_MS = 8000;

const inFlight = new Set();
let armed = null;

export const isInFlight = (id) => inFlight.has(id);

/** Runs `action`, says the words that it resolves to or why it failed, and brings the page up to date. */
export async function perform(id, action) {
  const focused = document.activeElement;
  inFlight.add(id);
  redraw();
  try {
    const words = await action();
    await refresh();
    if (words) sayDone(words);
  } catch (error) {
    sayFailed(error.message);
  }
  inFlight.delete(id);
  redraw();
  // Disabling a button drops the keyboard's place on it.
  queueMicrotask(() => document.activeElement === document.body && focused.focus({ preventScroll: true }));
}

export const actionButton = ({ id, label, symbol, action }) =>
  h(
    "button.button",
    { type: "button", disabled: isInFlight(id), onclick: () => perform(id, action) },
    icon(symbol),
    label,
  );

/** For the button, and for its form: Enter in a field presses the button too. */
export const confirming = {
  onkeydown(event) {
    if (event.repeat && event.key === "Enter") event.preventDefault(); // A held key is not a second decision.
    if (event.key === "Escape") disarm();
  },
  oninput: disarm,
};

export function confirmButton({ id, label, symbol, confirm, action }) {
  const isArmed = armed?.id === id;

  function onclick(event) {
    const { form } = event.currentTarget;
    event.preventDefault();
    if (form && !form.reportValidity()) return;
    if (armed?.id !== id) arm(id, event.timeStamp);
    else if (event.timeStamp - armed.since >= CONFIRM_AFTER_MS) {
      disarm();
      perform(id, () => action(form));
    }
  }

  return h(
    "button.button",
    {
      class: isArmed && "armed",
      disabled: isInFlight(id),
      "aria-live": "polite",
      onclick,
      onblur: disarm,
      ...confirming,
    },
    h(
      "span.steady",
      { "data-other": isArmed ? label : confirm },
      icon(isArmed ? "alert" : symbol),
      isArmed ? confirm : label,
    ),
  );
}

function arm(id, since) {
  disarm();
  armed = { id, since, timer: setTimeout(disarm, DISARM_AFTER_MS) };
}

function disarm() {
  clearTimeout(armed?.timer);
  armed = null;
  redraw();
}
