// What this tab remembers, so that a reload, or a phone that drops the page, loses no recipe and no timer.

function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}

function remember(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    // Storage is full or forbidden, and the page works without it.
  }
}
