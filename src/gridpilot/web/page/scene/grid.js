// A map or a mask of the scene, which the server's patches keep up to date.
import { Raster } from "../core/raster.js";
import { pattern } from "./patterns.js";

export const [BLANK, FLOOR, WALL] = [0, 1, 2];
const KEEP = 255; // in a patch: the cell stays as it is
const MOST_BOXES = 3000;

/** Row 0 is the top. `origin` is the pose of the bottom left corner, in metres. */
export class SceneGrid {
  rows = 0;
  cols = 0;
  cells = new Uint8Array();
  #colours;
  #raster;
  #outline;

  constructor(colours) {
    this.#colours = colours;
  }

  /** Takes what `patch` in web/scene_grids.py has made. */
  apply({ rows, cols, resolution, origin, known, shift, box, values, lengths }) {
    const isInPlace = shift?.every((by) => by === 0) && rows === this.rows && cols === this.cols;
    if (!isInPlace) {
      this.cells = this.#shifted(rows, cols, shift);
      this.#raster = new Raster(this.cells, rows, cols, this.#colours);
    }
    Object.assign(this, { rows, cols, resolution, origin, known });
    const [top, left, height, width] = box;
    let next = 0; // counts the box's cells, row by row
    values.forEach((value, run) => {
      const end = next + lengths[run];
      while (value !== KEEP && next < end) {
        const [row, col] = [Math.floor(next / width), next % width];
        const [first, count] = [(top + row) * cols + left + col, Math.min(end - next, width - col)];
        this.cells.fill(value, first, first + count);
        next += count;
      }
      next = end;
    });
    if (height) this.#raster.changed({ row: top, col: left, rows: height, cols: width });
    this.#outline = undefined;
    this.hasBlank = this.cells.includes(BLANK);
  }

  /** The {row, col} at a position in metres, or null if that is off the grid. */
  cellAt({ x, y }) {
    const { origin, resolution } = this;
    const [dx, dy, cos, sin] = [x - origin.x, y - origin.y, ...direction(origin.yaw)];
    const row = this.rows - 1 - Math.floor((cos * dy - sin * dx) / resolution);
    const col = Math.floor((cos * dx + sin * dy) / resolution);
    return row >= 0 && col >= 0 && row < this.rows && col < this.cols ? { row, col } : null;
  }

  isWall(position) {
    const cell = this.cellAt(position);
    return Boolean(cell) && this.cells[cell.row * this.cols + cell.col] === WALL;
  }

  /** A cell's centre, in metres. */
  centre(row, col) {
    const [right, up] = [col + 0.5, this.rows - row - 0.5].map((n) => n * this.resolution);
    const [{ x, y }, [cos, sin]] = [this.origin, direction(this.origin.yaw)];
    return { x: x + cos * right - sin * up, y: y + sin * right + cos * up };
  }

  /** The corners of the part that is not blank, or else of the whole, in metres. */
  get corners() {
    const [top, left, rows, cols] = this.known ?? [0, 0, this.rows, this.cols];
    const [downs, acrosses] = [
      [top, top + rows],
      [left, left + cols],
    ];
    return downs.flatMap((row) => acrosses.map((col) => this.centre(row - 0.5, col - 0.5)));
  }

  /** With a `style` for `pattern`, all that is not blank is filled with that. */
  draw(context, scene, style) {
    const { x, y } = scene.toWorld(this.origin);
    context.save();
    context.translate(x, y);
    context.rotate(-this.origin.yaw);
    context.scale(this.resolution, this.resolution);
    context.translate(0, -this.rows);
    if (style && this.#outline === undefined) this.#outline = this.#trace();
    if (style && this.#outline) {
      context.fillStyle = pattern(context, style);
      context.fill(this.#outline);
    } else {
      if (style) context.globalAlpha = 0.4;
      this.#raster.draw(context);
    }
    context.restore();
  }

  /** Rectangles that cover what is not blank; or null, if there are too many to draw quickly. */
  #trace() {
    const [top, left, rows, cols] = this.known ?? [0, 0, 0, 0];
    const [boxes, latest] = [[], new Map()]; // the latest box that begins at each column
    for (let row = top; row < top + rows; row++) {
      const cells = this.cells.subarray(row * this.cols, row * this.cols + left + cols);
      for (let col = left; col < cells.length; col++) {
        if (cells[col] === BLANK) continue;
        const first = col;
        while (cells[col]) col++;
        const above = latest.get(first);
        if (above?.width === col - first && above.y + above.height === row) above.height++;
        else {
          boxes.push({ x: first, y: row, width: col - first, height: 1 });
          latest.set(first, boxes.at(-1));
        }
      }
      if (boxes.length > MOST_BOXES) return null;
    }
    const outline = new Path2D();
    for (const { x, y, width, height } of boxes) outline.rect(x, y, width, height);
    return outline;
  }

  #shifted(rows, cols, shift) {
    const cells = new Uint8Array(rows * cols);
    if (!shift) return cells;
    const [down, right] = shift;
    const [first, end] = [Math.max(-right, 0), Math.min(this.cols, cols - right)];
    const endRow = first < end ? Math.min(this.rows, rows - down) : 0;
    for (let row = Math.max(-down, 0); row < endRow; row++) {
      const old = this.cells.subarray(row * this.cols + first, row * this.cols + end);
      cells.set(old, (row + down) * cols + first + right);
    }
    return cells;
  }
}

function direction(yaw) {
  return [Math.cos(yaw), Math.sin(yaw)];
}
