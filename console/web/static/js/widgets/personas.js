// Personas and their scores, wherever they are mentioned.

import { addressOf } from "../core/address.js";
import { h } from "../core/dom.js";
import { geneValue, points, signed } from "../core/format.js";
import { icon } from "./icons.js";
import { glyph } from "./roles.js";

export const Z_95 = 1.96;
const CLASSIC_ROUNDS = 10;

/** A name begins with the role that the persona's samples show. */
export const roleOf = ({ name }) => name.split("-")[0].toLowerCase();

/** Without an epoch, the page shows the last one that the persona fought in. */
export const personaAddress = (id, epoch) => addressOf(`persona/${id}`, { epoch });
export const personaLink = (persona, epoch) =>
  h("a.name", { href: personaAddress(persona.id, epoch) }, glyph(roleOf(persona)), persona.name);

/** The held-out score where there is one. Before that there is only the selecting mean, which flatters. */
export function scoreOf(standing) {
  if (standing?.shown) return { ...standing.shown, isHeldOut: true };
  if (!standing?.blocks) return null;
  const { mean, error, samples } = standing;
  return {
    mean,
    low: Math.max(0, mean - Z_95 * error),
    high: Math.min(1, mean + Z_95 * error),
    samples,
    isHeldOut: false,
  };
}

export const intervalText = ({ low, high }) => `${points(low)} to ${points(high)}`;

/** The difference of two scores from separate battles. */
export function leadOf(one, other) {
  const [mean, margin] = [one.mean - other.mean, Math.hypot(one.high - one.low, other.high - other.low) / 2];
  return { mean, low: mean - margin, high: mean + margin };
}

export const toneOf = ({ low, high }) => (low > 0 ? "good" : high < 0 ? "bad" : "soft");
export const signedInterval = ({ low, high }) => `${signed(100 * low)} to ${signed(100 * high)}`;
export const doubtOf = (lead) => h("span.nowrap", `95% interval ${signedInterval(lead)}`);
export const leadText = (lead) => `${signed(100 * lead.mean)} points (${signedInterval(lead)})`;

export const watchLink = (href, what) =>
  h("a.nowrap", { href, "aria-label": `Watch ${what}` }, icon("play"), h("span.roomy", " Watch"));
export const fightAddress = (first, second) => addressOf("replay", { first, second, rounds: CLASSIC_ROUNDS });
export const fightLink = (first, second, what) => watchLink(fightAddress(first, second), what);

export function intervalBar({ mean, low = mean, high = mean }) {
  const style = { "--mean": `${100 * mean}%`, "--low": `${100 * low}%`, "--high": `${100 * high}%` };
  return h("span.interval", { style, "aria-hidden": true }, h("i.fill"), h("i.span"), h("i.mean"));
}

/** A difference on a bar whose middle is zero, and whose ends are `reach` away. */
export function signedBar({ mean, low, high }, reach, isClear = low > 0 || high < 0) {
  const along = (value) => `${50 + (50 * value) / (reach || 1)}%`;
  return h(
    "span.interval.signed",
    {
      class: isClear && (mean > 0 ? "gain" : "loss"),
      style: { "--mean": along(mean), "--low": along(low), "--high": along(high) },
      "aria-hidden": true,
    },
    h("i.span"),
    h("i.mean"),
  );
}
export const reachOf = (intervals) => Math.max(...intervals.flatMap(({ low, high }) => [-low, high]));

export const geneChanges = (changes) =>
  h(
    "ul.changes",
    changes.map((change) =>
      h("li", `${change.gene} `, h("span.nowrap", `${geneValue(change.old)} → `, h("b", geneValue(change.new)))),
    ),
  );

/** A text field's suggestions: the elites, and whatever else may be named there. */
export const suggestions = (id, elites, others = []) =>
  h(
    "datalist",
    { id },
    [...elites.map(({ name }) => name), ...others].map((value) => h("option", { value })),
  );
