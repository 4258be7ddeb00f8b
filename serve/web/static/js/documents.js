// The user's own documents: pasted ones, which can be edited, and those read from files.

import { byId, element, fill } from "./dom.js";
import { phrase, translate } from "./language.js";
import { countCodePoints, slicer } from "./text.js";

const PREVIEW_CHARACTERS = 200;
const list = byId("documents");
const contents = new WeakMap(); // From a card to the document that it shows.

const isBlank = (card) => !contents.get(card).text.trim();

export function setUpDocuments() {
  byId("add-document").addEventListener("click", () => {
    const card = pastedCard({ text: "" });
    list.append(card);
    card.querySelector("textarea").focus();
  });
  byId("clear-documents").addEventListener("click", () => replaceDocuments([]));
  byId("undo").addEventListener("click", undo);
  replaceDocuments([]);
}

export const currentDocuments = () =>
  [...list.children].filter((card) => !isBlank(card)).map((card) => contents.get(card));

export function replaceDocuments(documents) {
  remember();
  setCards(documents.map(pastedCard));
}

export function addFromFile(documents) {
  setCards([...[...list.children].filter((card) => !isBlank(card)), ...documents.map(fileCard)]);
}

// What an example, Clear or × took away, so that a slip of the finger loses no pasted text.
let removed = [];

function remember(cards = [...list.children]) {
  const own = cards.filter((card) => !isBlank(card) && card.dataset.own);
  if (own.length) removed = own;
}

function undo() {
  const restored = removed;
  removed = [];
  setCards([...restored, ...[...list.children].filter((card) => card.dataset.own)]);
  byId("add-document").focus();
}

function setCards(cards) {
  fill(list, cards.length ? cards : pastedCard({ text: "" }));
  byId("undo").hidden = !removed.length;
  updateCount();
}

function updateCount() {
  const documents = currentDocuments();
  const characters = documents.reduce((sum, { text }) => sum + countCodePoints(text), 0);
  fill(byId("document-count"), phrase("documentCount", { count: documents.length, characters }));
}

function pastedCard(initial) {
  const content = { ...initial };
  const field = (tag, name, label, hint) => {
    const attributes = { lang: "zh-CN", "data-label": label, "data-placeholder": hint };
    const node = translate(element(tag, attributes));
    node.value = content[name] ?? "";
    node.addEventListener("input", () => {
      content[name] = node.value;
      node.closest("li").dataset.own = "true";
      updateCount();
    });
    return node;
  };
  const title = field("input", "title", "title", "title");
  return newCard(content, title, field("textarea", "text", "documentText", "pasteHint"));
}

function fileCard(content) {
  const start = slicer(content.text.slice(0, 2 * PREVIEW_CHARACTERS))(0, PREVIEW_CHARACTERS);
  const heading = [
    element("span", { class: "name" }, String(content.id)),
    phrase("characters", { count: countCodePoints(content.text) }, "span", { class: "note" }),
  ];
  const scanned = content.scanned_pages.length;
  const card = newCard(content, heading, [
    element("p", { class: "preview", lang: "zh-CN" }, start),
    scanned > 0 && phrase("scanned", { count: scanned }, "p", { class: "note warning" }),
  ]);
  card.dataset.own = "true";
  return card;
}

function newCard(content, heading, body) {
  function remove() {
    remember([card]);
    setCards([...list.children].filter((other) => other !== card));
    byId("add-document").focus({ preventScroll: true });
  }
  const attributes = { class: "quiet remove", "data-label": "remove", onclick: remove };
  const header = element("header", {}, heading, translate(element("button", attributes, "×")));
  const card = element("li", { class: "card document" }, header, body);
  contents.set(card, content);
  return card;
}
