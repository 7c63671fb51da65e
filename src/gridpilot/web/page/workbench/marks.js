// Where the start and the goals can stand, and how the user writes those places.

const LEAST_RADIUS = 9; // px

/** The radius of a mark's disc in world units, where a pixel on the screen is `pixel` of them. */
export function markRadius(maze, pixel) {
  return Math.max(maze.thinWalls ? 0.66 : 0.44, LEAST_RADIUS * pixel);
}

/** The mark under a world point, as {kind, index}, where `kind` is "starts" or "goals". */
export function markAt(maze, point, pixel) {
  const slack = matchMedia("(pointer: coarse)").matches ? 2 * LEAST_RADIUS * pixel : 0;
  let [nearest, reach] = [null, Math.max(markRadius(maze, pixel), slack)];
  for (const [kind, cells] of Object.entries(maze.marks)) {
    cells.forEach((cell, index) => {
      const { x, y } = maze.raster.centre(...maze.pair(cell));
      const distance = Math.hypot(x - point.x, y - point.y);
      if (distance < reach) [nearest, reach] = [{ kind, index }, distance];
    });
  }
  return nearest;
}

/** The cell for a mark that is nearest to a world point, within `reach` cells; or null. */
export function standingPlace(maze, point, reach) {
  const [row, col] = maze.cellNear(point);
  let [nearest, least] = [null, Infinity];
  const consider = (r, c) => {
    if (!canStand(maze, r, c)) return;
    const { x, y } = maze.raster.centre(r, c);
    const distance = Math.hypot(x - point.x, y - point.y);
    if (distance < least) [nearest, least] = [r * maze.cols + c, distance];
  };
  for (let ring = 0; ring <= reach && ring - 1 < least; ring++) {
    for (let along = -ring; along <= ring; along++) {
      for (const side of [-ring, ring]) {
        consider(row + side, col + along);
        consider(row + along, col + side);
      }
    }
  }
  return nearest;
}

function canStand(maze, row, col) {
  if (!maze.raster.contains({ row, col }) || (maze.thinWalls && !(row & col & 1))) return false;
  return !maze.isWall(row * maze.cols + col);
}

/** Cells as "3,4; 3,5". A contest maze counts its rooms, as the command line does. */
export function writeCells(maze, cells) {
  const text = (cell) => maze.pair(cell).map((index) => index >> maze.thinWalls);
  return Array.from(cells, text).join("; ");
}

/** The inverse of `writeCells`. Throws a RangeError that says what is wrong. */
export function readCells(maze, text) {
  const numbers = text.match(/-?\d+/g)?.map(Number) ?? [];
  if (!numbers.length || numbers.length % 2 || /[^\d\s,;()[\]-]/.test(text)) {
    throw new RangeError("Give a row and a column, such as 0,4.");
  }
  const cells = new Set();
  while (numbers.length) {
    const typed = numbers.splice(0, 2);
    const [row, col] = typed.map((index) => (maze.thinWalls ? 2 * index + 1 : index));
    if (!maze.raster.contains({ row, col })) {
      const [rows, cols] = [maze.rows, maze.cols].map((side) => (side >> maze.thinWalls) - 1);
      throw new RangeError(`${typed} is off the maze: rows go to ${rows}, columns to ${cols}.`);
    }
    if (!canStand(maze, row, col)) throw new RangeError(`${typed} is in a wall.`);
    cells.add(row * maze.cols + col);
  }
  return Int32Array.from(cells);
}
