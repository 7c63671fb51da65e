// Icons, each one SVG path in a square of 24.
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  play: "M7 4l13 8-13 8z",
  pause: "M8 5v14M16 5v14",
  stop: "M6 6h12v12H6z",
  first: "M6 5v14M18 5l-8 7 8 7",
  last: "M18 5v14M6 5l8 7-8 7",
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  restart: "M4 4v5h5M4.5 9A8 8 0 1 1 4 13",
  undo: "M9 4L4 9l5 5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  redo: "M15 4l5 5-5 5M20 9H10a5.5 5.5 0 0 0 0 11h3",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l5 5 9-11",
  theme: `${circle(12, 12, 8)}M12 4v16M12 8h6M12 12h8M12 16h6`,
  move: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  wall: "M3 5h18v14H3zM3 12h18M12 5v7M8 12v7M16 12v7",
  erase: "M9 20l-5-5L14 5l7 7-8 8zM9 10l7 7M9 20h11",
  terrain: "M3 19l6-12 4 7 3-4 5 9z",
  start: `${circle(12, 12, 8)}${circle(12, 12, 1.5)}`,
  goal: "M6 21V4h12l-3 4 3 4H6",
  pose: "M12 3l7 17-7-4-7 4z",
  place: `M12 21l-6-8a7 7 0 1 1 12 0z${circle(12, 9.5, 1.5)}`,
  keepout: `${circle(12, 12, 8)}M6.5 6.5l11 11`,
  slow: "M5 19a9 9 0 1 1 14 0M12 14l-4-4",
  explore: `${circle(12, 12, 9)}M15.5 8.5l-2 5-5 2 2-5z`,
  open: "M12 15V4M8 8l4-4 4 4M4 15v5h16v-5",
  download: "M12 4v11M8 11l4 4 4-4M4 15v5h16v-5",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  edit: "M4 20l1-5L16 4l4 4L9 19z",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
};

/** The icon of a name above, or of a path of your own. */
export function icon(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
  path.setAttribute("d", PATHS[name] ?? name);
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  return svg;
}
