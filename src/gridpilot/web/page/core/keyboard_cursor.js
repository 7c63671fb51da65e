// Does by keyboard what a mouse does on a stage.
import { colour } from "./theme.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEAST_STEP = 4; // px
const LONG_STEP = 8; // steps, with Shift
const EDGE = 24; // px from the stage's edge at which the view follows the cursor

/** Arrows move the cursor. Enter is the button: press it to tap, or hold it and move to drag. */
export class KeyboardCursor {
  point = null;
  #stage;
  #isShown = false;
  #isDown = false;

  constructor(stage, zoomStep) {
    this.#stage = stage;
    const { camera, canvas } = stage;
    const keys = {
      "+": () => camera.zoom(zoomStep, this.#inView()),
      "=": () => keys["+"](),
      "-": () => camera.zoom(1 / zoomStep, this.#inView()),
      0: () => camera.fit(),
      Enter: (event) => event.repeat || this.#press(),
    };
    for (const key of Object.keys(ARROWS)) keys[key] = (event) => this.#move(event);
    canvas.onkeydown = (event) => {
      if (event.key === "Escape") this.cancel();
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key](event);
    };
    canvas.onkeyup = (event) => event.key === "Enter" && this.#release();
    canvas.onfocus = () => this.#show(canvas.matches(":focus-visible"));
    canvas.onblur = () => {
      this.cancel();
      this.#show(false);
    };
    canvas.addEventListener("pointerdown", () => this.#show(false));
  }

  cancel() {
    if (this.#isDown) this.#stage.tool?.cancel?.();
    this.#isDown = false;
  }

  draw = (context, { pixel }) => {
    if (!this.#isShown) return;
    context.translate(this.point.x, this.point.y);
    context.scale(pixel, pixel);
    const cross = new Path2D("M-13 0h9M4 0h9M0-13v9M0 4v9");
    for (const [name, width] of Object.entries({ floor: 5, text: 2 })) {
      Object.assign(context, { strokeStyle: colour(name), lineWidth: width, lineCap: "round" });
      context.stroke(cross);
    }
  };

  #move(event) {
    const { camera, pixel, tool } = this.#stage;
    const cells = Math.ceil((LEAST_STEP * pixel) / camera.cell) * (event.shiftKey ? LONG_STEP : 1);
    const [dx, dy] = ARROWS[event.key].map((sign) => sign * cells * camera.cell);
    const { x, y } = this.#inView();
    this.point = { x: x + dx, y: y + dy };
    if (!this.#isInView(EDGE * pixel)) camera.pan(-dx / pixel, -dy / pixel);
    if (!this.#isInView(0)) this.point = { x, y };
    this.#show(true);
    (this.#isDown ? tool?.move : tool?.hover)?.call(tool, this.point);
  }

  #press() {
    // The first press only shows where the cursor is, so that nothing happens at an unseen place.
    if (!this.#isShown) return this.#show(true);
    const { tool } = this.#stage;
    this.#isDown = Boolean(tool?.down) && tool.down(this.point) !== false;
    if (!this.#isDown) tool?.tap?.(this.point);
  }

  #release() {
    const wasDown = this.#isDown;
    this.#isDown = false;
    if (wasDown) this.#stage.tool?.up?.(this.point);
  }

  #show(isShown) {
    this.#isShown = isShown;
    if (isShown) this.#inView();
    this.#stage.redraw();
  }

  /** The cursor's point, which is put on the middle cell if it is out of sight. */
  #inView() {
    const { x, y, cell, bounds } = this.#stage.camera;
    const centred = (value, edge) => edge + (Math.floor((value - edge) / cell) + 0.5) * cell;
    if (!this.#isInView(0)) this.point = { x: centred(x, bounds.x), y: centred(y, bounds.y) };
    return this.point;
  }

  #isInView(margin) {
    const { x, y, width, height } = this.#stage.view;
    const within = (value, low, size) => value >= low + margin && value <= low + size - margin;
    return this.point && within(this.point.x, x, width) && within(this.point.y, y, height);
  }
}
