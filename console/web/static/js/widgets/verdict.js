// The first thing that a user asks: does anything here beat the starter, and against whom?

import { COMPILE_PATIENCE_MS, get, save } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, points, signed } from "../core/format.js";
import { actionButton } from "./actions.js";
import { breakable, headline, sentence } from "./layout.js";
import { leadOf, leadText, personaLink, reachOf, signedBar, toneOf } from "./personas.js";
import { clearPinButton, pinButton } from "./pin.js";

const MOST_MATCHUPS = 10;
const KINDS = { java: ["Tank Royale bot", "Tank Royale team"], classic: ["Classic robot", "Classic team"] };

export function verdictCard(comparison, pin, game) {
  const { champion, starter_id: starter, gain, matchups } = comparison;
  // Until they have been compared, the champion is the archive's best guess.
  const isChampionBetter = champion && (!gain?.samples || gain.mean > 0);
  const best = isChampionBetter ? champion.id : starter;
  return h(
    "section.card.verdict-card",
    { "aria-label": "Verdict" },
    h(
      "div",
      h("h2.eyebrow", "Does anything here beat the starter?"),
      verdictLine(comparison),
      h(
        "div.stack",
        h("small.soft", "Take ", isChampionBetter ? personaLink(champion) : "the best starter", ":"),
        h(
          "div.row",
          Object.keys(KINDS).map((kind) => downloadButton(best ?? "starter", kind, game === "twin-duel")),
          best && (pin?.id === best ? clearPinButton() : pinButton(() => best)),
        ),
      ),
    ),
    gain?.samples > 0 && matchupList(matchups),
  );
}

export function verdictLine({ gain, verdict }) {
  if (!gain?.samples) return headline(h("span.soft", gain ? "No" : "Not yet"), sentence(verdict));
  return headline([h("span", { class: toneOf(gain) }, signed(100 * gain.mean)), h("small", " points")], verdict);
}

function downloadButton(who, kind, isTeam) {
  async function action() {
    const { name, base64 } = await get("console/bot", { who, kind }, COMPILE_PATIENCE_MS);
    save(new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]), name);
    return `Saved ${name}.`;
  }
  return actionButton({ id: `download ${kind}`, label: KINDS[kind][Number(isTeam)], symbol: "download", action });
}

function matchupList(matchups) {
  const ranked = matchups
    .map((each) => ({ ...each, ...leadOf(each.champion, each.starter) }))
    .toSorted((one, other) => other.mean - one.mean);
  const half = MOST_MATCHUPS / 2;
  const shown = ranked.length > MOST_MATCHUPS ? [...ranked.slice(0, half), ...ranked.slice(-half)] : ranked;
  const line = (each) =>
    h(
      "li",
      { title: leadText(each) },
      h("span", breakable(each.opponent)),
      h("small.soft.nowrap", `${points(each.starter.mean, 0)} → ${points(each.champion.mean, 0)}%`),
      signedBar(each, reachOf(shown)),
      h("span", signed(100 * each.mean)),
    );
  return h(
    "div",
    h(
      "h2.eyebrow",
      `Ahead against ${count(ranked.filter(({ mean }) => mean > 0).length)} of ${count(ranked.length)}`,
      shown !== ranked && ": the largest gains and losses",
    ),
    h("ol.options", { "aria-label": "The starter’s share and the champion’s, by opponent" }, shown.map(line)),
  );
}
