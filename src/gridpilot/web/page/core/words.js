// Counts, angles and sentences.

// Where a comma goes. Intl.NumberFormat would do, but loading it delays the first picture.
const THOUSANDS = /\B(?=(\d{3})+(\.|$))/g;

/** "1,200", or with a noun "1,200 moves". The number may have up to three decimals. */
export function counted(count, one = "", many = `${one}s`) {
  const digits = String(count).replace(THOUSANDS, ",");
  return one ? `${digits} ${count === 1 ? one : many}` : digits;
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
