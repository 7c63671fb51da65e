// The Mouse view: runs an mms program or flood fill in the maze, and replays what it did.
import { button, el, field, fill, hint, row, section, select, setChoices } from "../core/dom.js";
import { addView, showView } from "../core/layout.js";
import { Player } from "../core/player.js";
import { socket } from "../core/socket.js";
import { Stage } from "../core/stage.js";
import { counted, sentence } from "../core/words.js";
import { Board } from "./board.js";
import { Replay } from "./replay.js";
import { describeStep, key, showFigures } from "./report.js";

const REST = 250; // ms without an edit, after which the mouse runs again
const [SLOWEST, LONGEST] = [12, 30]; // a replay's moves a second, and its seconds
const PROGRAM = ["program", "Your program"];
const FLOOD_FILL = ["flood fill", "Flood fill"];
const GOALS = [
  ["centre", "The centre"],
  ["marks", "As marked"],
];

export function addMouseView(editor) {
  const view = new MouseView(editor);
  addView(view);
  let isFirstServer = true;
  socket.on("open", async () => {
    const about = await socket.request("mouse.about").catch(() => null);
    if (!about) return;
    view.offer(about);
    if (isFirstServer && about.command && !location.hash) showView(view.name);
    isFirstServer = false;
  });
}

class MouseView {
  name = "mouse";
  title = "Mouse";
  #editor;
  #stage = new Stage({ label: "The mouse in its maze" });
  #player = new Player({ onSeek: (step) => this.#seek(step) });
  #board = null; // null while it would not match the maze
  #isShown = false;
  #isStale = true;
  #playsNext = true; // or else the next run is shown at its end, as after an edit
  #timer = 0;
  #asked = 0; // how many runs have been asked for or given up
  #running = null; // the server's number for the run that is awaited
  #early = null; // an outcome that came before the reply that gives its number

  #mouse = select([FLOOD_FILL], "", () => this.#onChoice());
  #goal = select(GOALS, "marks", () => this.#run());
  #resets = select([], "", () => this.#run());
  #command = el("code");
  #aboutProgram = hint();
  #runButton = button("Run again", () => this.#run(), { icon: "restart", class: "primary" });
  #stopButton = button("Stop", () => socket.request("mouse.stop"), { icon: "stop" });
  #verdict = el("p", { class: "mouse-verdict", role: "status" });
  #figures = el("div", { class: "stack mouse-figures" });
  #notes = hint();
  #stderr = el("pre", { class: "mouse-stderr", tabIndex: 0, role: "log", "aria-label": "stderr" });
  #output = section("The program's stderr", this.#stderr);
  #caption = el("p", { class: "mouse-caption" });
  #unfit = el("div", { class: "floating mouse-unfit", role: "alert", hidden: true });

