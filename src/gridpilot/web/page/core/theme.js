// Light or dark, and the colours of colours.css for drawing on a canvas.
import { recall, remember } from "./dom.js";

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const known = new Map();

/** The colour of a variable, as in colour("wall"). Anything else, such as "#e69f00", is kept. */
export function colour(name) {
  if (!known.has(name)) {
    const value = getComputedStyle(root).getPropertyValue(`--${name}`).trim();
    if (!value) return name;
    known.set(name, value);
  }
  return known.get(name);
}

/** "light" or "dark". The window gets a "theme" event when it changes. */
export function theme() {
  return root.dataset.theme;
}

/** Going back to the system's theme means following it again. */
export function toggleTheme() {
  const chosen = theme() === "dark" ? "light" : "dark";
  remember("theme", chosen === systemTheme() ? null : chosen);
  apply(chosen);
}

function systemTheme() {
  return systemIsDark.matches ? "dark" : "light";
}

function apply(chosen = recall("theme", systemTheme())) {
  root.dataset.theme = chosen;
  known.clear();
  dispatchEvent(new Event("theme"));
}

systemIsDark.addEventListener("change", () => apply());
apply();
