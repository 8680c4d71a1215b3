// What breeding on a ladder has gained against the part of it that nothing selects on.

import { unseenChart } from "../charts/unseen.js";
import { h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { card } from "./layout.js";
import { verdictLine } from "./verdict.js";

export function unseenCard(league) {
  if (!league.has_ladder) return null;
  const { unseen_gains: gains, starter } = league;
  return card(
    {
      title: "The unseen bots",
      about: [
        "Each champion that a verdict has measured, on the part of the ladder that nothing selects on. ",
        starter && `The dashed line is the best starter, at ${percent(starter.mean)}.`,
      ],
    },
    h("div.stack", verdictLine(league), gains.length > 0 && unseenChart(gains)),
  );
}
