// Draws a search over the maze: its cells and their marks, the path, and g, h and f.
import { colour } from "../core/theme.js";
import { INK } from "./overlay.js";
import { costText } from "./words.js";

const LEAST_MARKED = 12; // px across a cell that has a mark as well as a colour
const LEAST_NUMBERED = 20; // px across a cell that may hold a number
const [LEAST_FONT, LARGEST_FONT] = [8, 15]; // px
const MOST_NUMBERED = 256; // rows or columns, as in searches.py
const NUMBERED_MARGIN = 8; // cells beyond the view, so that a short pan needs no new numbers
const ON_FRONTIER = "#1c212b"; // dark in both themes, since the frontier is yellow in both

/** The cells whose numbers are needed: `known` if that still covers the view, or null for none. */
export function boxToNumber(stage, raster, known) {
  if (raster.room / stage.pixel < LEAST_NUMBERED) return null;
  const { top, left, rows, cols } = raster.boxInView(stage.view);
  const covers = (start, size, low, length) => start <= low && low + length <= start + size;
  if (
    known &&
    covers(known.top, known.rows, top, rows) &&
    covers(known.left, known.cols, left, cols)
  ) {
    return known;
  }
  const box = raster.boxInView(stage.view, NUMBERED_MARGIN);
  if (Math.max(box.rows, box.cols) > MOST_NUMBERED) return null;
  return box;
}

export function drawCells(context, stage, { overlay, path }) {
  overlay.draw(context, path.hasLine(stage));
  const { raster, maze } = overlay;
  const room = raster.room;
  if (room / stage.pixel < LEAST_MARKED) return;
  // The frontier is framed and dead ends are crossed, so that colour is not all that tells them.
  const [frames, crosses] = [new Path2D(), new Path2D()];
  const [side, arm] = [room - 3 * stage.pixel, Math.min(0.16 * room, 5 * stage.pixel)];
  const hasEdges = !maze.thinWalls && room / stage.pixel >= LEAST_NUMBERED;
  context.fillStyle = `${colour("floor")}c0`;
  const { top, left, rows, cols } = raster.boxInView(stage.view);
  for (let row = top; row < top + rows; row++) {
    for (let col = left; col < left + cols; col++) {
      const ink = overlay.inkAt(row * raster.cols + col);
      const isDoorway = maze.thinWalls && !(row & col & 1);
      if (!ink || isDoorway) continue;
      const { x, y } = raster.centre(row, col);
      if (hasEdges) {
        context.fillRect(col, row, 1, stage.pixel);
        context.fillRect(col, row, stage.pixel, 1);
      }
      if (ink === INK.frontier) frames.rect(x - side / 2, y - side / 2, side, side);
      for (const slope of ink === INK.backtracked ? [-arm, arm] : []) {
        crosses.moveTo(x - arm, y - slope);
        crosses.lineTo(x + arm, y + slope);
      }
    }
  }
  context.lineWidth = stage.pixel;
  context.strokeStyle = `${ON_FRONTIER}90`;
  context.stroke(frames);
  context.strokeStyle = colour("muted");
  context.stroke(crosses);
}

export function drawPath(context, stage, { overlay: { raster }, path }) {
  if (path.hasLine(stage)) path.draw(context, stage, raster);
}

/** A frame round the cell where the search is. */
export function drawCurrent(context, { pixel }, search) {
  const { overlay, workings, result } = search;
  if (!workings || (search.isAtEnd && !result.was_stopped)) return;
  const { x, y } = overlay.raster.centre(...workings.cell);
  const side = Math.max(overlay.raster.room, 10 * pixel);
  context.beginPath();
  context.roundRect(x - side / 2, y - side / 2, side, side, 3 * pixel);
  for (const [name, width] of Object.entries({ floor: 4.5, robot: 3 })) {
    Object.assign(context, { strokeStyle: colour(name), lineWidth: width * pixel });
    context.stroke();
  }
}

/** g at the top left of each cell, h at its top right and f at its bottom right, if they fit. */
export function drawValues(context, stage, { overlay, values, box }) {
  if (!box || !values?.cells.length) return;
  values.texts ??= textsOf(values);
  const { raster } = overlay;
  const { corners, widest } = values.texts;
  const room = raster.room / stage.pixel;
  const font = Math.min((room - 6) / (0.6 * widest), 0.3 * room + 2, 0.14 * room + 6, LARGEST_FONT);
  if (font < LEAST_FONT) return;
  const reach = room / 2 - Math.max(3, 0.06 * room);
  const { top, left, rows, cols } = raster.boxInView(stage.view);
  context.scale(stage.pixel, stage.pixel); // a font of a fraction of a unit is drawn badly
  context.textBaseline = "middle";
  for (const { texts, across, down, weight } of corners) {
    context.font = `${weight} ${font}px system-ui, sans-serif`;
    context.textAlign = across < 0 ? "left" : "right";
    values.cells.forEach((cell, at) => {
      const [row, col, ink] = [(cell / raster.cols) | 0, cell % raster.cols, overlay.inkAt(cell)];
      if (!ink || row < top || col < left || row >= top + rows || col >= left + cols) return;
      const { x, y } = raster.centre(row, col);
      context.fillStyle = ink === INK.frontier ? ON_FRONTIER : colour("text");
      const offset = down * (reach - 0.45 * font) + 0.05 * font;
      context.fillText(texts[at], x / stage.pixel + across * reach, y / stage.pixel + offset);
    });
  }
}

/** The texts for each corner, and the most characters that must fit across a cell. */
function textsOf({ g, h, f }) {
  const corners = [
    { numbers: g, across: -1, down: -1, weight: 400 },
    { numbers: h, across: 1, down: -1, weight: 400 },
    { numbers: h && f, across: 1, down: 1, weight: 700 }, // with no h, f is just g
  ].filter(({ numbers }) => numbers);
  for (const corner of corners) corner.texts = Array.from(corner.numbers, costText);
  const widthAt = (at) => corners[0].texts[at].length + (h ? corners[1].texts[at].length + 1 : 0);
  return { corners, widest: g.reduce((most, _, at) => Math.max(most, widthAt(at)), 1) };
}
