// A robot's world on a stage, as web/scene.py sends it. Drive and the console both use it.
import { socket } from "../core/socket.js";
import { colour } from "../core/theme.js";
import { Framing } from "./framing.js";
import { Glide } from "./glide.js";
import { SceneGrid } from "./grid.js";
import * as marks from "./marks.js";
import { Words } from "./words.js";

const GRID_COLOURS = {
  map: [null, "floor", "wall"],
  world: [null, null, "wall"],
  keepout: [null, "robot"],
  speed: [null, ...Array(99).fill("goal")],
};
const MASK_STYLES = {
  speed: { shape: "dotted", ink: "goal", groundAlpha: 0.15 },
  keepout: { shape: "hatched", ink: "robot", groundAlpha: 0.15 },
};
const POINTS = ["scan", "obstacles", "path"];
const LEAP = 12; // radii; a robot that is suddenly further away was put there
const FAR = 2000; // m from zero, beyond which a canvas's own numbers are too coarse

/**
 * A world unit of the stage is a metre, but y is flipped and zero may be moved: use `toWorld` and
 * `toMetres`. A "change" event follows each message, with the parts' names as its `detail`.
 */
export class Scene extends EventTarget {
  /** The latest of each part, in metres. Maps and masks are SceneGrids. */
  parts = {};
  /** More layers, which are drawn over the map and under the path and the robot. */
  underlays = [];
  #stage;
  #framing;
  #words = new Words();
  #glides = { robot: new Glide(), belief: new Glide() };
  #zero = { x: 0, y: 0 };
  #framed = null; // what the camera was last fitted to: "map" or "robot"
  #isAnimating = false;
  #inLegend = new Set(); // a part stays there once it has been seen, so the list does not flicker
  #ownLegend = {};
  #ownStatus = null;

