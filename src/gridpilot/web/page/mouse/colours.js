// The colours that a program gives to cells, by their letters in mms: a name, a shade for the
// light theme, and one for the dark. Black is the floor in mms, so programs clear cells with it.
import { theme } from "../core/theme.js";

const CELLS = {
  k: ["black", "floor", "floor"],
  b: ["blue", "#7ba4f5", "#2746c4"],
  a: ["grey", "#b4b8bf", "#686d76"],
  c: ["cyan", "#62d3d6", "#0a7578"],
  g: ["green", "#7fd791", "#17783a"],
  o: ["orange", "#f8b25e", "#9c5a08"],
  r: ["red", "#f58a84", "#b32222"],
  w: ["white", "#eceae2", "#81858d"],
  y: ["yellow", "#f3e65c", "#7d7708"],
  B: ["dark blue", "#cfdbf7", "#1c2a68"],
  C: ["dark cyan", "#cdecee", "#0d4449"],
  A: ["dark grey", "#d9dbdf", "#363a42"],
  G: ["dark green", "#cfebd0", "#134d22"],
  O: ["dark orange", "#f5dcc0", "#55320d"],
  R: ["dark red", "#f6d0cf", "#5c1618"],
  V: ["dark violet", "#e6d4f2", "#45205a"],
  Y: ["dark yellow", "#eeeabd", "#4a470f"],
};

export const LETTERS = Object.keys(CELLS);

export function nameOf(letter) {
  return CELLS[letter][0];
}

/** In the order of LETTERS. The theme's text can be read on each. */
export function cellColours() {
  return Object.values(CELLS).map(([, light, dark]) => (theme() === "dark" ? dark : light));
}
