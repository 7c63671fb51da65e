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
 * Fires "change", with the detail {isNew, box}, once the server has been told of a change.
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
  colours = colours;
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
    const { name, rows, cols, thinWalls, resolution, scaled } = base;
    const origin = [base.origin.x, base.origin.y, base.origin.yaw];
    Object.assign(this, { base, name, rows, cols, thinWalls, resolution, origin, scaled });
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

  announce({ isNew = false, box = this.#whole() } = {}) {
    this.dispatchEvent(new CustomEvent("change", { detail: { isNew, box } }));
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
    const box = this.#ink(cells);
    this.#mirror.sendCells(this, cells);
    this.announce({ box });
  }

  /** Brings the inks of these cells, or with null of all, up to date. Returns the box changed. */
  #ink(cells) {
    const { occupancy, costs, inks } = this;
    const fits = (cell) => this.#scale?.covers(costs[cell]);
    let stale = cells;
    if (costs ? !(this.#scale && cells?.every(fits)) : this.#scale) {
      this.#scale = costs && new CostScale(costs, !this.base.costs);
      stale = null;
    }
    const count = stale?.length ?? inks.length;
    for (let index = 0; index < count; index++) {
      const cell = stale ? stale[index] : index;
      if (occupancy[cell] < 0) inks[cell] = UNKNOWN;
      else if (isWall(occupancy[cell])) inks[cell] = WALL;
      else inks[cell] = costs ? this.#scale.ink(costs[cell]) : FLOOR;
    }
    const box = stale ? this.#boxOf(stale) : this.#whole();
    if (count) this.raster.changed(box);
    return box;
  }

  #whole() {
    return { row: 0, col: 0, rows: this.rows, cols: this.cols };
  }

  #boxOf(cells) {
    if (!cells.length) return { row: 0, col: 0, rows: 0, cols: 0 };
    let [top, left, bottom, right] = [Infinity, Infinity, 0, 0];
    for (const cell of cells) {
      const row = Math.floor(cell / this.cols);
      const col = cell % this.cols;
      top = Math.min(top, row);
      left = Math.min(left, col);
      bottom = Math.max(bottom, row + 1);
      right = Math.max(right, col + 1);
    }
    return { row: top, col: left, rows: bottom - top, cols: right - left };
  }
}
