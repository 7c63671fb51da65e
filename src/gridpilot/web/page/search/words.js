// Numbers, cells and outcomes as text.
import { capitalised, counted } from "../core/words.js";

/** A cost in few characters, as in the pictures: 12, 12.4 or 0.25. */
export function costText(cost) {
  if (cost >= 1e9 || (cost && cost < 0.001)) return cost.toExponential(1);
  return String(Number(cost >= 1 ? cost.toFixed(1) : cost.toPrecision(2)));
}

/** A cost where there is room for two decimals. */
export function longCostText(cost) {
  return cost >= 1 && cost < 1e12 ? counted(Number(cost.toFixed(2))) : costText(cost);
}

export function cellText([row, col]) {
  return `(${row}, ${col})`;
}

/** How a search ended, in a few words. */
export function outcomeText(result) {
  if (result.refusal) return "Cannot search";
  if (!result.found) return capitalised(result.reason);
  const cost = result.cost === result.moves ? "" : `, cost ${longCostText(result.cost)}`;
  return counted(result.moves, "move") + cost;
}

/** What a search is doing at a step. */
export function stepText({ current, backtracking, limit }) {
  const round = limit === null ? "" : `, limit ${counted(limit)}`;
  if (!current) return `Backed out of the start${round}`;
  const place = `${backtracking ? "Back to" : "At"} ${cellText(current.cell)}`;
  return `${place}, cost so far ${longCostText(current.g)}${round}`;
}
