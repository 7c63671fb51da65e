// A mouse's recorded run, which can be wound to any step. mouse_replay.py makes its arrays.
// Places are points: half cells to the right and up from the start's corner.

export const ACTIONS = ["start", "move", "turn", "crash", "reset"];
export const KINDS = ["colour", "text", "wall"];
const SIDE = 1024; // more than any maze has points in a row

export const keyOf = (x, y) => x * SIDE + y;
export const pointOf = (key) => ({ x: Math.floor(key / SIDE), y: key % SIDE });

export class Replay {
  step = -1;
  /** What the program has drawn by now: for each kind, a Map from a point's key to its value. */
  marks = Object.fromEntries(KINDS.map((kind) => [kind, new Map()]));
  /** Each stretch of the track and each place of a crash, once, with the first `step` there. */
  stretches = [];
  crashes = [];
  #steps;
  #changes;
  #values;
  #replaced; // for each change that has been made: the value before it
  #crashCounts;

  constructor({ steps, changes, values, bestRun }) {
    [this.#steps, this.#changes, this.#values] = [steps, changes, values];
    this.length = steps.actions.length - 1;
    this.bestRun = bestRun;
    this.marksWalls = changes.kinds.includes(KINDS.indexOf("wall"));
    this.#replaced = new Array(changes.kinds.length);
    this.#survey();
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

  /** Makes or takes back the changes up to a step, and calls `onChange(kind, key)` for each. */
  seek(step, onChange) {
    const { kinds, points, values } = this.#changes;
    const set = (index, value) => {
      const [kind, key] = [KINDS[kinds[index]], keyOf(points[2 * index], points[2 * index + 1])];
      const old = this.marks[kind].get(key);
      if (value) this.marks[kind].set(key, value);
      else this.marks[kind].delete(key);
      onChange(kind, key);
      return old;
    };
    const [from, to] = [this.step, step].map((each) => this.#steps.ends[each] ?? 0);
    for (let i = from; i < to; i++) this.#replaced[i] = set(i, this.#values[values[i]]);
    for (let i = from - 1; i >= to; i--) set(i, this.#replaced[i]);
    this.step = step;
  }

  /** A program may go round the same loop for ever, which is drawn only once. */
  #survey() {
    const [driven, hit] = [new Set(), new Set()];
    const isNew = (seen, key) => !seen.has(key) && seen.add(key);
    this.#crashCounts = new Uint32Array(this.length + 1);
    for (let step = 1, from = this.mouse(0); step <= this.length; step++) {
      const to = this.mouse(step);
      const [a, b] = [keyOf(from.x, from.y), keyOf(to.x, to.y)];
      const stretch = Math.min(a, b) * SIDE * SIDE + Math.max(a, b);
      if (a !== b && to.action !== "reset" && isNew(driven, stretch)) {
        this.stretches.push({ step, from, to });
      }
      const isCrash = to.action === "crash";
      if (isCrash && isNew(hit, 8 * b + to.heading)) this.crashes.push({ step, ...to });
      this.#crashCounts[step] = this.#crashCounts[step - 1] + isCrash;
      from = to;
    }
  }
}
