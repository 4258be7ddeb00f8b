// What outlives a reload. It stays in this tab of the browser, and goes when the tab is closed.

/** Returns false if the browser forbids storage or has no room, and then keeps no older value. */
export function remember(key, value) {
  try {
    sessionStorage.removeItem(`dureader.${key}`);
    sessionStorage.setItem(`dureader.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(`dureader.${key}`));
  } catch {
    return null;
  }
}
