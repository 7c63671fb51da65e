// The maze that this page is editing. A cell is its index, row * cols + col, unless it is a pair.
import { Raster } from "../core/raster.js";
import { CostScale, colours, FLOOR, isWall, UNKNOWN, WALL } from "./inks.js";

export const NO_CELLS = new Int32Array(0);
const OCCUPIED = 100;

/**
 * A maze is its `base`, as the server sent it, after some steps. A step is
 * {cells, cost, starts, goals}: it gives those cells one cost, which is 0 for a wall and 1 for
 * plain floor, and says where the marks are afterwards.
 *
 * Fires "change", with the detail {isNew}, once the server has been told of a change.
 */
export class Maze extends EventTarget {
  base = null;
  name = "";
  rows = 1;
  cols = 1;
  thinWalls = false;
  occupancy = new Int8Array(1);
  costs = null;
  inks = new Uint8Array(1);
  raster = new Raster(this.inks, 1, 1, [null]);
  /** `start` is [row, col] or null, and `goals` is a list of such pairs. */
  start = null;
  goals = [];
  /** The same marks as indices. */
  marks = { starts: NO_CELLS, goals: NO_CELLS };
  #mirror;
  #scale = null;
  #terrainCells = 0; // of those that have been drawn

  /** `mirror` keeps the server's copy the same: see mirror.js. */
  constructor(mirror) {
    super();
    this.#mirror = mirror;
  }

  get isReady() {
    return Boolean(this.base);
  }

  /** What a search still needs, in words. */
  get missing() {
    const names = [!this.start && "the start", !this.goals.length && "the goal"].filter(Boolean);
    return names.length ? `Place ${names.join(" and ")}.` : "";
  }

  /** Become another maze. */
  show(base, steps) {
    const { name, rows, cols, thinWalls } = base;
    Object.assign(this, { base, name, rows, cols, thinWalls });
    this.occupancy = new Int8Array(rows * cols);
    this.inks = new Uint8Array(rows * cols);
    this.raster = new Raster(this.inks, rows, cols, colours, { thinWalls });
    this.#replay(steps);
    this.#scale = null;
    this.#ink(null);
    this.#mirror.sendAll(this);
    this.announce({ isNew: true });
  }

  take(step) {
    this.#paint(step);
    this.#setMarks(step);
    this.#publish(step.cells);
  }

  /** Undo a step, by going through the `earlier` ones again. */
  takeBack(step, earlier) {
    this.#replay(earlier);
    this.#publish(step.cells);
  }

  announce({ isNew = false } = {}) {
    this.dispatchEvent(new CustomEvent("change", { detail: { isNew } }));
  }

  /** Whether painting a cell with this cost would change it. */
  differs(cell, cost) {
    if (this.occupancy[cell] !== (cost ? 0 : OCCUPIED)) return true;
    return Boolean(cost) && cost !== (this.costs?.[cell] ?? 1);
  }

  isWall(cell) {
    return isWall(this.occupancy[cell]);
  }

  pair(cell) {
    return [Math.floor(cell / this.cols), cell % this.cols];
  }

  /** The [row, col] at a world point. It may be off the maze. */
  cellNear(point) {
    const { row, col } = this.raster.cellAt(point);
    return [row, col];
  }

  /** In a contest maze: how many rooms a world point is below and right of the first post. */
  inRooms({ x, y }) {
    const post = this.raster.centre(0, 0);
    return [(y - post.y) / 2, (x - post.x) / 2];
  }

  #replay(steps) {
    const { occupancy, costs, starts, goals } = this.base;
    this.occupancy.set(occupancy);
    this.costs = costs?.slice() ?? null;
    this.#terrainCells = 0;
    for (const step of steps) this.#paint(step);
    this.#setMarks(steps.at(-1) ?? { starts, goals });
  }

  #paint({ cells, cost }) {
    const isTerrain = (value) => Number(value !== 0 && value !== 1);
    if (cells.length && isTerrain(cost) && !this.costs) {
      this.costs = new Float64Array(this.occupancy.length);
      for (let cell = 0; cell < this.costs.length; cell++) {
        this.costs[cell] = isWall(this.occupancy[cell]) ? 0 : 1;
      }
    }
    for (const cell of cells) {
      this.occupancy[cell] = cost ? 0 : OCCUPIED;
      if (!this.costs) continue;
      this.#terrainCells += isTerrain(cost) - isTerrain(this.costs[cell]);
      this.costs[cell] = cost;
    }
    // With its terrain erased, a maze is a plain one again, which every search and format takes.
    if (!this.base.costs && !this.#terrainCells) this.costs = null;
  }

  #setMarks({ starts, goals }) {
    if (starts === this.marks.starts && goals === this.marks.goals) return;
    this.marks = { starts, goals };
    this.start = starts.length ? this.pair(starts[0]) : null;
    this.goals = Array.from(goals, (cell) => this.pair(cell));
  }

  #publish(cells) {
    this.#ink(cells);
    this.#mirror.sendCells(this, cells);
    this.announce();
  }

  /** Brings the inks of these cells, or with null of all, up to date. */
  #ink(cells) {
    const { occupancy, costs, inks, raster } = this;
    const hasFittingScale =
      this.#scale && cells?.every((cell) => this.#scale.covers(costs?.[cell]));
    const mustRescale = costs ? !hasFittingScale : Boolean(this.#scale);
    if (mustRescale) this.#scale = costs && new CostScale(costs, !this.base.costs);
    const inkOf = (cell) => {
      if (occupancy[cell] < 0) return UNKNOWN;
      if (isWall(occupancy[cell])) return WALL;
      return costs ? this.#scale.ink(costs[cell]) : FLOOR;
    };
    if (cells && !mustRescale) {
      for (const cell of cells) {
        inks[cell] = inkOf(cell);
        raster.cellChanged(cell);
      }
    } else {
      for (let cell = 0; cell < inks.length; cell++) inks[cell] = inkOf(cell);
      raster.changed();
    }
  }
}
