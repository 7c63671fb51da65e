// The driver's named places, as a list in the panel.

import { button, el, field, fill, form, hint, iconButton, row, section } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { degreesText } from "../core/words.js";
import { command } from "./commands.js";
import { fetchFile, item, Removed, refill, withOptions } from "./task_parts.js";

const NO_FILE =
  "Places in a demo, or on a map that is still being built, last only for this run. " +
  "Download them, and give the robot `--places places.yaml`.";

export function nameInput(properties) {
  return el("input", { type: "text", maxLength: 100, autocomplete: "off", ...properties });
}

/** Fires "change" when `all` does, and "rename" with {from, to} as its detail. */
export class Places extends EventTarget {
  /** Each is {name, x, y, yaw}, and `yaw` may be null. */
  all = [];
  #list = el("ul", { class: "items", tabIndex: -1, "aria-label": "Places" });
  #name = nameInput();
  #note = hint();
  #download = button("Download places", () => fetchFile("download_places"), { icon: "download" });
  #removed = new Removed();
  #renaming = null; // {name, row}: the row is kept, so that news spoils no typing

  /** `pickOnMap` is given the name that has been typed so far. */
  constructor(pickOnMap) {
    super();
    const pick = button("Pick on map", () => {
      pickOnMap(this.#name.value);
      this.#name.value = "";
    });
    const here = button("Add at the robot", null, { type: "submit" });
    const addHere = async () => {
      await command("add_place", { name: this.#name.value.trim() || this.unusedName });
      this.#name.value = "";
    };
    const adder = form(
      { class: "stack" },
      addHere,
      field("Place name", this.#name),
      row(here, pick),
    );
    const removed = this.#removed.element;
    this.element = section("Places", this.#list, removed, adder, this.#note, row(this.#download));
    socket.on("places", (news) => this.#take(news));
    this.#take({ places: [] });
  }

  /** For a place that is given no name. */
  get unusedName() {
    let number = 1;
    while (this.has(`Place ${number}`)) number++;
    return `Place ${number}`;
  }

  has(name) {
    return this.all.some((place) => place.name === name);
  }

  #take({ places, file, areKept, problem }) {
    this.all = places;
    this.#name.placeholder = this.unusedName;
    const isAtRisk = file === "" && !areKept && places.length > 0;
    const keeping = file ? `Kept in ${file}.` : areKept && "The console keeps them for this map.";
    fill(this.#note, problem || (isAtRisk ? withOptions(NO_FILE) : keeping));
    this.#note.classList.toggle("caution", Boolean(problem) || isAtRisk);
    this.#download.parentElement.hidden = !places.length;
    this.#show();
    this.dispatchEvent(new Event("change"));
  }

  #show() {
    const rowOf = (place) =>
      place.name === this.#renaming?.name ? this.#renaming.row : this.#row(place);
    const none = el("li", { class: "hint" }, "No places yet.");
    refill(this.#list, this.all.length ? this.all.map(rowOf) : none);
  }

  #row(place) {
    const { name, x, y, yaw } = place;
    const go = button("Go", () => command("go_to_place", { name }));
    go.ariaLabel = `Go to ${name}`;
    const remove = async () => {
      await command("remove_place", { name });
      this.#removed.offer(name, () => command("add_place", place));
    };
    const heading = yaw === null ? "" : `, ${degreesText(yaw)}`;
    return item(
      name,
      `${x.toFixed(2)}, ${y.toFixed(2)} m${heading}`,
      go,
      iconButton(`Rename ${name}`, "edit", () => this.#rename(name)),
      iconButton(`Remove ${name}`, "trash", remove),
    );
  }

  #rename(name) {
    const input = nameInput({ value: name, required: true, "aria-label": `New name for ${name}` });
    const finish = () => {
      this.#renaming = null;
      this.#show();
    };
    const save = button("Rename", null, { type: "submit", class: "primary" });
    const rename = async () => {
      const { name: to } = await command("rename_place", { name, to: input.value });
      this.dispatchEvent(new CustomEvent("rename", { detail: { from: name, to } }));
      finish();
    };
    const keep = iconButton("Keep the name", "close", finish);
    this.#renaming = { name, row: el("li", {}, form({}, rename, input, save, keep)) };
    this.#show();
    input.focus();
    input.select();
  }
}
