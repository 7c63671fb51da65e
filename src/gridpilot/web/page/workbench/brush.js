// Which cells a stroke covers. A cell is its index, row * cols + col.

/** The cells under a round brush `size` cells wide, as [row, col] offsets from its middle. */
function footprint(size) {
  const offsets = [];
  const middle = (size - 1) / 2;
  for (let row = 0; row < size; row++) {
    for (let col = 0; col < size; col++) {
      if (Math.hypot(row - middle, col - middle) > size / 2) continue;
      offsets.push([row - Math.floor(middle), col - Math.floor(middle)]);
    }
  }
  return offsets;
}

/**
 * Call `visit(row, col)` along a line, in steps that are never diagonal: a wall drawn so has no
 * gap for any move to slip through, and an erased one leaves a corridor.
 */
function walk([row, col], [lastRow, lastCol], visit) {
  const [down, across] = [Math.abs(lastRow - row), Math.abs(lastCol - col)];
  const [rowStep, colStep] = [Math.sign(lastRow - row), Math.sign(lastCol - col)];
  visit(row, col);
  for (let i = 0, j = 0; i < down || j < across;) {
    if ((2 * i + 1) * across < (2 * j + 1) * down || j === across) i++;
    else j++;
    visit(row + i * rowStep, col + j * colStep);
  }
}

/** A stroke on an ordinary grid. Each method returns the cells that it newly covers. */
export class CellStroke {
  #maze;
  #whole;
  #rim;
  #last = null;

  constructor(maze, size) {
    this.#maze = maze;
    this.#whole = footprint(size);
    // After the first dab, a step of one cell can reach new cells only with the brush's rim.
    const inside = new Set(this.#whole.map(String));
    const isInner = ([r, c]) =>
      [`${r - 1},${c}`, `${r + 1},${c}`, `${r},${c - 1}`, `${r},${c + 1}`].every((key) =>
        inside.has(key),
      );
    this.#rim = this.#whole.filter((offset) => !isInner(offset));
  }

  to(point) {
    const { rows, cols } = this.#maze;
    const here = this.#maze.cellNear(point);
    const offsets = this.#last ? this.#rim : this.#whole;
    const cells = [];
    walk(this.#last ?? here, here, (row, col) => {
      for (const [down, across] of offsets) {
        const [r, c] = [row + down, col + across];
        if (r >= 0 && r < rows && c >= 0 && c < cols) cells.push(r * cols + c);
      }
    });
    this.#last = here;
    return cells;
  }

  end() {
    return [];
  }
}

const REACH = 0.3; // of a room's width: how near the eraser must come to the middle of a wall

/**
 * A stroke in a contest maze, where only the walls between two rooms can change.
 *
 * A wall is drawn from post to post, so it does not catch those that it passes. The eraser takes
 * each wall that it crosses or runs along. A click takes the nearest wall.
 */
export class ThinWallStroke {
  #maze;
  #isErasing;
  #last = null;
  #isClick = true;

  constructor(maze, isErasing) {
    this.#maze = maze;
    this.#isErasing = isErasing;
  }

  to(point) {
    const here = this.#maze.inRooms(point);
    const from = this.#last ?? here;
    const walls = this.#isErasing ? wallsTouched(from, here) : wallsBetweenPosts(from, here);
    this.#last = here;
    if (walls.length) this.#isClick = false;
    return this.#inner(walls);
  }

  end() {
    return this.#isClick && this.#last ? this.#inner([nearestWall(this.#last)]) : [];
  }

  #inner(walls) {
    const { rows, cols } = this.#maze;
    return walls
      .filter(([row, col]) => row > 0 && col > 0 && row < rows - 1 && col < cols - 1)
      .map(([row, col]) => row * cols + col);
  }
}

// Below, a place is [down, across] in rooms from the top-left post, and a wall is a grid cell.

export function nearestWall([down, across]) {
  const isLevel = Math.abs(down - Math.round(down)) < Math.abs(across - Math.round(across));
  return isLevel
    ? [2 * Math.round(down), 2 * Math.floor(across) + 1]
    : [2 * Math.floor(down) + 1, 2 * Math.round(across)];
}

function wallsBetweenPosts(from, to) {
  const posts = [];
  walk(from.map(Math.round), to.map(Math.round), (row, col) => posts.push([row, col]));
  return posts.slice(1).map(([row, col], i) => [row + posts[i][0], col + posts[i][1]]);
}

function wallsTouched(from, to) {
  const walls = [];
  const samples = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]) / 0.1) || 1;
  for (let i = 0; i <= samples; i++) {
    const place = from.map((value, axis) => value + ((to[axis] - value) * i) / samples);
    const [row, col] = nearestWall(place);
    if (Math.hypot(row / 2 - place[0], col / 2 - place[1]) < REACH) walls.push([row, col]);
  }
  return walls;
}
