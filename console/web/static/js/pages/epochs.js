import { addressOf } from "../core/address.js";
import { download, get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalised, count, fixed, moment, plural } from "../core/format.js";
import { actionButton } from "../widgets/actions.js";
import { OBJECTIVES } from "../widgets/epoch.js";
import { card, figures, heading, notice } from "../widgets/layout.js";

const TABLES = ["samples", "personas", "genes", "scores", "events"];

export const epochsPage = ({ last }) => ({
  title: () => "Epochs",
  load: () => get("console/epochs", { last }),
  view: (epochs) => [
    heading(
      "Epochs",
      "Scores compare only within an epoch",
      h("a.button", { href: addressOf("controls") }, "Start a new one"),
    ),
    !epochs.length && notice("There is no epoch yet. Run ", h("code", "personas soak"), " to begin the first."),
    epochs.map(epochCard),
    epochs.at(-1)?.number > 1 &&
      h("a.button", { href: addressOf("epochs", { last: epochs.at(-1).number - 1 }) }, "Older epochs"),
  ],
});

function epochCard(epoch) {
  const { number, setup, panel, is_current: isCurrent } = epoch;
  const exportButton = (table) =>
    actionButton({
      id: `export ${number} ${table}`,
      label: capitalised(table),
      symbol: "download",
      action: () => download("console/export", { table, epoch: number }, `epoch-${number}-${table}.csv`),
    });
  const conditions = `${capitalised(OBJECTIVES[epoch.objective])} over ${plural(epoch.rounds, "round")} of the ${epoch.game.replace("-", " ")}, ${setup.width} × ${setup.height}, behaviour version ${epoch.behaviour_version}`;
  const tools = [
    isCurrent && h("span.tag.good", "Current"),
    Boolean(epoch.pruned) && h("span.tag", "Samples pruned"),
    h("a.button", { href: addressOf("", { epoch: number }) }, "Grid"),
    h("a.button", { href: addressOf("charts", { epoch: number }) }, "Charts"),
  ];
  return h(
    "div",
    { key: number },
    card(
      { title: `Epoch ${number}`, about: `Began ${moment(epoch.started)}. ${conditions}.`, tools },
      h(
        "div.stack",
        figures(
          ["QD-score", fixed(epoch.qd_score, 2)],
          ["Cells filled", epoch.coverage, `of 12${epoch.waiting ? `; ${epoch.waiting} with an earlier score` : ""}`],
          ["Samples", count(epoch.samples)],
          ["Opponents", panel.length],
          ...(epoch.ladder ? [["Ladder", count(epoch.ladder), `and ${count(epoch.unseen)} unseen`]] : []),
        ),
        h(
          "ul.changes",
          { "aria-label": "Panel" },
          panel.map((name) => h("li", name)),
        ),
        h(
          "div.row",
          { role: "group", "aria-label": "Export as CSV" },
          h("span.eyebrow", "CSV"),
          TABLES.filter((table) => table !== "samples" || !epoch.pruned).map(exportButton),
        ),
        Boolean(epoch.pruned) &&
          notice(
            "Its samples were pruned, with the results of personas that never finished a block. Its scores remain.",
          ),
      ),
    ),
  );
}
