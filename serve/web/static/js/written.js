// What a language model wrote, with the quotes that it rests on, or why nothing is shown.

import { element, fill } from "./dom.js";
import { phrase } from "./language.js";
import { documentName } from "./names.js";
import { problemNote, waitingNote } from "./status.js";

const CAUSES = [
  "sure",
  "no_passages",
  "no_answer",
  "quote_not_found",
  "number_not_quoted",
  "timeout",
  "busy",
  "rate_limited",
  "unreachable",
  "cut_off",
];
const REFUSALS = { 401: "key", 403: "key", 404: "address" };

export function showWritten(panel, written, onQuote) {
  panel.hidden = !written;
  if (!written) return;
  fill(
    panel,
    phrase("writtenBy", { name: written.writer }, "h2", { class: "note" }),
    body(written, onQuote),
  );
}

function body({ waiting, problem, cause, status, text, quotes }, onQuote) {
  if (waiting) return waitingNote("writing");
  if (problem) return problemNote(problem);
  if (status) {
    const hint = REFUSALS[status] ?? (status >= 500 ? "failed" : "request");
    return phrase(`unwritten_${hint}`, { status }, "p");
  }
  if (cause) return phrase(`unwritten_${CAUSES.includes(cause) ? cause : "other"}`, {}, "p");
  const quoteButton = (quote) =>
    element(
      "button",
      { onclick: () => onQuote(quote) },
      element("q", { lang: "zh-CN" }, quote.display_text),
      documentName(quote),
    );
  return [
    element("p", { class: "written-text", lang: "zh-CN" }, text),
    quotes.map(quoteButton),
    phrase("writtenHint", {}, "p", { class: "note" }),
  ];
}
