// What outlives a reload. It stays in this tab of the browser, and goes when the tab is closed.

const held = new Map(); // For as long as the page is open, where a frame is denied storage.

/** Returns false if the browser forbids storage or has no room, and then keeps no older value. */
export function remember(key, value) {
  held.set(key, value);
  try {
    sessionStorage.removeItem(`dureader.${key}`);
    sessionStorage.setItem(`dureader.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function recall(key) {
  if (held.has(key)) return held.get(key);
  try {
    return JSON.parse(sessionStorage.getItem(`dureader.${key}`));
  } catch {
    return null;
  }
}
