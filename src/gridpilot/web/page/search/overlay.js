// The cells that a search has touched, at any step of its replay.
import { Raster } from "../core/raster.js";
import { colour } from "../core/theme.js";

/** What a cell is to the search, as in search_replay.py. */
export const INK = { unseen: 0, explored: 1, backtracked: 2, frontier: 3, path: 4 };
const INK_BITS = 7;
const ON_PATH = 8; // added to the ink of a cell of a path that is too long to draw as a line
// A stroke is `cell << CELL_SHIFT | ink`, plus ENDS_STEP if it is the last of its step.
const CELL_SHIFT = 4;
const ENDS_STEP = 8;
const MANY_STEPS = 200000; // after more at once, repainting all is quicker than noting each cell
const FINE_MAZE = 300; // rows or columns, beyond which the walls may be thinner than a pixel

export class Overlay {
  /** The step that the cells show. */
  step = 0;
  #strokes = null;
  #done = 0; // strokes
  #path = [];
  #isPathPale = false;
  #hasCosts = false;

  constructor(maze) {
    const { rows, cols, thinWalls } = maze;
    this.maze = maze;
    const [cells, options] = [new Uint8Array(rows * cols), { thinWalls, highestWins: true }];
    this.raster = new Raster(cells, rows, cols, () => this.#colours(), options);
  }

  get canSeek() {
    return this.#strokes !== null;
  }

  inkAt(cell) {
    return this.raster.cells[cell] & INK_BITS;
  }

  /** Shows the end of a search of so many steps; with no `inks`, nothing. */
  reset(inks = null, steps = 0) {
    if (inks) this.raster.cells.set(inks);
    else this.raster.cells.fill(INK.unseen);
    [this.step, this.#strokes, this.#path] = [steps, null, []];
    this.raster.changed();
  }

  /**
   * Takes the strokes that lead to that end. Each one's ink becomes its XOR with the ink that it
   * covers, so that the same stroke both does and undoes.
   */
  load(strokes) {
    const inks = new Uint8Array(this.raster.cells.length);
    for (let at = 0; at < strokes.length; at++) {
      const stroke = strokes[at];
      strokes[at] = stroke ^ inks[stroke >>> CELL_SHIFT];
      inks[stroke >>> CELL_SHIFT] = stroke & INK_BITS;
    }
    [this.#strokes, this.#done] = [strokes, strokes.length];
  }

  seek(step) {
    const [raster, strokes, cells] = [this.raster, this.#strokes, this.raster.cells];
    let [at, count] = [this.#done, Math.abs(step - this.step)];
    const notesEach = count < MANY_STEPS;
    const isForward = step > this.step;
    while (count > 0) {
      const stroke = strokes[isForward ? at++ : --at];
      cells[stroke >>> CELL_SHIFT] ^= stroke & INK_BITS;
      if (notesEach) raster.cellChanged(stroke >>> CELL_SHIFT);
      if (at === 0 || strokes[at - 1] & ENDS_STEP) count--;
    }
    if (!notesEach) raster.changed();
    [this.#done, this.step] = [at, step];
  }

  /** Colours these cells as the path, in place of the last. */
  setPath(path) {
    const [raster, old] = [this.raster, this.#path];
    let shared = 0;
    while (shared < path.length && path[shared] === old[shared]) shared++;
    for (let at = shared; at < old.length; at++) {
      raster.cells[old[at]] &= INK_BITS;
      raster.cellChanged(old[at]);
    }
    for (let at = 0; at < path.length; at++) {
      if (raster.cells[path[at]] & ON_PATH) continue;
      raster.cells[path[at]] |= ON_PATH;
      raster.cellChanged(path[at]);
    }
    this.#path = path;
  }

  /** The path's cells are pale when a line is drawn over them. */
  draw(context, isPathPale) {
    const hasCosts = Boolean(this.maze.costs);
    if (isPathPale !== this.#isPathPale || hasCosts !== this.#hasCosts) this.raster.recolour();
    [this.#isPathPale, this.#hasCosts] = [isPathPale, hasCosts];
    if (this.step || this.#path.length) this.raster.draw(context); // else it is blank
  }

  #colours() {
    const { costs, rows, cols } = this.maze;
    const alpha = costs ? "90" : Math.max(rows, cols) > FINE_MAZE ? "b8" : ""; // to see the maze
    const path = colour("path") + (this.#isPathPale ? "55" : "");
    const frontier = colour("frontier") + (costs ? "b0" : "");
    const inks = [null, colour("explored") + alpha, colour("backtracked") + alpha, frontier];
    return [...inks, ...Array(2 * ON_PATH - inks.length).fill(path)];
  }
}
