// A form in front of the page. Escape, or its Close button, takes it away.
import { el, fill, form, iconButton } from "../core/dom.js";
import { sentence } from "../core/words.js";

export class Dialog {
  #title = el("h2");
  #problem = el("p", { class: "remark problem", role: "alert", hidden: true });
  #body = el("div", { class: "stack" });
  #onSubmit = null;
  #element;

  constructor() {
    const content = form(
      { class: "stack" },
      (button) => this.#onSubmit?.(button),
      this.#problem,
      this.#body,
    );
    const close = iconButton("Close", "close", () => this.close());
    this.#element = el("dialog", { class: "editor" }, this.#title, content, close);
    // The page's shortcuts must not act on what lies behind.
    this.#element.onkeydown = (event) => event.stopPropagation();
    document.body.append(this.#element);
  }

  get isOpen() {
    return this.#element.open;
  }

  /** `onSubmit` is called when Enter or a submit button is pressed. */
  show(title, children, onSubmit) {
    this.#title.textContent = title;
    this.#element.setAttribute("aria-label", title);
    this.#onSubmit = onSubmit;
    fill(this.#body, children);
    this.explain("");
    if (this.isOpen) this.#body.querySelector("button, input, select")?.focus();
    else this.#element.showModal();
  }

  /** Shows what is wrong. A notice would lie behind the dialog. */
  explain(problem) {
    this.#problem.textContent = sentence(problem);
    this.#problem.hidden = !problem;
  }

  close() {
    this.#element.close();
  }
}
