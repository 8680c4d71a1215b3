// What the grid and the charts both say about the epoch that they show.

import { addressOf } from "../core/address.js";
import { h } from "../core/dom.js";
import { plural } from "../core/format.js";
import { notice } from "./layout.js";

export const OBJECTIVES = { share: "score share", survival: "survival" };

export const OPPOSITION = {
  duel: "against the panel",
  melee: "in melees of ten, where a fair share is 10%",
  "twin-duel": "as a team of two, against the panel’s teams",
};

export const qdScore = ({ cells }) => cells.reduce((sum, { elite }) => sum + (elite?.standing.shown?.mean ?? 0), 0);

/** What links from this page should carry: its epoch, once that is over. */
export const pastEpoch = ({ overview, current_epoch: current }) => (overview.epoch === current ? null : overview.epoch);

/** In a league, an elite keeps its cell and its last score until the new epoch has scored it again. */
export const isWaiting = (elite, overview) => Boolean(elite) && elite.epoch < overview.epoch;

export function leagueNotice({ overview, current_epoch: current }) {
  const waiting = overview.cells.filter(({ elite }) => isWaiting(elite, overview)).length;
  const fate = overview.epoch === current ? "until a soak has scored them here" : "since this one never scored them";
  return (
    (overview.recruits > 0 || waiting > 0) &&
    notice(
      overview.recruits > 0 && [
        `The panel holds ${plural(overview.recruits, "bred opponent")}, which lowers its scores. `,
        h("a", { href: addressOf("progress") }, "Progress"),
        " compares epochs. ",
      ],
      waiting > 0 && `Elites that show an earlier epoch’s score, ${fate}: ${waiting}.`,
    )
  );
}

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
