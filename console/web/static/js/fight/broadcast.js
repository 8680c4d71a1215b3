// A live run as the browser receives it: a card for each battle, its frames, and at the end its verdict.

import { refresh } from "../core/navigation.js";
import { preferences } from "../core/preferences.js";
import { redraw } from "../core/redraw.js";
import { key } from "../core/session.js";
import { LONGEST_EFFECT } from "./effects.js";
import { TURNS_PER_SECOND, append } from "./scene.js";

const LONGEST_LAG = 3; // in messages

export class Broadcast {
  card = null;
  meters = null;
  verdict = null;
  verdicts = [];
  status = null;
  problem = null;
  isTouched = false;
  speed = 1;
  frames = [];
  moment = 0;
  #socket = null;
  #isDuel = false;
  #nextBattle;

  get isOn() {
    return this.#socket !== null;
  }

  get isFighting() {
    return this.isOn && this.card !== null && this.verdict === null;
  }

  scene() {
    return {
      arena: this.card?.arena,
      names: this.card?.names,
      frames: this.frames,
      moment: this.moment,
      watchedBot: 0,
    };
  }

  /** A duel is `{against, skill, game}`. */
  start(duel) {
    this.stop();
    this.#isDuel = Boolean(duel);
    const socket = new WebSocket(new URL("console/live", location.href.replace(/^http/, "ws").split("#")[0]));
    socket.onopen = () => {
      socket.send(JSON.stringify({ key: key(), ...duel }));
      this.setSpeed(duel ? 1 : this.speed);
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = () => {
      this.problem ??= "The server ended the run. Check that it is running, then start again.";
      this.stop();
    };
    this.#socket = socket;
    Object.assign(this, {
      problem: null,
      status: "Warming up. The very first battle compiles the arena, which takes about a minute.",
    });
  }

  stop() {
    clearTimeout(this.#nextBattle);
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    this.#socket = null;
    Object.assign(this, { card: null, meters: null, verdict: null, isTouched: false, frames: [], moment: 0 });
    redraw();
  }

  send(command) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(command));
  }

  drive(driver) {
    if (!this.isFighting) return;
    if (!this.isTouched) this.setSpeed(1);
    this.isTouched = true;
    this.send({ driver });
  }

  setSpeed(speed) {
    this.speed = speed;
    this.send({ speed });
    redraw();
  }

  advance(seconds) {
    const newest = this.frames.length - 1;
    const limit = this.frames.at(-1)?.round_over ? newest + LONGEST_EFFECT : newest;
    const due = this.moment + seconds * TURNS_PER_SECOND * this.speed;
    this.moment = Math.max(0, newest - LONGEST_LAG * this.speed, Math.min(due, limit));
  }

  #receive({ error, status, card, frames, meters, verdict }) {
    if (error) this.problem = error;
    if (status) this.status = status;
    if (card) Object.assign(this, { card, meters: null, verdict: null, isTouched: this.#isDuel, frames: [] });
    if (frames) {
      if (frames[0].round !== this.frames[0]?.round) Object.assign(this, { frames: [], moment: 0 });
      append(this.frames, frames);
    }
    if (meters) this.meters = meters;
    if (verdict) this.#conclude(verdict);
    if (card || verdict) refresh(); // The pin or the settings may be what changed.
    redraw();
  }

  #conclude(verdict) {
    Object.assign(this, { verdict, isTouched: this.meters.touched }); // A press may have come too late to count.
    this.verdicts = [{ ...verdict, number: (this.verdicts[0]?.number ?? 0) + 1 }, ...this.verdicts].slice(0, 8);
    // Whoever was driving decides when to go on.
    if (!this.isTouched) this.#nextBattle = setTimeout(() => this.next(), 1000 * preferences.verdictSeconds);
  }

  next() {
    clearTimeout(this.#nextBattle);
    this.send({ next: true });
  }
}
