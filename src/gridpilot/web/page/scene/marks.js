// How the things in a scene are drawn. Positions are in metres. Each has a shape of its own.
import { colour } from "../core/theme.js";

const SMALLEST_ROBOT = 7; // px of radius, below which it is drawn larger than life
const ARROWHEAD = new Path2D("M.75 0L-.45.5-.2 0-.45-.5z"); // in radii
const LINE = { stroke: "text", width: 2 };
const GOAL_COLOURS = { arrived: "start", cancelled: "muted", failed: "danger" };

/** A disc with an arrowhead. A `ghost` is a dashed outline; one that is not `sure` is hollow. */
export function drawRobot(context, scene, pose, { ghost = false, sure = true } = {}) {
  inPixelsAt(context, scene, pose, () => {
    const radius = robotRadius(scene);
    const isSolid = sure && !ghost;
    const body = circle(radius);
    if (!ghost) paint(context, body, { fill: isSolid ? "robot" : "floor", stroke: "floor" });
    if (ghost) context.setLineDash([4, 3]);
    if (!isSolid) paint(context, body, { stroke: ghost ? "text" : "robot", width: 2 });
    context.setLineDash([]);
    if (!sure) {
      Object.assign(context, { font: "bold 15px sans-serif", fillStyle: colour("robot") });
      context.fillText("?", radius + 2, -radius);
    }
    context.rotate(-(pose.yaw ?? 0));
    if (ghost) return paint(context, new Path2D(`M${0.8 * radius} 0h${0.2 * radius + 7}`), LINE);
    context.scale(radius, radius);
    paint(context, ARROWHEAD, { fill: isSolid ? "#ffffff" : "robot" });
  });
}

/** A ring that the robot fills when it arrives, with an arrow if the goal has a heading. */
export function drawGoal(context, scene, goal, state = "") {
  inPixelsAt(context, scene, goal, () => {
    const radius = robotRadius(scene) + 4;
    const [shape, ink] = [circle(radius), GOAL_COLOURS[state] ?? "goal"];
    if (state === "failed") shape.addPath(new Path2D("M-4-4l8 8M4-4l-8 8"));
    if (typeof goal.yaw === "number") {
      const arrow = new Path2D(`M${radius} 0h13m-6-5l6 5-6 5`);
      shape.addPath(arrow, new DOMMatrix().rotate((-goal.yaw * 180) / Math.PI));
    }
    paint(context, shape, { stroke: "floor", width: 6 });
    paint(context, shape, { stroke: ink, width: 3 });
    if (state !== "failed") paint(context, circle(3), { fill: ink });
  });
}

/** Where the robot may be: two standard deviations each way. */
export function drawCovariance(context, scene, pose, { major, minor, yaw }) {
  inPixelsAt(context, scene, pose, () => {
    const ellipse = new Path2D();
    const [long, short] = [major, minor].map((metres) => Math.min((2 * metres) / scene.pixel, 1e5));
    ellipse.ellipse(0, 0, long, short, -yaw, 0, 2 * Math.PI);
    paint(context, ellipse, { stroke: "text", width: 1 });
    context.globalAlpha = 0.15;
    paint(context, ellipse, { fill: "text" });
  });
}

/** Squares or dots of a fixed size on the screen. */
export function drawSpots(context, scene, points, { ink, pixels, isRound }) {
  const half = (pixels * scene.pixel) / 2;
  context.fillStyle = colour(ink);
  for (const point of points) {
    const { x, y } = scene.toWorld(point);
    context.beginPath();
    if (isRound) context.arc(x, y, half, 0, 2 * Math.PI);
    else context.rect(x - half, y - half, 2 * half, 2 * half);
    context.fill();
  }
}

/** A line of a fixed width. Points that are within a pixel of the last are left out. */
export function drawLine(context, scene, points, { ink, pixels }) {
  const { pixel } = scene;
  let last = null;
  context.beginPath();
  for (const point of points) {
    const next = scene.toWorld(point);
    if (last && Math.abs(next.x - last.x) + Math.abs(next.y - last.y) < pixel) continue;
    context.lineTo(next.x, next.y);
    last = next;
  }
  const style = { strokeStyle: colour(ink), lineWidth: pixels * pixel };
  Object.assign(context, style, { lineJoin: "round", lineCap: "round" });
  context.stroke();
}

/** A bar of a round length, in the stage's bottom left corner. */
export function drawScaleBar(context, { pixel, view }) {
  const most = 110 * pixel;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = [5, 2, 1].find((step) => step * power <= most) * power;
  const text = metres < 1 ? `${Number((100 * metres).toPrecision(1))} cm` : `${metres} m`;
  const width = metres / pixel;
  context.translate(view.x, view.y + view.height);
  context.scale(pixel, pixel);
  context.font = "12px system-ui, sans-serif";
  const plate = new Path2D();
  plate.rect(8, -30, width + context.measureText(text).width + 22, 22);
  context.globalAlpha = 0.9;
  paint(context, plate, { fill: "surface" });
  context.globalAlpha = 1;
  paint(context, new Path2D(`M16-22v6h${width}v-6`), { stroke: "text", width: 1.5 });
  context.fillStyle = colour("text");
  context.fillText(text, width + 22, -15);
}

function robotRadius(scene) {
  return Math.max((scene.parts.radius ?? 0) / scene.pixel, SMALLEST_ROBOT);
}

/** Calls `draw` with (0, 0) at a position in metres, and CSS pixels as the unit. */
export function inPixelsAt(context, scene, position, draw) {
  const { x, y } = scene.toWorld(position);
  context.save();
  context.translate(x, y);
  context.scale(scene.pixel, scene.pixel);
  draw();
  context.restore();
}

function circle(radius) {
  const path = new Path2D();
  path.arc(0, 0, radius, 0, 2 * Math.PI);
  return path;
}

function paint(context, path, { fill, stroke, width = 1.5 }) {
  if (fill) {
    context.fillStyle = colour(fill);
    context.fill(path);
  }
  if (stroke) {
    Object.assign(context, { strokeStyle: colour(stroke), lineWidth: width, lineJoin: "round" });
    context.stroke(path);
  }
}
