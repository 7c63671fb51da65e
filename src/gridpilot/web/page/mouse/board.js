// Draws a mouse in its maze: the walls that it has marked, its colours and text, and its track.
import { Raster } from "../core/raster.js";
import { colour } from "../core/theme.js";
import { cellColours, LETTERS } from "./colours.js";
import { keyOf, pointOf } from "./replay.js";

const [FLOOR, UNMARKED, MARKED, FIRST_COLOUR] = [0, 1, 2, 3];
const SMALLEST_TEXT = 7; // px
const TEXT_COLUMNS = 5; // as in mms, a cell's text is two rows of five characters
const EMS_ACROSS = [2.1, 2.1, 2.3, 2.8, 3.4]; // a cell's width in font sizes, by its text's length
const AROUND = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];
const START = { x: 1, y: 1, heading: 0 };

/** It lies exactly over the editor's maze, so that the editor's tools work on it. */
export class Board {
  replay = null;
  /** Where the mouse is while its program still runs. */
  mouse = START;
  /** The keys of the walls that are marked but not there. */
  mistakes = new Set();
  #raster;
  #side; // of a cell's floor, in world units

  constructor(maze, thinWalls) {
    this.maze = maze;
    const [rows, cols] = [2 * maze.height + 1, 2 * maze.width + 1];
    const colours = () => ["floor", "mouse-unmarked", "wall", ...cellColours()];
    this.#raster = new Raster(new Uint8Array(rows * cols), rows, cols, colours, { thinWalls });
    this.#side = this.#raster.room;
    this.#paintAll();
  }

  show(replay) {
    this.replay = replay;
    this.#paintAll();
  }

