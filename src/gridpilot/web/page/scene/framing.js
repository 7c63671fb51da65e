// Aims a scene's camera: at the map, without a jump as that grows, or at the robot.
import { button } from "../core/dom.js";

const WIDENING = 600; // ms
const ROOM_TO_GROW = 0.12; // of the map's size, on each side
const FOLLOWED_ROBOT = 12; // px of radius, at least, when following begins
const CROSSHAIR = "M12 2v4M12 18v4M2 12h4M18 12h4M6 12a6 6 0 1 0 12 0a6 6 0 1 0-12 0";

export class Framing {
  /** The button that switches following on and off. Panning switches it off too. */
  element = button("Follow the robot", () => this.#toggle(), { icon: CROSSHAIR });
  #stage;
  #wake;
  #isFollowing = false;
  #mustZoomIn = false;
  #isAiming = false;
  #widening = null;

  /** `wake` is called when there is a need for `advance`. */
  constructor(stage, wake) {
    [this.#stage, this.#wake] = [stage, wake];
    this.#setFollowing(false);
    const { camera } = stage;
    let { scale } = camera;
    camera.addEventListener("change", () => {
      if (!this.#isAiming && (camera.isFitted || camera.scale === scale)) this.#setFollowing(false);
      if (!this.#isAiming && this.#isFollowing) wake();
      scale = camera.scale;
    });
  }

  /** Shows all of a new world, unless the robot is being followed. */
  fit(bounds, cell) {
    this.#widening = null;
    this.#mustZoomIn = true;
    this.#aim((camera) => {
      camera.setBounds(bounds, cell);
      camera.fit();
    });
  }

  /** The world has grown or shrunk. A view that the user chose, or that holds it all, stays. */
  resize(bounds, cell) {
    const { camera, view } = this.#stage;
    const hasShrunk =
      bounds.width + bounds.height < (camera.bounds.width + camera.bounds.height) / 2;
    const shown = this.#widening?.to ?? view;
    if (camera.isFitted && view.width && (hasShrunk || !holds(shown, bounds))) {
      const [dx, dy] = [bounds.width, bounds.height].map((size) => size * ROOM_TO_GROW);
      const [width, height] = [bounds.width + 2 * dx, bounds.height + 2 * dy];
      const to = { x: bounds.x - dx, y: bounds.y - dy, width, height };
      this.#widening = { from: view, to, began: performance.now() };
      this.#wake();
    }
    Object.assign(camera, { bounds, cell });
  }

  /** One frame. `robot` is a world point, or null. Says whether there is more to do. */
  advance(now, robot, radius) {
    if (this.#isFollowing && robot) {
      const { scale } = this.#stage.camera;
      const closer = this.#mustZoomIn && radius ? Math.max(scale, FOLLOWED_ROBOT / radius) : scale;
      this.#mustZoomIn = false;
      this.#aim((camera) => camera.lookAt(robot, closer));
    }
    if (!this.#stage.camera.isFitted) this.#widening = null;
    if (this.#widening) this.#widen(now);
    return Boolean(this.#widening);
  }

  #widen(now) {
    const { from, to, began } = this.#widening;
    const share = Math.min((now - began) / WIDENING, 1);
    const eased = share * share * (3 - 2 * share);
    const between = Object.keys(to).map((key) => [key, from[key] + eased * (to[key] - from[key])]);
    this.#aim((camera) => {
      const { bounds } = camera;
      camera.setBounds(Object.fromEntries(between));
      camera.bounds = bounds;
    });
    if (share === 1) this.#widening = null;
  }

  #aim(move) {
    this.#isAiming = true;
    move(this.#stage.camera);
    this.#isAiming = false;
  }

  #toggle() {
    this.#setFollowing(!this.#isFollowing);
    this.#mustZoomIn = true;
    this.#wake();
  }

  #setFollowing(isFollowing) {
    this.#isFollowing = isFollowing;
    this.element.setAttribute("aria-pressed", isFollowing);
  }
}

function holds(outer, inner) {
  const within = (low, size) =>
    inner[low] >= outer[low] && inner[low] + inner[size] <= outer[low] + outer[size];
  return within("x", "width") && within("y", "height");
}
