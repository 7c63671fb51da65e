// One of the searches that stand side by side: its picture on the stage, and its card in the panel.
import { button, el, fill, hint, iconButton, section, setText } from "../core/dom.js";
import { Stage } from "../core/stage.js";
import { capitalised, counted, sentence } from "../core/words.js";
import { Form } from "./form.js";
import { boxToNumber, drawCells, drawCurrent, drawPath, drawValues } from "./layers.js";
import { containerName, facts, Queue, remarks } from "./report.js";
import { Search } from "./search.js";
import { cellText, costText, longCostText, outcomeText } from "./words.js";

const MOST_IN_STRIP = 12;
const GONE = "The replay was dropped, to leave memory for other searches.";

/** `view` has `camera`, `editor`, `choices`, `showsValues`, and the methods called here. */
export class Pane {
  title = "";
  #view;
  #form;
  #heading = el("strong");
  #status = el("span", { class: "search-status" });
  #busy = el("span", { class: "search-busy" }, "Searching…");
  #strip = el("div", { class: "search-strip" });
  #outcome = el("div", { class: "stack search-outcome", role: "status" });
  #formHolder = el("div");
  #shown = {};

  constructor(slot, view) {
    const { editor, camera } = view;
    this.#view = view;
    this.search = new Search(slot, editor.maze, () => view.heard(this));
    this.stage = new Stage({ label: "Maze", camera });
    const layer = (draw) => (context, stage) => {
      if (this.search.overlay) draw(context, stage, this.search);
    };
    const { maze, costs, marks } = editor.layers;
    this.stage.layers = [maze, layer(drawCells), layer(drawPath), costs, layer(drawValues)];
    this.stage.layers.push(marks, layer(drawCurrent), () => view.drawn(this));
    editor.attach(this.stage);

    this.remove = iconButton("Remove", "close", () => view.remove(this));
    const caption = el("div", { class: "search-caption" }, this.#heading, this.#status);
    const top = el("div", { class: "search-top" }, caption, this.remove);
    this.stage.element.append(this.#busy);
    this.element = el("div", { class: "search-pane", role: "group" });
    fill(this.element, top, this.stage.element, this.#strip);

    this.queue = new Queue(this.search);
    this.again = button("Search again", () => view.changed(this), { icon: "restart" });
    this.card = section("", this.#formHolder, this.#outcome, this.again, this.queue.element);
  }

  /** Call this when the choices, the settings, the maze or the pane's place have changed. */
  arrange(number, count) {
    const { choices, hasUnknown } = this.#view;
    if (this.#shown.choices !== choices) {
      this.#form = new Form(this.search, choices, () => this.#view.changed(this));
      fill(this.#formHolder, this.#form.element);
    }
    this.#form.show(hasUnknown);
    const { algorithm } = this.search.settings;
    const { short } = choices.algorithms.find(({ name }) => name === algorithm);
    const name = count > 1 ? `Search ${number}` : "Search";
    this.title = count > 1 ? `${number}. ${short}` : short;
    this.#heading.textContent = this.title;
    this.card.firstChild.textContent = count > 1 ? `${name}: ${short}` : name;
    this.card.setAttribute("aria-label", name);
    this.element.setAttribute("aria-label", `${short} on the maze`);
    this.stage.canvas.setAttribute("aria-label", count > 1 ? `Maze ${number}` : "Maze");
    this.remove.setAttribute("aria-label", `Remove search ${number}`);
    this.remove.hidden = count === 1;
    if ((count === 1) !== this.#shown.isAlone) this.queue.details.open = count === 1;
    this.#shown = { choices, isAlone: count === 1 };
  }

  /** Asks for g, h and f of the cells in view, if those are large enough to hold them. */
  followCamera() {
    const { search, stage } = this;
    const wanted = this.#view.showsValues && search.maze.isReady;
    const box = wanted ? boxToNumber(stage, search.maze.raster, search.box) : null;
    if (box !== search.box) search.box = box;
  }

  show() {
    const { search } = this;
    const { result, workings, isGone } = search;
    this.element.setAttribute("aria-busy", search.isBusy);
    setText(this.#busy, search.isLoading ? "Loading the replay…" : "Searching…");
    this.again.hidden = !isGone && search.settings.algorithm !== "own";
    if (result !== this.#shown.result || isGone !== this.#shown.isGone) {
      fill(this.#outcome, this.#shown.isAlone && facts(result), remarks(result));
      if (isGone) this.#outcome.append(hint(GONE));
    }
    if (result !== this.#shown.result || workings !== this.#shown.workings) this.#showStep();
    Object.assign(this.#shown, { result, workings, isGone });
    this.queue.show();
  }

  #showStep() {
    const { result, workings, steps, isGone } = this.search;
    const isOver = result && (!steps || workings?.step === steps);
    const explored = isOver ? result.explored : workings?.explored;
    const counts = [
      isOver && (result.refusal ? sentence(result.refusal) : outcomeText(result)),
      result && !isOver && !workings && !isGone && "Ready",
      explored && `${counted(explored)} explored`,
      !isOver && workings?.current && `cost ${longCostText(workings.current.g)}`,
      !isOver && Number.isInteger(workings?.limit) && `limit ${counted(workings.limit)}`,
    ];
    this.#status.textContent = counts.filter(Boolean).join(" · ");
    this.#status.classList.toggle("bad", Boolean(isOver && !result.found));

    const entry = ({ cell, f }) =>
      el("span", {}, cellText(cell), f !== null && el("b", {}, ` ${costText(f)}`));
    const name = containerName(result);
    const heading = name && el("strong", {}, `${name} of ${counted(workings?.waiting ?? 0)}`);
    const entries = workings?.next?.slice(0, MOST_IN_STRIP).map(entry) ?? [];
    const brief =
      entries.length > 0 && el("strong", { class: "brief" }, capitalised(name.split(" ").at(-1)));
    fill(this.#strip, heading, brief, entries);
  }
}
