// The connection to the server. It notices when it is lost, and mends itself.
import { decode, encode } from "./wire.js";

const TICK = 500; // ms. The server sends something at least this often.
const TICKS_UNTIL_LOST = 4;
const TICKS_UNTIL_REDIAL = 10;
const MOST_TICKS_UNTIL_REDIAL = 120; // the wait doubles up to this, for a large map on a slow link
const LOST = "Connection lost. Trying again…";
const REFUSED = "This link no longer works. Open the one that gridpilot printed last.";

/** A request that the server refused, or (with `isLost`) that has had no answer. */
export class RequestError extends Error {
  name = "RequestError";

  constructor(message, isLost = false) {
    super(message);
    this.isLost = isLost;
  }
}

/**
 * Besides the server's news, `on` gives these:
 * - "open": a new connection, of which the server knows nothing yet;
 * - "lost": the connection has closed, or has gone silent;
 * - "live": it works again, whether it is the same one or a new one;
 * - "problem": the trouble in words, or "" when it is over.
 */
class Socket {
  isLive = false;
  mostBytes = 0;
  #socket = null;
  #listeners = new Map();
  #waiting = new Map();
  #held = []; // news that came before the page was ready for it
  #nextId = 1;
  #silence = 0; // ticks since the last message
  #patience = TICKS_UNTIL_REDIAL;
  #problem = "";

  on(name, listener) {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
  }

  /** A promise of the reply. Nothing is kept to be sent later: with no connection, it fails. */
  async request(name, body = {}) {
    if (!this.isLive) throw new RequestError("There is no connection to gridpilot.", true);
    const id = this.#nextId++;
    const data = encode({ name, id, body });
    if (data.length >= this.mostBytes) {
      throw new RequestError(`That is too large: the limit is ${this.mostBytes / 1e6} MB.`);
    }
    this.#socket.send(data);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /** Resolves once the server has answered. News is held until `deliver` is called. */
  connect() {
    setInterval(() => this.#tick(), TICK);
    this.#dial();
    return new Promise((resolve) => this.on("hello", resolve));
  }

  deliver() {
    const held = this.#held;
    this.#held = null;
    for (const [name, body] of held) this.#emit(name, body);
  }

  #dial() {
    const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    socket.onmessage = (event) => this.#receive(decode(event.data));
    socket.onclose = (event) => this.#hangUp(event.reason);
    this.#socket = socket;
    this.#silence = 0;
  }

  #hangUp(reason) {
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
    this.#setProblem(reason || this.#problem || LOST);
    for (const { reject } of this.#waiting.values()) {
      reject(new RequestError("The connection was lost before gridpilot answered.", true));
    }
    this.#waiting.clear();
    // A refused WebSocket does not say why, but the page's own address does.
    fetch(".", { method: "HEAD" }).then(
      (response) => response.status === 403 && this.#setProblem(REFUSED),
      () => {},
    );
  }

  #tick() {
    this.#silence++;
    if (!this.#socket) {
      this.#dial();
    } else if (this.#silence >= this.#patience) {
      this.#patience = Math.min(2 * this.#patience, MOST_TICKS_UNTIL_REDIAL);
      this.#hangUp();
    } else if (this.#silence >= TICKS_UNTIL_LOST && !this.#problem) {
      this.#setProblem(LOST);
    }
  }

  #receive({ name, id, body, error }) {
    this.#silence = 0;
    if (name === "hello") this.mostBytes = body.mostBytes;
    if (name === "beat") this.#patience = Math.max(this.#patience - 1, TICKS_UNTIL_REDIAL);
    if (!this.isLive) {
      this.isLive = true;
      if (name === "hello") this.#tell("open");
      this.#setProblem("");
      this.#tell("live");
    }
    if (name === "hello") return this.#emit(name, body);
    if (name) return this.#tell(name, body);
    const request = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error === undefined) request?.resolve(body);
    else if (request) request.reject(new RequestError(error));
    else Promise.reject(new RequestError(error)); // for main.js to show
  }

  #setProblem(problem) {
    if (problem && this.isLive) {
      this.isLive = false;
      this.#tell("lost");
    }
    if (problem !== this.#problem) this.#emit("problem", problem);
    this.#problem = problem;
  }

  #tell(name, body) {
    if (this.#held) this.#held.push([name, body]);
    else this.#emit(name, body);
  }

  #emit(name, body) {
    for (const listener of this.#listeners.get(name) ?? []) listener(body);
  }
}

export const socket = new Socket();
