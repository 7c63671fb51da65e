// A search's result, and the queue or stack at the step that is shown, as text for the panel.
import { el, fill, hint } from "../core/dom.js";
import { capitalised, counted, sentence } from "../core/words.js";
import { cellText, costText, longCostText, outcomeText, stepText } from "./words.js";

const ROWS_IN_SIGHT = 7;
const STILL = 200; // ms without a new step, after which the rest of a queue is listed

function table(label, headings, rows) {
  const head = headings.map((text) => el("th", { scope: "col" }, text));
  const line = ([first, ...others]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, first),
      others.map((text) => el("td", {}, text)),
    );
  const parts = [el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows.map(line))];
  return el("table", { class: "search-table", "aria-label": label }, parts);
}

/** The counts that `gridpilot solve` gives, as pairs of a name and a text. */
function factsOf(result) {
  const known = (value, format) => ((value ?? null) === null ? "–" : format(value));
  const hasFrontier = result?.frontier_kind || result?.container;
  return [
    ["Moves", known(result?.moves, counted)],
    ["Cost", known(result?.cost, longCostText)],
    ["Explored", known(result?.explored, counted)],
    [
      result?.deepest_stack ? "Deepest stack" : "Largest frontier",
      known(hasFrontier ? result.largest_frontier : null, counted),
    ],
  ];
}

export function facts(result) {
  if (!result || result.refusal || result.reason === "error") return null;
  const pair = ([name, text]) => el("div", {}, el("dt", {}, name), el("dd", {}, text));
  return el("dl", { class: "search-facts" }, factsOf(result).map(pair));
}

/** A row for each of `panes`. */
export function comparison(panes) {
  const row = ({ title, search: { result } }) => {
    const texts = factsOf(result).map(([, text]) => text);
    if (result && !result.found) texts[0] = outcomeText(result);
    return [title, ...texts];
  };
  const rows = [["Search", "Moves", "Cost", "Explored", "Largest frontier"], ...panes.map(row)];
  // Where each move costs 1, the room is better left to the other columns.
  if (panes.every(({ search: { result } }) => result?.cost === result?.moves)) {
    for (const texts of rows) texts.splice(2, 1);
  }
  return table("Results", rows[0], rows.slice(1));
}

/** Why there is no route, the verdict on a student's search, and the notes. */
export function remarks(result) {
  if (!result) return [];
  const notes = [...(result.notes ?? [])].map((note) => hint(`Note: ${note}.`));
  if (result.first_limit) {
    notes.push(hint(`The replay leaves out the rounds before depth limit ${result.first_limit}.`));
  }
  const box = (kind, heading, text) => {
    const [first, ...code] = text.split("\n");
    const parts = [
      el("strong", {}, `${heading}. `),
      code.length ? capitalised(first) : sentence(first),
    ];
    const listing = code.length > 0 && el("pre", {}, code.join("\n"));
    return el("div", { class: `remark search-remark ${kind}` }, parts, listing);
  };
  if (result.refusal) return [box("bad", outcomeText(result), result.refusal)];
  const isRight = result.optimal || result.reason === "no route";
  const isJudged = result.verdict && (result.found || result.reason === "no route");
  return [
    !result.found && box("bad", outcomeText(result), result.why),
    isJudged && box(isRight ? "good" : "bad", "Verdict", result.verdict),
    ...notes,
  ];
}

/** "Queue", "Stack" and so on; "" for a search that has none. */
export function containerName(result) {
  return capitalised(result?.container?.kind ?? "");
}

export class Queue {
  #heading = el("summary");
  #list = el("div", { class: "search-list", tabIndex: 0, role: "group" });
  #step = el("p", { class: "search-step" });
  #shown;
  #timer;
  #isScrolled = false;

  constructor(search) {
    this.search = search;
    this.#list.onscroll = () => {
      this.#isScrolled = this.#list.scrollTop > 0;
    };
    const ontoggle = () => this.show(true);
    this.details = el("details", { class: "search-queue", ontoggle }, this.#heading, this.#list);
    this.element = el("div", {}, this.#step, this.details);
  }

  show(always = false) {
    const { result, workings, isGone } = this.search;
    const shown = workings ?? result;
    if (shown === this.#shown && !always) return;
    this.#shown = shown;
    clearTimeout(this.#timer);
    this.element.hidden = !result?.workings || (isGone && !workings);
    this.details.hidden = !result?.container;
    this.#step.textContent = workings ? stepText(workings) : "Nothing is explored yet";
    if (!result?.container) return;
    const [name, { waiting = 0, next = [] }] = [containerName(result), workings ?? {}];
    const order = el("span", { class: "hint" }, `, ${result.container.order}`);
    fill(this.#heading, el("strong", {}, name), ` of ${counted(waiting)}`, order);
    this.#list.setAttribute("aria-label", `${name} entries`);
    if (!this.details.open) return;
    const columns = result.has_heuristic ? ["g", "h", "f"] : ["g"];
    const row = (entry) => [cellText(entry.cell), ...columns.map((key) => costText(entry[key]))];
    const list = (entries) => {
      const more = waiting - entries.length;
      const after = more ? `and ${counted(more)} more` : !waiting && "Empty";
      fill(this.#list, table(name, ["Cell", ...columns], entries.map(row)), after && hint(after));
    };
    // Laying out rows takes time, so those out of sight wait until the replay stands still.
    const inSight = next.slice(0, this.#isScrolled ? undefined : ROWS_IN_SIGHT);
    list(inSight);
    if (inSight.length < next.length) this.#timer = setTimeout(list, STILL, next);
  }
}
