// The views of the page, one for each tab, and the places that they fill.
import { button, fill } from "./dom.js";

const PARTS = ["toolbar", "stage", "dock", "panel"];
const tabs = document.getElementById("tabs");
const views = new Map();
let current = null;

/** The end of the header, which never scrolls away. */
export const headerActions = document.getElementById("actions");

/**
 * Adds a tab. `toolbar`, `stage`, `dock` and `panel` are each an element or a list, and views may
 * share elements. The first view is shown, until one comes that the address names after its #.
 */
export function addView(view) {
  const tab = button(view.title, () => showView(view.name), { role: "tab", tabIndex: -1 });
  tab.setAttribute("aria-selected", "false");
  views.set(view.name, { view, tab });
  tabs.append(tab);
  tabs.hidden = views.size < 2;
  if (!current || location.hash === `#${view.name}`) show(view);
}

/** Shows a view, and keeps it over a reload. */
export function showView(name) {
  history.replaceState(null, "", `#${name}`);
  show(views.get(name).view);
}

function show(view) {
  if (view === current) return;
  current?.hide?.();
  current = view;
  for (const [name, { tab }] of views) {
    tab.setAttribute("aria-selected", name === view.name);
    tab.tabIndex = name === view.name ? 0 : -1;
  }
  for (const part of PARTS) fill(document.getElementById(part), view[part]);
  document.getElementById("panel").scrollTop = 0;
  view.show?.();
}

tabs.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step) return;
  const names = [...views.keys()];
  const name = names.at((names.indexOf(current.name) + step) % names.length);
  showView(name);
  views.get(name).tab.focus();
});
