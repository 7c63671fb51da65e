// Edits the map's walls. Strokes are a draft of this page's own until they are published.

import { button, el, notify, recall, remember, shortcut } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { colour } from "../core/theme.js";
import { jobQueue, latestOnly } from "../core/turns.js";
import { counted } from "../core/words.js";
import { command } from "./commands.js";

const MOST_POINTS = 5000; // of a stroke
const PUBLISHED = "The edited map is published. Save it to keep it after a restart.";

/** A stroke is {isWall, boxes}. The server says which boxes of cells lie under its points. */
export class WallEditor {
  #stage;
  #scene;
  #state = { reason: "There is no map yet.", layout: "", canUndo: false };
  #draft = { layout: "", strokes: [], ...recall("walls", {}) };
  #drawing = null; // the stroke under the pointer, with its `points`
  #inTurn = jobQueue(); // strokes, undos and publications are done in their order
  #isChosen = false;
  #outlines = new WeakMap(); // by a stroke's boxes
  #words = el("span", { role: "status" });
  #undo = button("Undo", () => this.#inTurn(() => this.#takeBack()), { icon: "undo" });
  #discard = button("Discard", () => this.#inTurn(() => this.#setStrokes([])));
  #publish = button("Publish map", () => this.#inTurn(() => this.#send()), { class: "primary" });
  #buttons = el("div", { class: "row" }, this.#undo, this.#discard, this.#publish);
  controls = el("div", { class: "tool-controls walls", hidden: true }, this.#buttons, this.#words);

  constructor(stage, scene) {
    [this.#stage, this.#scene] = [stage, scene];
    this.tools = [
      this.#tool(true, { name: "wall", label: "Wall", key: "b", hint: "Drag to draw walls." }),
      this.#tool(false, { name: "erase", label: "Erase", key: "x", hint: "Drag to erase walls." }),
    ];
    scene.underlays.unshift((context) => this.#draw(context));
    shortcut("mod+z", this.#undo);
    socket.on("walls", (state) => {
      this.#state = state;
      this.#show();
    });
  }

  /** The draft, unless it was drawn on another map. */
  get #strokes() {
    return this.#draft.layout === this.#state.layout ? this.#draft.strokes : [];
  }

  #tool(isWall, entry) {
    const choose = (isChosen) => {
      this.#isChosen = isChosen;
      this.#show();
    };
    const tool = {
      down: (point) => {
        if (this.#state.reason) return false;
        this.#drawing = { isWall, points: [], boxes: [] };
        tool.move(point);
      },
      move: (point) => {
        const [{ x, y }, { points }] = [this.#scene.toMetres(point), this.#drawing];
        if (points.length < 2 * MOST_POINTS) points.push(x, y);
        this.#preview(this.#drawing);
      },
      up: () => this.#finish(this.#drawing),
      tap: () => notify(this.#state.reason, "error"),
      cancel: () => this.#drop(this.#drawing),
    };
    const hooks = { onChoose: () => choose(true), onLeave: () => choose(false) };
    return { ...entry, icon: entry.name, title: entry.hint.slice(0, -1), tool, ...hooks };
  }

  async #askBoxes(stroke) {
    const { isWall, points } = stroke;
    const fields = { isWall, points: Float64Array.from(points), layout: this.#state.layout };
    stroke.boxes = (await socket.request("wall_stroke", fields)).boxes;
    this.#stage.redraw();
  }

  #preview = latestOnly((stroke) => this.#askBoxes(stroke).catch(() => {})); // `finish` complains

  #finish(stroke) {
    this.#inTurn(async () => {
      await this.#askBoxes(stroke).finally(() => this.#drop(stroke));
      const { isWall, boxes } = stroke;
      if (boxes.length) this.#setStrokes([...this.#strokes, { isWall, boxes: [...boxes] }]);
    });
  }

  #drop(stroke) {
    if (this.#drawing === stroke) this.#drawing = null;
    this.#stage.redraw();
  }

  async #send() {
    const strokes = this.#strokes.map((each) => ({ ...each, boxes: Int32Array.from(each.boxes) }));
    const { cells } = await command("publish_walls", { layout: this.#state.layout, strokes });
    this.#setStrokes([]);
    notify(cells ? PUBLISHED : "That changes nothing on the map.");
  }

  async #takeBack() {
    if (this.#strokes.length) return this.#setStrokes(this.#strokes.slice(0, -1));
    await command("undo_walls", { layout: this.#state.layout });
    notify("The last published edit is undone, and the map is published again.");
  }

  #setStrokes(strokes) {
    this.#draft = { layout: this.#state.layout, strokes };
    remember("walls", this.#draft);
    this.#show();
  }

  #show() {
    const [count, { reason, canUndo }] = [this.#strokes.length, this.#state];
    this.controls.hidden = !(this.#isChosen || count);
    this.#buttons.hidden = Boolean(reason);
    this.#undo.disabled = !(count || canUndo);
    this.#discard.disabled = this.#publish.disabled = !count;
    const draft = count
      ? `${counted(count, "edit")} not yet published.`
      : "The robot has this map.";
    this.#words.textContent = reason || draft;
    this.#words.className = reason || count ? "hint caution" : "hint";
    this.#stage.redraw();
  }

  /** A draft looks as it will on the map, but has a coloured edge. */
  #draw(context) {
    const { map, pixel } = this.#scene;
    if (!map) return;
    const corner = this.#scene.toWorld(map.centre(-0.5, -0.5));
    context.translate(corner.x, corner.y);
    context.rotate(-map.origin.yaw);
    context.scale(map.resolution, map.resolution);
    Object.assign(context, {
      strokeStyle: colour("path"),
      lineWidth: (4 * pixel) / map.resolution,
    });
    for (const { isWall, boxes } of [...this.#strokes, this.#drawing].filter(Boolean)) {
      context.fillStyle = colour(isWall ? "wall" : "floor");
      context.stroke(this.#outline(boxes));
      context.fill(this.#outline(boxes));
    }
  }

  #outline(boxes) {
    if (!this.#outlines.has(boxes)) {
      const path = new Path2D();
      for (let at = 0; at < boxes.length; at += 4) {
        const [top, left, bottom, right] = boxes.slice(at, at + 4);
        path.rect(left, top, right - left, bottom - top);
      }
      this.#outlines.set(boxes, path);
    }
    return this.#outlines.get(boxes);
  }
}
