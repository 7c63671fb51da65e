// The Search view: one to four searches of the editor's maze, with one camera and one player.
import { Camera } from "../core/camera.js";
import { button, checkbox, el, fill, recall, remember, section } from "../core/dom.js";
import { addView } from "../core/layout.js";
import { Player } from "../core/player.js";
import { socket } from "../core/socket.js";
import { checkedSettings } from "./form.js";
import { Legend } from "./legend.js";
import { Pane } from "./pane.js";
import { comparison } from "./report.js";

const MOST_SEARCHES = 4;
const RIVALS = ["bfs", "astar", "dfs", "greedy"]; // a new search is the first that is not there yet
const TOGETHER = 25; // ms in which routes share a frame, since a frame takes longer than a search
const PANE_TEXT = 64; // px of a pane's height

export function addSearchView(editor) {
  const view = new SearchView(editor);
  addView({
    name: "search",
    title: "Search",
    toolbar: editor.toolbar,
    stage: view.grid,
    dock: [view.player.element, view.valuesSwitch, view.legend.element],
    panel: [view.adder, view.cards, editor.panel],
    show: () => view.setShown(true),
    hide: () => view.setShown(false),
  });
}

/** A mark on the browser's timeline once this frame is on the screen, for measuring from outside. */
function markPainted(name) {
  setTimeout(() => {
    performance.clearMarks(name);
    performance.mark(name);
  });
}

class SearchView {
  camera = new Camera();
  choices = null;
  hasUnknown = false;
  showsValues = recall("search.values", true) !== false;
  grid = el("div", { class: "search-panes" });
  cards = el("div");
  #panes = []; // those in use, in order
  #bySlot = [];
  #table = el("div", { class: "search-comparison" });
  #comparison = section("Comparison", this.#table);
  #compared = [];
  #isShown = false;
  #isStale = true; // the maze has changed since the searches were run
  #unpainted = new Set(); // panes whose new result is not on the screen yet
  #heard = new Set(); // panes that wait for `#refresh`
  #timer = 0;
  #hasPicture = false;

