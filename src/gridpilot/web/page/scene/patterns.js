// Hatches and dots, so that an area is not told by its colour alone.
import { colour, theme } from "../core/theme.js";

const TILE = 10; // px
const SHAPES = {
  hatched: "M-1 1l2-2M0 10L10 0M9 11l2-2",
  dotted: "M2.5 2.5h.01M7.5 7.5h.01",
};
const tiles = new Map();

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
