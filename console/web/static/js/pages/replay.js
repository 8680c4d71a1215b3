import { addressOf, go } from "../core/address.js";
import { get, getFile } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, fixed, percent } from "../core/format.js";
import { redraw } from "../core/redraw.js";
import { Player, refoughtFilms } from "../fight/player.js";
import { recordedFilms } from "../fight/recording.js";
import { colourOf } from "../fight/scene.js";
import { GAMES, keyHelp, layerSwitches, stage } from "../fight/stage.js";
import { field, onSubmit, segments, select } from "../widgets/fields.js";
import { icon } from "../widgets/icons.js";
import { card, heading, notice, sentence, table } from "../widgets/layout.js";
import { personaLink, suggestions } from "../widgets/personas.js";

const SPEEDS = [0.25, 1, 2, 4, 16].map((speed) => [speed, speed < 1 ? "¼×" : `${speed}×`]);
const MOST_ROUNDS = 35;
const LONG_STEP = 30;
const KEYS = [
  [["Space"], "play or pause"],
  [["←", "→"], "step a turn"],
  [["Shift"], "step a second"],
];
const STATISTICS = [
  ["Score", (side) => count(side.score)],
  ["Rounds won", (side) => count(side.rounds_won)],
  ["Hit rate", (side) => percent(side.shots ? side.hits / side.shots : null)],
  ["Mean power", (side) => fixed(side.mean_power, 2)],
];

export function replayPage({ sample, first, second, game, seed, rounds, trial, recording: stored, round, turn }) {
  const isChosen = sample || (first && second);
  let player = null;
  let recording = null;

  function openRecording([file]) {
    if (!file) return;
    [recording, player] = [file, new Player(recordedFilms(file))];
    scrollTo(0, 0);
    redraw();
  }

  const dropping = {
    ondragover: (event) => event.preventDefault(),
    ondrop(event) {
      if (!event.dataTransfer.files.length) return;
      event.preventDefault();
      openRecording(event.dataTransfer.files);
    },
  };

  async function load() {
    const [choices, stock] = await Promise.all([get("console/choices"), get("console/opponents")]);
    if (trial && !player) {
      openRecording([await getFile("console/recording", { trial, recording: stored }, stored)]);
      if (turn) await player.pauseAt(Number(round), Number(turn));
    }
    if (isChosen) player ??= new Player(refoughtFilms(sample ? { sample } : { first, second, game, seed, rounds }));
    return { ...choices, stock };
  }

  function chooser({ elites, conditions, stock }) {
    const input = (name, value) => h("input", { name, value, list: "fighters", required: true, autocomplete: "off" });
    const favourites = elites.filter(({ name }) => name.includes("-Strong"));
    return h(
      "form.card.fields",
      { "aria-label": "Choose a fight", onsubmit: onSubmit((values) => go("replay", values)) },
      field("First", input("first", first ?? favourites[0]?.name ?? "default")),
      field("Second", input("second", second ?? favourites.at(-1)?.name ?? "default")),
      field("Game", select({ name: "game", value: game ?? conditions?.game ?? "duel" }, GAMES)),
      field(
        "Rounds",
        h("input", { name: "rounds", type: "number", min: 1, max: MOST_ROUNDS, required: true, value: rounds ?? 3 }),
      ),
      field(
        "Seed",
        h("input", {
          name: "seed",
          inputmode: "numeric",
          pattern: "\\s*\\d{1,19}\\s*",
          title: "A whole number",
          required: true,
          value: seed ?? 0,
        }),
      ),
      h("button.button.primary", icon("play"), "Fight"),
      suggestions("fighters", elites, [...new Set(["default", ...(conditions?.panel ?? []), ...stock])]),
    );
  }

  const view = (choices) =>
    h(
      "div.stack",
      dropping,
      heading("Replay", recording ? `The recording ${recording.name}` : subtitle(player)),
      player &&
        h(
          "div.theatre",
          { key: player.number },
          screen(player),
          h("div.stack", resultCard(player), !recording && brainCard(player)),
        ),
      chooser(choices),
      card(
        { title: "A recording", about: "Drop a .battle.gz on this page, or choose one. It stays in this browser." },
        h("input.file", {
          type: "file",
          accept: ".gz,.battle",
          "aria-label": "Recording",
          onchange: ({ target }) => openRecording(target.files),
        }),
      ),
      !player &&
        notice(
          "Name any two personas, cells or opponents. In a melee, Second may be several, with commas between. ",
          "Or replay a stored sample from ",
          h("a", { href: addressOf("activity") }, "the activity feed"),
          ".",
        ),
    );

  return { title: () => "Replay", load, view, isStill: true };
}

function subtitle(player) {
  if (!player?.sample) return "The personas and a seed fix a battle, bit for bit";
  const { id, persona, name, opponent_name: opponent, seed, epoch } = player.sample;
  return [
    `Sample ${id}: `,
    personaLink({ id: persona, name }, epoch),
    ` against ${opponent}, fought again from seed ${seed}`,
  ];
}