  constructor(editor) {
    this.#editor = editor;
    editor.attach(this.#stage);
    this.#stage.layers.push((context, stage) => this.#draw(context, stage));
    this.toolbar = editor.toolbar;
    this.stage = [this.#stage.element, this.#unfit];
    this.dock = [this.#player.element, this.#caption];
    this.panel = [
      section(
        "Run",
        row(this.#runButton, this.#stopButton),
        this.#verdict,
        this.#figures,
        this.#notes,
      ),
      this.#output,
      section(
        "Rules",
        field("Program", this.#mouse),
        this.#aboutProgram,
        row(field("Goal", this.#goal), field("Press reset", this.#resets)),
      ),
      section("Key", key()),
      editor.panel,
    ];
    this.#forget();
    editor.maze.addEventListener("change", (event) => this.#onEdit(event.detail));
    socket.on("mouse.progress", (progress) => this.#onProgress(progress));
    socket.on("mouse.outcome", (outcome) => this.#onOutcome(outcome));
  }

  /** The server says which program it was given, if any. */
  offer({ command, mostResets }) {
    const isNews = command !== this.#command.textContent || !this.#resets.options.length;
    if (!isNews) return;
    this.#command.textContent = command;
    setChoices(this.#mouse, command ? [PROGRAM, FLOOD_FILL] : [FLOOD_FILL], null);
    const times = Array.from({ length: mostResets }, (_, index) => index + 1);
    setChoices(this.#resets, [[0, "Never"], ...times.map((n) => [n, counted(n, "time")])], 0);
    this.#onChoice();
  }

  show() {
    this.#isShown = true;
    if (this.#isStale && this.#editor.maze.isReady) this.#run(this.#playsNext);
  }

  hide() {
    this.#isShown = false;
    this.#player.pause();
  }

  #onChoice() {
    if (this.#mouse.value === "program") {
      fill(this.#aboutProgram, this.#command);
    } else if (this.#command.textContent) {
      fill(this.#aboutProgram, "The mouse that comes with gridpilot.");
    } else {
      const example = el("code", {}, "gridpilot web contest -- python Main.py");
      fill(this.#aboutProgram, "To replay an mms program of your own, start with ", example);
    }
    this.#onEdit({ isNew: true });
  }

  #onEdit({ isNew }) {
    if (this.#running !== null) socket.request("mouse.stop").catch(() => {});
    this.#playsNext ||= isNew;
    // The default of `gridpilot mouse`. A program cannot be told of any goal but the centre.
    const takesMarks = this.#mouse.value !== "program" && this.#editor.maze.thinWalls;
    if (isNew) this.#goal.value = takesMarks ? "marks" : "centre";
    this.#forget();
    const whenAtRest = () => {
      if (this.#editor.isDrawing) this.#timer = setTimeout(whenAtRest, REST);
      else if (this.#isShown && this.#editor.maze.isReady) this.#run(this.#playsNext);
    };
    this.#timer = setTimeout(whenAtRest, isNew ? 0 : REST);
  }

  #forget() {
    clearTimeout(this.#timer);
    this.#asked++;
    [this.#board, this.#running, this.#early, this.#isStale] = [null, null, null, true];
    this.#player.pause();
    this.#player.setLength(0);
    this.#player.element.inert = this.#stopButton.disabled = true;
    this.#figures.classList.add("stale");
    this.#stderr.classList.add("stale");
    this.#output.hidden = this.#mouse.value !== "program";
    this.#caption.textContent = "";
    this.#stage.redraw();
  }

  async #run(plays = true) {
    this.#forget();
    [this.#isStale, this.#playsNext] = [false, plays];
    const asked = this.#asked;
    const resets = Number(this.#resets.value);
    const rules = { mouse: this.#mouse.value, goal: this.#goal.value, resets };
    const reply = await socket.request("mouse.run", rules).catch((error) => ({ error }));
    if (asked !== this.#asked) return;
    this.#showUnfit(reply.unfit);
    fill(
      this.#notes,
      reply.maze?.notes.map((note) => `${sentence(note)} `),
    );
    if (reply.error) return this.#fail("Not run.", reply.error.message);
    if (reply.unfit) return this.#fail("Not run.", "The maze does not suit a mouse.");
    this.#board = new Board(reply.maze, this.#editor.maze.thinWalls);
    this.#running = reply.run;
    this.#stopButton.disabled = false;
    this.#say("Running…");
    this.#stage.redraw();
    if (this.#early) this.#onOutcome(this.#early);
  }

  #onProgress({ run, point: [x, y], heading, moves }) {
    if (run !== this.#running) return;
    this.#board.mouse = { x, y, heading };
    this.#caption.textContent = `Running: ${counted(moves, "move")} so far.`;
    this.#stage.redraw();
  }

  #onOutcome(outcome) {
    if (outcome.run !== this.#running) {
      this.#early = outcome;
      return;
    }
    this.#running = this.#early = null;
    if (document.activeElement === this.#stopButton) this.#runButton.focus();
    this.#stopButton.disabled = true;
    if (outcome.error) return this.#fail("Not run.", `${outcome.error}.`);
    const { figures } = outcome;
    const reason = figures.ending === "interrupted" ? "You stopped it." : sentence(figures.reason);
    this.#say(`Goal ${figures.reached ? "reached" : "not reached"}.`, reason, figures.reached);
    showFigures(this.#figures, figures);
    this.#stderr.textContent = figures.stderr || "(nothing)";
    for (const part of [this.#figures, this.#stderr]) part.classList.remove("stale");
    this.#stderr.scrollTop = this.#stderr.scrollHeight; // a traceback ends with what matters
    this.#replay(new Replay(outcome));
  }

  #replay(replay) {
    const player = this.#player;
    this.#board.show(replay);
    player.element.inert = false;
    player.rate = Math.max(SLOWEST, replay.length / LONGEST);
    player.setLength(replay.length);
    const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (this.#playsNext && this.#isShown && replay.length && !isCalm) player.play();
    else player.seek(replay.length);
    this.#playsNext = false;
  }

  #seek(step) {
    if (!this.#board?.replay) return;
    this.#board.seek(step);
    this.#caption.textContent = describeStep(this.#board);
    this.#stage.redraw();
  }

  #say(verdict, reason = "", isGood = null) {
    const mood = isGood === null ? "" : isGood ? "good" : "bad";
    fill(this.#verdict, el("strong", { class: mood }, verdict), " ", reason);
  }

  #fail(verdict, reason) {
    this.#say(verdict, reason, false);
    for (const part of [this.#figures, this.#stderr, this.#caption]) fill(part);
  }

  #showUnfit(reason) {
    this.#unfit.hidden = !reason;
    const open = () => this.#editor.openShipped("contest");
    const way = button("Open the contest maze", open, { class: "primary" });
    fill(this.#unfit, reason ? [el("p", {}, reason), way] : null);
  }

  #draw(context, stage) {
    const { maze, marks } = this.#editor.layers;
    if (this.#board) return this.#board.draw(context, stage);
    maze(context, stage);
    marks(context, stage);
  }
}
