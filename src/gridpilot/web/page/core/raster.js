// A grid of coloured cells, drawn as one picture.
import { colour, theme } from "./theme.js";

const ROOM = 6; // pixels of the picture across a thin-walled maze's room and one wall
const LARGEST_THIN = 2048; // pixels; a maze that would need more is drawn with thick walls

/**
 * Cell (row, col) has the colour `colours[cells[row * cols + col]]`: a name for `colour`, any CSS
 * colour, or null for none. `colours` may be a function, which is asked again for a new theme.
 *
 * A cell is one world unit, with the top left corner at (0, 0). With `thinWalls` the even rows and
 * columns are narrow, so that a room and a wall together are still two units.
 */
export class Raster {
  #canvas = document.createElement("canvas");
  #image;
  #palette;
  #theme = null;
  #dirty = null;

  constructor(cells, rows, cols, colours, { thinWalls = false } = {}) {
    Object.assign(this, { cells, rows, cols, colours });
    this.isThin = thinWalls && (Math.max(rows, cols) * ROOM) / 2 <= LARGEST_THIN;
    this.density = this.isThin ? ROOM / 2 : 1; // pixels of the picture in a world unit
    this.bounds = { x: 0, y: 0, width: this.edge(cols), height: this.edge(rows) };
    this.#canvas.width = this.#pixel(cols);
    this.#canvas.height = this.#pixel(rows);
    this.#image = new ImageData(this.#canvas.width, this.#canvas.height);
  }

  /** Where a row or a column begins, in world units. */
  edge(index) {
    return this.#pixel(index) / this.density;
  }

  centre(row, col) {
    const middle = (index) => (this.edge(index) + this.edge(index + 1)) / 2;
    return { x: middle(col), y: middle(row) };
  }

  /** The {row, col} at a world point. It may be off the grid: see `contains`. */
  cellAt({ x, y }) {
    const index = (value) => this.#index(Math.floor(value * this.density));
    return { row: index(y), col: index(x) };
  }

  contains({ row, col }) {
    return row >= 0 && col >= 0 && row < this.rows && col < this.cols;
  }

  /** Call this after writing to `cells`: with the box that holds the change, or with nothing. */
  changed({ row, col, rows, cols } = { row: 0, col: 0, rows: this.rows, cols: this.cols }) {
    const [top, left, bottom, right] = this.#dirty ?? [Infinity, Infinity, 0, 0];
    this.#dirty = [
      Math.max(Math.min(top, row), 0),
      Math.max(Math.min(left, col), 0),
      Math.min(Math.max(bottom, row + rows), this.rows),
      Math.min(Math.max(right, col + cols), this.cols),
    ];
  }

  draw(context) {
    if (this.#theme !== theme()) {
      this.#theme = theme();
      this.#palette = paletteOf(typeof this.colours === "function" ? this.colours() : this.colours);
      this.changed();
    }
    if (this.#dirty) this.#paint(...this.#dirty.map((index) => this.#pixel(index)));
    this.#dirty = null;
    // Cells are sharp squares, until they get so small that some would be dropped or doubled.
    const { a, b } = context.getTransform();
    context.imageSmoothingEnabled = Math.hypot(a, b) / this.density < 1.5;
    context.imageSmoothingQuality = "medium";
    context.drawImage(this.#canvas, 0, 0, this.bounds.width, this.bounds.height);
  }

  #paint(top, left, bottom, right) {
    if (bottom <= top || right <= left) return;
    const [cells, palette, { width, data }] = [this.cells, this.#palette, this.#image];
    const pixels = new Uint32Array(data.buffer);
    const cols = Int32Array.from({ length: right }, (_, x) => this.#index(x));
    for (let y = top; y < bottom; y++) {
      const [from, to] = [this.#index(y) * this.cols, y * width];
      for (let x = left; x < right; x++) pixels[to + x] = palette[cells[from + cols[x]]];
    }
    const context = this.#canvas.getContext("2d");
    context.putImageData(this.#image, 0, 0, left, top, right - left, bottom - top);
  }

  #pixel(index) {
    return this.isThin ? (index >> 1) * ROOM + (index & 1) : index;
  }

  #index(pixel) {
    return this.isThin ? 2 * Math.floor(pixel / ROOM) + (pixel % ROOM ? 1 : 0) : pixel;
  }
}

/** The colours as pixels. A canvas does the conversion, so every CSS colour works. */
function paletteOf(colours) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 256, height: 1 });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  colours.forEach((name, index) => {
    context.fillStyle = name ? colour(name) : "transparent";
    context.fillRect(index, 0, 1, 1);
  });
  return new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
}
