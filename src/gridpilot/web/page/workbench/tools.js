// The toolbar, and the drawing that its tools do on a stage.

import { button, el, field, notify, row, select, shortcut, toolGroup } from "../core/dom.js";
import { counted } from "../core/words.js";
import { Painting, Placing } from "./gestures.js";
import { markAt } from "./marks.js";

const TOOLS = [
  { name: "wall", label: "Wall", icon: "wall", key: "w", title: "Draw walls" },
  { name: "erase", label: "Erase", icon: "erase", key: "e", title: "Erase walls and terrain" },
  { name: "terrain", label: "Terrain", icon: "terrain", key: "t", title: "Paint a cost" },
  { name: "starts", label: "Start", icon: "start", key: "s", title: "Place the start" },
  { name: "goals", label: "Goal", icon: "goal", key: "g", title: "Place the goal" },
  { name: "pan", label: "Pan", icon: "move", key: "p", title: "Move the view" },
];
const BRUSH_SIZES = [1, 2, 3, 5, 10, 20, 50, 100];
const FINE_BRUSH_LIMIT = 400; // cells along a side; a wider map starts with a wider brush
const [LEAST_COST, MOST_COST] = [0.01, 1e6];

export class Tools {
  /** The world point under the mouse or the keyboard's cursor, or null. */
  hover = null;
  /** The server's limit, once it is known. */
  mostTerrainCells = Infinity;
  #maze;
  #history;
  #stages = [];
  #gesture = null;
  #group = toolGroup("Drawing tools", TOOLS, () => this.#refresh());
  #brush = select(BRUSH_SIZES, 1, () => this.#refresh());
  #cost = el("input", { type: "number", value: 5, min: LEAST_COST, max: MOST_COST, step: "any" });
  #costField = field("Cost", this.#cost);

  constructor(maze, history) {
    this.#maze = maze;
    this.#history = history;
    const settings = [field("Brush", this.#brush), this.#costField];
    const parts = [this.#group.element, settings, this.#undoButtons()];
    this.element = el("div", { class: "editor-tools" }, parts);
    this.choose("wall");
    maze.addEventListener("change", ({ detail }) => detail.isNew && this.#onNewMaze());
    addEventListener("pagehide", () => this.#finish());
  }

  get name() {
    return this.#group.current.name;
  }

  get brushSize() {
    return Number(this.#brush.value);
  }

  get isDrawing() {
    return Boolean(this.#gesture);
  }

  choose(name) {
    this.#group.choose(name);
  }

  /** Gives a stage these tools, and keeps its camera's bounds and its picture up to date. */
  attach(stage) {
    const maze = this.#maze;
    const hover = (point) => {
      this.hover = point;
      const isOnMark = point && !this.#gesture && markAt(maze, point, stage.pixel);
      const cursor = this.name === "pan" ? "grab" : "crosshair";
      stage.canvas.style.cursor = isOnMark ? "move" : cursor;
      stage.redraw();
    };
    stage.tool = {
      hover,
      down: (point) => {
        hover(point);
        return this.#begin(point, stage);
      },
      move: (point) => {
        hover(point);
        this.#gesture?.to(point);
      },
      up: () => this.#finish(),
      cancel: () => this.#cancel(),
    };
    const fit = () => {
      stage.camera.setBounds(maze.raster.bounds, 1);
      stage.camera.fit();
    };
    // The stage that is drawn on follows the pointer. The others can wait for their new routes.
    maze.addEventListener("change", ({ detail }) => (detail.isNew ? fit() : stage.redrawSoon()));
    if (maze.isReady) stage.camera.setBounds(maze.raster.bounds, 1);
    this.#stages.push(stage);
  }

  place(kind, point) {
    this.#finish();
    this.#gesture = new Placing(this.#maze, { kind }, 0);
    this.#gesture.to(point);
    this.#finish();
  }

  redraw() {
    for (const stage of this.#stages) stage.redraw();
  }

  #begin(point, { pixel }) {
    const maze = this.#maze;
    if (!maze.isReady) return false;
    this.#finish();
    const isPlacing = this.name in maze.marks;
    const held = markAt(maze, point, pixel);
    if (held && (!isPlacing || held.kind === this.name)) {
      this.#gesture = new Placing(maze, held, pixel);
      this.#gesture.hasLanded = true;
      return true; // it stays where it is until the pointer moves
    }
    if (isPlacing) {
      this.#gesture = new Placing(maze, { kind: this.name }, pixel);
    } else {
      const cost = this.#paintCost();
      if (cost === null) return false;
      this.#gesture = new Painting(maze, cost, this.brushSize);
    }
    this.#gesture.to(point);
    return true;
  }

  /** What the tool paints with, or null if it does not. */
  #paintCost() {
    if (this.name !== "terrain") return { wall: 0, erase: 1 }[this.name] ?? null;
    const refusal = this.#terrainRefusal();
    if (refusal) notify(refusal, "error");
    return refusal ? null : this.#cost.valueAsNumber;
  }

  #terrainRefusal() {
    const { thinWalls, rows, cols } = this.#maze;
    const cost = this.#cost.valueAsNumber;
    if (thinWalls) return "A maze of thin walls has no terrain.";
    if (rows * cols > this.mostTerrainCells) {
      return `Terrain is for mazes of up to ${counted(this.mostTerrainCells)} cells.`;
    }
    if (cost >= LEAST_COST && cost <= MOST_COST) return "";
    return `The cost must be from ${LEAST_COST} to ${counted(MOST_COST)}.`;
  }

  #finish() {
    const gesture = this.#gesture;
    this.#gesture = null;
    if (!gesture) return;
    gesture.finish();
    const { step } = gesture;
    if (step) this.#history.record(step);
    else if (gesture.hasLanded === false) notify("There is no floor there. Choose a free cell.");
    if (step && this.name === "starts" && !this.#maze.goals.length) this.choose("goals");
  }

  #cancel() {
    const step = this.#gesture?.step;
    this.#gesture = null;
    if (step) this.#history.forget(step);
  }

  #undoButtons() {
    const history = this.#history;
    const make = (label, action) => {
      const onclick = () => {
        this.#finish();
        history[action]();
      };
      return button(label, onclick, { icon: action, iconOnly: true, disabled: true });
    };
    const [undo, redo] = [make("Undo", "undo"), make("Redo", "redo")];
    shortcut("mod+z", undo);
    shortcut("mod+shift+z", redo);
    shortcut("mod+y", redo);
    history.addEventListener("change", () => {
      const focused = document.activeElement;
      [undo.disabled, redo.disabled] = [!history.canUndo, !history.canRedo];
      // A disabled button would drop the keyboard's focus.
      if (focused === undo && undo.disabled) redo.focus();
      if (focused === redo && redo.disabled) undo.focus();
    });
    return row(undo, redo);
  }

  #onNewMaze() {
    const { rows, cols, thinWalls, start, goals } = this.#maze;
    const fitting = Math.max(rows, cols) / FINE_BRUSH_LIMIT;
    this.#gesture = null;
    this.#brush.value = BRUSH_SIZES.findLast((size) => size <= fitting && !thinWalls) ?? 1;
    this.#brush.disabled = this.#cost.disabled = thinWalls;
    if (!start || !goals.length) this.choose(start ? "goals" : "starts");
    else if (this.name in this.#maze.marks || (thinWalls && this.name === "terrain")) {
      this.choose("wall");
    }
  }

  #refresh() {
    this.#costField.hidden = this.name !== "terrain";
    for (const stage of this.#stages) stage.tool?.hover?.(null);
  }
}
