// What breeding on a ladder has gained against the part of it that nothing selects on.

import { championChart } from "../charts/league.js";
import { h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { card } from "./layout.js";
import { verdictLine } from "./verdict.js";

export function unseenCard(league) {
  if (!league.has_ladder) return null;
  const { epochs, starter } = league;
  const measured = epochs.filter(({ unseen, ladder }) => unseen && ladder === epochs.at(-1).ladder);
  return card(
    {
      title: "The unseen bots",
      about: [
        "Each epoch’s champion, on the part of the ladder that nothing selects on. ",
        starter && `The dashed line is the best starter, at ${percent(starter.mean)}.`,
      ],
    },
    h("div.stack", verdictLine(league), measured.length > 0 && championChart("unseen", measured, starter)),
  );
}
