// The dialog that saves the maze, and says first what each format would change.
import { button, download, el, hint, notify } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { sentence } from "../core/words.js";
import { Dialog } from "./dialog.js";

/** Returns the function that shows it. */
export function downloadDialog(maze) {
  const dialog = new Dialog();

  async function save(format) {
    const name = `${maze.name.replace(/(?<=.)\.\w{1,5}$/, "")}.${format}`;
    try {
      const { data, image, imageName } = await socket.request("maze.download", { format });
      download(name, data);
      if (image) download(imageName, image);
      dialog.close();
      notify(image ? `Saved ${name} and ${imageName}. Keep them together.` : `Saved ${name}.`);
    } catch (error) {
      dialog.explain(error.message);
    }
  }

  function offer({ format, title, changes, refusal }) {
    const properties = { icon: "download", disabled: Boolean(refusal) };
    const words = refusal ? sentence(refusal) : changes.join(" ") || "Keeps everything.";
    const choice = button(`${title} (.${format})`, () => save(format), properties);
    choice.setAttribute("aria-description", words);
    return el("div", { class: "format" }, choice, hint(words));
  }

  return async () => {
    const { formats } = await socket.request("maze.formats");
    dialog.show("Download the maze", formats.map(offer));
  };
}
