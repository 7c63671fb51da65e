// What the server last said of the robot, and whether that can still be believed.
import { socket } from "../core/socket.js";

const STALLED_AFTER = 1000; // ms without the server's clock, which comes ten times a second
const UNKNOWN = { driver: false, map: false, problems: [] };

/** Fires "change" when `now` or `isLive` does. */
class Robot extends EventTarget {
  /** The server's latest time. Commands quote it, so that the server can tell how old they are. */
  clock = 0;
  isLive = false;
  #said = UNKNOWN;
  #heardAt = -Infinity;
  #watchdog = 0;

  constructor() {
    super();
    socket.on("open", () => {
      [this.clock, this.#said] = [0, UNKNOWN];
    });
    socket.on("lost", () => this.#setLive(false));
    socket.on("clock", ({ clock }) => this.hear(clock));
    socket.on("robot", (said) => {
      this.#said = said;
      this.dispatchEvent(new Event("change"));
    });
  }

  /** {driver, map, problems, stop}, and with a driver {paused, mapping, advice} and its limits. */
  get now() {
    return this.isLive ? this.#said : UNKNOWN;
  }

  /** Like `isLive`, but it does not wait for a timer. */
  get isFresh() {
    return this.isLive && performance.now() - this.#heardAt < STALLED_AFTER;
  }

  hear(clock) {
    this.clock = Math.max(this.clock, clock);
    this.#heardAt = performance.now();
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#setLive(false), STALLED_AFTER);
    this.#setLive(true);
  }

  #setLive(isLive) {
    if (isLive === this.isLive) return;
    this.isLive = isLive;
    this.dispatchEvent(new Event("change"));
  }
}

export const robot = new Robot();
