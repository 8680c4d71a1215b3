// Reads a Tank Royale recording (an observer's messages, one a line, gzipped or not) into what the player shows.
// The file never leaves the browser.

import { count } from "../core/format.js";
import { project } from "./paint.js";

const MOST_TURNS = 300000;
const LONGEST_LINE = 4 * 2 ** 20;
const MOST_BOTS = 32;
const GZIP_MAGIC = 0x8b1f;
const BARREL = 28;
const BOT_RADIUS = 18;
const WRECK = -1; // as energy
const EFFECTS = {
  BulletFiredEvent: "shot",
  BulletHitBotEvent: "hit",
  BulletHitBulletEvent: "clash",
  BulletHitWallEvent: "miss",
  BotHitWallEvent: "bump",
  BotHitBotEvent: "bump",
  BotDeathEvent: "death",
};

class Refusal extends Error {}

/** A source for the `Player`. */
export function recordedFilms(file) {
  const reading = read(file);
  return async (round) => {
    const { battle, rounds } = await reading;
    return { battle, frames: rounds[round - 1] };
  };
}

async function read(file) {
  const recording = new Recording();
  let number = 0;
  try {
    for await (const line of linesOf(file)) {
      number++;
      if (line.trim()) recording.take(JSON.parse(line));
    }
    return recording.finish();
  } catch (error) {
    const reason = error instanceof Refusal ? error.message : `line ${count(number)} is no observer’s message`;
    throw new Error(`Cannot show \`${file.name}\`: ${reason}.`, { cause: error });
  }
}

/** A recorder that was killed leaves half a line and no end to its gzip: what came before still counts. */
async function* linesOf(file) {
  const isGzip = file.size > 1 && new DataView(await file.slice(0, 2).arrayBuffer()).getUint16(0, true) === GZIP_MAGIC;
  const bytes = isGzip ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
  const reader = bytes.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  try {
    for (;;) {
      const { done, value } = await reader.read().catch(() => ({ done: true }));
      if (done) return;
      const lines = (rest + value).split("\n");
      rest = lines.pop();
      if (rest.length > LONGEST_LINE) throw new Refusal("a line is longer than the limit of 4 MiB");
      yield* lines;
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

class Recording {
  #start = null; // The GUI's automatic recordings lack it.
  #bots = [];
  #sides = []; // Each is a team, or a bot that has none.
  #rounds = new Map();
  #results = [];
  #turns = 0;
  #hasEnded = false;
  #reach = { width: 800, height: 600 };

  take(message) {
    if (typeof message.type !== "string") throw new TypeError();
    if (message.type === "GameStartedEventForObserver") {
      if (this.#turns) throw new Refusal("it holds more than one battle");
      this.#start = message;
    }
    if (message.type === "TickEventForObserver") this.#tick(message);
    this.#results = message.results ?? this.#results;
    this.#hasEnded ||= message.type === "GameEndedEventForObserver";
  }

  #seat(bots) {
    if (bots.length < 2 || bots.length > MOST_BOTS) {
      throw new Refusal(`the player shows from 2 to ${MOST_BOTS} bots, and it has ${bots.length}`);
    }
    this.#sides = [...Map.groupBy(bots, (bot) => bot.teamId ?? bot).values()];
    this.#bots = bots.map((bot) => ({
      id: bot.id,
      name: String(bot.name ?? `Bot ${bot.id}`),
      side: this.#sides.findIndex((members) => members.includes(bot)),
    }));
  }

  #tick({ roundNumber, botStates, bulletStates = [], events = [] }) {
    if (!this.#turns) this.#seat(this.#start?.participants ?? botStates.toSorted((a, b) => a.id - b.id));
    if (++this.#turns > MOST_TURNS) throw new Refusal(`it is longer than the limit of ${count(MOST_TURNS)} turns`);
    if (!this.#rounds.has(roundNumber)) this.#rounds.set(roundNumber, []);
    const frames = this.#rounds.get(roundNumber);
    const placeOf = (id) => this.#bots.findIndex((bot) => bot.id === id);
    const sideOf = (id) => this.#bots[placeOf(id)]?.side;
    const bulletOf = ({ ownerId, x, y, direction, power }) => ({
      side: sideOf(ownerId),
      ...numbers({ x, y, direction, power }),
    });

    const bots = this.#bots.map(({ id, side }, at) => {
      const state = botStates.find((bot) => bot.id === id);
      if (!state) return { ...frames.at(-1).bots[at], speed: 0, energy: WRECK };
      const { x, y, direction, gunDirection: gun, radarDirection: radar, speed, energy } = state;
      this.#reach = {
        width: Math.max(this.#reach.width, Math.round(x + BOT_RADIUS)),
        height: Math.max(this.#reach.height, Math.round(y + BOT_RADIUS)),
      };
      return numbers({ side, x, y, direction, gun, radar, speed, energy });
    });

    const effectOf = ({ type, bullet, victimId, damage }) => {
      const effect = { kind: EFFECTS[type], side: sideOf(victimId), ...(bullet && bulletOf(bullet)), damage };
      const [x, y] = effect.kind === "shot" ? project(effect, effect.direction, BARREL) : [effect.x, effect.y];
      const place = bots[placeOf(victimId)] ?? { x, y };
      return { ...effect, victim: placeOf(victimId), x: place.x, y: place.y };
    };
    const effects = events.filter(({ type }) => Object.hasOwn(EFFECTS, type)).map(effectOf);
    frames.push({ bots, bullets: bulletStates.map(bulletOf), events: effects, view: null });
  }

  finish() {
    if (!this.#turns) throw new Refusal("it holds no turn of a Tank Royale battle");
    const rounds = [...this.#rounds.values()];
    const effects = Map.groupBy(
      rounds.flat().flatMap((frame) => frame.events),
      ({ kind, side }) => `${kind} ${side}`,
    );
    const winners = rounds.map((frames) => {
      const living = new Set(frames.at(-1).bots.flatMap(({ side, energy }) => (energy >= 0 ? side : [])));
      return living.size === 1 ? [...living][0] : null;
    });
    const sides = this.#sides.map(([{ id, teamId }], side) => {
      const isOwn = (row) => row.id === (teamId ?? id) && Boolean(row.isTeam) === Number.isInteger(teamId);
      const shots = effects.get(`shot ${side}`) ?? [];
      return {
        score: this.#results.find(isOwn)?.totalScore ?? null,
        rounds_won: winners.filter((winner) => winner === side).length,
        shots: shots.length,
        hits: effects.get(`hit ${side}`)?.length ?? 0,
        mean_power: shots.length ? shots.reduce((sum, { power }) => sum + power, 0) / shots.length : null,
      };
    });
    const setup = this.#start?.gameSetup;
    const total = sides.reduce((sum, { score }) => sum + score, 0);
    const battle = {
      names: this.#bots.map(({ name }) => name),
      side_names: [...Map.groupBy(this.#bots, ({ side }) => side).values()].map((members) =>
        members.map(({ name }) => name).join(" and "),
      ),
      arena: setup ? numbers({ width: setup.arenaWidth, height: setup.arenaHeight }) : this.#reach,
      rounds: winners,
      share: total ? sides[0].score / total : null,
      sides,
      isCutOff: !this.#hasEnded,
    };
    if (!Object.values(battle.arena).every((length) => length >= 100 && length <= 10000)) {
      throw new Refusal("its arena is not from 100 to 10,000 px across");
    }
    return { battle, rounds };
  }
}

function numbers(fields) {
  if (!Object.values(fields).every(Number.isFinite)) throw new TypeError();
  return fields;
}
