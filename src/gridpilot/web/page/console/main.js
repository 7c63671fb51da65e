// The console: puts together the map, the robot's state and the controls.
import {
  button,
  el,
  fill,
  hint,
  notify,
  relabel,
  section,
  shortcut,
  toolGroup,
} from "../core/dom.js";
import { icon } from "../core/icons.js";
import { addView, headerActions } from "../core/layout.js";
import { socket } from "../core/socket.js";
import { Stage } from "../core/stage.js";
import { Scene } from "../scene/scene.js";
import { command } from "./commands.js";
import { doctorSection } from "./doctor.js";
import { Joystick } from "./joystick.js";
import { coordinatesSection, poseTools } from "./pose_tools.js";
import { robot } from "./robot.js";
import { StopButton } from "./stop.js";
import { addTasks } from "./tasks.js";

const NOT_LIVE = { kind: "link", title: "Not live", text: "Waiting for the connection." };
const PAUSED = { kind: "paused", title: "Paused", text: "Goals wait until Resume is pressed." };
const SPOILS_THE_PICTURE = ["link", "looking", "driver", "stale"];

export function start() {
  const stage = new Stage({ label: "Map" });
  const scene = new Scene(stage);
  const joystick = new Joystick();
  const stop = new StopButton(() => {
    joystick.letGo();
    stage.pointers.cancel();
  });
  headerActions.prepend(namespaceLabel());
  headerActions.append(pauseButton(), stop.element);
  document.querySelector("header").append(stop.note);
  stage.element.append(banners(stage));
  scene.follow.classList.add("icon-only", "follow");
  scene.follow.title = "Follow the robot";
  stage.zoomButtons.prepend(scene.follow);
  socket.on("complaint", ({ text }) => notify(text, "error"));

  const toolHint = el("p", { class: "hint tool-hint" });
  let lastTool = null;
  const tools = toolGroup("Map tools", poseTools(stage, scene), (chosen) => {
    lastTool?.onLeave?.();
    lastTool = chosen;
    stage.tool = chosen.tool ?? null;
    toolHint.textContent = chosen.hint ?? "";
    chosen.onChoose?.();
  });
  const [panel, dock] = [el("div"), el("div")];
  addTasks({ stage, scene, tools, panel, dock });
  tools.choose("goal");
  addView({
    name: "console",
    title: "Console",
    toolbar: tools.element,
    stage: stage.element,
    dock: [stateLines(scene), toolHint, dock],
    panel: [
      joystick.element,
      el("div", { class: "position" }, scene.position),
      doctorSection(),
      panel,
      coordinatesSection(),
      section("Legend", scene.legend),
    ],
  });
  robot.dispatchEvent(new Event("change"));
}

function whenChanged(show) {
  robot.addEventListener("change", () => show(robot.now));
}

/** Tells the tabs of several robots apart. */
function namespaceLabel() {
  const element = el("span", { class: "namespace", title: "The robot's namespace" });
  whenChanged(({ namespace }) => {
    if (!namespace || namespace === "/") return;
    element.textContent = namespace;
    document.title = `${namespace} · gridpilot console`;
  });
  return element;
}

function pauseButton() {
  const element = button("Pause", () => command(robot.now.paused ? "resume" : "pause"), {
    icon: "pause",
    class: "pause",
    title: "Hold the robot, and keep its goal (P)",
  });
  shortcut("p", (event) => event.repeat || element.click());
  whenChanged(({ paused }) => {
    if (element.classList.contains("primary") === Boolean(paused)) return;
    relabel(element, paused ? "Resume" : "Pause", paused ? "play" : "pause");
    element.classList.toggle("primary", Boolean(paused));
  });
  return element;
}

/** The goal's state, and what to do about it. */
function stateLines(scene) {
  const advice = hint();
  const unknown = el("p", { class: "unknown" }, "The robot's state is not known.");
  whenChanged((now) => {
    advice.textContent = now.advice ?? "";
    scene.status.hidden = scene.position.hidden = !now.driver;
    unknown.hidden = now.driver;
  });
  return el("div", { class: "robot-state" }, scene.status, advice, unknown);
}

/** What is wrong, over the top of the map: so the map never moves under a finger. */
function banners(stage) {
  const element = el("div", { class: "banners", role: "status" });
  let shown = "";
  whenChanged(({ problems, paused }) => {
    const all = robot.isLive ? [...problems, ...(paused ? [PAUSED] : [])] : [NOT_LIVE];
    if (JSON.stringify(all) === shown) return;
    shown = JSON.stringify(all);
    stage.canvas.classList.toggle("old", SPOILS_THE_PICTURE.includes(all[0]?.kind));
    fill(element, all.map(banner));
  });
  return element;
}

function banner({ kind, title, text }) {
  const mark = icon({ paused: "pause", looking: "explore" }[kind] ?? "warning");
  return el("p", { "data-kind": kind }, mark, el("span", {}, el("b", {}, title), " ", text));
}
