// Keeps mazes in the browser, so that they outlive the page and the server.
//
// A draft is a maze as it was opened (its base) and the steps that have edited it. Bases and steps
// never change, and are in IndexedDB. A draft is a small record that lists their keys:
//   {id, stamp, name, size, base, steps, position, time, ...}
// where `position` counts the steps that have not been undone. Each has an entry in localStorage.

const DRAFT = "gridpilot.draft.";
const MOST_EDITED = 30;
const MOST_UNTOUCHED = 20;

export function newKey() {
  return crypto.getRandomValues(new Uint32Array(2)).reduce((key, n) => key + n.toString(36), "");
}

export class Store {
  #database = null;
  #unsaved = new Map(); // the parts that the database has not confirmed, by key
  #onFailure;

  /** `onFailure` is called whenever the browser refuses to keep something. */
  constructor(onFailure) {
    this.#onFailure = onFailure;
    /** A promise, to wait for before anything is kept or loaded. */
    this.isOpen = this.#connect();
    addEventListener("beforeunload", (event) => {
      if (this.#unsaved.size) event.preventDefault();
    });
  }

  async #connect() {
    try {
      const opening = indexedDB.open("gridpilot-mazes");
      opening.onupgradeneeded = () => opening.result.createObjectStore("parts");
      this.#database = await resultOf(opening);
    } catch {
      this.#onFailure();
    }
  }

  /** Keep a base, which is a part with the key "", or one of its steps. */
  keep(base, key, part) {
    const path = `${base}/${key}`;
    this.#unsaved.set(path, part);
    try {
      const transaction = this.#database.transaction("parts", "readwrite");
      transaction.objectStore("parts").put(part, path);
      transaction.oncomplete = () => this.#unsaved.delete(path);
      transaction.onabort = this.#onFailure;
      transaction.commit();
    } catch {
      this.#onFailure();
    }
  }

  /** A draft's base and as many of its steps as are there, or null if it has been dropped. */
  async load(draft) {
    const [base, ...steps] = await Promise.all(
      ["", ...draft.steps].map((key) => this.#part(`${draft.base}/${key}`)),
    );
    const gap = steps.indexOf(undefined);
    return base ? { base, steps: gap < 0 ? steps : steps.slice(0, gap) } : null;
  }

  async #part(path) {
    if (this.#unsaved.has(path)) return this.#unsaved.get(path);
    try {
      return await resultOf(this.#database.transaction("parts").objectStore("parts").get(path));
    } catch {
      return undefined;
    }
  }

  /** The drafts of every tab, the newest first. */
  drafts() {
    try {
      return Object.keys(localStorage)
        .filter((key) => key.startsWith(DRAFT))
        .map((key) => JSON.parse(localStorage.getItem(key)))
        .sort((a, b) => b.time - a.time);
    } catch {
      return [];
    }
  }

  listed(id) {
    return this.read("localStorage", DRAFT + id);
  }

  list(draft) {
    this.write("localStorage", DRAFT + draft.id, draft);
  }

  /** Drop the oldest drafts. Merely opening mazes never pushes out one that was edited. */
  trim() {
    const drafts = this.drafts();
    const dropped = [
      ...drafts.filter((draft) => draft.steps.length).slice(MOST_EDITED),
      ...drafts.filter((draft) => !draft.steps.length).slice(MOST_UNTOUCHED),
    ];
    for (const { id, base } of dropped) {
      localStorage.removeItem(DRAFT + id);
      if (drafts.some((draft) => draft.base === base && !dropped.includes(draft))) continue;
      const parts = this.#database?.transaction("parts", "readwrite").objectStore("parts");
      parts?.delete(IDBKeyRange.bound(`${base}/`, `${base}/~`));
    }
  }

  /** `storage` is a name, since a browser that blocks storage throws at the mere mention of it. */
  read(storage, key) {
    try {
      return JSON.parse(window[storage].getItem(key));
    } catch {
      return null;
    }
  }

  write(storage, key, value) {
    try {
      window[storage].setItem(key, JSON.stringify(value));
    } catch {
      this.#onFailure();
    }
  }
}

function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
