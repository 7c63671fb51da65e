// Draws the places on the map, and adds one by a tap or a drag.
import { button, form, notify } from "../core/dom.js";
import { colour } from "../core/theme.js";
import { inPixelsAt } from "../scene/marks.js";
import { command } from "./commands.js";
import { nameInput } from "./places.js";
import { draggedPose } from "./pose_tools.js";
import { drawLabel } from "./task_parts.js";

const PIN = new Path2D(
  "M0 0L-6-10a7.5 7.5 0 1 1 12 0zM-2.5-14.5a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0",
);
const HEADING = new Path2D("M0 0h18m-5-4l5 4-5 4");

/** A stage's tool. The spot that it picks becomes a place once that is named and saved. */
export class PlaceTool {
  #stage;
  #scene;
  #places;
  #spot = null; // {x, y, yaw}
  #name = nameInput({ "aria-label": "Name of the new place" });
  #save = button("Save place", null, { type: "submit", class: "primary", disabled: true });
  controls = form(
    { class: "tool-controls", hidden: true },
    () => this.#spot && this.#add(),
    this.#name,
    this.#save,
  );

  /** For `toolGroup`. */
  entry = {
    name: "place",
    label: "Place",
    icon: "place",
    key: "l",
    title: "Add a named place",
    hint: "Tap a spot, or drag to give its heading too. Then name it.",
    tool: this,
    onChoose: () => this.#open(true),
    onLeave: () => this.#open(false),
  };

  constructor(stage, scene, places) {
    [this.#stage, this.#scene, this.#places] = [stage, scene, places];
    scene.underlays.push((context) => {
      for (const place of places.all) drawPlace(context, scene, place, "start");
    });
    scene.addToLegend("place", "Named place");
    stage.layers.push((context) => {
      for (const place of places.all) drawName(context, scene, place, place.name);
      if (!this.#spot) return;
      drawPlace(context, scene, this.#spot, "accent");
      drawName(context, scene, this.#spot, this.#chosenName);
    });
    places.addEventListener("change", () => {
      this.#name.placeholder = places.unusedName;
      stage.redraw();
    });
    this.#name.oninput = () => stage.redraw();
  }

  /** Starts with this name, and brings the map into view. */
  suggest(name) {
    this.#name.value = name;
    this.#stage.canvas.focus({ preventScroll: true });
    this.#stage.element.scrollIntoView({ block: "center" });
  }

  down(point) {
    const { map } = this.#scene;
    const spot = this.#scene.toMetres(point);
    if (!map || map.isWall(spot)) return false;
    this.#pick({ ...spot, yaw: null });
  }

  move(point) {
    this.#pick(draggedPose(this.#spot, this.#scene.toMetres(point), this.#stage.pixel));
  }

  up(point) {
    this.move(point);
    this.#name.focus({ preventScroll: true });
  }

  tap() {
    notify(this.#scene.map ? "That spot is in a wall." : "There is no map yet.", "error");
  }

  cancel() {
    this.#pick(null);
  }

  get #chosenName() {
    return this.#name.value.trim() || this.#places.unusedName;
  }

  async #add() {
    const { name } = await command("add_place", { ...this.#spot, name: this.#chosenName });
    notify(`Added ${name}.`);
    this.#name.value = "";
    this.#stage.canvas.focus({ preventScroll: true });
    this.#pick(null);
  }

  #open(isOpen) {
    this.controls.hidden = !isOpen;
    this.#pick(null);
  }

  #pick(spot) {
    this.#spot = spot;
    this.#save.disabled = !spot;
    this.#stage.redraw();
  }
}

function drawName(context, scene, position, name) {
  inPixelsAt(context, scene, position, () => drawLabel(context, name, 0, -27, "center"));
}

function drawPlace(context, scene, place, ink) {
  inPixelsAt(context, scene, place, () => {
    const heading = new Path2D();
    if (place.yaw !== null) {
      heading.addPath(HEADING, new DOMMatrix().rotate((-place.yaw * 180) / Math.PI));
    }
    Object.assign(context, { strokeStyle: colour("floor"), lineWidth: 4, lineJoin: "round" });
    context.stroke(PIN);
    context.stroke(heading);
    Object.assign(context, { strokeStyle: colour(ink), fillStyle: colour(ink), lineWidth: 2 });
    context.stroke(heading);
    context.fill(PIN, "evenodd");
  });
}