function screen(player) {
  const { battle, round, turn, isPlaying } = player;
  const isReady = player.frames.length > 0;
  const button = (label, symbol, onclick, style = "quiet") =>
    h(
      "button.button",
      { class: style, title: label, "aria-label": label, "aria-disabled": !isReady, onclick },
      icon(symbol),
    );

  function onkeydown(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.altKey || event.metaKey || (!step && event.key !== " ")) return;
    event.preventDefault();
    if (step) player.step(event.shiftKey ? LONG_STEP * step : step);
    else player.toggle();
  }

  return stage(
    player,
    {
      label: "The arena. Space plays or pauses, and the arrow keys step.",
      caption: battle && [h("b", `Round ${round} of ${battle.rounds.length}`), `turn ${turn}`],
      handlers: { onkeydown },
      cover: cover(player),
    },
    button(isPlaying ? "Pause" : "Play", isPlaying ? "pause" : "play", () => player.toggle(), "primary square"),
    button("Step back", "back", () => player.step(-1)),
    button("Step forward", "forward", () => player.step(1)),
    h("input.scrubber", {
      type: "range",
      "aria-label": "Turn",
      min: 1,
      max: player.lastFrame + 1,
      value: turn,
      oninput: (event) => player.seek(Number(event.target.value)),
    }),
    segments("Speed", SPEEDS, player.speed, (speed) => player.setSpeed(speed)),
  );
}

function cover(player) {
  if (player.problem) {
    return [
      h("p", { role: "alert" }, sentence(player.problem)),
      h("button.button", { onclick: () => player.show(player.round) }, "Try again"),
    ];
  }
  return (
    !player.frames.length && [
      h("div.spinner"),
      h(
        "p",
        "Getting the battle.",
        !player.battle && " The very first one that is fought here compiles the arena, which takes about a minute.",
      ),
    ]
  );
}

function resultCard(player) {
  const { battle, sample } = player;
  if (!battle) return null;
  const swatch = (side) =>
    h("i.turret", {
      class: side ? "second" : "first",
      style: { "--side": colourOf(side) },
      role: "img",
      "aria-label": battle.side_names[side],
    });
  const columns = [
    ["", ([label]) => label, "soft"],
    ...battle.sides.map((figures, side) => [swatch(side), ([, read]) => read(figures), "number"]),
  ];
  // Many sides need a row each.
  const ranking = () =>
    table(
      "Result",
      [
        ["", ([side]) => h("span.entry", swatch(side), battle.side_names[side])],
        ...[STATISTICS[0], STATISTICS[2]].map(([label, read]) => [label, ([, figures]) => read(figures), "number"]),
      ],
      [...battle.sides.entries()].toSorted(([, a], [, b]) => b.score - a.score),
      ([side]) => side,
    );
  const roundButton = (winner, index) =>
    h(
      "button.button",
      {
        "aria-pressed": index + 1 === player.round,
        "aria-label": `Round ${index + 1}, ${winner === null ? "drawn" : `won by ${battle.side_names[winner]}`}`,
        onclick: () => player.show(index + 1),
      },
      index + 1,
      winner !== null && swatch(winner),
    );
  return card(
    {
      title: "Result",
      about: battle.share !== null && `${battle.side_names[0]} took ${percent(battle.share)} of the score`,
    },
    h(
      "div.stack",
      battle.isCutOff && notice("The recording stops before the battle’s end."),
      sample && agreement(sample, battle),
      battle.sides.length > 2 ? ranking() : table("Result", columns, STATISTICS, ([label]) => label),
      h("div.rounds", { role: "group", "aria-label": "Rounds" }, battle.rounds.map(roundButton)),
    ),
  );
}

function agreement(sample, battle) {
  const isEqual = ["share", "survival", "turns"].every((figure) => sample[figure] === battle[figure]);
  return isEqual
    ? h("p.good", icon("tick"), ` Equals the stored sample: ${percent(sample.share)} in ${count(sample.turns)} turns`)
    : h(
        "p.bad",
        icon("alert"),
        ` Differs from the stored sample, which says ${percent(sample.share)} in ${count(sample.turns)} turns`,
      );
}

function brainCard(player) {
  if (!player.battle) return null;
  const { names } = player.battle;
  const sides = names.map((name, at) => [at, names.length > 2 ? name : `${at ? "Second" : "First"}: ${name}`]);
  return card(
    { title: "What the brain sees" },
    h(
      "div.stack",
      select(
        {
          "aria-label": "Whose brain",
          value: player.side,
          onchange: (event) => player.show(player.round, Number(event.target.value)),
        },
        sides,
      ),
      layerSwitches(player.frames),
      keyHelp(KEYS),
    ),
  );
}
