// Hold-to-drive. The server stops the robot by itself when these messages stop, or come late.

import { checkbox, el, field, hint, notify } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { degreesText } from "../core/words.js";
import { robot } from "./robot.js";
import { Stick } from "./stick.js";

const PERIOD = 50; // ms
const USUAL_SPEED = 0.5; // m/s at most, until the slider is moved
const USUAL_RADII = 3; // of the robot's radii a second at most, which slows a tiny robot
const USUAL_TURN_RATE = 1.2; // rad/s at the usual speed

export class Joystick {
  #stick = new Stick((push) => this.#onPush(push));
  #slider = el("input", { type: "range", min: 5, max: 100, step: 5, oninput: () => this.#show() });
  #speedField = field("Joystick speed", this.#slider);
  #sideways = checkbox("Slide sideways", false);
  #state = el("output", { "aria-live": "off" });
  element = el(
    "section",
    { class: "joystick", "aria-label": "Drive by hand" },
    this.#stick.element,
    el("div", {}, el("h2", {}, "Joystick"), hint(this.#state), this.#speedField, this.#sideways),
  );
  #push = null;
  #began = 0; // the server's time when the stick was pressed
  #timer = 0;
  #lateReplies = 0; // in a row
  #usualShare = 0; // of the robot's top speed

  constructor() {
    robot.addEventListener("change", () => this.#onRobot());
    this.#show();
  }

  letGo() {
    this.#stick.letGo();
  }

  #onRobot() {
    const { driver, maxSpeed, radius, holonomic } = robot.now;
    if (!driver) return this.letGo();
    const share = Math.min(maxSpeed, USUAL_SPEED, USUAL_RADII * radius) / maxSpeed;
    if (share !== this.#usualShare) this.#slider.value = 100 * share;
    this.#usualShare = share;
    this.#sideways.hidden = !holonomic;
    this.#show();
  }

  #onPush(push) {
    const wasHeld = Boolean(this.#push);
    this.#push = push;
    if (push && !wasHeld) {
      [this.#began, this.#lateReplies] = [robot.clock, 0];
      this.#timer = setInterval(() => this.#send(), PERIOD);
      this.#send();
    } else if (wasHeld && !push) {
      clearInterval(this.#timer);
      socket.request("release").catch(() => {});
    }
    this.#show();
  }

  get #velocity() {
    const { maxSpeed, maxTurnRate, holonomic } = robot.now;
    const { up, left, slide } = this.#push;
    const share = this.#slider.value / 100;
    const turnRate = Math.min(maxTurnRate, USUAL_TURN_RATE * Math.sqrt(share / this.#usualShare));
    const slides = holonomic && this.#sideways.control.checked;
    return {
      forward: up * share * maxSpeed,
      left: holonomic ? (slides ? left : slide) * share * maxSpeed : 0,
      turn: (slides ? slide : left) * turnRate,
    };
  }

  async #send() {
    if (!robot.now.driver || document.hidden) return this.letGo();
    const began = this.#began;
    try {
      const reply = await socket.request("joystick", {
        ...this.#velocity,
        began,
        clock: robot.clock,
      });
      robot.hear(reply.clock);
      this.#lateReplies = reply.taken ? 0 : this.#lateReplies + 1;
      this.#show();
    } catch (error) {
      if (!this.#push || began !== this.#began) return;
      this.letGo();
      notify(error.message, "error");
    }
  }

  #show() {
    const { driver, maxSpeed, joystickTaken } = robot.now;
    const top = driver ? `: ${((this.#slider.value / 100) * maxSpeed).toFixed(2)} m/s` : "";
    this.#speedField.firstChild.textContent = `Joystick speed${top}`;
    this.#slider.disabled = !driver;
    this.#sideways.hidden ||= !driver;
    this.#stick.element.setAttribute("aria-disabled", !driver || joystickTaken);
    this.#state.textContent = this.#words();
  }

  #words() {
    if (!robot.now.driver) return "It needs a live robot.";
    if (robot.now.joystickTaken) return "Someone else is driving.";
    if (!this.#push) return "Hold it to drive, or hold W, A, S and D.";
    if (this.#lateReplies > 2) return "The connection is too slow to drive safely.";
    const { forward, left, turn } = this.#velocity;
    const speed = Math.hypot(forward, left) * (forward < 0 ? -1 : 1);
    return `Asking for ${speed.toFixed(2)} m/s, ${degreesText(turn)}/s.`;
  }
}
