// A drive in words and numbers: how it is going, and its report at the end.

import { el, factList, fill, hint, section } from "../core/dom.js";
import { counted } from "../core/words.js";

const NEAR_ENOUGH = 0.1; // m from the goal, even for a robot whose radius is less

export class Readout {
  #scene;
  #robot = {};
  #progress = {};
  #numbers = el("p", { class: "hint" });
  #facts = el("div", { class: "stack" });
  report = section("Report", this.#facts);

  constructor(scene) {
    this.#scene = scene;
    this.element = el("div", { class: "drive-readout" }, scene.status, this.#numbers);
    scene.addEventListener("change", ({ detail }) => {
      if (detail.some((name) => ["status", "goal", "world"].includes(name))) this.#showState();
    });
  }

  /** Takes the reply to "drive.prepare". */
  describe(robot) {
    this.#robot = robot;
    this.#showState();
  }

  /** Takes a "drive" message. */
  show(progress) {
    const { seconds, metres, speed, contacts, report } = progress;
    this.#progress = progress;
    this.#numbers.textContent =
      seconds === undefined
        ? ""
        : `${seconds.toFixed(1)} s · ${metres.toFixed(2)} m · ${speed.toFixed(2)} m/s · ` +
          counted(contacts, "contact");
    this.report.hidden = !report;
    if (report) this.#showReport(report);
    this.#showState();
  }

  get #arrival() {
    return this.#ownState()?.state === "off target" ? "Off target" : "Arrived";
  }

  #showState() {
    this.#scene.overrideStatus(this.#ownState());
  }

  /** What the navigator's own state leaves unsaid, or null. */
  #ownState() {
    const { phase, problem, report } = this.#progress;
    const { status, goal, world, radius } = this.#scene.parts;
    if (phase === "unready") return problem ? { state: "cannot drive", reason: problem } : null;
    if (phase === "ready" && this.#robot.isCramped) {
      return { state: "ready", reason: "But it touches a wall. Set a start with more room." };
    }
    if (phase === "ready" && goal) return { state: "ready" };
    if (phase === "ready" && world) return { state: "ready", reason: "With no goal, it explores." };
    if (phase === "ready")
      return { state: "no goal", reason: "Choose Set goal, and tap the floor." };
    if (phase === "paused") return { state: "paused" };
    if (report?.stopped) return { state: "failed", reason: report.stopped, remaining: 0 };
    if (report && !report.arrived && status?.state === "arrived") {
      return { state: "off target", reason: report.reason }; // only the simulator can know
    }
    if (report?.arrived && report.goal_error_m > Math.max(radius, NEAR_ENOUGH)) {
      const reason = `It believes it is there, but stands ${cm(report.goal_error_m)} from the goal.`;
      return { state: "off target", reason };
    }
    if (status?.state === "blocked" && status.code === "obstacle") {
      return {
        reason: `${status.reason}. It waits up to ${this.#robot.patience} s for a way to clear.`,
      };
    }
    return null;
  }

  #showReport(report) {
    if (report.stopped) return fill(this.#facts, hint(`The drive was stopped: ${report.stopped}.`));
    const facts = {
      Outcome: report.arrived ? this.#arrival : `Did not arrive: ${report.reason}`,
      Time: `${report.time_s.toFixed(1)} s`,
      Distance: `${report.distance_m.toFixed(2)} m`,
      Contacts: report.contacts,
      "Nearest wall": cm(report.min_clearance_m),
      "Error at the goal": cm(report.goal_error_m),
    };
    const remarks = report.remarks.map((remark) => hint(remark.replaceAll(" %", "\u00a0%")));
    fill(this.#facts, factList(Object.entries(facts)), remarks);
  }
}

function cm(metres) {
  return metres < 1 ? `${(100 * metres).toFixed(1)} cm` : `${metres.toFixed(2)} m`;
}
