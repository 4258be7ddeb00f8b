// Talks to the server. Addresses are relative, so the page works under a proxy's path prefix.

import { causeOf } from "./causes.js";
import { recall } from "./memory.js";

/**
 * A failure to show. `key` names its wording, `subject` is the file at fault, and `detail` is the
 * server's own message, which is `explained` if the wording gives its cause.
 */
export class Problem extends Error {
  constructor(key, { values = {}, subject = null, detail = null, explained = true } = {}) {
    super(key);
    Object.assign(this, { key, values, subject, detail, explained });
  }
}

const KEYS = {
  400: "refused",
  401: "wrongKey",
  403: "forbidden",
  404: "gone",
  413: "tooLarge",
  422: "refused",
  503: "busy",
  507: "notSaved",
};

async function call(route, options, names = [], read = (response) => response.json()) {
  let response;
  try {
    // Behind a proxy, this header is how the server knows its own page.
    const headers = { ...options?.headers, "X-Requested-With": "dureader" };
    if (recall("key")) headers.Authorization = `Bearer ${recall("key")}`;
    response = await fetch(route, { ...options, headers });
  } catch {
    throw new Problem("offline");
  }
  // A proxy's error page is not JSON.
  const body = await (response.ok ? read(response) : response.json()).catch(() => null);
  if (response.ok && body) return body;
  const key = KEYS[response.status] ?? "failed";
  if (!["refused", "tooLarge"].includes(key) || !body?.error) throw new Problem(key);
  const detail = body.error;
  const subject = names.find((name) =>
    [":", ",", " "].some((mark) => detail.startsWith(name + mark)),
  );
  const cause = causeOf(detail, names);
  throw new Problem(cause?.key ?? key, {
    values: cause?.values,
    subject,
    detail,
    explained: Boolean(cause),
  });
}

export const fetchSetup = () => call("page/setup");

export const ask = (request, signal) => post("page/ask", request, signal);
export const write = (request) => post("page/write", request);

export const get = (route, query) => call(`${route}?${new URLSearchParams(query)}`);
export const erase = (route) => call(route, { method: "DELETE" });
export const download = (route, query) =>
  call(`${route}?${new URLSearchParams(query)}`, {}, [], (response) => response.blob());

export function post(route, request, signal = null) {
  const headers = { "Content-Type": "application/json" };
  return call(route, { method: "POST", headers, body: JSON.stringify(request), signal });
}

export async function upload(route, form, maxBytes, signal = null) {
  const files = [...form.values()].filter((value) => value instanceof File);
  if (files.reduce((sum, file) => sum + file.size, 0) > maxBytes) {
    throw new Problem("fileTooLarge", { values: { megabytes: maxBytes / 2 ** 20 } });
  }
  try {
    return await call(
      `page/${route}`,
      { method: "POST", body: form, signal },
      files.map((file) => file.name),
    );
  } catch (problem) {
    // A browser will not read a file that changed after it was chosen, and fetch does not say so.
    if (problem.key === "offline") await Promise.all(files.map(checkReadable));
    throw problem;
  }
}

const checkReadable = (file) =>
  file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Problem("chooseAgain", { subject: file.name });
    });