  constructor(stage) {
    super();
    this.#stage = stage;
    this.#framing = new Framing(stage, () => this.#animate());
    const { status, position, legend } = this.#words;
    Object.assign(this, { status, position, legend, follow: this.#framing.element });
    stage.layers.push(
      (context) => this.#drawGround(context),
      (context) => this.#drawUnderlays(context),
      (context) => this.#drawRobot(context),
      (context) => this.#framed && marks.drawScaleBar(context, stage),
    );
    socket.on("scene", (message) => this.#take(message));
    socket.on("open", () => this.#forget());
    this.#describe();
  }

  get map() {
    return this.parts.map ?? null;
  }

  /** One CSS pixel, in world units. */
  get pixel() {
    return this.#stage.pixel;
  }

  toWorld({ x, y }) {
    return { x: x - this.#zero.x, y: this.#zero.y - y };
  }

  toMetres({ x, y }) {
    return { x: x + this.#zero.x, y: this.#zero.y - y };
  }

  /** Shows all of the map, as for one that has nothing to do with the last. */
  fit() {
    this.#framed = null;
    this.#frame();
  }

  /** Shows this {state, reason} in place of the robot's own, until it is called with null. */
  overrideStatus(status) {
    this.#ownStatus = status;
    this.#describe();
  }

  /** Lists one of your own marks in the legend. Style it as `.swatch-NAME`. Null unlists it. */
  addToLegend(name, label) {
    this.#ownLegend[name] = label;
    this.#describe();
  }

  /** A new connection is sent everything afresh. The view stays as it is. */
  #forget() {
    this.#take(Object.fromEntries(Object.keys(this.parts).map((name) => [name, null])));
  }

  #take(message) {
    const { parts } = this;
    for (const [name, value] of Object.entries(message)) {
      parts[name] = value === null ? null : decode(name, value, parts[name]);
    }
    for (const [name, glide] of Object.entries(this.#glides)) {
      if (name in message) glide.moveTo(parts[name], LEAP * (parts.radius ?? 0.1));
    }
    if ("world" in message) this.#inLegend.clear();
    if (message.map || message.world || !(parts.map || parts.world)) this.#frame();
    this.#describe();
    this.#animate();
    this.dispatchEvent(new CustomEvent("change", { detail: Object.keys(message) }));
  }

  /** With no map, the ground round the robot is shown. */
  #frame() {
    const { map, world, robot } = this.parts;
    const grid = world ?? map;
    const around = (side) => ({ x: robot.x + 2 * side, y: robot.y + 2 * side });
    const corners = grid?.corners ?? (robot && [around(-1), around(1)]);
    if (!corners) return;
    const { x, y } = this.toWorld(corners[0]);
    const isFar = Math.hypot(x, y) > FAR;
    const isNew = !this.#framed || (grid && this.#framed === "robot") || isFar;
    if (isFar) this.#zero = corners[0];
    const bounds = boundsOf(corners.map((corner) => this.toWorld(corner)));
    this.#framing[isNew ? "fit" : "resize"](bounds, grid?.resolution ?? 0.05);
    if (isNew) this.#framed = grid ? "map" : "robot";
  }

  #describe() {
    const { parts } = this;
    for (const [name, value] of Object.entries(parts)) {
      if (name in GRID_COLOURS && !value?.known) this.#inLegend.delete(name);
      else if (value) this.#inLegend.add(name);
    }
    this.#inLegend[this.#hasUnknown ? "add" : "delete"]("unknown");
    this.#words.showLegend(this.#inLegend, this.#ownLegend);
    this.#words.showStatus({ ...parts.status, ...this.#ownStatus });
    this.#words.showPosition(parts);
  }

  get #hasUnknown() {
    return Boolean(this.parts.world || this.parts.map?.hasBlank);
  }

  /** Draws frames for as long as anything moves. */
  #animate() {
    if (this.#isAnimating) return;
    this.#isAnimating = true;
    const frame = () => {
      const now = performance.now();
      const moving = Object.values(this.#glides).map((glide) => glide.advance(now));
      const { pose } = this.#glides.robot;
      moving.push(this.#framing.advance(now, pose && this.toWorld(pose), this.parts.radius));
      this.#stage.redraw();
      this.#isAnimating = moving.includes(true);
      if (this.#isAnimating) requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  }

  #drawGround(context) {
    const { map, world } = this.parts;
    if (this.#hasUnknown) {
      const { x, y, width, height } = this.#stage.view;
      context.fillStyle = colour("unknown");
      context.fillRect(x, y, width, height);
    }
    context.globalAlpha = 0.25;
    world?.draw(context, this);
    context.globalAlpha = 1;
    map?.draw(context, this);
    for (const [name, style] of Object.entries(MASK_STYLES)) {
      this.parts[name]?.draw(context, this, style);
    }
  }

  #drawUnderlays(context) {
    for (const layer of this.underlays) {
      context.save();
      layer(context, this.#stage);
      context.restore();
    }
  }

  #drawRobot(context) {
    const { trail, path, scan, obstacles, goal, covariance, sure, status } = this.parts;
    const [robot, belief] = [this.#glides.robot.pose, this.#glides.belief.pose];
    if (path) marks.drawLine(context, this, path, { ink: "path", pixels: 4 });
    if (trail) marks.drawLine(context, this, trail, { ink: "trail", pixels: 2 });
    if (obstacles) marks.drawSpots(context, this, obstacles, { ink: "person", pixels: 6 });
    if (scan) marks.drawSpots(context, this, scan, { ink: "start", pixels: 3.5, isRound: true });
    if (goal) marks.drawGoal(context, this, goal, status?.state);
    if (robot) marks.drawRobot(context, this, robot, { sure: sure !== false });
    if (belief) marks.drawRobot(context, this, belief, { ghost: true });
    if (covariance && robot) marks.drawCovariance(context, this, belief ?? robot, covariance);
  }
}

/** A part as the page keeps it, from the message and from what it had. */
function decode(name, value, old) {
  if (name in GRID_COLOURS) {
    const grid = old ?? new SceneGrid(GRID_COLOURS[name]);
    grid.apply(value);
    return grid;
  }
  if (name === "trail") return [...(old ?? []).slice(0, value.kept), ...pairs(value.xy, 0, 0, 1)];
  if (!POINTS.includes(name)) return value;
  return pairs(new Uint16Array(value.xy.slice().buffer), value.x, value.y, value.step);
}

function pairs(numbers, x, y, step) {
  const point = (_, i) => ({ x: x + step * numbers[2 * i], y: y + step * numbers[2 * i + 1] });
  return Array.from({ length: numbers.length / 2 }, point);
}

function boundsOf(points) {
  const [xs, ys] = ["x", "y"].map((axis) => points.map((point) => point[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}
