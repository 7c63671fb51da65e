// A run in words: where the mouse is, the figures of `gridpilot mouse`, and the key to the picture.
import { el, factList, fill, hint, legendItem } from "../core/dom.js";
import { counted } from "../core/words.js";
import { nameOf } from "./colours.js";
import { keyOf } from "./replay.js";

const HEADINGS = "north north-east east south-east south south-west west north-west".split(" ");
const DEEDS = {
  start: "Starts in",
  move: "Moved to",
  turn: "Turned in",
  crash: "Crashed in",
  reset: "Was reset to",
};
const KEY = {
  mouse: "Mouse",
  crash: "Crash",
  marked: "Wall that it marked",
  unmarked: "Wall not marked",
  mistake: "Marked, but no wall",
  track: "Track",
  best: "Best run",
  start: "Start",
  goal: "Goal",
};

/** Such as "Moved to cell 3, 4, facing east. 12 walls marked, 0 crashes." Cells are as in mms. */
export function describeStep({ replay, mouse, mistakes }) {
  const [x, y] = [mouse.x >> 1, mouse.y >> 1];
  const key = keyOf(2 * x + 1, 2 * y + 1);
  const [letter, text] = [replay.marks.colour.get(key), replay.marks.text.get(key)];
  const marks = [letter && nameOf(letter), text && `“${text}”`].filter(Boolean).join(", ");
  const cell = `cell ${x}, ${y}${marks && ` (${marks})`}`;
  const wrongly = mistakes.size ? `, ${counted(mistakes.size)} wrongly` : "";
  const walls = `${counted(replay.marks.wall.size, "wall")} marked${wrongly}`;
  const crashes = counted(replay.crashesSoFar, "crash", "crashes");
  return `${DEEDS[mouse.action]} ${cell}, facing ${HEADINGS[mouse.heading]}. ${walls}; ${crashes}.`;
}

/** Fills an element with the keys of `gridpilot mouse --json`. */
export function showFigures(element, figures) {
  const best = (measure) => figures.stats[`best-run-${measure}`] ?? 0;
  const isSpoilt = figures.lowest_score < figures.score;
  const rows = [
    ["Score", figures.score],
    isSpoilt && ["Lowest score", figures.lowest_score],
    ["Distance", counted(figures.distance, "half step")],
    ["Turns", counted(figures.turns)],
    ["Crashes", counted(figures.crashes)],
    figures.resets && ["Resets", counted(figures.resets)],
    figures.reached && [
      "Best run",
      `${counted(best("distance"), "half step")}, ${counted(best("turns"), "turn")}`,
    ],
  ].filter(Boolean);
  const ignored = counted(figures.invalid_commands, "invalid command");
  fill(
    element,
    factList(rows),
    hint("Counted as mms counts: a cell is two half steps, and a lower score is better."),
    figures.first_invalid
      ? el("p", {}, `Ignored ${ignored}. The first: `, el("code", {}, figures.first_invalid))
      : null,
  );
}

export function key() {
  const item = ([name, words]) => legendItem(`key-${name}`, words);
  return el("ul", { class: "legend mouse-key" }, Object.entries(KEY).map(item));
}
