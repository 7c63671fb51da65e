// The controls for one search's settings. Only those that its algorithm takes are shown.
import { checkbox, el, field, select } from "../core/dom.js";
import { capitalised } from "../core/words.js";

const DEFAULTS = {
  algorithm: "bfs",
  moves: "auto",
  order: "NESW",
  seed: 0,
  heuristic: "auto",
  weight: 1,
  cycle_check: "visited",
  allow_unknown: false,
};
const MOVES = { 4: "4 (straight)", 8: "8 (diagonal)", knight: "Knight" };
const CYCLE_CHECKS = {
  visited: "Any visited cell",
  path: "Cells on the path",
  frontier: "Path or frontier",
  promote: "Path; promote in frontier",
};
const ORDERS = [...permutations("NESW"), "random"];

function permutations(letters) {
  if (!letters) return [""];
  return [...letters].flatMap((first) =>
    permutations(letters.replace(first, "")).map((rest) => first + rest),
  );
}

/** Settings from an earlier visit, with a default for each that this server would not take. */
export function checkedSettings(settings, choices) {
  const allowed = {
    algorithm: choices.algorithms.map(({ name }) => name),
    moves: Object.keys(MOVES),
    order: ORDERS,
    heuristic: choices.heuristics,
    cycle_check: choices.cycle_checks,
  };
  const checked = ([name, usual]) => {
    const value = settings?.[name];
    const isGood = allowed[name]?.includes(value) ?? typeof value === typeof usual;
    return [name, isGood ? value : usual];
  };
  return Object.fromEntries(Object.entries(DEFAULTS).map(checked));
}

export class Form {
  #search;
  #choices;
  #fields;

  /** `onChange` is called once `search.settings` has changed. */
  constructor(search, choices, onChange) {
    [this.#search, this.#choices] = [search, choices];
    const set = (name) => (value) => {
      search.settings[name] = value;
      if (value === "jps") search.settings.moves = "auto"; // it needs its diagonals
      onChange();
    };
    const menu = (name, label, pairs) => field(label, select(pairs, null, set(name)));
    const number = (name, label, properties) => {
      const input = el("input", { type: "number", min: 0, ...properties });
      input.oninput = () => Number.isFinite(input.valueAsNumber) && set(name)(input.valueAsNumber);
      input.onblur = () => this.show();
      return field(label, input);
    };
    const named = (names, titles = {}) => names.map((it) => [it, titles[it] ?? capitalised(it)]);
    const algorithms = choices.algorithms.map(({ name, title }) => [name, title]);
    this.#fields = {
      algorithm: menu("algorithm", "Algorithm", algorithms),
      moves: menu("moves", "Moves", Object.entries(MOVES)),
      order: menu("order", "Order", named(ORDERS)),
      seed: number("seed", "Seed", { step: 1 }),
      heuristic: menu("heuristic", "Heuristic", named(choices.heuristics, { auto: "Automatic" })),
      weight: number("weight", "Weight", { step: "any" }),
      cycle_check: menu("cycle_check", "Cycle check", named(choices.cycle_checks, CYCLE_CHECKS)),
      allow_unknown: checkbox("Cross unknown cells", false, set("allow_unknown")),
    };
    const { algorithm, allow_unknown, ...others } = this.#fields;
    this.element = el("div", { class: "search-form" }, algorithm, Object.values(others));
    this.element.append(allow_unknown);
  }

  /** Brings the controls into line with the settings and the maze. */
  show(hasUnknown = !this.#fields.allow_unknown.hidden) {
    const { settings, maze } = this.#search;
    const { takes } = this.#choices.algorithms.find(({ name }) => name === settings.algorithm);
    const usualMoves = settings.algorithm === "jps" ? "8" : "4";
    const moves = maze.thinWalls ? "4" : settings.moves.replace("auto", usualMoves);
    const isRelevant = { seed: settings.order === "random", allow_unknown: hasUnknown };
    for (const [name, value] of Object.entries({ ...settings, moves })) {
      const { control } = this.#fields[name];
      const isTaken = name === "algorithm" || takes.includes(name);
      this.#fields[name].hidden = !isTaken || isRelevant[name] === false;
      if (control.type === "checkbox") control.checked = value;
      else if (control.type !== "number" || control !== document.activeElement) {
        control.value = value;
      }
    }
    // Between posts and walls there are no diagonals.
    for (const option of this.#fields.moves.control.options) {
      option.disabled = maze.thinWalls && option.value !== "4";
    }
  }
}
