// A route, or the path in hand, as a line through its cells.
import { colour } from "../core/theme.js";

const MOST_CORNERS = 1500; // of a line that is drawn at any zoom; a canvas is slow with more
const LEAST_CELL = 5; // px, from which even a long one has few enough corners in view

export class Path {
  /** `cells` are `row * cols + col`. A knight's path keeps each as a corner, and marks it. */
  constructor(cells, cols = 1, isKnight = false) {
    Object.assign(this, { cells, cols, isKnight });
    const corners = new Int32Array(cells.length);
    let count = 0;
    for (let at = 0; at < cells.length; at++) {
      const isEnd = at === 0 || at === cells.length - 1;
      if (isEnd || isKnight || cells[at] - cells[at - 1] !== cells[at + 1] - cells[at]) {
        corners[count++] = cells[at];
      }
    }
    this.corners = corners.subarray(0, count);
    /** From afar, a long path is shown by the colour of its cells. */
    this.isLong = count > MOST_CORNERS;
  }

  hasLine({ camera }) {
    return this.cells.length > 0 && (!this.isLong || camera.scale >= LEAST_CELL);
  }

  draw(context, { pixel, view }, raster) {
    const [box, { room }] = [raster.boxInView(view, 1), raster];
    const { corners, cols } = this;
    const [bottom, right] = [box.top + box.rows, box.left + box.cols];
    const width = Math.min(Math.max(0.12 * room, (this.isLong ? 2 : 3) * pixel), 7 * pixel);
    const [line, stops] = [new Path2D(), new Path2D()];
    let isJoined = false;
    for (let at = 1; at < corners.length; at++) {
      const fromRow = (corners[at - 1] / cols) | 0;
      const fromCol = corners[at - 1] - fromRow * cols;
      const row = (corners[at] / cols) | 0;
      const col = corners[at] - row * cols;
      const isInView =
        Math.max(row, fromRow) >= box.top &&
        Math.min(row, fromRow) < bottom &&
        Math.max(col, fromCol) >= box.left &&
        Math.min(col, fromCol) < right;
      if (isInView) {
        const [from, { x, y }] = [raster.centre(fromRow, fromCol), raster.centre(row, col)];
        if (!isJoined) line.moveTo(from.x, from.y);
        line.lineTo(x, y);
        if (this.isKnight) stops.roundRect(x - width, y - width, 2 * width, 2 * width, width);
      }
      isJoined = isInView;
    }
    const round = room > 2 * LEAST_CELL * pixel; // which takes time, and cannot be seen from afar
    context.lineJoin = round ? "round" : "bevel";
    context.lineCap = round ? "round" : "butt";
    context.strokeStyle = context.fillStyle = colour("path");
    context.lineWidth = width;
    context.stroke(line);
    context.fill(stops);
  }
}
