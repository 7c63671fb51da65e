// Play, pause, step and scrub through something that has numbered steps.

import { button, el, relabel, select, setText, shortcut } from "./dom.js";
import { counted } from "./words.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 10];
const USUAL_TIME = 10; // s that a whole replay takes at speed 1
const LONGEST_FRAME = 250; // ms that count, so that a stall does not make the replay jump
const SLOWEST = 4; // steps a second at speed 1

/** `step` runs from 0 to `length`. `onSeek(step)` is called whenever it moves. */
export class Player {
  step = 0;
  length = 0;
  /** Steps a second at speed 1, or null for a pace that suits the length. */
  rate = null;
  /** While true, playing stands still: for waiting until there is something to show. */
  isHeld = false;
  #frame = 0;
  #onSeek;
  #direction = 1;
  #toggle;
  #rewind;
  #slider;
  #counter = el("output", { "aria-live": "off" });
  #speed;

  constructor({ onSeek }) {
    this.#onSeek = onSeek;
    const control = (label, icon, key, action) => {
      const element = button(label, action, { icon, iconOnly: true });
      shortcut(key, element);
      return element;
    };
    const jump = (target) => () => {
      this.pause();
      this.seek(target());
    };
    const toggle = () => (this.isPlaying ? this.pause() : this.play());
    this.#toggle = control("Play", "play", "space", toggle);
    this.#toggle.classList.add("primary");
    const rewind = () => (this.isPlaying && this.#direction < 0 ? this.pause() : this.play(-1));
    this.#rewind = control("Rewind", "play", "<", rewind);
    this.#rewind.classList.add("rewind");
    this.#rewind.setAttribute("aria-pressed", false);
    this.#slider = el("input", { type: "range", min: 0, max: 0, "aria-label": "Step" });
    this.#slider.oninput = jump(() => this.#slider.valueAsNumber);
    const speeds = SPEEDS.map((speed) => [speed, `${speed}×`]);
    this.#speed = select(speeds, 1, null, { "aria-label": "Speed" });
    const moves = [
      ["To the beginning", "first", "home", () => 0],
      ["Step back", "back", ",", () => this.step - 1],
      ["Step forward", "forward", ".", () => this.step + 1],
      ["To the end", "last", "end", () => this.length],
    ].map(([label, icon, key, target]) => control(label, icon, key, jump(target)));
    moves.splice(2, 0, this.#rewind, this.#toggle);
    const parts = [moves, this.#speed, this.#slider, this.#counter];
    this.element = el("div", { class: "player", role: "group", "aria-label": "Replay" }, parts);
    this.#show();
  }

  get isPlaying() {
    return this.#frame !== 0;
  }

  /** Does not call `onSeek`. */
  setLength(length, step = length) {
    [this.length, this.step] = [length, Math.min(step, length)];
    this.#show();
  }

  seek(step) {
    this.step = Math.min(Math.max(step, 0), this.length);
    this.#show();
    this.#onSeek(this.step);
  }

  /** Plays forwards, or with -1 backwards; from the other end, if there is no way to go. */
  play(direction = 1) {
    if (this.isPlaying && direction === this.#direction) return;
    this.pause();
    this.#direction = direction;
    const isOver = () => (direction > 0 ? this.step >= this.length : this.step <= 0);
    let [owed, last] = [0, null];
    const advance = (now) => {
      const rate = (this.rate ?? Math.max(this.length / USUAL_TIME, SLOWEST)) * this.#speed.value;
      if (!this.isHeld) owed += (rate * Math.min(now - (last ?? now), LONGEST_FRAME)) / 1000;
      last = now;
      this.#frame = requestAnimationFrame(advance);
      if (owed >= 1) this.seek(this.step + direction * Math.floor(owed));
      owed %= 1;
      if (isOver()) this.pause();
    };
    this.#frame = requestAnimationFrame(advance);
    relabel(this.#toggle, "Pause", "pause");
    this.#rewind.setAttribute("aria-pressed", direction < 0);
    if (isOver()) this.seek(direction > 0 ? 0 : this.length);
  }

  pause() {
    if (!this.isPlaying) return;
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    relabel(this.#toggle, "Play", "play");
    this.#rewind.setAttribute("aria-pressed", false);
  }

  #show() {
    Object.assign(this.#slider, { max: this.length, value: this.step });
    const [step, length] = [counted(this.step), counted(this.length)];
    setText(this.#counter, `${step} of ${length}`);
    this.#counter.style.minWidth = `${2 * length.length + 3}ch`;
  }
}
