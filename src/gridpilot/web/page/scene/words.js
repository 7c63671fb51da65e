// A scene in words: the state and its reason, the robot's place, and a key to the drawing.
import { el, fill, legendItem, setText } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { capitalised, degreesText } from "../core/words.js";

const WAITING = "M12 3a9 9 0 1 0 0 18a9 9 0 1 0 0-18M12 7v5l3 3";
const ICONS = {
  planning: WAITING,
  waiting: WAITING,
  driving: "pose",
  blocked: "warning",
  paused: "pause",
  arrived: "check",
  cancelled: "stop",
  failed: "close",
};
// A part's name, which is also the class of its swatch in scene.css, and its label.
const KEY = {
  robot: "Robot",
  belief: "Where it believes it is",
  covariance: "Where it may be",
  goal: "Goal",
  path: "Path",
  trail: "Trail",
  scan: "Lidar scan",
  obstacles: "Obstacle that the map lacks",
  map: "Wall",
  unknown: "Unknown",
  world: "True wall, not yet mapped",
  keepout: "Keep-out zone",
  speed: "Slow zone",
};

export class Words {
  #state = el("strong");
  #reason = el("span", { class: "reason" });
  #remaining = el("span", { class: "remaining", "aria-live": "off" }); // it changes too often
  status = el(
    "div",
    { class: "scene-status", role: "status", "aria-label": "State" },
    this.#state,
    this.#remaining,
    this.#reason,
  );
  position = el("p", { class: "hint" });
  legend = el("ul", { class: "legend", "aria-label": "Key to the map" });
  #listed = "";

  showStatus({ state = "", reason = "", remaining = 0, code = "" }) {
    if (code === "paused") [state, reason] = ["paused", ""]; // which the navigator calls blocked
    if (state !== this.status.dataset.state) {
      this.status.dataset.state = state;
      fill(this.#state, state && icon(ICONS[state] ?? "start"), capitalised(state));
    }
    setText(this.#remaining, remaining ? `${remaining.toFixed(1)} m to go` : "");
    setText(this.#reason, capitalised(reason));
  }

  showPosition({ robot, belief, covariance, sure }) {
    if (!robot) return setText(this.position, "The robot's place is not known.");
    const [x, y] = [robot.x, robot.y].map((metres) => (Math.round(100 * metres) / 100).toFixed(2));
    let text = `The robot ${sure === false ? "may be" : "is"} at x ${x} m, y ${y} m, `;
    text += `heading ${degreesText(robot.yaw)}.`;
    const error = belief && Math.hypot(belief.x - robot.x, belief.y - robot.y);
    if (belief) text += ` Its belief is ${(100 * error).toFixed(1)} cm out.`;
    else if (covariance) text += ` That may be ${Math.round(100 * 2 * covariance.major)} cm out.`;
    setText(this.position, text);
  }

  /** `names` are those of the parts to list; `extra` maps more classes to their labels. */
  showLegend(names, extra) {
    const entries = Object.entries(KEY).filter(([name]) => names.has(name));
    entries.push(...Object.entries(extra).filter(([, label]) => label));
    if (entries.join() === this.#listed) return;
    this.#listed = entries.join();
    const item = ([name, label]) => legendItem(`swatch-${name}`, label);
    fill(this.legend, entries.map(item));
  }
}
