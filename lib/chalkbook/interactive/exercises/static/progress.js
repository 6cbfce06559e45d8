// What the student has solved, kept in this browser. Each exercise has an entry of its own,
// read afresh before each change, so that two tabs never undo each other's work.

const VERSION = 1;
const PREFIX = `chalkbook:${new URL("..", import.meta.url).pathname}:`;

// Entries that the browser would not store last as long as the page.
const unsaved = new Map();

function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

const isNewer = (key) => stored(key)?.version > VERSION;

export function isKept() {
  try {
    localStorage.getItem(PREFIX);
    return [...unsaved.keys()].every(isNewer);
  } catch {
    return false;
  }
}

export function read(label) {
  const entry = unsaved.get(PREFIX + label) ?? stored(PREFIX + label);
  return entry?.version === VERSION ? entry : { version: VERSION, solved: false, tries: 0 };
}

export function update(label, changes) {
  const key = PREFIX + label;
  const entry = { ...read(label), ...changes };
  unsaved.set(key, entry);
  if (isNewer(key)) return;
  try {
    localStorage.setItem(key, JSON.stringify(entry));
    unsaved.delete(key);
  } catch {
    // Storage is blocked or full; isKept() now says so.
  }
}

/** Forget these exercises or, given none, all those of this book. */
export function clear(labels) {
  const chosen = (key) =>
    key.startsWith(PREFIX) && (!labels || labels.includes(key.slice(PREFIX.length)));
  for (const key of [...unsaved.keys()].filter(chosen)) unsaved.delete(key);
  try {
    for (const key of Object.keys(localStorage).filter(chosen)) {
      if (!isNewer(key)) localStorage.removeItem(key);
    }
  } catch {
    // Storage is blocked, so there is nothing in it.
  }
}
