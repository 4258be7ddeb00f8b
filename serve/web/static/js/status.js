// Waiting and error states.

import { element, fill } from "./dom.js";
import { phrase } from "./language.js";
import { Problem } from "./server.js";

const PASSING = ["busy", "offline", "failed"];

export const waitingNote = (key, values) => element("p", { class: "waiting" }, phrase(key, values));

export function problemNote(problem, { subject = null, retry = null } = {}) {
  if (!(problem instanceof Problem)) throw problem;
  return element(
    "div",
    { class: "problem", role: "alert" },
    element(
      "div",
      {},
      element("strong", {}, subject && `${subject}: `, phrase(problem.key, problem.values)),
      problem.detail && element("p", { lang: "en" }, problem.detail),
    ),
    retry && PASSING.includes(problem.key) && phrase("retry", {}, "button", { onclick: retry }),
  );
}

/**
 * Returns `run(request, show)`, which reports in `status` and dims `output` meanwhile.
 * A new run cancels the last, so a slow reply never replaces a later one.
 */
export function runner(status, output, waitingKey) {
  let latest = null;
  return async function run(request, show) {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    fill(status, waitingNote(waitingKey));
    output.ariaBusy = "true";
    try {
      const reply = await request(signal);
      if (signal.aborted) return;
      fill(status);
      output.hidden = false;
      show(reply);
    } catch (problem) {
      if (signal.aborted) return;
      output.hidden = true;
      fill(status, problemNote(problem, { retry: () => run(request, show) }));
    }
    output.ariaBusy = "false";
  };
}
