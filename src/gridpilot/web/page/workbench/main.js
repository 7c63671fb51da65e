// The workbench: one maze, and a view for each thing that can be done with it.
import { addDriveView } from "../drive/main.js";
import { addMouseView } from "../mouse/main.js";
import { addSearchView } from "../search/main.js";
import { Editor } from "./editor.js";

export function start() {
  const editor = new Editor();
  addSearchView(editor);
  addDriveView(editor);
  addMouseView(editor);
}
