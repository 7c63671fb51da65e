// Plans a patrol, and shows how it goes. The console runs it, so the page may close.
import {
  button,
  checkbox,
  el,
  field,
  fill,
  form,
  hint,
  iconButton,
  recall,
  remember,
  row,
  section,
  select,
  setChoices,
  setText,
} from "../core/dom.js";
import { socket } from "../core/socket.js";
import { counted } from "../core/words.js";
import { command } from "./commands.js";
import { item, refill } from "./task_parts.js";

const MOST_STOPS = 100;
const EARLIER = "M6 14l6-6 6 6";

export class Patrol {
  /** One line on a patrol that is under way, for beside the map. */
  headline = el("p", { class: "patrol-line", hidden: true });
  #places;
  #stops = [...recall("patrol", [])]; // names, of which some may have been removed since
  #news = { state: "none" };
  #list = el("ol", { class: "items stops", tabIndex: -1, "aria-label": "Stops of the patrol" });
  #choice = select([], "", null, { "aria-label": "Place to add to the patrol" });
  #laps = el("input", { type: "number", min: 1, max: 1e6, value: 1, required: true });
  #wait = el("input", { type: "number", min: 0, max: 86400, step: "any", value: 0 });
  #endless = checkbox("Endless", false, (isOn) => {
    this.#laps.disabled = isOn;
  });
  #start = button("Start patrol", null, { type: "submit", class: "primary", icon: "play" });
  #end = button("End patrol", () => socket.request("end_patrol"), { icon: "stop" });
  #progress = el("p", { role: "status" });
  #misses = el("p", { class: "hint caution" });
  #empty = hint("Add places above, and the robot can visit them in turn.");

  constructor(places) {
    this.#places = places;
    const add = button("Add to patrol", () => this.#add(), { icon: "plus" });
    this.form = form(
      { class: "stack" },
      () => this.#begin(),
      el("div", { class: "tool-controls" }, this.#choice, add),
      el(
        "div",
        { class: "row level" },
        field("Laps", this.#laps),
        field("Wait at each, s", this.#wait),
        this.#endless,
      ),
      row(this.#start),
    );
    const news = [this.#progress, this.#misses, this.#end];
    this.element = section("Patrol", this.#empty, this.#list, this.form, news);
    places.addEventListener("change", () => this.#showStops());
    places.addEventListener("rename", ({ detail: { from, to } }) => {
      this.#setStops(this.#stops.map((name) => (name === from ? to : name)));
    });
    socket.on("patrol", (news) => this.#take(news));
    this.#showStops();
  }

  get #isRunning() {
    return ["driving", "waiting"].includes(this.#news.state);
  }

  get #planned() {
    return this.#stops.filter((name) => this.#places.has(name));
  }

  /** The menu then offers the next place, so pressing again and again adds them all. */
  #add() {
    const menu = this.#choice;
    this.#setStops([...this.#planned, menu.value].slice(0, MOST_STOPS));
    menu.selectedIndex = (menu.selectedIndex + 1) % menu.length;
  }

  /** With no stops chosen, it visits every place. */
  #begin() {
    const names = this.#planned.length ? this.#planned : this.#places.all.map(({ name }) => name);
    command("start_patrol", {
      stops: names.map((name) => ({ name })),
      laps: this.#endless.control.checked ? null : this.#laps.valueAsNumber,
      wait: this.#wait.valueAsNumber || 0,
    });
  }

  #setStops(stops) {
    this.#stops = stops;
    remember("patrol", stops);
    this.#showStops();
  }

  #take(news) {
    const hadFocus = this.element.contains(document.activeElement);
    const [wasRunning, before] = [this.#isRunning, this.#news];
    this.#news = news;
    const words = describe(news);
    setText(this.#progress, words);
    const misses = `Missed ${counted(news.missed, "stop")}. The last was ${news.lastMiss}.`;
    fill(this.#misses, this.#isRunning && news.missed > 0 && misses);
    fill(this.headline, this.#isRunning && [el("b", {}, "Patrol"), ` ${words}`]);
    if (news.state !== before.state || news.stop !== before.stop) this.#showStops();
    if (hadFocus && wasRunning !== this.#isRunning) {
      (wasRunning ? this.#start : this.#end).focus({ preventScroll: true });
    }
  }

  #showStops() {
    const [isRunning, names] = [this.#isRunning, this.#places.all.map(({ name }) => name)];
    this.form.hidden = isRunning || !names.length;
    this.#empty.hidden = isRunning || names.length > 0;
    this.#list.hidden = !this.#empty.hidden;
    this.#end.hidden = this.headline.hidden = !isRunning;
    setChoices(this.#choice, names);
    const rows = isRunning ? this.#runningRows() : this.#plannedRows();
    const all = el("li", { class: "hint" }, "It visits every place, unless you choose some.");
    refill(this.#list, rows.length ? rows : all);
  }

  #runningRows() {
    const { stops, stop, state } = this.#news;
    return stops.map((name, index) => {
      const mark = index === stop && el("small", {}, state === "waiting" ? "here" : "next");
      return Object.assign(item(name, "", mark), { ariaCurrent: index === stop ? "step" : null });
    });
  }

  #plannedRows() {
    const stops = this.#planned;
    return stops.map((name, index) => {
      const others = stops.filter((_, at) => at !== index);
      const earlier = iconButton(`Move ${name} earlier`, EARLIER, () => {
        this.#setStops([...others.slice(0, index - 1), name, ...others.slice(index - 1)]);
      });
      earlier.disabled = index === 0;
      const drop = iconButton(`Take ${name} off the patrol`, "close", () => this.#setStops(others));
      return item(name, "", earlier, drop);
    });
  }
}

function describe({ state, reason, stops, stop, lap, laps, wait, reached }) {
  if (state === "none") return "";
  if (state === "arrived") return `Patrol finished: ${counted(laps, "lap")}, every stop reached.`;
  if (state === "cancelled" || state === "failed") {
    return `Patrol ended after ${counted(reached, "stop")}: ${reason}.`;
  }
  const doing = state === "waiting" ? `waiting ${wait} s at` : "going to";
  const round = laps ? `Lap ${lap} of ${laps}` : `Lap ${lap}, endless`;
  return `${round}: ${doing} ${stops[stop]}, stop ${stop + 1} of ${stops.length}.`;
}
