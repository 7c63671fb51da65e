// What a drag does to the maze. A gesture changes it as it goes, and ends as one step of history.
import { CellStroke, ThinWallStroke } from "./brush.js";
import { standingPlace } from "./marks.js";
import { NO_CELLS } from "./maze.js";

const SNAP = 24; // px within which a mark that is dropped on a wall finds the floor

/** Paints with a cost: 0 for walls, 1 to erase, or terrain's. */
export class Painting {
  #maze;
  #cost;
  #stroke;
  #marked;
  #painted = [];

  constructor(maze, cost, size) {
    this.#maze = maze;
    this.#cost = cost;
    this.#stroke = maze.thinWalls ? new ThinWallStroke(maze, cost > 0) : new CellStroke(maze, size);
    this.#marked = new Set([...maze.marks.starts, ...maze.marks.goals]);
  }

  to(point) {
    this.#paint(this.#stroke.to(point));
  }

  finish() {
    this.#paint(this.#stroke.end());
  }

  /** All that it has done, or null for nothing. */
  get step() {
    const cells = Int32Array.from(this.#painted.flat());
    return cells.length ? { cells, cost: this.#cost, ...this.#maze.marks } : null;
  }

  #paint(covered) {
    const [maze, cost] = [this.#maze, this.#cost];
    // No wall buries a mark, and terrain goes round walls: only the eraser removes one.
    const isSpared = (cell) => (cost ? cost !== 1 && maze.isWall(cell) : this.#marked.has(cell));
    const cells = [...new Set(covered.filter((c) => maze.differs(c, cost) && !isSpared(c)))];
    if (!cells.length) return;
    this.#painted.push(cells);
    maze.take({ cells: Int32Array.from(cells), cost, ...maze.marks });
  }
}

/** Moves one mark of a `kind`. With no `index`, it takes the place of all of that kind. */
export class Placing {
  hasLanded = false;
  #maze;
  #before;
  #mark;
  #reach;

  constructor(maze, mark, pixel) {
    this.#maze = maze;
    this.#before = maze.marks;
    this.#mark = mark;
    // The paper round a pictured maze is blocked, and a mark that is put there finds the opening.
    this.#reach = Math.ceil(Math.max(SNAP * pixel, 2 * (maze.base.corridor ?? 0), 2));
  }

  to(point) {
    const [maze, { kind, index }] = [this.#maze, this.#mark];
    const cell = standingPlace(maze, point, this.#reach);
    if (cell === null) return;
    this.hasLanded = true;
    const others = index === undefined ? [] : [...this.#before[kind]];
    others.splice(index ?? 0, 1, cell);
    const cells = Int32Array.from(new Set(others));
    if (String(cells) === String(maze.marks[kind])) return;
    maze.take({ cells: NO_CELLS, ...maze.marks, [kind]: cells });
  }

  finish() {}

  get step() {
    const { marks } = this.#maze;
    const isMoved = String(marks[this.#mark.kind]) !== String(this.#before[this.#mark.kind]);
    return isMoved ? { cells: NO_CELLS, ...marks } : null;
  }
}
