// A pad that is held by a finger, the mouse or keys. It lets go whenever it might miss a release.
import { el } from "../core/dom.js";
import { icon } from "../core/icons.js";

const DEAD_ZONE = 0.2; // of the pad's reach, on each axis, so that driving straight is easy
const REACH = 0.36; // of the pad's width: a finger this far from the middle asks for full speed
const KNOB_TRAVEL = 0.26; // of the pad's width
const LETTERS = {
  KeyW: { up: 1 },
  KeyS: { up: -1 },
  KeyA: { left: 1 },
  KeyD: { left: -1 },
  KeyQ: { slide: 1 },
  KeyE: { slide: -1 },
};
const ARROWS = {
  ArrowUp: LETTERS.KeyW,
  ArrowDown: LETTERS.KeyS,
  ArrowLeft: LETTERS.KeyA,
  ArrowRight: LETTERS.KeyD,
};
const MARKS = "M10 3.5l2-2 2 2M10 20.5l2 2 2-2M3.5 10l-2 2 2 2M20.5 10l2 2-2 2";

/** `onChange` is given {up, left, slide}, each from -1 to 1, or null when it is let go. */
export class Stick {
  #knob = el("div", { class: "knob" });
  element = el(
    "div",
    {
      class: "stick",
      role: "application",
      tabIndex: 0,
      "aria-label": "Joystick",
      "aria-description": "Hold the arrow keys, or W, A, S and D, to drive.",
    },
    icon(MARKS),
    this.#knob,
  );
  #onChange;
  #pointer = null; // its id, and the pad's box when it was pressed
  #keys = new Map();

  constructor(onChange) {
    this.#onChange = onChange;
    const pad = this.element;
    pad.onpointerdown = (event) => this.#press(event);
    pad.onpointermove = (event) => this.#drag(event);
    for (const name of ["pointerup", "pointercancel", "lostpointercapture"]) {
      pad.addEventListener(name, (event) => event.pointerId === this.#pointer?.id && this.letGo());
    }
    pad.oncontextmenu = (event) => event.preventDefault();
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => this.#keys.delete(event.code) && this.#followKeys(), true);
    addEventListener("contextmenu", () => this.#keys.size && this.letGo());
    addEventListener("blur", (event) => [window, pad].includes(event.target) && this.letGo(), true);
    addEventListener("pagehide", () => this.letGo());
    document.addEventListener("visibilitychange", () => this.letGo());
  }

  /** It then stays idle until it is pressed anew. */
  letGo() {
    this.#pointer = null;
    this.#keys.clear();
    this.#set(null);
  }

  #press(event) {
    if (this.#pointer || event.button !== 0) return;
    this.element.setPointerCapture(event.pointerId);
    this.#pointer = { id: event.pointerId, box: this.element.getBoundingClientRect() };
    this.#drag(event);
  }

  #drag(event) {
    if (event.pointerId !== this.#pointer?.id) return;
    const { x, y, width } = this.#pointer.box;
    const left = (x + width / 2 - event.clientX) / (REACH * width);
    const up = (y + width / 2 - event.clientY) / (REACH * width);
    const length = Math.max(Math.hypot(left, up), 1);
    this.#set({ up: up / length, left: left / length, slide: 0 });
  }

  #keyDown(event) {
    // A Mac reports no release of a key while Command is down.
    if (event.ctrlKey || event.metaKey || event.altKey) return this.#keys.size && this.letGo();
    const isTyping = event.target.matches?.(
      "textarea, select, input:not([type=range], [type=checkbox])",
    );
    const push = LETTERS[event.code] ?? (event.target === this.element && ARROWS[event.code]);
    if (!push || isTyping) return;
    event.preventDefault();
    if (event.repeat || this.#pointer) return;
    this.#keys.set(event.code, push);
    this.#followKeys();
  }

  #followKeys() {
    if (!this.#keys.size) return this.letGo();
    const pushes = [...this.#keys.values()];
    const sum = (axis) => Math.sign(pushes.reduce((total, each) => total + (each[axis] ?? 0), 0));
    this.#set({ up: sum("up"), left: sum("left"), slide: sum("slide") });
  }

  #set(push) {
    const { up = 0, left = 0, slide = 0 } = push ?? {};
    const travel = (KNOB_TRAVEL * this.element.clientWidth) / Math.max(Math.hypot(left, up), 1);
    this.#knob.style.translate = `${-left * travel}px ${-up * travel}px`;
    this.element.classList.toggle("held", Boolean(push));
    this.#onChange(push && { up: beyondDeadZone(up), left: beyondDeadZone(left), slide });
  }
}

function beyondDeadZone(value) {
  return (Math.sign(value) * Math.max(Math.abs(value) - DEAD_ZONE, 0)) / (1 - DEAD_ZONE);
}
