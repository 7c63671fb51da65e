// One search as the page knows it: its settings, its result, and the step of it that is shown.

import { socket } from "../core/socket.js";
import { latestOnly } from "../core/turns.js";
import { Overlay } from "./overlay.js";
import { Path } from "./path.js";

const SLOW_ANSWER = 12; // ms; after a slower one the server gets a rest, so that frames stay smooth
const NO_PATH = new Path([]);
let tickets = 0;

/**
 * `onChange` is called whenever there is something new to show.
 * - result: the server's message, or null. It has no `steps` while a large search is being traced.
 * - workings: the queue and the counts of about the step shown, or null at step 0.
 * - box: the cells whose g, h and f are wanted, or null; and `values`, the last of those to come.
 */
export class Search {
  settings = null;
  result = null;
  workings = null;
  values = null;
  overlay = null;
  path = NO_PATH;
  isLoading = false;
  /** The server has let the replay go, to make room for others. */
  isGone = false;
  #ticket = 0; // of the last request
  #oldest = 0; // ticket whose result is still worth showing
  #step = Infinity;
  #box = null;
  #route = NO_PATH;
  #onChange;

  constructor(slot, maze, onChange) {
    Object.assign(this, { slot, maze });
    this.#onChange = onChange;
    socket.on(`search.result.${slot}`, (result) => this.#receive(result));
  }

  get steps() {
    return this.result?.steps ?? 0;
  }

  /** Whether the route that is shown is the one for the maze and the settings as they now are. */
  get isAnswered() {
    return this.result?.ticket === this.#ticket;
  }

  get isBusy() {
    return !this.isAnswered || this.isLoading || !("steps" in this.result || this.result.refusal);
  }

  get isAtEnd() {
    return (this.overlay?.step ?? 0) >= this.steps;
  }

  /** Forgets everything of the last maze. */
  clear() {
    this.#oldest = this.#ticket = ++tickets;
    this.result = this.workings = this.values = this.overlay = null;
    this.path = this.#route = NO_PATH;
    this.isLoading = this.isGone = false;
  }

  /** Asks for the result. Until it comes, that of an earlier edit will do if `isAnEdit`. */
  run(isAnEdit = false) {
    const ticket = ++tickets;
    this.#ticket = ticket;
    if (!isAnEdit) this.#oldest = ticket;
    this.seek(Infinity);
    if (this.maze.missing) return this.#receive({ ticket, refusal: this.maze.missing });
    const moves = this.maze.thinWalls ? "auto" : this.settings.moves;
    const fields = { ...this.settings, moves, slot: this.slot, ticket };
    socket.request("search.run", fields).catch((error) => {
      if (!error.isLost) this.#receive({ ticket, refusal: error.message });
    });
  }

  drop() {
    this.clear();
    socket.request("search.drop", { slot: this.slot }).catch(() => {});
  }

  /** Shows a step, or the end if the search has fewer. */
  seek(step) {
    this.#step = step;
    const target = Math.min(step, this.steps);
    if (!this.steps || target === this.overlay.step) return;
    if (!this.overlay.canSeek) return this.#loadStrokes();
    this.overlay.seek(target);
    if (this.isAtEnd) this.#show(this.result.workings);
    else if (!this.overlay.step || this.isGone) this.#show(null);
    this.#askWorkings();
  }

  set box(box) {
    this.#box = box;
    if (!box) this.values = null;
    this.#askWorkings();
  }

  get box() {
    return this.#box;
  }

  #receive({ inks, route, ...result }) {
    if (result.ticket < Math.max(this.#oldest, this.result?.ticket ?? 0)) return;
    this.overlay ??= new Overlay(this.maze);
    const isFirstPart = !("steps" in result || result.refusal);
    // While walls are drawn on a large map, the last picture stays until the next is traced.
    if (!isFirstPart || result.ticket === this.#oldest) this.overlay.reset(inks, result.steps);
    this.#route = route ? new Path(route, this.maze.cols, result.move_set === "knight") : NO_PATH;
    this.result = result;
    this.isLoading = this.isGone = false;
    this.#show(result.workings ?? null);
    this.#askWorkings();
    this.#onChange();
  }

  #show(workings) {
    this.workings = workings;
    this.values = workings?.values ?? (workings && this.values); // kept, so as not to flicker
    const isKnight = this.result.move_set === "knight";
    const inHand = workings?.path ? new Path(workings.path, this.maze.cols, isKnight) : NO_PATH;
    this.path = this.isAtEnd && this.result.found ? this.#route : inHand;
    this.overlay.setPath(this.path.isLong ? this.path.cells : []);
  }

  /** The whole replay is large, so it is fetched only when somebody wants it. */
  async #loadStrokes() {
    if (this.isBusy || this.isGone || !socket.isLive) return;
    this.isLoading = true;
    const { result } = this;
    const reply = await this.#ask("search.strokes");
    if (result !== this.result) return;
    this.isLoading = false;
    if (reply) {
      this.overlay.load(reply.strokes);
      this.seek(this.#step);
    }
    this.#onChange();
  }

  #askWorkings = latestOnly(async () => {
    if (!this.steps || !this.overlay.step || this.isGone || !this.isAnswered) return;
    const { step } = this.overlay;
    const path = !this.isAtEnd || this.result.was_stopped;
    const question = JSON.stringify([this.#ticket, step, this.#box]);
    const isKnown = this.workings?.step === step && !this.#box && (!path || this.workings.path);
    if (isKnown || this.workings?.question === question) return;
    const began = performance.now();
    const reply = await this.#ask("search.workings", { step, path, box: this.#box });
    // An answer that is a few steps behind is shown too, or nothing would be while playing.
    const isAtRest = this.isAtEnd || !this.overlay?.step;
    if (reply && (!isAtRest || step === this.overlay.step)) this.#show({ ...reply, question });
    if (this.isGone && !this.isAtEnd) this.#show(null);
    this.#onChange();
    const took = performance.now() - began;
    if (took > SLOW_ANSWER) await new Promise((done) => setTimeout(done, Math.min(3 * took, 300)));
  });

  /** The reply, or null if there is none or the search has changed meanwhile. */
  async #ask(name, fields) {
    const ticket = this.#ticket;
    try {
      const reply = await socket.request(name, { slot: this.slot, ticket, ...fields });
      if (ticket !== this.#ticket) return null;
      this.isGone = Boolean(reply.gone);
      return reply.gone ? null : reply;
    } catch (error) {
      if (!error.isLost && ticket === this.#ticket) this.isGone = true;
      return null;
    }
  }
}
