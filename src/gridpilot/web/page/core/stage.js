// A canvas that shows a world, in layers, and hands what the user does on it to a tool.
import { Camera } from "./camera.js";
import { button, el } from "./dom.js";
import { KeyboardCursor } from "./keyboard_cursor.js";
import { Pointers } from "./pointers.js";

const ZOOM_STEP = 1.5;
const SOON = 100; // ms

/**
 * `layers` are functions (context, stage), which draw in world units, y down.
 *
 * `tool` is null, or has some of these, which are given world points:
 * - down, move, up: a stroke. If `down` returns false, or there is none, the drag pans instead.
 * - cancel: the stroke turned out to be a pinch, or was given up.
 * - tap: a press that began no stroke, and did not move.
 * - hover: where the mouse or the keyboard's cursor is, or null.
 * It may also name a CSS `cursor`.
 */
export class Stage {
  layers = [];
  /** In CSS pixels. */
  width = 0;
  height = 0;
  #tool = null;
  #isDue = false;
  #timer = 0;

  constructor({ label, camera = new Camera() }) {
    this.camera = camera;
    const help = "Arrow keys move a cursor, Enter uses the tool, plus and minus zoom.";
    const naming = { role: "application", "aria-label": label, "aria-description": help };
    this.canvas = el("canvas", { tabIndex: 0, ...naming });
    const zoom = (label, icon, action) => button(label, action, { icon, iconOnly: true });
    this.zoomButtons = el(
      "div",
      { class: "zoom" },
      zoom("Zoom in", "plus", () => camera.zoom(ZOOM_STEP)),
      zoom("Zoom out", "minus", () => camera.zoom(1 / ZOOM_STEP)),
      zoom("Show all", "fit", () => camera.fit()),
    );
    this.element = el("div", { class: "stage" }, this.canvas, this.zoomButtons);
    this.pointers = new Pointers(this);
    this.cursor = new KeyboardCursor(this, ZOOM_STEP);
    new ResizeObserver(() => this.#resize()).observe(this.element);
    camera.addEventListener("change", () => this.redraw());
    addEventListener("theme", () => this.redraw());
    this.tool = null;
  }

  get tool() {
    return this.#tool;
  }

  set tool(tool) {
    if (tool !== this.#tool) {
      this.pointers.cancel();
      this.cursor.cancel();
    }
    this.#tool = tool;
    this.canvas.style.cursor = tool?.cursor ?? (tool?.down || tool?.tap ? "crosshair" : "grab");
  }

  /** One CSS pixel, in world units: for lines and marks that keep their size at any zoom. */
  get pixel() {
    return 1 / this.camera.scale;
  }

  /** The part of the world that is in view. */
  get view() {
    const { x, y } = this.toWorld(0, 0);
    return { x, y, width: this.width * this.pixel, height: this.height * this.pixel };
  }

  /** The world point at CSS pixels from the canvas's top left. */
  toWorld(left, top) {
    const { x, y, scale } = this.camera;
    return { x: x + (left - this.width / 2) / scale, y: y + (top - this.height / 2) / scale };
  }

  /** Draws at the next frame, once however often it is called. */
  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.draw();
    });
  }

  /** For a change that another will probably follow at once, so that one frame can show both. */
  redrawSoon() {
    this.#timer ||= setTimeout(() => this.redraw(), SOON);
  }

  draw() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (!this.width || !this.height) return;
    const context = this.canvas.getContext("2d");
    const scale = (this.camera.scale * this.canvas.width) / this.width;
    const { x, y } = this.view;
    context.resetTransform();
    context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    for (const layer of [...this.layers, this.cursor.draw]) {
      context.save();
      context.setTransform(scale, 0, 0, scale, -x * scale, -y * scale);
      layer(context, this);
      context.restore();
    }
  }

  #resize() {
    [this.width, this.height] = [this.element.clientWidth, this.element.clientHeight];
    if (!this.width || !this.height) return;
    const density = Math.min(devicePixelRatio, 2); // more costs time, and cannot be seen
    this.canvas.width = Math.round(this.width * density);
    this.canvas.height = Math.round(this.height * density);
    this.camera.setSize(this.width, this.height);
    this.draw(); // at once, since a resized canvas is blank
  }
}
