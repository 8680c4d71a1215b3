// A persona's descent as a graph beside a list: one row for each ancestor, youngest first, and a lane for each line
// of descent that is waiting for its parent's row.

import { h } from "../core/dom.js";
import { spaced } from "../core/format.js";
import { geneChanges, personaAddress, roleOf } from "../widgets/personas.js";
import { shapeOf } from "../widgets/roles.js";

const NODE_Y = 20;
const BEND = 20;
const WIDEST_LANE = 18;
const WIDEST_GUTTER = 110;
const CHANGES_SHOWN = 8;

/** For each ancestor: its lane, the lanes that end in it, those that pass it by, and those that leave it. */
function layOut(ancestors) {
  const lanes = [];
  const freeLane = () => (lanes.includes(null) ? lanes.indexOf(null) : lanes.length);
  return ancestors.map((ancestor) => {
    const open = lanes.flatMap((edge, lane) => (edge ? [{ ...edge, lane }] : []));
    const { arriving = [], passing = [] } = Object.groupBy(open, (edge) =>
      edge.to === ancestor.persona.id ? "arriving" : "passing",
    );
    const lane = arriving[0]?.lane ?? 0;
    for (const edge of arriving) lanes[edge.lane] = null;
    const leaving = ancestor.persona.parents.map((to, index) => {
      const isCrossover = index > 0;
      const shared = isCrossover && passing.find((edge) => edge.to === to);
      if (shared) return { lane: shared.lane, isCrossover, joins: true };
      const taken = isCrossover ? freeLane() : lane;
      lanes[taken] = { to, isCrossover };
      return { lane: taken, isCrossover };
    });
    return { ...ancestor, lane, arriving, passing, leaving, width: Math.max(lanes.length, 1) };
  });
}

export function lineageGraph(ancestors) {
  const rows = layOut(ancestors);
  const lanes = rows.at(-1).width;
  const spacing = Math.min(WIDEST_LANE, WIDEST_GUTTER / lanes);
  const x = (lane) => 9 + lane * spacing;
  const names = new Map(ancestors.map(({ persona }) => [persona.id, persona.name]));
  const parentLink = (id) => h("a", { href: personaAddress(id) }, names.get(id) ?? `#${id}`);

  function gutter({ persona, lane, arriving, passing, leaving }) {
    const style = (edge) => ({ class: edge.isCrossover && "crossing" });
    const down = (edge, from) =>
      h("line", { ...style(edge), x1: x(edge.lane), x2: x(edge.lane), y1: from, y2: "100%" });
    const bend = (edge, y) =>
      h("path", { ...style(edge), d: `M${x(lane)} ${NODE_Y}Q${x(edge.lane)} ${NODE_Y} ${x(edge.lane)} ${y}` });
    return h(
      "svg",
      { width: x(lanes - 1) + 9, "aria-hidden": true },
      h(
        "g.edges",
        passing.map((edge) => down(edge, 0)),
        arriving.map((edge) => bend(edge, 0)),
        leaving.map((edge) => [bend(edge, NODE_Y + BEND), !edge.joins && down(edge, NODE_Y + BEND)]),
      ),
      h(
        "a",
        { href: personaAddress(persona.id), tabindex: -1 },
        h("path.node", { d: shapeOf(roleOf(persona)), transform: `translate(${x(lane)} ${NODE_Y}) scale(1.3)` }),
      ),
    );
  }

  function step({ persona, changes }) {
    const [first, second] = persona.parents;
    const origin = second ? ["crossover of ", parentLink(first), " and ", parentLink(second)] : spaced(persona.emitter);
    const more = changes.slice(CHANGES_SHOWN);
    const ontoggle = ({ target }) => (folded.props.open = target.open); // For when Back draws the graph again.
    const folded = h("details", { ontoggle }, h("summary", `${more.length} more`), geneChanges(more));
    return h(
      "div",
      h("a.name", { href: personaAddress(persona.id) }, persona.name),
      h("small.soft", ` generation ${persona.generation} · epoch ${persona.epoch} · `, origin),
      first && !changes.length && h("p.soft", h("small", "The same genes as its parent, at another skill")),
      geneChanges(changes.slice(0, CHANGES_SHOWN)),
      more.length > 0 && folded,
    );
  }

  return h(
    "ol.lineage",
    { style: { "--gutter": `${x(lanes - 1) + 20}px` } },
    rows.map((row) => h("li", { key: row.persona.id, class: roleOf(row.persona) }, gutter(row), step(row))),
  );
}
