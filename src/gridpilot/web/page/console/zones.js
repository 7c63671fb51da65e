// Keep-out and slow zones: their tools, and their list in the panel.
import { button, el, fill, hint, iconButton, notify, row, section, select } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { counted } from "../core/words.js";
import { command } from "./commands.js";
import { fetchFile, item, Removed, refill, withOptions } from "./task_parts.js";
import { drawZone, sizeOf, ZoneTool } from "./zone_tool.js";

const SPEEDS = [10, 20, 30, 40, 50, 60, 70, 80, 90].map((each) => [each, `${each} %`]);
const NONE = "No zones yet. Draw one with the Keep-out or the Slow zone tool.";
const KEPT = "The robot keeps these zones for this map. They hold after a restart too.";
const NOT_KEPT =
  "To have these zones in the next run too, download them for `--keepout` and `--speed-zones`.";

export class Zones {
  #zones = [];
  #list = el("ul", { class: "items", tabIndex: -1, "aria-label": "Zones" });
  #removed = new Removed();
  #earlier = el("div", { class: "stack" });
  #note = hint();
  #download = row(
    button("Download zones", () => fetchFile("download_zones"), { icon: "download" }),
  );
  #speed = select(SPEEDS, 30, null, { "aria-label": "Speed limit" });
  #stage;

  controls = el(
    "label",
    { class: "tool-controls", hidden: true },
    "Speed limit",
    this.#speed,
    hint("of the top speed"),
  );

  constructor(stage, scene) {
    this.#stage = stage;
    const [keepOut, slow] = [() => 0, () => Number(this.#speed.value)].map(
      (percent) => new ZoneTool(stage, scene, percent, add),
    );
    const showSpeed = (isShown) => {
      this.controls.hidden = !isShown;
      slow.cancel();
    };
    this.tools = [
      {
        name: "keepout",
        label: "Keep-out",
        icon: "keepout",
        key: "k",
        title: "Draw a keep-out zone",
        hint: "Drag over floor that the robot must stay off, or tap two corners.",
        tool: keepOut,
        onLeave: () => keepOut.cancel(),
      },
      {
        name: "slow",
        label: "Slow zone",
        icon: "slow",
        key: "o",
        title: "Draw a slow zone",
        hint: "Drag over floor where the robot must go slowly, or tap two corners.",
        tool: slow,
        onChoose: () => showSpeed(true),
        onLeave: () => showSpeed(false),
      },
    ];
    scene.underlays.push((context) => {
      for (const zone of this.#zones) {
        drawZone(context, scene, zone, zone.name + (zone.percent ? `: ${zone.percent} %` : ""));
      }
    });
    const removed = this.#removed.element;
    this.element = section("Zones", this.#list, removed, this.#earlier, this.#note, this.#download);
    socket.on("zones", (news) => this.#take(news));
    this.#take({ zones: [] });
  }

  #take({ zones, keepoutSource, speedSource, earlier, problem, areKept }) {
    this.#zones = zones;
    const given = [givenRow("Keep-out mask", keepoutSource), givenRow("Speed mask", speedSource)];
    const rows = [...given.filter(Boolean), ...zones.map((zone) => this.#row(zone))];
    refill(this.#list, rows.length ? rows : el("li", { class: "hint" }, NONE));
    this.#download.hidden = !rows.length;
    fill(this.#note, problem || (zones.length > 0 && (areKept ? KEPT : withOptions(NOT_KEPT))));
    this.#note.classList.toggle("caution", Boolean(problem));
    const offer = `Not in force: ${counted(earlier, "zone")} drawn earlier, on another map.`;
    const restore = row(button("Use them on this map", () => command("restore_zones")));
    fill(this.#earlier, earlier > 0 && [el("p", { class: "hint caution" }, offer), restore]);
    this.#stage.redraw();
  }

  #row(zone) {
    const { name, left, bottom, right, top, percent } = zone;
    const remove = async () => {
      await command("remove_zone", { name });
      this.#removed.offer(name, () => add(zone));
    };
    const middle = [(left + right) / 2, (bottom + top) / 2].map((each) => each.toFixed(2));
    const detail = `${percent ? `${percent} %, ` : ""}${sizeOf(zone)} at ${middle.join(", ")}`;
    return item(name, detail, iconButton(`Remove ${name}`, "trash", remove));
  }
}

async function add({ left: x0, bottom: y0, right: x1, top: y1, percent }) {
  const { name, note } = await command("add_zone", { x0, y0, x1, y1, percent: percent || null });
  notify(`${name} is in force. ${note}`.trim(), note ? "error" : "info");
}

/** `source` is a file's name, "" for another publisher, or null if there is no such mask. */
function givenRow(name, source) {
  if (typeof source !== "string") return null;
  return item(name, `From ${source || "another node"}. It cannot be removed here.`);
}
