// The Stop button. It is the one command that is kept until it can be sent.
import { button, el, shortcut } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { robot } from "./robot.js";

const SLOW_AFTER = 700; // ms without a reply
const SHOWN_FOR = 5000; // ms, for a stop that has been confirmed
const NOTES = {
  sent: "Stopping…",
  unsent: "Stop has not been sent: there is no connection. It will be sent once there is one.",
  unanswered: "Stop is not confirmed: the robot's driver has not answered.",
  confirmed: "Stopped. The robot has confirmed it.",
};

/** `onStop` is called at each press, and when another page has pressed it. */
export class StopButton {
  element = button("Stop", () => this.press(), {
    icon: "stop",
    class: "danger stop",
    title: "Stop the robot, and drop its goal (Esc)",
    "aria-keyshortcuts": "Escape Space",
  });
  note = el("p", { class: "stop-note", role: "alert" });
  #onStop;
  #unsent = null; // stands for the last press, until the server has it
  #own = 0; // the server's number for this page's last press
  #seen = null; // the last report that has been shown
  #timer = 0;

  constructor(onStop) {
    this.#onStop = onStop;
    // A click needs the finger to lift, and never comes while another finger holds the joystick.
    this.element.onpointerdown = () => this.press();
    this.element.onclick = (event) => event.detail || this.press(); // a key's click has no detail
    const onKey = (event) => event.key === "Escape" && !event.repeat && this.press();
    addEventListener("keydown", onKey, { capture: true });
    shortcut("space", (event) => event.repeat || this.press());
    socket.on("open", () => {
      [this.#seen, this.#own] = [null, 0];
    });
    socket.on("live", () => this.#unsent && this.#send());
    robot.addEventListener("change", () => this.#update());
  }

  press() {
    this.#unsent = {};
    this.#send();
    this.#onStop();
  }

  async #send() {
    const press = this.#unsent;
    this.#show("sent");
    this.#timer = setTimeout(() => this.#show("unsent"), SLOW_AFTER);
    try {
      const { count, clock } = await socket.request("stop");
      robot.hear(clock);
      if (press !== this.#unsent) return;
      [this.#unsent, this.#own] = [null, count];
      this.#show("sent");
      this.#update();
    } catch {
      if (this.#unsent) this.#show("unsent");
    }
  }

  #update() {
    const [report, seen] = [robot.now.stop, this.#seen];
    if (!report || this.#unsent || report.count < this.#own) return;
    this.#seen = report;
    const isOwn = this.#own > 0 && report.count === this.#own;
    // A stop from before this page came matters only if it is still waiting.
    if (!seen && !isOwn) return this.#show(report.state === "confirmed" ? "" : report.state);
    if (seen?.count === report.count && seen.state === report.state) return;
    if (!isOwn && seen.count !== report.count) this.#onStop();
    this.#show(report.state);
  }

  #show(state) {
    clearTimeout(this.#timer);
    this.note.textContent = NOTES[state] ?? "";
    this.note.dataset.state = state;
    if (state === "confirmed") {
      this.#timer = setTimeout(() => this.#show(""), SHOWN_FOR);
    }
  }
}
