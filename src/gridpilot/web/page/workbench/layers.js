// Draws the maze, the numbers on its terrain, and its marks: layers for any stage.
import { colour } from "../core/theme.js";
import { nearestWall } from "./brush.js";
import { markAt, markRadius } from "./marks.js";

const LINES_FROM = 12; // px across a cell, from which lines are drawn between the cells
const NUMBERS_FROM = 18; // and from which costs are written in them
const PHOTO_OPACITY = 0.75;

/** `photo.image` is a picture to lay over the cells, or null. */
export function makeLayers(maze, tools, photo) {
  return {
    maze(context, stage) {
      maze.raster.draw(context);
      if (!maze.isReady) return;
      const { width, height } = maze.raster.bounds;
      Object.assign(context, { strokeStyle: colour("line"), lineWidth: stage.pixel });
      context.strokeRect(0, 0, width, height);
      if (photo.image) {
        Object.assign(context, { globalAlpha: PHOTO_OPACITY, imageSmoothingEnabled: true });
        context.drawImage(photo.image, 0, 0, width, height);
      } else if (!maze.thinWalls && stage.camera.scale >= LINES_FROM) {
        drawLines(context, maze.raster.boxInView(stage.view));
      }
    },
    costs(context, stage) {
      if (maze.costs && stage.camera.scale >= NUMBERS_FROM) drawCosts(context, stage, maze);
    },
    marks(context, stage) {
      drawBrush(context, stage, maze, tools);
      for (const goal of maze.goals) drawMark(context, stage, maze, goal, "goal");
      if (maze.start) drawMark(context, stage, maze, maze.start, "start");
    },
  };
}

function drawLines(context, { top, left, rows, cols }) {
  const thickness = context.lineWidth;
  context.fillStyle = "#8883";
  for (let row = 1; row < rows; row++) context.fillRect(left, top + row, cols, thickness);
  for (let col = 1; col < cols; col++) context.fillRect(left + col, top, thickness, rows);
}

/** In a corner of each cell, to leave its middle to a route. */
function drawCosts(context, stage, maze) {
  const { top, left, rows, cols } = maze.raster.boxInView(stage.view);
  const { scale } = stage.camera;
  context.scale(stage.pixel, stage.pixel); // a browser will not set type a fraction of a unit high
  context.font = `${Math.min(Math.max(0.25 * scale, 9), 18)}px system-ui`;
  Object.assign(context, { fillStyle: colour("text"), textBaseline: "bottom" });
  for (let row = top; row < top + rows; row++) {
    for (let col = left; col < left + cols; col++) {
      const cost = maze.costs[row * maze.cols + col];
      if (!cost || (cost === 1 && !maze.base.costs)) continue;
      const text = String(Number(cost.toPrecision(4)));
      context.fillText(text, (col + 0.07) * scale, (row + 0.96) * scale, 0.5 * scale);
    }
  }
}

/** The start is a disc with an S, and a goal is a square with a G. */
function drawMark(context, { pixel }, maze, cell, name) {
  const { x, y } = maze.raster.centre(...cell);
  const size = Math.min(markRadius(maze, pixel), 26 * pixel) / 10;
  context.save();
  context.translate(x, y);
  context.scale(size, size);
  context.beginPath();
  if (name === "start") context.arc(0, 0, 10, 0, 2 * Math.PI);
  else context.roundRect(-9, -9, 18, 18, 4);
  Object.assign(context, { fillStyle: colour(name), strokeStyle: colour("floor"), lineWidth: 2.4 });
  context.stroke();
  context.fill();
  Object.assign(context, { fillStyle: colour("floor"), font: "bold 13px system-ui" });
  context.textAlign = "center";
  context.fillText(name[0].toUpperCase(), 0, 4.7);
  context.restore();
}

/** The outline of what a click would change. */
function drawBrush(context, { pixel }, maze, { hover, name, brushSize }) {
  if (!hover || name === "pan" || name in maze.marks || markAt(maze, hover, pixel)) return;
  const { raster } = maze;
  const [row, col] = maze.thinWalls ? nearestWall(maze.inRooms(hover)) : maze.cellNear(hover);
  if (!raster.contains({ row, col })) return;
  const size = maze.thinWalls ? 1 : brushSize;
  const [top, left] = [row, col].map((index) => index - Math.floor((size - 1) / 2));
  const [x, y] = [raster.edge(left), raster.edge(top)];
  const [width, height] = [raster.edge(left + size) - x, raster.edge(top + size) - y];
  Object.assign(context, { strokeStyle: colour("accent"), lineWidth: 2 * pixel });
  context.beginPath();
  context.roundRect(x, y, width, height, size > 3 ? size / 2 : 0);
  context.stroke();
}
