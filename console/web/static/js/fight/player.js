// Plays a battle, a round at a time, from a source: `(round, side) => Promise<{frames, battle, sample}>`.

import { COMPILE_PATIENCE_MS, get } from "../core/api.js";
import { redraw } from "../core/redraw.js";
import { LONGEST_EFFECT } from "./effects.js";
import { TURNS_PER_SECOND, append } from "./scene.js";

const NO_FRAMES = [];
const ROUNDS_KEPT = 4;

let playersMade = 0;

/** The source for a battle that the server fights again on request. */
export function refoughtFilms(query) {
  return async (round, side) => {
    const { sample, film, same } = await get("console/replay", { ...query, round, side }, COMPILE_PATIENCE_MS);
    query = { ...query, ...same }; // A cell may change hands before the next round is asked for.
    return { sample, frames: append([], film.frames), ...(film.battle && { battle: film.battle }) };
  };
}

export class Player {
  number = ++playersMade; // Each needs a canvas of its own.
  battle = null; // The names, arena, rounds and result: they come with the first round.
  sample = null;
  problem = null;
  round = 1;
  side = 0;
  moment = 0;
  speed = 1;
  frames = NO_FRAMES;
  isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  isLoading = false;
  #source;
  #films = new Map();

  constructor(source) {
    this.#source = source;
    this.show(1);
  }

  get lastFrame() {
    return Math.max(0, this.frames.length - 1);
  }

  get turn() {
    return Math.min(Math.floor(this.moment), this.lastFrame) + 1;
  }

  get isAtEnd() {
    return this.round === this.battle?.rounds.length && this.moment >= this.lastFrame && !this.isLoading;
  }

  scene() {
    return {
      arena: this.battle?.arena,
      names: this.battle?.names,
      frames: this.frames,
      moment: this.moment,
      watchedBot: this.side,
    };
  }

  async show(round, side = this.side) {
    if (round !== this.round) Object.assign(this, { moment: 0, frames: NO_FRAMES });
    Object.assign(this, { round, side, isLoading: true, problem: null });
    redraw();
    const outcome = await this.#film(round, side).catch((error) => ({ problem: error.message }));
    if (round !== this.round || side !== this.side) return;
    Object.assign(this, outcome, { isLoading: false });
    redraw();
    if (!this.problem && round < this.battle.rounds.length) this.#film(round + 1, side).catch(() => {}); // Asked again if it is wanted.
  }

  async pauseAt(round, turn) {
    this.isPlaying = false;
    await this.show(round);
    this.seek(turn);
  }

  #film(round, side) {
    const name = `${round} ${side}`;
    if (!this.#films.has(name)) {
      const asked = this.#source(round, side);
      asked.catch(() => this.#films.delete(name));
      this.#films.set(name, asked);
      if (this.#films.size > ROUNDS_KEPT) this.#films.delete(this.#films.keys().next().value);
    }
    return this.#films.get(name);
  }

  advance(seconds) {
    if (!this.isPlaying || this.isLoading || this.problem) return;
    const turn = this.turn;
    this.moment += seconds * TURNS_PER_SECOND * this.speed;
    if (this.moment >= this.lastFrame + LONGEST_EFFECT) {
      if (this.isAtEnd) this.isPlaying = false;
      else this.show(this.round + 1);
    }
    if (turn !== this.turn || !this.isPlaying) redraw();
  }

  toggle() {
    if (!this.isPlaying && this.isAtEnd) {
      this.moment = 0;
      this.show(1);
    }
    this.isPlaying = !this.isPlaying;
    redraw();
  }

  seek(turn) {
    this.moment = Math.min(this.lastFrame, Math.max(0, turn - 1));
    redraw();
  }

  step(turns) {
    this.isPlaying = false;
    this.seek(this.turn + turns);
  }

  setSpeed(speed) {
    this.speed = speed;
    redraw();
  }
}
