// The Drive view: a simulated robot in the page's maze. web/workbench/drives.py runs it.

import { button, el, field, relabel, section, select, shortcut } from "../core/dom.js";
import { addView } from "../core/layout.js";
import { socket } from "../core/socket.js";
import { Stage } from "../core/stage.js";
import { jobQueue } from "../core/turns.js";
import { Scene } from "../scene/scene.js";
import { Choices } from "./choices.js";
import { Readout } from "./readout.js";
import { DriveTools } from "./tools.js";

const SPEEDS = [...[0.25, 0.5, 1, 2, 5, 10].map((n) => [n, `${n}×`]), [1000, "Fastest"]];
const PLAY = { running: "Pause", paused: "Resume", finished: "Drive again" };

export function addDriveView(editor) {
  const drive = new Drive(editor);
  addView({ name: "drive", title: "Drive", ...drive.parts, show: drive.show, hide: drive.hide });
}

class Drive {
  #editor;
  #stage = new Stage({ label: "The robot's world" });
  #scene = new Scene(this.#stage);
  #choices = new Choices(() => this.#restart());
  #readout = new Readout(this.#scene);
  #tools;
  #play = button("Start driving", () => this.#onPlay(), { icon: "play", class: "primary" });
  #speed = select(SPEEDS, 1, () => this.#sendSpeed());
  #phase = "unready";
  #isShown = false;
  #isStale = true; // the server's drive is not of this maze and these choices
  #inTurn = jobQueue();
  #layout = "";

  constructor(editor) {
    this.#editor = editor;
    this.#tools = new DriveTools(editor, this.#stage, this.#scene);
    const restart = button("Restart", () => this.#restart(), { icon: "restart" });
    shortcut("space", this.#play);
    shortcut("r", restart);
    const controls = [this.#play, restart, field("Speed", this.#speed)];
    const scene = this.#scene;
    this.parts = {
      toolbar: this.#tools.element,
      stage: this.#stage.element,
      dock: [el("div", { class: "drive-controls" }, controls), this.#readout.element],
      panel: [
        this.#choices.element,
        this.#readout.report,
        section("Key", scene.legend, scene.position),
        editor.panel,
      ],
    };
    editor.maze.addEventListener("change", () => this.#restart());
    socket.on("drive", (progress) => this.#showProgress(progress));
    scene.addEventListener("change", () => this.#fitNewWorld());
    this.#showProgress({ phase: "unready" });
  }

  show = () => {
    this.#isShown = true;
    this.#catchUp();
  };

  /** A drive that nobody sees waits for them. */
  hide = () => {
    this.#isShown = false;
    if (this.#phase === "running") socket.request("drive.pause").catch(() => {});
  };

  /** The server is asked only while this view is shown, so that drawing a maze stays quick. */
  #restart() {
    this.#isStale = true;
    return this.#catchUp();
  }

  #catchUp() {
    return this.#inTurn(() => this.#prepare());
  }

  async #prepare() {
    const { maze } = this.#editor;
    if (!(this.#isStale && this.#isShown && maze.isReady && socket.isLive)) return;
    this.#isStale = false;
    try {
      const choices = await this.#choices.read();
      const [robot] = await Promise.all([
        socket.request("drive.prepare", choices),
        this.#sendSpeed(),
      ]);
      this.#choices.describe(robot, maze);
      this.#readout.describe(robot);
    } catch (error) {
      this.#isStale = true;
      if (!error.isLost) throw error;
    }
  }

  async #onPlay() {
    if (this.#phase === "running") return socket.request("drive.pause");
    await (this.#phase === "finished" ? this.#restart() : this.#catchUp());
    await socket.request("drive.play");
  }

  #sendSpeed() {
    return socket.request("drive.speed", { speed: Number(this.#speed.value) });
  }

  #showProgress(progress) {
    const { phase } = progress;
    if (phase !== this.#phase) {
      relabel(this.#play, PLAY[phase] ?? "Start driving", phase === "running" ? "pause" : "play");
    }
    this.#phase = phase;
    this.#play.disabled = phase === "unready";
    this.#tools.phase = phase;
    this.#readout.show(progress);
  }

  /** Another maze or another scale is shown whole; a restart keeps the user's view. */
  #fitNewWorld() {
    const grid = this.#scene.parts.world ?? this.#scene.map;
    const layout = grid && JSON.stringify([grid.rows, grid.cols, grid.resolution, grid.origin]);
    if (!layout || layout === this.#layout) return;
    this.#layout = layout;
    this.#scene.fit();
  }
}
