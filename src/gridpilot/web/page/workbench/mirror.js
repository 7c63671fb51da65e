// Keeps the server's copy of the maze the same as the page's. web/workbench/desk.py is that copy.
import { notify } from "../core/dom.js";
import { socket } from "../core/socket.js";

const RETRY = 1000; // ms
const MOST_CELLS = 1e6; // in one edit; more would take as long as the whole maze

/** Edits that cannot be sent are not queued: the whole maze goes again as soon as it can. */
export class Mirror {
  #maze = null;
  #isInStep = false;

  constructor() {
    socket.on("open", () => {
      this.#isInStep = false;
      this.#catchUp();
    });
    socket.on("live", () => this.#catchUp());
  }

  sendAll(maze) {
    const { rows, cols, resolution, origin, scaled, pitch, thinWalls, corridor } = maze.base;
    const layout = { rows, cols, resolution, origin, scaled, pitch, thinWalls, corridor };
    this.#maze = maze;
    this.#isInStep = true;
    this.#send("maze.set", { ...layout, occupancy: maze.occupancy, costs: maze.costs });
  }

  sendCells(maze, cells) {
    if (!this.#isInStep || cells.length > MOST_CELLS) return this.sendAll(maze);
    const occupancy = Int8Array.from(cells, (cell) => maze.occupancy[cell]);
    const costs = maze.costs && Float64Array.from(cells, (cell) => maze.costs[cell]);
    this.#send("maze.edit", { cells, occupancy, costs });
  }

  #send(name, fields) {
    if (!socket.isLive) {
      this.#isInStep = false;
      return;
    }
    socket.request(name, { ...fields, ...this.#maze.marks }).catch((error) => {
      if (error.isLost) return; // "open" will follow
      if (this.#isInStep) setTimeout(() => this.#catchUp(), RETRY);
      this.#isInStep = false;
      notify(`gridpilot has not taken the maze yet: ${error.message}`, "error");
    });
  }

  #catchUp() {
    if (!this.#maze || this.#isInStep) return;
    this.sendAll(this.#maze);
    this.#maze.announce();
  }
}
