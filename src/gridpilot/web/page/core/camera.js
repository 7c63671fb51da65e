// Which part of the world is in view. Stages that share a camera move together.
const MARGIN = 12; // px round a fitted world
const CLOSEST = 160; // px for the smallest thing worth seeing

/** The world point (x, y) is in the middle of the stage, and a world unit is `scale` CSS pixels. */
export class Camera extends EventTarget {
  x = 0;
  y = 0;
  scale = 1;
  bounds = { x: 0, y: 0, width: 1, height: 1 };
  /** The size of a cell, in world units: it limits the zoom, and is the keyboard cursor's step. */
  cell = 1;
  /** Until the user moves the view, it follows the bounds and the stage's size. */
  isFitted = true;
  #width = 1;
  #height = 1;

  setBounds(bounds, cell = this.cell) {
    Object.assign(this, { bounds, cell });
    if (this.isFitted) this.fit();
  }

  /** The stage's size, in CSS pixels. */
  setSize(width, height) {
    [this.#width, this.#height] = [width, height];
    if (this.isFitted) this.fit();
  }

  fit() {
    const { x, y, width, height } = this.bounds;
    this.#set(x + width / 2, y + height / 2, this.#fittingScale(), true);
  }

  /** Puts a world point in the middle. Some of the world always stays in view. */
  lookAt({ x, y }, scale = this.scale) {
    const { x: left, y: top, width, height } = this.bounds;
    const reach = (0.4 * Math.min(this.#width, this.#height)) / scale;
    const near = (value, low, size) => Math.min(Math.max(value, low - reach), low + size + reach);
    this.#set(near(x, left, width), near(y, top, height), scale, false);
  }

  /** Moves the world by CSS pixels. */
  pan(dx, dy) {
    this.lookAt({ x: this.x - dx / this.scale, y: this.y - dy / this.scale });
  }

  /** Zooms so that the world point `about` stays where it is. */
  zoom(factor, about = this) {
    const fitting = this.#fittingScale();
    const closest = Math.max(CLOSEST / this.cell, fitting);
    const scale = Math.min(Math.max(this.scale * factor, fitting / 2), closest);
    const kept = this.scale / scale;
    const centre = {
      x: about.x + (this.x - about.x) * kept,
      y: about.y + (this.y - about.y) * kept,
    };
    this.lookAt(centre, scale);
  }

  #fittingScale() {
    const room = (size) => Math.max(size - 2 * MARGIN, 1);
    return Math.min(room(this.#width) / this.bounds.width, room(this.#height) / this.bounds.height);
  }

  #set(x, y, scale, isFitted) {
    Object.assign(this, { x, y, scale, isFitted });
    this.dispatchEvent(new Event("change"));
  }
}
