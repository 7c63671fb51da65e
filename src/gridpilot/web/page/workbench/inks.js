// What each cell of a maze looks like: an ink, which is an index into a list of colours.
import { colour } from "../core/theme.js";

export const [FLOOR, UNKNOWN, WALL, TERRAIN] = [0, 1, 2, 3];
const SHADES = 8; // of terrain, from the ink TERRAIN on
const BLOCKED_FROM = 50; // occupancy at which a cell counts as a wall

export function colours() {
  const shade = (_, index) =>
    `color-mix(in srgb, ${colour("terrain")} ${12 + 8 * index}%, ${colour("floor")})`;
  return ["floor", "unknown", "wall", ...Array.from({ length: SHADES }, shade)];
}

export function isWall(occupancy) {
  return occupancy >= BLOCKED_FROM;
}

/** Shades costs on a logarithmic scale, on which the cheapest looks like plain floor. */
export class CostScale {
  low = Infinity;
  high = 0;

  /** With `isDrawn`, the usual 1 to 9 is spanned, so that a new cost seldom changes the others. */
  constructor(costs, isDrawn) {
    if (isDrawn) [this.low, this.high] = [1, 9];
    for (let cell = 0; cell < costs.length; cell++) {
      const cost = costs[cell];
      if (cost > this.high) this.high = cost;
      if (cost < this.low && cost) this.low = cost;
    }
  }

  covers(cost) {
    return !cost || (cost >= this.low && cost <= this.high);
  }

  ink(cost) {
    if (cost <= this.low) return FLOOR;
    const share = Math.log(cost / this.low) / Math.log(this.high / this.low);
    return TERRAIN + Math.round(share * (SHADES - 1));
  }
}
