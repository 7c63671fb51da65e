// Sending a goal and setting the pose: on the map, or by typing numbers.
import { button, el, field, form, notify, row, section } from "../core/dom.js";
import { drawGoal, drawRobot } from "../scene/marks.js";
import { command } from "./commands.js";
import { robot } from "./robot.js";

const LEAST_DRAG = 14; // px; a shorter one is a tap, which names no heading

/** The place {x, y} with the heading of a drag from it to `to`. `pixel` is in metres too. */
export function draggedPose({ x, y }, to, pixel) {
  const isDrag = Math.hypot(to.x - x, to.y - y) > LEAST_DRAG * pixel;
  return { x, y, yaw: isDrag ? Math.atan2(to.y - y, to.x - x) : null };
}

/** A stage's tool. A tap gives a place, and a drag from it the heading too. */
class PoseTool {
  #stage;
  #scene;
  #name;
  #pose = null; // that is being dragged out

  constructor(stage, scene, name, draw) {
    [this.#stage, this.#scene, this.#name] = [stage, scene, name];
    stage.layers.push((context) => this.#pose && draw(context, scene, this.#pose));
  }

  /** A drag that starts where no robot can stand moves the view. */
  down(point) {
    const place = this.#scene.toMetres(point);
    if (!this.#isOnMap(place) || this.#scene.map.isWall(place)) return false;
    this.#show({ ...place, yaw: null });
  }

  move(point) {
    this.#show(draggedPose(this.#pose, this.#scene.toMetres(point), this.#stage.pixel));
  }

  up(point) {
    this.move(point);
    command(this.#name, this.#pose);
    this.cancel();
  }

  tap(point) {
    const place = this.#scene.toMetres(point);
    if (this.#isOnMap(place)) command(this.#name, place);
    else notify(this.#scene.map ? "That is off the map." : "There is no map yet.", "error");
  }

  cancel() {
    this.#show(null);
  }

  /** A robot that is making its map can be sent beyond it. */
  #isOnMap(place) {
    const { map } = this.#scene;
    return Boolean(map && (robot.now.mapping || map.cellAt(place)));
  }

  #show(pose) {
    this.#pose = pose;
    this.#stage.redraw();
  }
}

/** For `toolGroup`. Each has its `tool` for the stage, and a `hint` that is shown with it. */
export function poseTools(stage, scene) {
  const drawGhost = (context, scene, pose) => {
    const yaw = pose.yaw ?? scene.parts.robot?.yaw ?? 0;
    drawRobot(context, scene, { ...pose, yaw }, { ghost: true });
  };
  return [
    {
      name: "goal",
      label: "Goal",
      icon: "goal",
      key: "g",
      hint: "Tap to send a goal. Drag to give its heading too.",
      tool: new PoseTool(stage, scene, "goal", drawGoal),
    },
    {
      name: "pose",
      label: "Set pose",
      icon: "pose",
      key: "i",
      hint: "Press where the robot stands, and drag the way it faces.",
      tool: new PoseTool(stage, scene, "pose", drawGhost),
    },
    {
      name: "pan",
      label: "Pan",
      icon: "move",
      key: "m",
      hint: "Drag to move the view.",
      tool: null,
    },
  ];
}

export function coordinatesSection() {
  const number = (properties) => el("input", { type: "number", step: "any", ...properties });
  const [x, y] = [number({ required: true }), number({ required: true })];
  const heading = number({ min: -360, max: 360, placeholder: "any" });
  function send(name) {
    if (!element.reportValidity()) return;
    const yaw = heading.value === "" ? null : (heading.valueAsNumber * Math.PI) / 180;
    command(name, { x: x.valueAsNumber, y: y.valueAsNumber, yaw });
  }
  const element = form(
    { class: "stack" },
    () => send("goal"),
    row(field("x, m", x), field("y, m", y), field("Heading, °", heading)),
    row(
      button("Drive there", null, { type: "submit" }),
      button("It stands there", () => send("pose")),
    ),
  );
  return Object.assign(section("Coordinates", element), { open: false });
}
