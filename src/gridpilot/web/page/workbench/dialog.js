// A form in front of the page. Escape, or its Close button, takes it away.
import { button, el, fill } from "../core/dom.js";
import { sentence } from "../core/words.js";

export class Dialog {
  #title = el("h2");
  #problem = el("p", { class: "problem", role: "alert", hidden: true });
  #body = el("div", { class: "body" });
  #form = el("form", {}, this.#problem, this.#body);
  #element;

  constructor() {
    const close = button("Close", () => this.close(), { icon: "close", iconOnly: true });
    close.classList.add("quiet");
    this.#element = el("dialog", { class: "editor" }, this.#title, this.#form, close);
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
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      onSubmit?.(event.submitter);
    };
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
