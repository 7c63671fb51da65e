// What can be done on the Drive view's stage: dropping walls, and moving the start and the goal.
import { button, el, toolGroup } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { drawLine } from "../scene/marks.js";
import { pattern } from "../scene/patterns.js";

const TAP = 6; // px; a shorter drag is a tap
const REACH = 8; // px round a dropped wall in which a tap removes it
const THINNEST = 11; // px; a wall is drawn no thinner, or echoes would hide it
const STRIPES = { shape: "hatched", ink: "#2b2f38", ground: "frontier" };
const TOOLS = [
  {
    name: "wall",
    label: "Drop wall",
    icon: "wall",
    key: "w",
    title: "Tap or drag to drop a wall that the robot is not told of. Tap it again to remove it",
  },
  { name: "starts", label: "Set start", icon: "start", key: "s" },
  { name: "goals", label: "Set goal", icon: "goal", key: "g" },
  { name: "pan", label: "Pan", icon: "move", key: "p", title: "Move the view" },
];

export class DriveTools {
  #editor;
  #stage;
  #scene;
  #group;
  #phase = "";
  #corners = []; // x and y of the four corners of each rectangle of the dropped walls
  #stroke = null; // its two ends, in metres
  #ahead = button("Drop wall ahead", () => changeWalls("ahead"), { icon: "warning" });
  #clear = button("Remove walls", () => changeWalls("clear"), { icon: "trash", disabled: true });

  constructor(editor, stage, scene) {
    [this.#editor, this.#stage, this.#scene] = [editor, stage, scene];
    const tools = {
      wall: this.#wallTool(),
      starts: { tap: (point) => this.#place("starts", point) },
      goals: { tap: (point) => this.#place("goals", point) },
    };
    const group = toolGroup("Tools", TOOLS, ({ name }) => {
      stage.tool = tools[name] ?? null;
    });
    this.#group = group;
    group.choose("wall");
    const actions = el("div", { class: "tools" }, this.#ahead, this.#clear, scene.follow);
    this.element = el("div", { class: "drive-tools" }, group.element, actions);
    editor.maze.addEventListener("change", ({ detail }) => {
      if (detail.isNew) group.choose(editor.maze.goals.length ? "wall" : "goals");
    });
    socket.on("drive.walls", ({ count, corners }) => {
      this.#corners = corners;
      this.#clear.disabled = !count;
      scene.addToLegend("dropped", count ? `Dropped wall (${count})` : null);
      stage.redraw();
    });
    scene.underlays.push((context) => this.#draw(context));
  }

  /** Moving a mark would end a drive, so a tap during one must not do that by surprise. */
  set phase(phase) {
    const hasBegun = phase === "running" && this.#phase === "ready";
    if (hasBegun && this.#group.current.name !== "pan") this.#group.choose("wall");
    this.#phase = phase;
    this.#ahead.disabled = !["running", "paused"].includes(phase);
  }

  #wallTool() {
    const [scene, stage] = [this.#scene, this.#stage];
    const stretch = (stroke) => {
      this.#stroke = stroke;
      stage.redraw();
    };
    return {
      down: (point) => stretch([scene.toMetres(point), scene.toMetres(point)]),
      move: (point) => stretch([this.#stroke[0], scene.toMetres(point)]),
      cancel: () => stretch(null),
      up: (point) => {
        const [from, to] = [this.#stroke[0], scene.toMetres(point)];
        stretch(null);
        const isTap = Math.hypot(to.x - from.x, to.y - from.y) < TAP * stage.pixel;
        changeWalls(isTap ? "tap" : "line", { ...from, to, reach: REACH * stage.pixel });
      },
    };
  }

  async #place(kind, point) {
    const { row, col } = await socket.request("drive.cell", this.#scene.toMetres(point));
    this.#editor.place(kind, row, col);
  }

  #draw(context) {
    const [scene, corners, shape] = [this.#scene, this.#corners, new Path2D()];
    for (let index = 0; index < corners.length; index += 2) {
      const { x, y } = scene.toWorld({ x: corners[index], y: corners[index + 1] });
      // Each rectangle is eight numbers.
      if (index % 8) shape.lineTo(x, y);
      else shape.moveTo(x, y);
      if (index % 8 === 6) shape.closePath();
    }
    const stripes = pattern(context, STRIPES);
    const cell = (scene.parts.world ?? scene.map)?.resolution / scene.pixel;
    const border = Math.max(THINNEST - cell, 1);
    for (const [strokeStyle, pixels] of [
      [STRIPES.ink, border + 2],
      [stripes, border],
    ]) {
      Object.assign(context, { strokeStyle, lineWidth: pixels * scene.pixel });
      context.stroke(shape);
    }
    context.fillStyle = stripes;
    context.fill(shape);
    if (this.#stroke) drawLine(context, scene, this.#stroke, { ink: "text", pixels: 5 });
  }
}

function changeWalls(action, fields = {}) {
  return socket.request("drive.wall", { action, ...fields });
}
