// Counts, angles and sentences.
const COUNT = new Intl.NumberFormat("en");

/** "1,200", or with a noun "1,200 moves". */
export function counted(count, one = "", many = `${one}s`) {
  return one ? `${COUNT.format(count)} ${count === 1 ? one : many}` : COUNT.format(count);
}

/** "90°", from radians. */
export function degreesText(angle) {
  return `${Math.round((angle * 180) / Math.PI)}°`;
}

/** Only a plain word gets a capital: not cmd_vel, nor maze.txt. */
export function capitalised(text) {
  return text.replace(/^[a-z](?=[a-z-]*([\s,]|$))/, (first) => first.toUpperCase());
}

/** The server's remarks begin in lower case and have no full stop. */
export function sentence(text) {
  return capitalised(text) + (/[.?!]$/.test(text) ? "" : ".");
}
