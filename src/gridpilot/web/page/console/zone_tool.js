// Draws zones' outlines on the map, and drags out a new one.
import { colour } from "../core/theme.js";
import { inPixelsAt } from "../scene/marks.js";
import { drawLabel } from "./task_parts.js";

const LEAST_DRAG = 8; // px
const LEAST_SIDE = 2; // px, so that a straight drag makes a thin barrier

/** A stage's tool: drag from corner to corner, or tap one and then the other. */
export class ZoneTool {
  #stage;
  #scene;
  #onDrawn;
  #from = null; // the corners, in metres
  #to = null;
  #isSecondTap = false;

  /** `percent` gives the zone's speed, or 0. `onDrawn` gets {left, bottom, right, top, percent}. */
  constructor(stage, scene, percent, onDrawn) {
    [this.#stage, this.#scene, this.#onDrawn, this.percent] = [stage, scene, onDrawn, percent];
    stage.layers.push((context) => {
      if (!this.#from) return;
      const zone = this.#zone;
      drawZone(context, scene, zone, sizeOf(zone), true);
    });
  }

  down(point) {
    this.#isSecondTap = Boolean(this.#from);
    this.#from ??= this.#scene.toMetres(point);
    this.move(point);
  }

  move(point) {
    this.#to = this.#scene.toMetres(point);
    this.#stage.redraw();
  }

  hover(point) {
    if (point && this.#from) this.move(point);
  }

  up(point) {
    this.move(point);
    const length = Math.hypot(this.#to.x - this.#from.x, this.#to.y - this.#from.y);
    const isDrawn = length > LEAST_DRAG * this.#stage.pixel;
    if (isDrawn) this.#onDrawn(this.#zone);
    if (isDrawn || this.#isSecondTap) this.cancel();
  }

  cancel() {
    this.#from = null;
    this.#stage.redraw();
  }

  get #zone() {
    const least = LEAST_SIDE * this.#stage.pixel;
    const span = (a, b) => [Math.min(a, b), Math.max(a, b, Math.min(a, b) + least)];
    const [left, right] = span(this.#from.x, this.#to.x);
    const [bottom, top] = span(this.#from.y, this.#to.y);
    return { left, bottom, right, top, percent: this.percent() };
  }
}

export function sizeOf({ left, bottom, right, top }) {
  return `${(right - left).toFixed(2)} × ${(top - bottom).toFixed(2)} m`;
}

/** The scene fills the zones that are in force. One that is only a draft is dashed. */
export function drawZone(context, scene, { left, bottom, right, top, percent }, label, isDraft) {
  inPixelsAt(context, scene, { x: left, y: top }, () => {
    const size = [right - left, top - bottom].map((metres) => metres / scene.pixel);
    const ink = colour(percent ? "goal" : "robot");
    Object.assign(context, { strokeStyle: ink, fillStyle: ink, lineWidth: 2 });
    if (isDraft) {
      context.globalAlpha = 0.2;
      context.fillRect(0, 0, ...size);
      context.globalAlpha = 1;
      context.setLineDash([6, 4]);
    }
    context.strokeRect(0, 0, ...size);
    context.setLineDash([]);
    drawLabel(context, label, 0, -6, "left");
  });
}
