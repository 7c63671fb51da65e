// Hatches and dots, so that an area is not told by its colour alone.
import { colour, theme } from "../core/theme.js";

const TILE = 10; // px
const SHAPES = {
  hatched: "M-1 1l2-2M0 10L10 0M9 11l2-2",
  dotted: "M2.5 2.5h.01M7.5 7.5h.01",
};
const tiles = new Map();
const scratch = document.createElement("canvas");

/** A fill of `shape` in `ink`, over `ground`, which keeps its size on the screen at any zoom. */
export function pattern(context, { shape, ink, ground = ink, groundAlpha = 1 }) {
  const density = Math.min(Math.round(devicePixelRatio), 2) || 1;
  const key = [shape, ink, ground, groundAlpha, density, theme()].join();
  if (!tiles.has(key)) {
    const side = TILE * density;
    const tile = Object.assign(document.createElement("canvas"), { width: side, height: side });
    const pen = tile.getContext("2d");
    pen.scale(density, density);
    Object.assign(pen, { globalAlpha: groundAlpha, fillStyle: colour(ground) });
    pen.fillRect(0, 0, TILE, TILE);
    const lineWidth = shape === "dotted" ? 2.5 : 2;
    Object.assign(pen, { globalAlpha: 1, strokeStyle: colour(ink), lineWidth, lineCap: "round" });
    pen.stroke(new Path2D(SHAPES[shape]));
    tiles.set(key, tile);
  }
  const fill = context.createPattern(tiles.get(key), "repeat");
  fill.setTransform(context.getTransform().inverse());
  return fill;
}

/** Fills a mask's cells with a pattern. Only the part of the stage that they are in is touched. */
export function drawMask(context, scene, mask, style) {
  const [{ width, height }, transform] = [context.canvas, context.getTransform()];
  const corners = mask.corners.map((corner) => transform.transformPoint(scene.toWorld(corner)));
  const [left, right] = span(corners, "x", width);
  const [top, bottom] = span(corners, "y", height);
  if (!mask.known || left >= right || top >= bottom) return;
  if (scratch.width < width || scratch.height < height) Object.assign(scratch, { width, height });
  const [pen, box] = [scratch.getContext("2d"), [left, top, right - left, bottom - top]];
  pen.save();
  pen.beginPath();
  pen.rect(...box);
  pen.clip();
  pen.clearRect(...box);
  pen.setTransform(transform);
  mask.draw(pen, scene);
  pen.resetTransform();
  Object.assign(pen, { globalCompositeOperation: "source-in", fillStyle: pattern(pen, style) });
  pen.fillRect(...box);
  pen.restore();
  context.save();
  context.resetTransform();
  context.drawImage(scratch, ...box, ...box);
  context.restore();
}

function span(points, axis, size) {
  const values = points.map((point) => point[axis]);
  const [low, high] = [Math.floor(Math.min(...values)), Math.ceil(Math.max(...values))];
  return [Math.max(low, 0), Math.min(high, size)];
}
