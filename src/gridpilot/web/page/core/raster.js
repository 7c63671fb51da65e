// A grid of coloured cells, drawn as one picture. Only what is in view and has changed is painted.
import { colour, theme } from "./theme.js";

const ROOM = 6; // pixels of the picture across a thin-walled maze's room and one wall
const LARGEST_THIN = 2048; // pixels; a maze that would need more is drawn with thick walls
const COARSEST = 16; // a reduced picture has one pixel for at most 16 x 16 of the full one's
const LEAST_PIXEL = 0.75; // of a screen pixel; if the picture's would be smaller, it is reduced
const TILE = 48; // pixels that are repainted together: a multiple of ROOM and of COARSEST

/**
 * Cell (row, col) has the colour `colours[cells[row * cols + col]]`: a name for `colour`, any CSS
 * colour, or null for none. `colours` may be a function, which is asked again for a new theme.
 *
 * A cell is one world unit, with the top left corner at (0, 0). With `thinWalls` the even rows and
 * columns are narrow, so that a room and a wall together are still two units.
 *
 * Cells that share a pixel of the screen are blended. With `highestWins` the one of the highest
 * value is shown instead, so that a line of single cells never fades away.
 */
export class Raster {
  #canvas = document.createElement("canvas"); // the part of one level that is in view
  #shown = "";
  #levels = new Map(); // by reduction (1, 2, 4...): the picture, and which tiles of it are stale
  #changed; // by tile, since the last draw
  #tilesAcross;
  #cellsInTile;
  #rowStarts; // for each row of the full picture, the index of its first cell
  #columns; // for each column of it, the cells' column
  #highestWins;
  #palette;
  #theme = null;

