// The workbench: one maze, and a view for each thing that can be done with it.
import { addView } from "../core/layout.js";
import { Stage } from "../core/stage.js";
import { Editor } from "./editor.js";

export function start() {
  const editor = new Editor();
  // The search view takes the place of this plain one.
  const stage = new Stage({ label: "Maze" });
  stage.layers = Object.values(editor.layers);
  editor.attach(stage);
  const { toolbar, panel } = editor;
  addView({ name: "maze", title: "Maze", toolbar, stage: stage.element, panel });
}
