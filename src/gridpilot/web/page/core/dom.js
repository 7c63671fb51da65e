// Makes elements and controls. Every string becomes text, never markup.
import { icon } from "./icons.js";

const NOTICE_TIME = { info: 5000, error: 12000 }; // ms
const MOST_NOTICES = 3;

/**
 * An element, as in el("p", {class: "hint", onclick}, "text", child). Properties with a dash, and
 * `class` and `role`, are attributes. Children may be lists; false and null are left out.
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === undefined) continue;
    if (/-|^(class|role)$/.test(name)) element.setAttribute(name, value);
    else element[name] = value;
  }
  fill(element, children);
  return element;
}

/** Gives an element these children in place of its own. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((each) => (each ?? false) !== false));
}

/** Writing the same text again would cost a layout, and a screen reader would repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Options are `icon`, `iconOnly`, and the properties of `el`. Classes: primary, danger, quiet. */
export function button(label, onclick, { icon: name, iconOnly, ...properties } = {}) {
  const element = el("button", { type: "button", onclick, ...properties });
  element.classList.toggle("icon-only", Boolean(iconOnly));
  relabel(element, label, name);
  return element;
}

/** A button with no frame, whose icon stands for `label`. */
export function iconButton(label, icon, onclick) {
  return button(label, onclick, { icon, iconOnly: true, class: "quiet" });
}

/** Changes a button's words and its icon. */
export function relabel(element, label, name) {
  const iconOnly = element.classList.contains("icon-only");
  fill(element, name ? icon(name) : null, !iconOnly && el("span", {}, label));
  element.setAttribute("aria-label", label);
  if (iconOnly) element.title = label;
}

/** A menu. `choices` are values, or pairs of a value and its label. */
export function select(choices, value, onChange, properties = {}) {
  const element = el("select", { onchange: () => onChange?.(element.value), ...properties });
  setChoices(element, choices, value);
  return element;
}

/** Changes a menu's choices. If `value` is not among them, the first is chosen. */
export function setChoices(element, choices, value = element.value) {
  const pairs = choices.map((each) => (Array.isArray(each) ? each : [each, each]));
  element.replaceChildren(...pairs.map(([value, label]) => el("option", { value }, label)));
  if (pairs.some(([each]) => String(each) === String(value))) element.value = value;
}

/** A control under its label. Put several in a `row`. */
export function field(label, control) {
  control.setAttribute("aria-label", label);
  return el("label", { class: "field" }, el("span", {}, label), control);
}

/** A labelled checkbox, whose input is its `control`. */
export function checkbox(label, checked, onChange) {
  const input = el("input", { type: "checkbox", checked });
  input.onchange = () => onChange?.(input.checked);
  return el("label", { class: "checkbox" }, input, label);
}

/** A form that stays on the page. `onSubmit` is given the button that was pressed. */
export function form(properties, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(event.submitter);
  };
  return el("form", { ...properties, onsubmit }, children);
}

/** A table of two columns, from pairs of a name and a value. */
export function factList(pairs) {
  const rows = pairs.map(([name, value]) => [el("dt", {}, name), el("dd", {}, String(value))]);
  return el("dl", { class: "facts" }, rows);
}

/** An entry of a `ul.legend`. CSS draws its swatch by the class `swatch`, round any `letter`. */
export function legendItem(swatch, label, letter) {
  return el("li", {}, el("i", { class: swatch }, letter), label);
}

export function row(...children) {
  return el("div", { class: "row" }, children);
}

export function hint(...children) {
  return el("p", { class: "hint" }, children);
}

/** A titled part of the panel. It folds, and starts folded if you set its `open` to false. */
export function section(title, ...children) {
  const body = el("div", { class: "stack body" }, children);
  return el("details", { class: "section", open: true }, el("summary", {}, title), body);
}

/**
 * Buttons of which one is chosen. Each tool is {name, label, icon, key, title}, and `onChoose` is
 * given it whole. The group has `element`, `add(tool)`, `choose(name)` and `current`.
 */
export function toolGroup(label, tools, onChoose) {
  const buttons = new Map();
  const group = {
    element: el("div", { class: "tools", role: "group", "aria-label": label }),
    current: null,
    add(tool) {
      const title = `${tool.title ?? tool.label}${tool.key ? ` (${tool.key.toUpperCase()})` : ""}`;
      const element = button(tool.label, () => group.choose(tool.name), { icon: tool.icon, title });
      element.setAttribute("aria-pressed", "false");
      if (tool.key) shortcut(tool.key, element);
      buttons.set(tool, group.element.appendChild(element));
      return element;
    },
    choose(name) {
      for (const [tool, element] of buttons) {
        element.setAttribute("aria-pressed", tool.name === name);
        if (tool.name === name) group.current = tool;
      }
      onChoose?.(group.current);
    },
  };
  for (const tool of tools) group.add(tool);
  return group;
}

/**
 * Makes a key, such as "w", "space" or "mod+shift+z", press a button while it is shown, or call a
 * function. `mod` is Ctrl, or Command on a Mac. A control that has a use for the key keeps it.
 */
export function shortcut(keys, action) {
  addEventListener("keydown", (event) => {
    const key = event.key === " " ? "space" : event.key?.toLowerCase();
    const mod = event.ctrlKey || event.metaKey ? "mod+" : "";
    const pressed = `${mod}${mod && event.shiftKey ? "shift+" : ""}${key}`;
    if (pressed !== keys.toLowerCase() || event.altKey || event.defaultPrevented) return;
    if (key !== "escape" && usesKey(event.target, key, mod)) return;
    const isButton = action instanceof HTMLElement;
    if (isButton && !action.offsetParent) return;
    event.preventDefault();
    if (isButton) action.click();
    else action(event);
  });
}

function usesKey(control, key, mod) {
  if (control.matches("textarea, input:not([type=range], [type=checkbox])")) return true;
  if (control.matches("select")) return !mod;
  if (key === "space") return control.matches("button, summary, [type=checkbox]");
  return control.matches("[type=range], [role=tab]") && /^(arrow|home|end|page)/.test(key);
}

/** Shows a message for a while. `kind` is "info" or "error". */
export function notify(message, kind = "info") {
  const notices = document.getElementById("notices");
  const text = String(message);
  const dismiss = () => notice.remove();
  const notice = el(
    "div",
    { class: `floating notice ${kind}`, role: kind === "error" ? "alert" : "status" },
    el("span", {}, text),
    iconButton("Dismiss", "close", dismiss),
  );
  // Only errors pile up, so that notices do not bury a phone's controls.
  const others = [...notices.querySelectorAll(".error")].filter((old) => old.textContent !== text);
  notices.replaceChildren(...others.slice(1 - MOST_NOTICES), notice);
  setTimeout(dismiss, NOTICE_TIME[kind] + 30 * text.length);
}

/** Has the browser save bytes or text as a file. */
export function download(name, data) {
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Keeps a small JSON value for the next visit, if the browser lets us. */
export function remember(name, value) {
  try {
    localStorage.setItem(`gridpilot.${name}`, JSON.stringify(value));
  } catch {}
}

export function recall(name, otherwise) {
  try {
    return JSON.parse(localStorage.getItem(`gridpilot.${name}`)) ?? otherwise;
  } catch {
    return otherwise;
  }
}
