// Numbers, cells and outcomes as text.
const COUNT = new Intl.NumberFormat("en");
const EXACT = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

export function countText(count, one = "", many = `${one}s`) {
  return one ? `${COUNT.format(count)} ${count === 1 ? one : many}` : COUNT.format(count);
}

/** A cost in few characters, as in the pictures: 12, 12.4 or 0.25. */
export function costText(cost) {
  if (cost >= 1e9 || (cost && cost < 0.001)) return cost.toExponential(1);
  return String(Number(cost >= 1 ? cost.toFixed(1) : cost.toPrecision(2)));
}

/** A cost where there is room for two decimals. */
export function longCostText(cost) {
  return cost >= 1 && cost < 1e12 ? EXACT.format(cost) : costText(cost);
}

export function cellText([row, col]) {
  return `(${row}, ${col})`;
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The server's remarks begin in lower case and have no full stop. */
export function sentence(text) {
  return capitalised(text) + (/[.?!]$/.test(text) ? "" : ".");
}

/** How a search ended, in a few words. */
export function outcomeText(result) {
  if (result.refusal) return "Cannot search";
  if (!result.found) return capitalised(result.reason);
  const cost = result.cost === result.moves ? "" : `, cost ${longCostText(result.cost)}`;
  return countText(result.moves, "move") + cost;
}

/** What a search is doing at a step. */
export function stepText({ current, backtracking, limit }) {
  const round = limit === null ? "" : `, limit ${countText(limit)}`;
  if (!current) return `Backed out of the start${round}`;
  const place = `${backtracking ? "Back to" : "At"} ${cellText(current.cell)}`;
  return `${place}, cost so far ${longCostText(current.g)}${round}`;
}
