// The workbench: one maze, and a view for each thing that can be done with it.
import { addSearchView } from "../search/main.js";
import { Editor } from "./editor.js";

export async function start() {
  const editor = new Editor();
  addSearchView(editor);
  if (["#drive", "#mouse"].includes(location.hash)) return addOtherViews(editor);
  // They take a while to load, so the maze is put on the screen first.
  const later = () => requestAnimationFrame(() => setTimeout(() => addOtherViews(editor)));
  editor.maze.addEventListener("change", later, { once: true });
}

async function addOtherViews(editor) {
  const [drive, mouse] = await Promise.all([
    import("../drive/main.js"),
    import("../mouse/main.js"),
  ]);
  drive.addDriveView(editor);
  await mouse.addMouseView(editor);
}