  constructor(cells, rows, cols, colours, { thinWalls = false, highestWins = false } = {}) {
    Object.assign(this, { cells, rows, cols, colours });
    this.isThin = thinWalls && (Math.max(rows, cols) * ROOM) / 2 <= LARGEST_THIN;
    this.density = this.isThin ? ROOM / 2 : 1; // pixels of the picture in a world unit
    this.bounds = { x: 0, y: 0, width: this.edge(cols), height: this.edge(rows) };
    this.#highestWins = highestWins;
    const indexes = (count) => new Int32Array(this.#pixel(count)).map((_, at) => this.#index(at));
    this.#rowStarts = indexes(rows).map((row) => row * cols);
    this.#columns = indexes(cols);
    this.#cellsInTile = TILE / this.density;
    this.#tilesAcross = Math.ceil(cols / this.#cellsInTile);
    this.#changed = new Uint8Array(this.#tilesAcross * Math.ceil(rows / this.#cellsInTile));
  }

  /** Where a row or a column begins, in world units. */
  edge(index) {
    return this.#pixel(index) / this.density;
  }

  /** The width of a cell that can be stood in, in world units. */
  get room() {
    return this.edge(2) - this.edge(1);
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

  /** The {top, left, rows, cols} of the cells in a stage's `view`, and `margin` more all round. */
  boxInView({ x, y, width, height }, margin = 0) {
    const [first, last] = [this.cellAt({ x, y }), this.cellAt({ x: x + width, y: y + height })];
    const [top, left] = [first.row, first.col].map((index) => Math.max(index - margin, 0));
    const rows = Math.max(Math.min(last.row + 1 + margin, this.rows) - top, 0);
    const cols = Math.max(Math.min(last.col + 1 + margin, this.cols) - left, 0);
    return { top, left, rows, cols };
  }

  contains({ row, col }) {
    return row >= 0 && col >= 0 && row < this.rows && col < this.cols;
  }

  /** Call this after writing to `cells`: with the box that holds the change, or with nothing. */
  changed({ row, col, rows, cols } = { row: 0, col: 0, rows: this.rows, cols: this.cols }) {
    const [top, bottom] = span(row, row + rows, this.rows, this.#cellsInTile);
    const [left, right] = span(col, col + cols, this.cols, this.#cellsInTile);
    for (let y = top; y < bottom; y++) {
      this.#changed.fill(1, y * this.#tilesAcross + left, y * this.#tilesAcross + right);
    }
  }

  /** The same for the one cell `row * cols + col`. Scattered cells repaint less than their box. */
  cellChanged(index) {
    const row = (index / this.cols) | 0;
    const across = ((index - row * this.cols) / this.#cellsInTile) | 0;
    this.#changed[((row / this.#cellsInTile) | 0) * this.#tilesAcross + across] = 1;
  }

  /** Call this when `colours` has changed for a reason other than the theme. */
  recolour() {
    this.#theme = null;
  }

  draw(context) {
    if (this.#theme !== theme()) {
      this.#theme = theme();
      this.#palette = paletteOf(typeof this.colours === "function" ? this.colours() : this.colours);
      this.changed();
    }
    const { a, b } = context.getTransform();
    const size = Math.hypot(a, b) / this.density; // of the full picture's pixel, on the screen
    const halvings = Math.max(Math.ceil(Math.log2(LEAST_PIXEL / size)), 0);
    const reduction = Math.min(2 ** halvings, COARSEST);
    const tiles = this.#tilesInView(context);
    if (!(tiles.left < tiles.right && tiles.top < tiles.bottom)) return;
    this.#refresh(reduction, tiles);

    const [x, y] = [tiles.left * TILE, tiles.top * TILE];
    const width = Math.min(tiles.right * TILE, this.#columns.length) - x;
    const height = Math.min(tiles.bottom * TILE, this.#rowStarts.length) - y;
    // Cells are sharp squares, until they get so small that some would be dropped or doubled.
    context.imageSmoothingEnabled = size < 2;
    context.imageSmoothingQuality = "low";
    const place = [x, y, width, height].map((pixels) => pixels / this.density);
    context.drawImage(this.#canvas, 0, 0, width / reduction, height / reduction, ...place);
  }

  #tilesInView(context) {
    const { width, height } = context.canvas;
    const toWorld = context.getTransform().invertSelf();
    const corners = [0, width].flatMap((x) => [0, height].map((y) => ({ x, y })));
    const points = corners.map((corner) => toWorld.transformPoint(corner));
    const along = (axis, pixels) => {
      const values = points.map((point) => point[axis] * this.density);
      return span(Math.min(...values), Math.max(...values), pixels.length, TILE);
    };
    const [[left, right], [top, bottom]] = [along("x", this.#columns), along("y", this.#rowStarts)];
    return { left, right, top, bottom };
  }

  /** Repaints the stale ones of these tiles, and has the canvas show them all. */
  #refresh(reduction, { left, right, top, bottom }) {
    const { image, stale } = this.#level(reduction);
    const pixels = new Uint32Array(image.data.buffer);
    const wanted = `${[reduction, left, right, top, bottom]}`;
    let isNew = wanted !== this.#shown;
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) {
        if (!stale[y * this.#tilesAcross + x]) continue;
        stale[y * this.#tilesAcross + x] = 0;
        this.#paint(pixels, image.width, reduction, x * TILE, y * TILE);
        isNew = true;
      }
    }
    if (!isNew) return;
    const side = TILE / reduction;
    const [x, y] = [left * side, top * side];
    const width = Math.min(right * side, image.width) - x;
    const height = Math.min(bottom * side, image.height) - y;
    if (wanted !== this.#shown) Object.assign(this.#canvas, { width, height });
    this.#canvas.getContext("2d").putImageData(image, -x, -y, x, y, width, height);
    this.#shown = wanted;
  }

  #level(reduction) {
    const changed = this.#changed;
    if (changed.includes(1)) {
      for (const { stale } of this.#levels.values()) {
        for (let tile = 0; tile < changed.length; tile++) stale[tile] |= changed[tile];
      }
      changed.fill(0);
    }
    if (!this.#levels.has(reduction)) {
      const size = [this.#columns, this.#rowStarts].map((all) => Math.ceil(all.length / reduction));
      const stale = new Uint8Array(changed.length).fill(1);
      this.#levels.set(reduction, { image: new ImageData(...size), stale });
    }
    return this.#levels.get(reduction);
  }

  /** Paints the tile whose first pixel in the full picture is (left, top). */
  #paint(pixels, width, reduction, left, top) {
    const rowStarts = this.#rowStarts.subarray(top, top + TILE);
    const columns = this.#columns.subarray(left, left + TILE);
    const [cells, palette] = [this.cells, this.#palette];
    const pixelOf = reduction === 1 ? single : this.#highestWins ? highest : blend;
    for (let y = 0; y < rowStarts.length; y += reduction) {
      const bottom = Math.min(y + reduction, rowStarts.length);
      let to = ((top + y) * width + left) / reduction;
      for (let x = 0; x < columns.length; x += reduction) {
        const right = Math.min(x + reduction, columns.length);
        pixels[to++] = pixelOf(cells, palette, rowStarts, y, bottom, columns, x, right);
      }
    }
  }

  #pixel(index) {
    return this.isThin ? (index >> 1) * ROOM + (index & 1) : index;
  }

  #index(pixel) {
    return this.isThin ? 2 * Math.floor(pixel / ROOM) + (pixel % ROOM ? 1 : 0) : pixel;
  }
}

/** The first and one past the last of the parts of `size` that low to high covers, within `end`. */
function span(low, high, end, size) {
  return [Math.floor(Math.max(low, 0) / size), Math.ceil(Math.max(Math.min(high, end), 0) / size)];
}

/** The colour of a block of one cell. */
function single(cells, palette, rowStarts, top, _, columns, left) {
  return palette.plain[cells[rowStarts[top] + columns[left]]];
}

/** The colour of the highest cell in a block. */
function highest(cells, palette, rowStarts, top, bottom, columns, left, right) {
  let most = 0;
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) most = Math.max(most, cells[rowStarts[y] + columns[x]]);
  }
  return palette.plain[most];
}

/** The mean colour of a block. Two channels are summed at once, in the halves of a number. */
function blend(cells, palette, rowStarts, top, bottom, columns, left, right) {
  let blueRed = 0;
  let alphaGreen = 0;
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const pixel = palette.faded[cells[rowStarts[y] + columns[x]]];
      blueRed = (blueRed + (pixel & 0xff00ff)) | 0;
      alphaGreen = (alphaGreen + ((pixel >> 8) & 0xff00ff)) | 0;
    }
  }
  const alpha = alphaGreen >>> 16;
  const share = 255.001 / (alpha || 1); // a hair over 255, so that white is not rounded down
  return (
    ((blueRed & 0xffff) * share) |
    (((alphaGreen & 0xffff) * share) << 8) |
    (((blueRed >>> 16) * share) << 16) |
    ((alpha / ((bottom - top) * (right - left))) << 24)
  );
}

/**
 * The colours as pixels: `plain`, and `faded` by their alpha, for blending. A canvas does the
 * conversion, so every CSS colour works.
 */
function paletteOf(colours) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 256, height: 1 });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  colours.forEach((name, index) => {
    context.fillStyle = name ? colour(name) : "transparent";
    context.fillRect(index, 0, 1, 1);
  });
  const { data } = context.getImageData(0, 0, 256, 1);
  const faded = data.map((value, at) => (at % 4 === 3 ? value : (value * data[at | 3]) / 255));
  return { plain: new Int32Array(data.buffer), faded: new Int32Array(faded.buffer) };
}
