// What the colours and marks of the searches mean. It names only what they can show.
import { el, fill, legendItem } from "../core/dom.js";
import { INK } from "./overlay.js";

export class Legend {
  element = el("ul", { class: "legend search-legend", "aria-label": "Legend" });
  #shown = "";

  show(searches, hasUnknown) {
    const results = searches.map(({ result }) => result ?? {});
    if (results.some((result) => !("steps" in result)) && this.#shown) return; // no flicker
    const uses = (ink) => results.some((result) => result.inks_used?.includes(ink));
    const hasHeuristic = results.some((result) => result.has_heuristic);
    const keys = [
      ["start", "Start", true, "S"],
      ["goal", "Goal", true, "G"],
      ["path", "Path", true],
      ["current", "Current", true],
      ["frontier", "Frontier", uses(INK.frontier)],
      ["explored", "Explored", uses(INK.explored)],
      ["backtracked", "Dead end", uses(INK.backtracked), "×"],
      ["terrain", "Terrain", searches[0].maze.costs],
      ["unknown", "Unknown", hasUnknown],
      ["value g", "Cost so far", true, "g"],
      ["value h", "Estimate", hasHeuristic, "h"],
      ["value f", "Priority", hasHeuristic, "f"],
    ].filter(([, , isUsed]) => isUsed);
    const shown = keys.map(([kind]) => kind).join();
    if (shown === this.#shown) return;
    this.#shown = shown;
    const key = ([kind, text, , letter]) => legendItem(kind, text, letter);
    fill(this.element, keys.map(key));
  }
}
