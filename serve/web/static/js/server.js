// Talks to the server. Addresses are relative, so the page works under a proxy's path prefix.

/** A failure to show: `key` names its wording, and `detail` is the server's own message. */
export class Problem extends Error {
  constructor(key, { detail = null, values = {} } = {}) {
    super(key);
    Object.assign(this, { key, detail, values });
  }
}

const KEYS = { 400: "refused", 413: "tooLarge", 422: "refused", 503: "busy" };

async function call(route, options) {
  let response;
  try {
    response = await fetch(`page/${route}`, options);
  } catch {
    throw new Problem("offline");
  }
  // A proxy's error page is not JSON.
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  const key = KEYS[response.status] ?? "failed";
  throw new Problem(key, { detail: key === "busy" ? null : body?.error });
}

export const fetchSetup = () => call("setup");

export function ask(request, signal) {
  const headers = { "Content-Type": "application/json" };
  return call("ask", { method: "POST", headers, body: JSON.stringify(request), signal });
}

export function upload(route, form, maxBytes, signal = null) {
  const bytes = [...form.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (bytes > maxBytes) {
    return Promise.reject(new Problem("fileTooLarge", { values: { megabytes: maxBytes / 2 ** 20 } }));
  }
  return call(route, { method: "POST", body: form, signal });
}