  seek(step) {
    const changed = this.replay.seek(step);
    for (const key of [...changed.wall, ...changed.colour]) {
      const { x, y } = pointOf(key);
      if (this.replay.marks.wall.has(key) && !this.#isWall(x, y)) this.mistakes.add(key);
      else this.mistakes.delete(key);
      this.#paint(x, y);
      for (const [dx, dy] of AROUND) this.#paint(x + dx, y + dy);
    }
    this.mouse = this.replay.mouse();
  }

  draw(context, stage) {
    this.#raster.draw(context);
    Object.assign(context, { lineCap: "round", lineJoin: "round" });
    const width = (share, pixels) => Math.max(share * this.#side, pixels * stage.pixel);
    this.#drawEnds(context, width(0.07, 1.5));
    if (this.replay) {
      this.#drawTrack(context, this.replay.track, "trail", width(0.07, 1));
      this.#drawTrack(context, this.replay.bestRun, "path", width(0.16, 2.5));
      this.#drawText(context, stage);
      this.#drawMistakes(context, width(0.14, 2));
    }
    drawMouse(context, this.#at(this.mouse), this.mouse.heading, width(0.95, 14));
    for (const crash of this.replay?.crashes ?? []) {
      if (crash.step > this.replay.step) break;
      const [{ x, y }, angle] = [this.#at(crash), (crash.heading * Math.PI) / 4];
      const reach = this.#side / 2;
      const place = { x: x + reach * Math.sin(angle), y: y - reach * Math.cos(angle) };
      drawCrash(context, place, width(0.6, 12));
    }
  }

  #isWall(x, y) {
    return this.maze.blocked[x * this.#raster.rows + y];
  }

  #at({ x, y }) {
    return this.#raster.centre(this.#raster.rows - 1 - y, x);
  }

  #paintAll() {
    for (let x = 0; x < this.#raster.cols; x++) {
      for (let y = 0; y < this.#raster.rows; y++) this.#paint(x, y);
    }
  }

  #paint(x, y) {
    const [raster, row] = [this.#raster, this.#raster.rows - 1 - y];
    if (!raster.contains({ row, col: x })) return;
    raster.cells[row * raster.cols + x] = this.#inkAt(x, y);
    raster.cellChanged(row * raster.cols + x);
  }

  /** A post looks like the walls at it, and a doorway like the two cells beside it. */
  #inkAt(x, y) {
    const { replay } = this;
    if (!replay) return this.#isWall(x, y) ? MARKED : FLOOR;
    const mark = (kind, dx, dy) => replay.marks[kind].get(keyOf(x + dx, y + dy));
    if (this.#isWall(x, y)) {
      const walls = x % 2 || y % 2 ? [[0, 0]] : AROUND;
      // If a program marks no walls at all, there is nothing to tell apart.
      return !replay.marksWalls || walls.some((at) => mark("wall", ...at)) ? MARKED : UNMARKED;
    }
    const [dx, dy] = [1 - (x % 2), 1 - (y % 2)];
    const letter = mark("colour", dx, dy);
    return letter && letter === mark("colour", -dx, -dy)
      ? FIRST_COLOUR + LETTERS.indexOf(letter)
      : FLOOR;
  }

  /** The start has a ring, and each goal a frame. */
  #drawEnds(context, lineWidth) {
    const [start, half] = [this.#at(START), 0.42 * this.#side];
    Object.assign(context, { lineWidth, strokeStyle: colour("start") });
    context.beginPath();
    context.arc(start.x, start.y, half, 0, 2 * Math.PI);
    context.stroke();
    context.strokeStyle = colour("goal");
    for (const { x, y } of this.maze.goals.map(([x, y]) => this.#at({ x, y }))) {
      context.strokeRect(x - half, y - half, 2 * half, 2 * half);
    }
  }

  #drawTrack(context, stretches, ink, lineWidth) {
    context.beginPath();
    for (const { step, from, to } of stretches) {
      if (step > this.replay.step) break;
      const [a, b] = [this.#at(from), this.#at(to)];
      context.moveTo(a.x, a.y);
      context.lineTo(b.x, b.y);
    }
    Object.assign(context, { strokeStyle: colour(ink), lineWidth });
    context.stroke();
  }

  /** Text is drawn in pixels, since browsers round the tiny sizes of world units. */
  #drawText(context, { view, pixel }) {
    const side = this.#side / pixel;
    if (side / EMS_ACROSS[0] < SMALLEST_TEXT) return;
    const floors = this.#raster.colours().map(colour);
    const isNear = (value, low, size) => value > low - 1 && value < low + size + 1;
    context.save();
    context.scale(pixel, pixel);
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    context.fillStyle = colour("text");
    let font = 0;
    for (const [key, text] of this.replay.marks.text) {
      const size = Math.min(side / EMS_ACROSS[Math.min(text.length, TEXT_COLUMNS) - 1], 26);
      const point = pointOf(key);
      const { x, y } = this.#at(point);
      const isInView = isNear(x, view.x, view.width) && isNear(y, view.y, view.height);
      if (size < SMALLEST_TEXT || !isInView) continue;
      if (size !== font) context.font = `${size}px system-ui, sans-serif`;
      font = size;
      // An outline in the cell's own colour keeps the track off the letters.
      context.strokeStyle = floors[this.#inkAt(point.x, point.y)];
      context.lineWidth = size / 3;
      const lines = [text.slice(0, TEXT_COLUMNS), text.slice(TEXT_COLUMNS)].filter(Boolean);
      lines.forEach((line, index) => {
        const place = [x / pixel, y / pixel + size * (index - (lines.length - 1) / 2 + 0.06)];
        context.strokeText(line, ...place);
        context.fillText(line, ...place);
      });
    }
    context.restore();
  }

  /** A wall that is marked but not there is a row of dots. */
  #drawMistakes(context, lineWidth) {
    context.beginPath();
    for (const point of [...this.mistakes].map(pointOf)) {
      const [{ x, y }, half] = [this.#at(point), 0.4 * this.#side];
      const [dx, dy] = point.x % 2 ? [half, 0] : [0, half];
      context.moveTo(x - dx, y - dy);
      context.lineTo(x + dx, y + dy);
    }
    Object.assign(context, { strokeStyle: colour("danger"), lineWidth });
    context.setLineDash([0, 0.266 * this.#side]);
    context.stroke();
    context.setLineDash([]);
  }
}

/** Fills a polygon of [right, ahead] corners, in shares of `size`, and outlines it. */
function drawShape(context, { x, y }, heading, size, corners, ink) {
  const angle = (heading * Math.PI) / 4;
  const [sin, cos] = [size * Math.sin(angle), size * Math.cos(angle)];
  context.beginPath();
  for (const [right, ahead] of corners) {
    context.lineTo(x + ahead * sin + right * cos, y - ahead * cos + right * sin);
  }
  context.closePath();
  Object.assign(context, { strokeStyle: colour("floor"), fillStyle: colour(ink) });
  context.lineWidth = size / 7;
  context.stroke();
  context.fill();
}

function drawMouse(context, place, heading, size) {
  const corners = [
    [0, 0.46],
    [0.36, -0.38],
    [0, -0.18],
    [-0.36, -0.38],
  ];
  drawShape(context, place, heading, size, corners, "robot");
}

function drawCrash(context, place, size) {
  const corners = Array.from({ length: 16 }, (_, index) => {
    const [angle, radius] = [(index * Math.PI) / 8, index % 2 ? 0.22 : 0.5];
    return [radius * Math.sin(angle), radius * Math.cos(angle)];
  });
  drawShape(context, place, 0, size, corners, "person");
}
