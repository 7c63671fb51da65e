// The "Maze" section of the panel: what is open, its marks in words, and the ways to another.
import {
  button,
  checkbox,
  el,
  field,
  fill,
  hint,
  notify,
  row,
  section,
  select,
  setChoices,
  shortcut,
} from "../core/dom.js";
import { socket } from "../core/socket.js";
import { counted, sentence } from "../core/words.js";
import { downloadDialog } from "./downloads.js";
import { readCells, writeCells } from "./marks.js";
import { NO_CELLS } from "./maze.js";
import { newMazeDialog } from "./new_maze.js";

const CHOOSE = ["", "Choose…"];
let dates = null; // made when it is first needed, since that takes a while

export class Panel {
  #parts;
  #title = el("p", { class: "editor-title" });
  #reading = el("div", { class: "stack editor-reading" });
  #missing = el("p", { class: "editor-missing", role: "status" });
  #shipped = select([CHOOSE], "", (name) => this.openShipped(name));
  #recent = select([CHOOSE], "", (id) => this.#openRecent(id));
  #marks = { starts: this.#markInput("starts"), goals: this.#markInput("goals") };
  #revert = button("Revert edits", () => this.#parts.history.revert(), { icon: "restart" });
  #shownMarks = null;

  /** `parts` are {maze, history, store, uploads, photo}. */
  constructor(parts) {
    const { maze, history, uploads } = parts;
    this.#parts = parts;
    const open = button("Open file", () => uploads.choose(), { icon: "open" });
    const save = button("Download", downloadDialog(maze), { icon: "download" });
    const create = button("New", newMazeDialog(history), { icon: "plus" });
    create.setAttribute("aria-label", "New maze");
    open.title = "A maze, a picture, or a map's YAML file with its image. Or drop it on the page.";
    shortcut("mod+o", open);
    shortcut("mod+s", save);
    this.element = section(
      "Maze",
      this.#title,
      el("div", { class: "editor-files" }, open, create, save),
      row(field("Shipped mazes", this.#shipped), field("Recent work", this.#recent)),
      row(field("Start cell", this.#marks.starts), field("Goal cell", this.#marks.goals)),
      this.#missing,
      this.#reading,
    );
    maze.addEventListener("change", ({ detail }) => {
      if (detail.isNew) this.#describe();
      if (detail.isNew || maze.marks !== this.#shownMarks) this.#showMarks();
    });
    history.addEventListener("change", () => {
      this.#revert.disabled = !history.draft?.position;
      this.#listRecent();
    });
    addEventListener("storage", () => this.#listRecent());
  }

  /** `server` is the reply to "maze.about". */
  offer(server) {
    setChoices(this.#shipped, [CHOOSE, ...server.shipped]);
  }

  async openShipped(name) {
    if (!name) return;
    await this.#parts.history.open((await socket.request("maze.shipped", { name })).maze);
  }

  async #openRecent(id) {
    const { history, store } = this.#parts;
    const draft = store.listed(id);
    if (id && !(draft && (await history.resume(draft)))) {
      notify("The browser no longer has that maze.", "error");
    }
  }

  #listRecent() {
    const { store, history } = this.#parts;
    const entry = ({ id, name, size, position, time }) => {
      const edits = position ? `, ${counted(position, "edit")}` : "";
      dates ??= new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });
      return [id, `${name} (${size}${edits}), ${dates.format(time)}`];
    };
    const isCurrent = (draft) => draft.stamp === history.draft?.stamp;
    const others = store.drafts().filter((draft) => !isCurrent(draft));
    setChoices(this.#recent, [CHOOSE, ...others.map(entry)], "");
  }

  #describe() {
    const { maze, uploads, photo } = this.#parts;
    const { name, rows, cols, thinWalls, scaled, resolution, notes, upload } = maze.base;
    const scale = scaled ? ` of ${Number(resolution.toPrecision(4))} m` : "";
    const size = `${rows >> thinWalls} × ${cols >> thinWalls} cells${scale}`;
    fill(this.#title, el("strong", {}, name), " ", el("span", {}, size));
    // The menu keeps its place while its maze is shown, so that the arrow keys can go through it.
    if (name.replace(/\.\w+$/, "") !== this.#shipped.value) this.#shipped.value = "";
    scrollTo(0, 0); // on a phone the panel is far below the maze
    photo.show(null);
    const showPhoto = (isOn) => photo.show(isOn ? maze.base.photo : null);
    fill(
      this.#reading,
      notes.map((note) => hint(sentence(note))),
      row(
        maze.base.photo && checkbox("Show the picture", false, showPhoto),
        upload && button("Read it another way", () => uploads.ask(upload)),
        this.#revert,
      ),
    );
  }

  #showMarks() {
    const { maze } = this.#parts;
    this.#shownMarks = maze.marks;
    for (const [kind, input] of Object.entries(this.#marks)) {
      input.value = writeCells(maze, maze.marks[kind]);
    }
    this.#missing.textContent = maze.missing;
    this.#missing.hidden = !maze.missing;
  }

  #markInput(kind) {
    const input = el("input", { placeholder: "row,column", maxLength: 20000 });
    if (kind === "goals") input.title = "For several goals: 0,4; 2,7";
    input.onchange = () => {
      const { maze, history } = this.#parts;
      try {
        const cells = readCells(maze, input.value);
        if (kind === "starts" && cells.length > 1) throw new RangeError("A maze has one start.");
        const step = { cells: NO_CELLS, ...maze.marks, [kind]: cells };
        maze.take(step);
        history.record(step);
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        notify(error.message, "error");
        this.#showMarks();
      }
    };
    return input;
  }
}
