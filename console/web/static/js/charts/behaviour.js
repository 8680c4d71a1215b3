// Where personas stand between the roles: the distance and power that they took, minus what was offered.

import { h } from "../core/dom.js";
import { percent, signed } from "../core/format.js";
import { pastEpoch } from "../widgets/epoch.js";
import { personaAddress } from "../widgets/personas.js";
import { shapeOf } from "../widgets/roles.js";
import { chart, extent, followUnlessTapped, nearest } from "./frame.js";

export const CORNERS = { tank: [-1, -1], support: [1, 1], damage: [-1, 1], utility: [1, -1] };

const withRoomForNames = ([low, high]) => [low - 0.04 * (high - low), high + 0.04 * (high - low)];

export function behaviourMap(data, skill) {
  const { overview, personas, rules } = data;
  const addressOf = (id) => personaAddress(id, pastEpoch(data));
  const elites = overview.cells
    .filter((cell) => cell.elite)
    .map(({ role, elite: { persona, standing } }) => ({
      ...standing,
      ...persona,
      role,
      mean: standing.shown?.mean,
      isElite: true,
    }));
  const everyone = [...personas.filter(({ id }) => !elites.some((elite) => elite.id === id)), ...elites];
  const shown = everyone.filter((persona) => skill === "all" || persona.skill === skill);
  const span = (field, margin) =>
    extent([-2 * margin, 2 * margin, ...everyone.map((persona) => persona[field])], margin);
  const placeOf = (x, y) => (persona) => [x(persona.distance), y(persona.power)];

  function quarter(role, [across, up], x, y) {
    const inner = [x(across * rules.distance_margin), y(up * rules.power_margin)];
    const outer = [across > 0 ? x.end : x.start, up > 0 ? y.end : y.start];
    const label = {
      x: outer[0] - 4 * across,
      y: outer[1] + (up > 0 ? 16 : -6),
      "text-anchor": across > 0 ? "end" : "start",
    };
    return h(
      "g",
      { class: role },
      h("path.quarter", { d: `M${inner}H${outer[0]}V${outer[1]}H${inner[0]}z` }),
      h("text.quarter-name", label, role.toUpperCase()),
    );
  }

  // There are hundreds of these, so each is one element; the elites are links that the keyboard reaches.
  const spot = ({ id, role }, at) =>
    h("path.spot", {
      key: id,
      class: role,
      d: shapeOf(role),
      transform: `translate(${at}) scale(0.6)`,
      onclick: followUnlessTapped(addressOf(id)),
    });

  const eliteSpot = ({ id, role, name, skill }, at) =>
    h(
      "a",
      { key: id, class: role, href: addressOf(id), "aria-label": name },
      h("path.spot.elite", { d: shapeOf(role), transform: `translate(${at}) scale(1.7)` }),
      h(
        "text.initial",
        { x: at[0], y: at[1] + (role === "support" ? 6 : 3.2), "text-anchor": "middle" },
        skill[0].toUpperCase(),
      ),
    );

  return chart({
    id: "behaviour",
    name: `Power by distance, epoch ${overview.epoch}`,
    label: `Bullet power by distance for ${shown.length} personas`,
    height: 460,
    across: {
      domain: span("distance", rules.distance_margin),
      format: (value) => (value ? signed(value, 0) : "0"),
      title: "← nearer · distance in px · farther →",
    },
    up: {
      domain: withRoomForNames(span("power", rules.power_margin)),
      format: (value) => (value ? signed(value) : "0"),
      title: "← lighter · bullet power · heavier →",
    },
    draw: (x, y) => [
      Object.entries(CORNERS).map(([role, corner]) => quarter(role, corner, x, y)),
      h("path.border", { d: `M${x.start} ${y(0)}H${x.end}M${x(0)} ${y.start}V${y.end}` }),
      shown.map((persona) => (persona.isElite ? eliteSpot : spot)(persona, placeOf(x, y)(persona))),
    ],
    read(pointer, x, y) {
      const found =
        nearest(
          shown.filter((persona) => persona.isElite),
          pointer,
          placeOf(x, y),
          10,
        ) ?? nearest(shown, pointer, placeOf(x, y), 16);
      if (!found) return null;
      const { name, isElite, mean, distance, power } = found.item;
      return {
        at: found.at,
        lines: [
          name,
          `${percent(mean)} ${isElite ? "held out, elite" : "selecting"}`,
          `${signed(distance, 0)} px, ${signed(power, 2)} power`,
        ],
      };
    },
  });
}
