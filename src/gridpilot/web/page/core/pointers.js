// Mouse, pen and fingers on a stage: strokes for its tool, taps, panning and zooming.
const TAP_SLACK = 6; // px that a press may move, and still be a tap

/** One finger or the left button uses the tool. Two fingers, or another button, move the view. */
export class Pointers {
  #stage;
  #pressed = new Map(); // where each pointer is, in CSS pixels
  #gesture = null; // "stroke", "tap" (so far) or "pan"

  constructor(stage) {
    this.#stage = stage;
    const { canvas } = stage;
    canvas.onpointerdown = (event) => this.#down(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = (event) => this.#up(event);
    canvas.onpointercancel = canvas.onlostpointercapture = (event) => {
      if (this.#pressed.delete(event.pointerId)) this.cancel();
    };
    canvas.onpointerleave = () => stage.tool?.hover?.(null);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    addEventListener("keydown", (event) => event.key === "Escape" && this.cancel());
  }

  /** Gives up the stroke, if one is being made. */
  cancel() {
    const wasStroke = this.#gesture === "stroke";
    this.#gesture = "pan";
    if (wasStroke) this.#stage.tool?.cancel?.();
  }

  #down(event) {
    const { canvas, tool } = this.#stage;
    canvas.setPointerCapture(event.pointerId);
    this.#pressed.set(event.pointerId, this.#place(event));
    if (this.#pressed.size > 1 || event.button !== 0) return this.cancel();
    const isStroke = tool?.down && tool.down(this.#point(event)) !== false;
    this.#gesture = isStroke ? "stroke" : "tap";
  }

  #move(event) {
    const { camera, tool } = this.#stage;
    const [from, to] = [this.#pressed.get(event.pointerId), this.#place(event)];
    if (!from) return tool?.hover?.(this.#point(event));
    if (this.#gesture === "stroke") return tool?.move?.(this.#point(event));
    if (this.#gesture === "tap" && distance(from, to) < TAP_SLACK) return;
    this.#gesture = "pan";
    const other = [...this.#pressed.values()].find((each) => each !== from);
    this.#pressed.set(event.pointerId, to);
    const share = other ? 0.5 : 1; // the middle of two fingers moves half as far as one does
    camera.pan((to.x - from.x) * share, (to.y - from.y) * share);
    if (other) {
      const middle = this.#stage.toWorld((to.x + other.x) / 2, (to.y + other.y) / 2);
      camera.zoom((distance(to, other) + 1) / (distance(from, other) + 1), middle);
    }
  }

  #up(event) {
    if (!this.#pressed.delete(event.pointerId)) return;
    const [gesture, { tool }] = [this.#gesture, this.#stage];
    this.#gesture = "pan";
    if (gesture === "stroke") tool?.up?.(this.#point(event));
    if (gesture === "tap") tool?.tap?.(this.#point(event));
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const rate = event.ctrlKey ? 0.01 : 0.002; // a touchpad's pinch comes as Ctrl and small steps
    this.#stage.camera.zoom(Math.exp(-pixels * rate), this.#point(event));
  }

  #place(event) {
    const box = this.#stage.canvas.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  #point(event) {
    const { x, y } = this.#place(event);
    return this.#stage.toWorld(x, y);
  }
}

function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
