// A document's card in the list beside the answer.

import { element } from "./dom.js";
import { phrase, translate } from "./language.js";
import { documentNames } from "./names.js";
import { serverWords } from "./status.js";
import { countCodePoints, slicer } from "./text.js";

const PREVIEW_CHARACTERS = 2000;

export function pastedCard(content, removeButton, onEdit) {
  const field = (tag, name, label, hint) => {
    const attributes = { lang: "zh-CN", "data-label": label, "data-placeholder": hint };
    const node = translate(element(tag, attributes));
    node.value = content[name] ?? "";
    node.addEventListener("input", () =>
      onEdit({ [name]: node.value || (name === "text" ? "" : undefined) }),
    );
    return node;
  };
  const header = element("header", {}, field("input", "title", "title", "title"), removeButton);
  return card(header, field("textarea", "text", "documentText", "pasteHint"));
}

export function fileCard(content, removeButton = null) {
  const start = slicer(content.text.slice(0, 2 * PREVIEW_CHARACTERS))(0, PREVIEW_CHARACTERS);
  const { scanned_pages: scanned, notes } = content;
  const size = phrase("characters", { count: countCodePoints(content.text) }, "span", {
    class: "note",
  });
  return card(
    element(
      "header",
      {},
      element("span", { class: "name" }, documentNames(content), size),
      removeButton,
    ),
    preview(start === content.text ? start : `${start}…`),
    scanned.length > 0 &&
      phrase("scanned", { count: scanned.length }, "p", { class: "note warning" }),
    notes.length > 0 && [
      phrase("partlyRead", {}, "p", { class: "note warning" }),
      serverWords(notes.join("\n")),
    ],
  );
}

export const preview = (text) =>
  element("p", { class: "preview", lang: "zh-CN", tabindex: 0 }, text);

export const card = (...parts) => element("li", { class: "card document" }, parts);
