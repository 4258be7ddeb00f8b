// Waiting and error states.

import { element, fill } from "./dom.js";
import { phrase } from "./language.js";
import { Problem } from "./server.js";

const PASSING = ["busy", "offline", "failed"];

export const waitingNote = (key, values) => element("p", { class: "waiting" }, phrase(key, values));

export function problemNote(problem, { subject = problem.subject, retry = null } = {}) {
  if (!(problem instanceof Problem)) throw problem;
  return element(
    "div",
    { class: "problem", role: "alert" },
    element(
      "div",
      {},
      element("strong", {}, subject && `${subject}: `, phrase(problem.key, problem.values)),
      problem.detail && serverWords(problem.detail, !problem.explained),
    ),
    retry && PASSING.includes(problem.key) && phrase("retry", {}, "button", { onclick: retry }),
  );
}

/** The server speaks English alone, so its own words are folded away if the page has some. */
export function serverWords(text, open = false) {
  const summary = phrase("details", {}, "summary");
  return element("details", { class: "note", open }, summary, element("p", { lang: "en" }, text));
}

/**
 * Returns `run(request, show)`, which reports in `status` and dims `output` meanwhile.
 * A new run cancels the last, so a slow reply never replaces a later one. So does `run.cancel()`.
 */
export function runner(status, output, waitingKey) {
  let latest = null;
  async function run(request, show) {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    fill(status, waitingNote(waitingKey));
    output.ariaBusy = "true";
    try {
      const reply = await request(signal);
      if (signal.aborted) return;
      run.cancel();
      output.hidden = false;
      show(reply);
    } catch (problem) {
      if (signal.aborted && problem instanceof Problem) return;
      run.cancel();
      fill(status, problemNote(problem, { retry: () => run(request, show) }));
    }
  }
  run.cancel = () => {
    latest?.abort();
    fill(status);
    output.ariaBusy = "false";
  };
  return run;
}
