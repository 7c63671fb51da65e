// Opens the files that are dropped on the page or chosen, and asks what the reader cannot tell.
import { button, checkbox, el, field, hint, notify, row, select } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { sentence } from "../core/words.js";
import { Dialog } from "./dialog.js";

const PICTURE_LEGENDS = [
  ["", "Work it out"],
  ["wall=dark", "Dark lines"],
  ["wall=light", "Light lines"],
  ["unknown=grey", "Black, and grey is unknown"],
];

/** An upload is {files, kind, answers}, where a file is {name, data}. */
export class Uploads {
  /** The server's, once they are known. */
  limits = { files: Infinity, bytes: Infinity };
  #history;
  #dialog = new Dialog();
  #input = el("input", { type: "file", multiple: true, hidden: true, "aria-label": "Maze file" });
  #busy = el("p", { class: "floating editor-busy", role: "status", hidden: true });
  #withoutImage = []; // a YAML file, while its image is asked for
  #latest = null;

  constructor(history) {
    this.#history = history;
    this.#input.onchange = async () => {
      await this.#take([...this.#input.files]).finally(() => {
        this.#input.value = "";
      });
    };
    document.body.append(this.#input, this.#busy);
    this.#acceptDrops();
  }

  choose() {
    this.#input.click();
  }

  /** Lets the user say how an upload is to be read. `reply` is the reader's last objection. */
  ask(upload, reply = {}) {
    const { answers, kind } = upload;
    const text = (name, placeholder) => el("input", { value: answers[name] ?? "", placeholder });
    const [start, goal] = [text("start", "row,column"), text("goal", "row,column")];
    const isText = kind === "text";
    const legend = isText
      ? text("legend", "wall=#,floor=.")
      : select(PICTURE_LEGENDS, answers.legend);
    const costs = checkbox("Each number is the cost of entering its cell", Boolean(answers.costs));
    const read = (choice = {}) => {
      const said = {
        legend: [legend.value, choice.legend].filter(Boolean).join(","),
        costs: costs.control.checked || Boolean(choice.costs),
      };
      this.#read({ ...upload, answers: { ...said, start: start.value, goal: goal.value } });
    };
    const choices = (reply.choices ?? []).map((each) => button(each.label, () => read(each)));
    const children = [
      choices.length > 0 && [
        el("div", { class: "stack choices" }, choices),
        hint("Or say it yourself:"),
      ],
      field(isText ? "Legend" : "Walls are", legend),
      isText && [hint("A symbol can be wall, floor, start, goal or unknown."), costs],
      row(field("Start at", start), field("Goal at", goal)),
      hint(`Optional. ${isText ? "Cells" : "Pixels"} count from 0,0 at the top left.`),
      el(
        "div",
        { class: "row actions" },
        button("Read", null, { type: "submit", class: "primary" }),
      ),
    ];
    this.#dialog.show(`How should ${upload.files[0].name} be read?`, children, () => read());
    this.#dialog.explain(reply.problem ?? "");
  }

  async #take(chosen) {
    if (!chosen.length) return;
    const hasYaml = chosen.some(({ name }) => /\.ya?ml$/i.test(name));
    const waiting = this.#dialog.isOpen && !hasYaml ? this.#withoutImage : [];
    this.#dialog.close();
    const { files, bytes } = this.limits;
    if (chosen.length + waiting.length > files) {
      return notify("Open one maze at a time: one file, or a YAML file with its image.", "error");
    }
    if (chosen.reduce((sum, file) => sum + file.size, 0) > bytes) {
      return notify(`${chosen[0].name} is too large: the limit is ${bytes / 1e6} MB.`, "error");
    }
    const contents = await Promise.all(chosen.map((file) => file.arrayBuffer().catch(() => null)));
    if (contents.includes(null)) {
      const { name } = chosen[contents.indexOf(null)];
      return notify(`${name} cannot be opened. If it is a folder, choose a file in it.`, "error");
    }
    const fresh = chosen.map(({ name }, index) => ({ name, data: contents[index] }));
    await this.#read({ files: [...waiting, ...fresh], answers: {} });
  }

  async #read(upload) {
    this.#latest = upload;
    this.#withoutImage = [];
    this.#busy.textContent = `Reading ${upload.files[0].name}…`;
    this.#busy.hidden = false;
    const reply = await socket
      .request("maze.read", { files: upload.files, ...upload.answers })
      .catch((error) => ({ problem: error.message, choices: [] }));
    if (upload !== this.#latest) return;
    this.#busy.hidden = true;
    upload.kind = reply.kind ?? upload.kind;
    if (reply.maze) {
      this.#dialog.close();
      await this.#history.open({ ...reply.maze, upload: upload.kind === "map" ? null : upload });
      // The panel has every note. A drawing's first one only repeats what can be seen.
      const remarks = reply.maze.notes.slice(upload.kind === "map" ? 0 : 1);
      if (remarks.length) notify(remarks.map(sentence).join(" "));
    } else if (reply.needsImage) {
      this.#askForImage(upload, reply.problem);
    } else if (reply.choices.length || this.#dialog.isOpen) {
      this.ask(upload, reply);
    } else {
      notify(reply.problem, "error");
    }
  }

  #askForImage({ files }, problem) {
    this.#withoutImage = files.filter(({ name }) => /\.ya?ml$/i.test(name));
    const choose = button("Choose the image", () => this.choose(), { icon: "open" });
    choose.classList.add("primary");
    const actions = el("div", { class: "row actions" }, choose, hint("or drop it here."));
    this.#dialog.show("This map comes in two files", [el("p", {}, `${problem}.`), actions]);
  }

  #acceptDrops() {
    const veil = el("div", { class: "editor-drop", hidden: true }, "Drop a maze, map or picture");
    document.body.append(veil);
    let depth = 0; // each element that the pointer crosses has an enter and a leave
    const on = (name, handle) =>
      addEventListener(name, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event);
        veil.hidden = depth <= 0;
      });
    on("dragenter", () => depth++);
    on("dragover", () => {});
    on("dragleave", () => depth--);
    on("drop", (event) => {
      depth = 0;
      this.#take([...event.dataTransfer.files]);
    });
  }
}
