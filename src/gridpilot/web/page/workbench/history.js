// This tab's work: the mazes that it has opened, their edits, and undo and redo through both.
import { jobQueue } from "../core/turns.js";
import { newKey } from "./store.js";

const TAB = "gridpilot.tab";
const MOST_OPENED = 50;

/** Fires "change" when what can be undone or redone changes. */
export class History extends EventTarget {
  #maze;
  #store;
  #tab; // in sessionStorage, which each tab has for itself
  #server = null; // the reply to "maze.about"
  #base = null;
  #steps = [];
  #inTurn = jobQueue(); // loading a draft takes a moment, and no Undo may overtake another

  constructor(maze, store) {
    super();
    this.#maze = maze;
    this.#store = store;
    this.#tab = store.read("sessionStorage", TAB) ?? { id: newKey(), drafts: [], index: -1 };
  }

  get draft() {
    return this.#tab.drafts[this.#tab.index];
  }

  get canUndo() {
    return Boolean(this.#base) && (this.draft.position > 0 || this.#tab.index > 0);
  }

  get canRedo() {
    if (!this.#base) return false;
    return this.draft.position < this.#steps.length || this.draft !== this.#tab.drafts.at(-1);
  }

  /**
   * Show the right maze for a server that has just been reached: this tab's own, unless the
   * command line now names another. `fetchFirst` gets that one. Resolves to what was done:
   * "kept", "resumed" (from another tab or an earlier day) or "opened".
   */
  meet(server, fetchFirst) {
    return this.#inTurn(async () => {
      this.#server = server;
      const isSame = this.#tab.source === server.source;
      if (isSame && (this.#base || (await this.#goTo(this.#tab.index)))) return "kept";
      // Work from this run of the server, or on its map, or on any map if it was given none.
      const suits = (draft) =>
        draft.run === server.run ||
        draft.copyOf === server.source ||
        (draft.source === server.source && !server.isNamed);
      const earlier = this.#store.drafts().find(suits);
      const isResumed = earlier && (await this.#resume(earlier));
      if (!isResumed) this.#open(await fetchFirst(), server.source);
      this.#tab.source = server.source;
      this.#saveTab();
      return isResumed ? "resumed" : "opened";
    });
  }

  /** Show a new maze. */
  open(base) {
    return this.#inTurn(() => this.#open(base, ""));
  }

  /** Open this maze again as it first was. Its edits stay one Undo away. */
  revert() {
    return this.#inTurn(() => this.#open(this.#base, this.draft.copyOf));
  }

  /** Show one of the store's drafts. Resolves to false if it is no longer there. */
  resume(draft) {
    return this.#inTurn(() => this.#resume(draft));
  }

  /** Add a step that the maze has already taken. */
  record(step) {
    const { draft } = this;
    const key = newKey();
    this.#tab.drafts.length = this.#tab.index + 1;
    this.#steps.splice(draft.position, Infinity, step);
    draft.steps.splice(draft.position++, Infinity, key);
    this.#store.keep(draft.base, key, step);
    this.#saveDraft();
  }

  /** Take back a step that the maze has taken beyond the draft's position. */
  forget(step) {
    this.#maze.takeBack(step, this.#steps.slice(0, this.draft.position));
  }

  undo() {
    return this.#inTurn(async () => {
      if (!this.canUndo) return;
      if (!this.draft.position) return this.#leave(-1);
      this.forget(this.#steps[--this.draft.position]);
      this.#saveDraft();
    });
  }

  redo() {
    return this.#inTurn(async () => {
      if (!this.canRedo) return;
      if (this.draft.position === this.#steps.length) return this.#leave(1);
      this.#maze.take(this.#steps[this.draft.position++]);
      this.#saveDraft();
    });
  }

  /** `copyOf` is the server's `source`, if this is the command line's maze. */
  #open(base, copyOf) {
    const size = `${base.rows >> base.thinWalls} × ${base.cols >> base.thinWalls}`;
    const draft = { name: base.name, size, base: newKey(), steps: [], position: 0, copyOf };
    this.#append({ ...draft, id: newKey(), owner: this.#tab.id }, { base, steps: [] });
    this.#saveDraft();
  }

  async #resume(draft) {
    const parts = await this.#store.load(draft);
    if (parts) this.#append(draft, parts);
    return Boolean(parts);
  }

  #append(draft, parts) {
    const before = this.#tab.drafts.slice(0, this.#tab.index + 1);
    this.#tab.drafts = [...before, draft].slice(-MOST_OPENED);
    this.#show(this.#tab.drafts.length - 1, parts);
  }

  /** Go to the maze that was opened before or after this one, past any that has been dropped. */
  async #leave(direction) {
    const tab = this.#tab;
    while (tab.drafts[tab.index + direction] && !(await this.#goTo(tab.index + direction))) {
      tab.drafts.splice(tab.index + direction, 1);
      if (direction < 0) tab.index--;
    }
    this.#saveTab();
  }

  async #goTo(index) {
    const draft = this.#tab.drafts[index];
    const parts = draft && (await this.#store.load(draft));
    if (parts && this.#tab.drafts[index] === draft) this.#show(index, parts);
    return Boolean(parts);
  }

  #show(index, { base, steps }) {
    this.#tab.index = index;
    [this.#base, this.#steps] = [base, steps];
    this.draft.steps.length = steps.length;
    this.draft.position = Math.min(this.draft.position, steps.length);
    this.#maze.show(base, steps.slice(0, this.draft.position));
    this.#saveTab();
  }

  #saveDraft() {
    const { draft } = this;
    const listed = this.#store.listed(draft.id);
    if (!listed) {
      // It is new, or was dropped while this tab lay idle.
      this.#store.keep(draft.base, "", this.#base);
      for (const [index, key] of draft.steps.entries()) {
        this.#store.keep(draft.base, key, this.#steps[index]);
      }
    } else if (listed.owner !== this.#tab.id || listed.stamp !== draft.stamp) {
      draft.id = newKey(); // that entry is another tab's work, or a duplicate of this tab's
    }
    const { source, run } = this.#server;
    Object.assign(draft, { owner: this.#tab.id, stamp: newKey(), time: Date.now(), source, run });
    this.#store.list(draft);
    if (draft.id !== listed?.id) this.#store.trim();
    this.#saveTab();
  }

  #saveTab() {
    this.#store.write("sessionStorage", TAB, this.#tab);
    this.dispatchEvent(new Event("change"));
  }
}
