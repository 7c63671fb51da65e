// Small things that the console's jobs share.
import { button, download, el, fill } from "../core/dom.js";
import { socket } from "../core/socket.js";
import { colour } from "../core/theme.js";

const LONGEST_LABEL = 24; // characters on the map; the panel has the whole name

/** Words in which each `--option` is set as code, so that no line breaks inside it. */
export function withOptions(text) {
  return text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));
}

/** Asks the server for a file, and has the browser save it. Gives the whole reply. */
export async function fetchFile(request) {
  const reply = await socket.request(request);
  download(reply.name, reply.data);
  return reply;
}

/** A list's row: a name over a detail, and then buttons. */
export function item(name, detail, ...buttons) {
  const words = el("div", {}, el("b", {}, name), detail ? el("small", {}, detail) : null);
  return el("li", {}, words, buttons);
}

/** Refills a list. The keyboard's focus stays on its control, or else in the list. */
export function refill(list, rows) {
  const focused = list.contains(document.activeElement) ? document.activeElement : null;
  fill(list, rows);
  if (!focused) return;
  const same = [...list.querySelectorAll("button, input")].find(
    (each) => each.ariaLabel === focused.ariaLabel && !each.disabled,
  );
  (same ?? list).focus({ preventScroll: true });
}

/** A line that says what was removed last, with a button that puts it back. */
export class Removed {
  element = el("p", { class: "removed", role: "status" });

  offer(name, putBack) {
    const undo = button("Put back", () => putBack().then(() => fill(this.element)));
    fill(this.element, el("span", {}, `Removed ${name}.`), undo);
  }
}

/** Text that can be read on any ground. Call it in `inPixelsAt`. */
export function drawLabel(context, text, x, y, textAlign) {
  const letters = [...text];
  const shown =
    letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : text;
  Object.assign(context, { font: "600 12px system-ui, sans-serif", textAlign, lineJoin: "round" });
  Object.assign(context, { strokeStyle: colour("floor"), lineWidth: 4, fillStyle: colour("text") });
  context.strokeText(shown, x, y);
  context.fillText(shown, x, y);
}
