// The user's own documents: pasted ones, which can be edited, and those read from files.

import { fileCard, pastedCard } from "./cards.js";
import { byId, element, fill } from "./dom.js";
import { reword, translate, translateAll } from "./language.js";
import { recall, remember } from "./memory.js";

// Each is {content, removal}. A removed one keeps its place, with the number of its removal.
// A file's new version also has `replaces`: the number of the old one's removal.
let entries = [];
const cards = new WeakMap();
let changed = null;

const isBlank = ({ content }) => !content.text.trim();
const present = () => entries.filter((entry) => !entry.removal);
const removals = () => Math.max(0, ...entries.map((entry) => entry.removal));
const entryOf = (content) => ({ content, removal: 0 });

export function setUpDocuments(onChange) {
  changed = onChange;
  entries = recall("documents") ?? [];
  byId("add-document").addEventListener("click", () => {
    entries.push(entryOf({ text: "" }));
    list();
    cards.get(entries.at(-1)).querySelector("textarea").focus();
  });
  byId("clear-documents").addEventListener("click", () => remove(present()));
  byId("undo").addEventListener("click", undo);
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", save); // A phone may end a hidden tab unasked.
  addEventListener("beforeunload", (event) => save() || event.preventDefault());
  list();
}

export const currentDocuments = () =>
  present()
    .filter((entry) => !isBlank(entry))
    .map(({ content }) => content);

/** Adds a file's documents in place of those in `replaced`, which Undo brings back. */
export function addFromFile(documents, replaced) {
  const replaces = replaced.length ? removals() + 1 : 0;
  entries.push(...documents.map((content) => ({ ...entryOf(content), replaces })));
  remove(present().filter((entry) => isBlank(entry) || replaced.includes(entry.content)));
}

function remove(unwanted) {
  const removal = removals() + 1;
  for (const entry of unwanted) entry.removal = removal;
  entries = entries.filter((entry) => !(entry.removal && isBlank(entry)));
  list();
}

function undo() {
  const latest = removals();
  entries = entries.filter((entry) => entry.replaces !== latest);
  for (const entry of entries) if (entry.removal === latest) entry.removal = 0;
  remove(present().filter(isBlank));
  if (!removals()) byId("add-document").focus({ preventScroll: true });
}

/** Files can be chosen again, so they give way first. False if pasted text would be lost. */
function save() {
  const pasted = entries.filter((entry) => !entry.content.name && !isBlank(entry));
  const choices = [
    entries,
    entries
      .filter((entry) => !entry.removal || pasted.includes(entry))
      .map((entry) => ({ ...entry, replaces: 0 })),
    pasted,
  ];
  return choices.some((kept) => remember("documents", kept)) || !pasted.length;
}

function list() {
  if (!present().length) entries.push(entryOf({ text: "" }));
  for (const entry of present()) if (!cards.has(entry)) cards.set(entry, cardOf(entry));
  fill(
    byId("documents"),
    present().map((entry) => translateAll(cards.get(entry))),
  );
  byId("undo").hidden = !removals();
  reword(byId("undo"), "undo", { count: new Set(entries.map((one) => one.removal)).size - 1 });
  changed();
}

function cardOf(entry) {
  function removeIt() {
    remove([entry]);
    byId(removals() ? "undo" : "add-document").focus({ preventScroll: true });
  }
  // A turn holds the contents that it was asked from, so an edit makes a new one.
  function edit(fields) {
    entry.content = { ...entry.content, ...fields };
    changed();
  }
  const attributes = { class: "quiet remove", "data-label": "remove", onclick: removeIt };
  const button = translate(element("button", attributes, "×"));
  return entry.content.name
    ? fileCard(entry.content, button)
    : pastedCard(entry.content, button, edit);
}