  constructor(editor) {
    this.editor = editor;
    this.player = new Player({ onSeek: (step) => this.#seek(step) });
    this.legend = new Legend();
    this.valuesSwitch = checkbox("Costs in cells", this.showsValues, (isOn) => {
      this.showsValues = isOn;
      remember("search.values", isOn);
      this.#followCamera();
    });
    this.valuesSwitch.title = "Shown once the cells are large enough: zoom in";
    this.valuesSwitch.classList.add("search-values");
    const title = "Compare up to four searches side by side";
    this.adder = button("Add a search", () => this.#add(), { icon: "plus", title });
    this.adder.classList.add("search-adder");
    editor.maze.addEventListener("change", ({ detail }) => this.#mazeChanged(detail.isNew));
    this.camera.addEventListener("change", () => this.#followCamera());
    new ResizeObserver(() => this.#tile()).observe(this.grid);
    // On a new connection the editor sends its maze again, which reruns the searches. If the old
    // one has only come back to life, a request may have been refused meanwhile.
    let isNewServer = false;
    socket.on("open", () => {
      isNewServer = true;
      this.#askChoices();
    });
    socket.on("live", () => {
      if (!isNewServer && this.#panes.some(({ search }) => search.isBusy)) this.#mazeChanged(false);
      else if (!isNewServer) this.#refresh();
      isNewServer = false;
    });
  }

  setShown(isShown) {
    this.#isShown = isShown;
    this.player.pause();
    this.#runIfStale();
  }

  /** A pane's settings have changed. */
  changed(pane) {
    this.#save();
    this.#arrange();
    this.#run([pane], false);
  }

  remove(pane) {
    pane.search.drop();
    this.#panes = this.#panes.filter((each) => each !== pane);
    this.#unpainted.delete(pane);
    this.#save();
    this.#place();
    this.#refresh();
    this.adder.focus({ preventScroll: true });
  }

  /** A pane's search has something new to show. It waits a moment for the others' routes. */
  heard(pane) {
    this.#heard.add(pane);
    if (this.#panes.every(({ search }) => search.isAnswered)) this.#refresh();
    else this.#timer ||= setTimeout(() => this.#refresh(), TOGETHER);
  }

  #refresh() {
    const { player } = this;
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (!this.#panes.length) return;
    const length = Math.max(...this.#panes.map(({ search }) => search.steps));
    if (length !== player.length) {
      const staysAtEnd = player.step === player.length && !player.isPlaying;
      player.setLength(length, staysAtEnd ? length : player.step);
    }
    for (const { search } of this.#panes) search.seek(player.step);
    for (const pane of this.#heard) pane.stage.redraw();
    this.#heard.clear();
    this.#show();
  }

  /** A pane's stage has been drawn. */
  drawn(pane) {
    if (this.editor.maze.isReady && !this.#hasPicture) {
      this.#hasPicture = true;
      markPainted("picture");
    }
    const isNews = pane.search.isAnswered && this.#unpainted.delete(pane);
    if (isNews && !this.#unpainted.size) markPainted("route");
  }

  async #askChoices() {
    const choices = await socket.request("search.choices").catch(() => null);
    if (!choices || JSON.stringify(choices) === JSON.stringify(this.choices)) return;
    this.choices = choices;
    for (const { search } of this.#panes) search.drop();
    this.#panes = [];
    this.#isStale = true;
    this.#runIfStale();
  }

  /** The searches of the last visit. A new --algorithm on the command line replaces the first. */
  #restore() {
    const { named, searches } = recall("search", {});
    const usual = { algorithm: this.editor.maze.costs ? "astar" : "bfs" };
    const saved = Array.isArray(searches) && searches.length ? searches : [usual];
    if (this.choices.named !== named && this.choices.named !== "auto") {
      saved[0] = { algorithm: this.choices.named };
    }
    for (const settings of saved.slice(0, MOST_SEARCHES)) this.#take(settings);
    this.#place();
  }

  #save() {
    const searches = this.#panes.map(({ search }) => search.settings);
    remember("search", { named: this.choices.named, searches });
  }

  #add() {
    if (!this.#panes.length || this.#panes.length >= MOST_SEARCHES) return;
    const used = this.#panes.map(({ search }) => search.settings.algorithm);
    const algorithm = RIVALS.find((name) => !used.includes(name));
    const { moves, order, seed, allow_unknown } = this.#panes[0].search.settings;
    const pane = this.#take({ algorithm, moves, order, seed, allow_unknown });
    this.#place();
    this.changed(pane);
  }

  /** Puts a free pane to use. They are kept, since the editor and the socket hold on to them. */
  #take(settings) {
    let slot = 0;
    while (this.#panes.includes(this.#bySlot[slot])) slot++;
    this.#bySlot[slot] ??= new Pane(slot, this);
    const pane = this.#bySlot[slot];
    pane.search.settings = checkedSettings(settings, this.choices);
    this.#panes.push(pane);
    return pane;
  }

  #place() {
    const panes = this.#panes;
    fill(
      this.grid,
      panes.map((pane) => pane.element),
    );
    fill(
      this.cards,
      panes.length > 1 && this.#comparison,
      panes.map((pane) => pane.card),
    );
    this.grid.classList.toggle("several", panes.length > 1);
    this.adder.disabled = panes.length >= MOST_SEARCHES;
    this.#arrange();
    this.#tile();
    this.#followCamera();
  }

  #arrange() {
    for (const [at, pane] of this.#panes.entries()) pane.arrange(at + 1, this.#panes.length);
    this.#compared = [];
  }

  /** Chooses the number of columns that shows the maze largest. */
  #tile() {
    const [{ clientWidth, clientHeight }, count] = [this.grid, this.#panes.length];
    const { rows, cols } = this.editor.maze;
    const scale = (across) =>
      Math.min(
        clientWidth / across / cols,
        (clientHeight / Math.ceil(count / across) - PANE_TEXT) / rows,
      );
    const options = [1, 2, 3, 4].filter(
      (across) => across <= count && (across < 3 || across === count),
    );
    const best = options.reduce((one, other) => (scale(other) > scale(one) ? other : one), 1);
    this.grid.style.setProperty("--columns", best);
  }

  #mazeChanged(isNew) {
    if (isNew) for (const { search } of this.#panes) search.clear();
    if (isNew || !this.#panes.length) this.hasUnknown = this.editor.maze.occupancy.includes(-1);
    if (isNew) {
      this.#arrange();
      this.#tile();
    }
    this.#isStale = true;
    this.#runIfStale(!isNew);
  }

  #runIfStale(isAnEdit = false) {
    if (!this.#isStale || !this.#isShown || !this.choices || !this.editor.maze.isReady) return;
    this.#isStale = false;
    if (!this.#panes.length) this.#restore();
    this.#run(this.#panes, isAnEdit);
  }

  /** Whatever changes, the replay jumps to its end, so that the result is seen at once. */
  #run(panes, isAnEdit) {
    this.player.pause();
    this.player.setLength(this.player.length);
    for (const pane of panes) {
      this.#unpainted.add(pane);
      pane.search.run(isAnEdit);
    }
    this.#seek(this.player.step);
  }

  #seek(step) {
    for (const { search, stage } of this.#panes) {
      const before = search.overlay?.step;
      search.seek(step);
      if (search.overlay?.step !== before) stage.redraw();
    }
    this.#show();
  }

  #followCamera() {
    for (const pane of this.#panes) {
      pane.followCamera();
      pane.stage.redraw();
    }
  }

  #show() {
    const searches = this.#panes.map(({ search }) => search);
    this.player.isHeld = searches.some((search) => search.isLoading);
    for (const pane of this.#panes) pane.show();
    if (searches.every(({ result }, at) => result === this.#compared[at])) return;
    this.#compared = searches.map(({ result }) => result);
    if (searches.length > 1) fill(this.#table, comparison(this.#panes));
    this.legend.show(searches, this.hasUnknown);
  }
}
