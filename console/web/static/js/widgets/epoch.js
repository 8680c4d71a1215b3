// What the grid and the charts both say about the epoch that they show.

import { addressOf } from "../core/address.js";
import { h } from "../core/dom.js";
import { notice } from "./layout.js";

export const OBJECTIVES = { share: "score share", survival: "survival" };

export const qdScore = ({ cells }) => cells.reduce((sum, { elite }) => sum + (elite?.standing.shown?.mean ?? 0), 0);

/** What links from this page should carry: its epoch, once that is over. */
export const pastEpoch = ({ overview, current_epoch: current }) => (overview.epoch === current ? null : overview.epoch);

export function epochNotice({ overview, current_epoch: current }, section) {
  if (!overview.samples && overview.epoch === current) {
    return notice(
      overview.epoch ? "This epoch has no samples yet." : "The archive is empty.",
      " Run ",
      h("code", "personas soak"),
      " and this page fills by itself.",
    );
  }
  return (
    overview.epoch !== current &&
    notice(`Epoch ${overview.epoch} is over. `, h("a", { href: addressOf(section) }, `Go to epoch ${current}`), ".")
  );
}
