// A mouse's recorded run, which can be wound to any step. mouse_replay.py makes its arrays.
// Places are points: half cells to the right and up from the start's corner.

const ACTIONS = ["start", "move", "turn", "crash", "reset"];
const KINDS = ["colour", "text", "wall"];
const SIDE = 1024; // more than any maze has points in a row

export const keyOf = (x, y) => x * SIDE + y;
export const pointOf = (key) => ({ x: Math.floor(key / SIDE), y: key % SIDE });

export class Replay {
  step = -1;
  /** What the program has drawn by now: for each kind, a Map from a point's key to its value. */
  marks = Object.fromEntries(KINDS.map((kind) => [kind, new Map()]));
  #steps;
  #changes;
  #values;
  #replaced; // for each change that has been made: the value before it
  #crashCounts;

  constructor({ steps, changes, values, bestRun }) {
    [this.#steps, this.#changes, this.#values] = [steps, changes, values];
    this.length = steps.actions.length - 1;
    this.marksWalls = changes.kinds.includes(KINDS.indexOf("wall"));
    this.#replaced = new Array(changes.kinds.length);
    this.#crashCounts = new Uint32Array(this.length + 1);
    // These three list places, each with the first `step` at which the mouse was there.
    this.track = this.#stretches(0, this.length);
    this.bestRun = bestRun ? this.#stretches(...bestRun) : [];
    this.crashes = this.#findCrashes();
  }

  /** The mouse after a step. Its heading is in eighths of a turn, clockwise from north. */
  mouse(step = this.step) {
    const { actions, points, headings } = this.#steps;
    const [x, y] = [points[2 * step], points[2 * step + 1]];
    return { x, y, heading: headings[step], action: ACTIONS[actions[step]] };
  }

  get crashesSoFar() {
    return this.#crashCounts[this.step];
  }

  /** Makes or takes back the changes up to a step. Returns their keys, as a Set for each kind. */
  seek(step) {
    const changed = Object.fromEntries(KINDS.map((kind) => [kind, new Set()]));
    const { kinds, points, values } = this.#changes;
    const set = (index, value) => {
      const [kind, key] = [KINDS[kinds[index]], keyOf(points[2 * index], points[2 * index + 1])];
      const old = this.marks[kind].get(key);
      if (value) this.marks[kind].set(key, value);
      else this.marks[kind].delete(key);
      changed[kind].add(key);
      return old;
    };
    const [from, to] = [this.step, step].map((each) => this.#steps.ends[each] ?? 0);
    for (let i = from; i < to; i++) this.#replaced[i] = set(i, this.#values[values[i]]);
    for (let i = from - 1; i >= to; i--) set(i, this.#replaced[i]);
    this.step = step;
    return changed;
  }

  /** A program may go round the same loop for ever, so each stretch is listed only once. */
  #stretches(first, last) {
    const found = new Map();
    for (let step = first + 1; step <= last; step++) {
      const [from, to] = [this.mouse(step - 1), this.mouse(step)];
      const [a, b] = [keyOf(from.x, from.y), keyOf(to.x, to.y)];
      const key = Math.min(a, b) * SIDE * SIDE + Math.max(a, b);
      if (a !== b && to.action !== "reset" && !found.has(key)) found.set(key, { step, from, to });
    }
    return [...found.values()];
  }

  #findCrashes() {
    const found = new Map();
    for (let step = 1; step <= this.length; step++) {
      const mouse = this.mouse(step);
      const [isCrash, key] = [
        mouse.action === "crash",
        8 * keyOf(mouse.x, mouse.y) + mouse.heading,
      ];
      if (isCrash && !found.has(key)) found.set(key, { step, ...mouse });
      this.#crashCounts[step] = this.#crashCounts[step - 1] + isCrash;
    }
    return [...found.values()];
  }
}
