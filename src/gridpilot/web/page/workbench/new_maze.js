// The dialog that makes a generated maze or a blank one.
import { button, el, field, hint, recall, remember, row } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { Dialog } from "./dialog.js";

const MOST_SIDE = 16384;
const LIMITS = {
  rows: { min: 1, max: MOST_SIDE },
  cols: { min: 2, max: MOST_SIDE },
  seed: { min: 0, max: 2 ** 32 - 1 },
  loops: { min: 0, max: 1, step: "any" },
};

/** Returns the function that shows it. */
export function newMazeDialog(history) {
  const dialog = new Dialog();
  const values = recall("newMaze", { rows: 21, cols: 41, seed: 0, loops: 0 });
  const inputs = {};
  for (const [name, limits] of Object.entries(LIMITS)) {
    inputs[name] = el("input", { type: "number", required: true, value: values[name], ...limits });
  }
  const shuffle = () => {
    inputs.seed.value = Math.floor(Math.random() * 10000);
  };
  const generate = button("Generate", null, { type: "submit", class: "primary" });
  const blank = button("Blank", null, { type: "submit" });

  async function make(submitter) {
    for (const name of Object.keys(inputs)) values[name] = inputs[name].valueAsNumber;
    try {
      const kind = submitter === blank ? "maze.blank" : "maze.generate";
      await history.open((await socket.request(kind, values)).maze);
      remember("newMaze", values);
      dialog.close();
    } catch (error) {
      dialog.explain(error.message);
    }
  }

  const children = [
    row(field("Rows", inputs.rows), field("Columns", inputs.cols)),
    hint("Walls are cells too, so odd sizes suit a generated maze."),
    row(field("Seed", inputs.seed), field("Loops", inputs.loops), button("Random seed", shuffle)),
    hint("A seed always gives the same maze. Loops, 0 to 1, is the share of its walls to open."),
    el("div", { class: "row actions" }, generate, blank),
  ];
  return () => dialog.show("New maze", children, make);
}
