// The part of the panel in which a robot and its task are chosen.
import {
  el,
  field,
  hint,
  recall,
  remember,
  row,
  section,
  select,
  setChoices,
} from "../core/dom.js";
import { socket } from "../core/socket.js";

const FLAWS = [
  ["ideal", "Ideal"],
  ["realistic", "Realistic"],
];
const MISSIONS = [
  ["known", "With a map"],
  ["unknown", "Without a map"],
  ["explore", "Without a map: explore it all first"],
  ["race", "Without a map: find the best route, then race"],
];
const ABOUT_FLAWS = {
  ideal: "Its wheels and its lidar are exact.",
  realistic: "Its odometry drifts, its wheels answer late, and its lidar is noisy.",
};

export class Choices {
  #menus;
  #areListed = false;
  #about = hint();
  #command = el("code");

  constructor(onChange) {
    const menu = (choices) =>
      select(choices, null, () => {
        remember("drive", { ...recall("drive", {}), ...this.#values });
        onChange();
      });
    const menus = { robot: menu([]), algorithm: menu([]), flaws: menu(FLAWS) };
    this.#menus = { ...menus, mission: menu(MISSIONS) };
    this.element = section(
      "Robot",
      row(field("Robot", menus.robot), field("Sensors and wheels", menus.flaws)),
      row(field("Map", this.#menus.mission), field("Algorithm", menus.algorithm)),
      this.#about,
      hint("In a terminal: ", this.#command),
    );
    socket.on("open", () => {
      this.#areListed = false; // it may be another server
    });
  }

  /** The fields of "drive.prepare". */
  async read() {
    if (!this.#areListed) this.#list(await socket.request("drive.choices"));
    const { flaws, ...others } = this.#values;
    return { ...others, realistic: flaws === "realistic" };
  }

  /** Takes the reply to "drive.prepare". */
  describe({ radius, topSpeed, lidarRange, cell }, maze) {
    const { robot, algorithm, flaws, mission } = this.#values;
    const sentences = [
      radius && `${length(2 * radius)} across, up to ${topSpeed} m/s,`,
      radius && `with a lidar that sees ${length(lidarRange)}.`,
      ABOUT_FLAWS[flaws],
      cell && `For it, a cell of the maze is ${length(cell)}.`,
      radius && !maze.start && "No start is marked, so it begins as near to 0,0 as it fits.",
      maze.costs && "It drives over terrain as over plain floor.",
    ];
    this.#about.textContent = sentences.filter(Boolean).join(" ");
    const words = [`gridpilot drive MAP --robot ${robot} --algorithm ${algorithm} --lidar`];
    if (flaws === "realistic") words.push("--realistic");
    if (mission !== "known") words.push(`--${mission}`);
    this.#command.textContent = words.join(" ");
  }

  get #values() {
    return Object.fromEntries(Object.entries(this.#menus).map(([name, m]) => [name, m.value]));
  }

  /** The last visit's choices hold, except where the command line now gives another. */
  #list({ robots, algorithms, given }) {
    const last = recall("drive", {});
    const isNew = JSON.stringify(given) !== JSON.stringify(last.given);
    const chosen = { ...last, ...(isNew && given), given };
    const lists = { robot: robots, algorithm: algorithms, flaws: FLAWS, mission: MISSIONS };
    for (const [name, menu] of Object.entries(this.#menus)) {
      setChoices(menu, lists[name], chosen[name]);
    }
    remember("drive", chosen);
    this.#areListed = true;
  }
}

function length(metres) {
  return metres < 1 ? `${Number((100 * metres).toPrecision(3))} cm` : `${metres} m`;
}
