// The maze editor, as the views of the workbench see it.
import { notify } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { History } from "./history.js";
import { makeLayers } from "./layers.js";
import { Maze } from "./maze.js";
import { Mirror } from "./mirror.js";
import { Panel } from "./panel.js";
import { Store } from "./store.js";
import { Tools } from "./tools.js";
import { Uploads } from "./uploads.js";

const NOT_KEPT = "This browser is not keeping your work. Download the maze before you reload.";

/**
 * - `maze`: see maze.js. Its "change" also comes for the first maze, and after a lost connection.
 * - `toolbar` and `panel`: elements that any view may list as its own.
 * - `layers`: {maze, costs, marks}, for a stage; marks go on top.
 * - `attach(stage)`: gives a stage the drawing tools.
 */
export class Editor {
  maze = new Maze(new Mirror());
  #store = new Store(() => notify(NOT_KEPT, "error"));
  #history = new History(this.maze, this.#store);
  #tools = new Tools(this.maze, this.#history);
  #uploads = new Uploads(this.#history);
  #panel;

  constructor() {
    const photo = new Photo(() => this.#tools.redraw());
    const [maze, history, store, uploads] = [this.maze, this.#history, this.#store, this.#uploads];
    this.#panel = new Panel({ maze, history, store, uploads, photo });
    this.toolbar = this.#tools.element;
    this.panel = this.#panel.element;
    this.layers = makeLayers(maze, this.#tools, photo);
    // "live" comes with every new connection, whose server may have another map.
    socket.on("live", () =>
      this.#meetServer().catch((error) => error.isLost || Promise.reject(error)),
    );
  }

  /** Whether a drag is changing the maze. */
  get isDrawing() {
    return this.#tools.isDrawing;
  }

  attach(stage) {
    this.#tools.attach(stage);
  }

  /** Moves a mark to a cell, as its tool would. `kind` is "starts" or "goals". */
  place(kind, row, col) {
    this.#tools.place(kind, this.maze.raster.centre(row, col));
  }

  /** Opens a shipped maze, as the menu does. */
  openShipped(name) {
    return this.#panel.openShipped(name);
  }

  async #meetServer() {
    const [server] = await Promise.all([socket.request("maze.about"), this.#store.isOpen]);
    this.#panel.offer(server);
    this.#uploads.limits = server.limits;
    this.#tools.mostTerrainCells = server.limits.terrainCells;
    const fetchFirst = async () => (await socket.request("maze.first")).maze;
    const outcome = await this.#history.meet(server, fetchFirst);
    const { name, position } = this.#history.draft;
    if (outcome === "resumed" && position) {
      notify(`${name} is as you left it. "Revert edits" gives the original.`);
    } else if (outcome === "opened" && this.#history.canUndo) {
      notify(`gridpilot now serves ${name}. Undo brings back the maze that was here.`);
    }
  }
}

/** The picture that a maze was read from, while the user wants to see it. */
class Photo {
  image = null;
  #wanted = null;

  constructor(onChange) {
    this.onChange = onChange;
  }

  /** `jpeg` is bytes, or null to show none. */
  async show(jpeg) {
    this.#wanted = jpeg;
    const image = jpeg && (await createImageBitmap(new Blob([jpeg])));
    if (jpeg !== this.#wanted) return;
    this.image = image;
    this.onChange();
  }
}
