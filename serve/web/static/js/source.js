// An answer marked in its document, exactly as the user gave it.

import { element, fill, reveal } from "./dom.js";
import { phrase } from "./language.js";
import { slicer } from "./text.js";

// Laying out a million characters stalls a browser, so the rest waits for a click.
const MARGIN_CHARACTERS = 3000;

/** The number, name and page of a document, or of the one that an answer came from. */
export function documentName({ title, id, page }, position) {
  // A file's title is often just its name.
  const names = [!String(id ?? "").includes(title) && title, id].filter(Boolean).join(" · ");
  return element(
    "span",
    { class: "document-name" },
    element("span", { class: "number" }, String(position + 1)),
    names
      ? element("span", { class: "name" }, names)
      : phrase("document", { number: position + 1 }, "span", { class: "name" }),
    page !== null && phrase("page", { number: page }, "span", { class: "note" }),
  );
}

export function showSource(panel, documents, answer, margin = MARGIN_CHARACTERS) {
  const slice = slicer(documents[answer.document].text);
  const [from, to] = [Math.max(0, answer.start - margin), answer.end + margin];
  const [cutBefore, cutAfter] = [from > 0, slice(to, to + 1) !== ""];
  const mark = element("mark", {}, slice(answer.start, answer.end));
  const text = element(
    "div",
    { class: "source-text", lang: "zh-CN", tabindex: 0 },
    cutBefore && "…",
    slice(from, answer.start),
    mark,
    slice(answer.end, to),
    cutAfter && "…",
  );
  function showAll() {
    showSource(panel, documents, answer, Infinity);
    panel.querySelector(".source-text").focus();
  }
  fill(
    panel,
    element(
      "div",
      { class: "heading" },
      documentName(answer, answer.document),
      (cutBefore || cutAfter) && phrase("wholeText", {}, "button", { class: "link", onclick: showAll }),
    ),
    text,
  );
  reveal(text, mark);
}
