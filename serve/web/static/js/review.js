// The admin's view: what was refused or marked wrong, and the corrections that mend it.

import { card, preview } from "./cards.js";
import { chosenCollection, onCollectionChange } from "./collections.js";
import { byId, element, fill } from "./dom.js";
import { phrase, reword } from "./language.js";
import { documentName, sectionPath } from "./names.js";
import { download, erase, get, post } from "./server.js";
import { runner } from "./status.js";

const PASSAGES = 5;
const [question, answer] = [byId("correction-question"), byId("correction-answer")];
const run = runner(byId("review-status"), byId("review"), "loading");
const runInForm = runner(byId("correction-status"), byId("passages"), "loading");
let source = null; // The id of the document whose passage was picked.

const named = () => ({ collection: chosenCollection().name });
const text = (tag, words) => element(tag, { lang: "zh-CN" }, words);
const note = (key, values, more = "") => phrase(key, values, "p", { class: `note ${more}` });
const link = (key, onclick) => phrase(key, {}, "button", { type: "button", class: "link", onclick });

export function setUpReview() {
  onCollectionChange(() => {
    edit("", "", null);
    if (!byId("review-view").hidden) showReview();
  });
  byId("all-questions").addEventListener("change", showReview);
  byId("find-passages").addEventListener("click", findPassages);
  byId("correction-form").addEventListener("submit", save);
  for (const button of document.querySelectorAll("[data-export]")) {
    button.addEventListener("click", () => saveFile(button.dataset.export));
  }
  setSource(null);
}

const listed = () => ({ ...named(), show: byId("all-questions").checked ? "all" : "missed" });

export function showReview() {
  const load = () => Promise.all([get("api/questions", listed()), get("api/corrections", named())]);
  run(load, ([{ questions }, { corrections }]) => {
    const open = questions.filter((one) => byId("all-questions").checked || !one.correction);
    fill(byId("asked"), open.length ? open.map(questionCard) : card(note("noQuestions")));
    fill(byId("corrections"), corrections.sort((a, b) => b.changed - a.changed).map(correctionCard));
  });
}

function questionCard(one) {
  function correctIt() {
    edit(one.question, "", null);
    answer.focus();
    findPassages();
  }
  return card(
    element("header", {}, text("span", one.question), link("correct", correctIt)),
    note("askedCounts", one),
    one.answer && preview(one.answer),
  );
}

function correctionCard(one) {
  const change = () => (edit(one.question, one.answer, one.source), answer.focus());
  // What is removed goes into the form, from which it can be saved again.
  const remove = () =>
    run(
      () => erase(`api/corrections/${one.id}`),
      () => (change(), showReview()),
    );
  return card(
    element("header", {}, text("span", one.question), link("edit", change), link("delete", remove)),
    preview(one.answer),
    one.source === null ? note("forEveryone") : note("forReadersOf", one),
    one.changed && note("passageChanged", {}, "warning"),
  );
}

function edit(asked, answered, id) {
  [question.value, answer.value] = [asked, answered];
  setSource(id);
  runInForm.cancel();
  fill(byId("passages"));
}

function setSource(id) {
  source = id;
  reword(byId("correction-source"), id === null ? "sourceHint" : "forReadersOf", { source: id });
}

function findPassages() {
  if (!question.reportValidity()) return;
  const asked = { ...named(), question: `${question.value} ${answer.value}`.slice(0, 1000) };
  runInForm(
    () => post("api/search", { ...asked, top_k: PASSAGES }),
    ({ passages }) =>
      fill(byId("passages"), passages.length ? passages.map(passageCard) : card(note("nothingToRead"))),
  );
}

function passageCard(passage) {
  function pick() {
    answer.value = passage.text;
    setSource(passage.id);
    answer.focus();
  }
  return card(
    element("header", {}, documentName({ ...passage, number: null }), link("pick", pick)),
    sectionPath(passage.section),
    preview(passage.text),
  );
}

function save(event) {
  event.preventDefault();
  runInForm(
    () => post("api/corrections", { ...named(), question: question.value, answer: answer.value, source }),
    () => {
      edit("", "", null);
      fill(byId("correction-status"), note("saved"));
      showReview();
    },
  );
}

/** `name` holds the route and the format, as in corrections.check.jsonl. */
function saveFile(name) {
  const [route, format] = name.split(".");
  run(
    () => download(`api/${route}`, { ...listed(), format }),
    (blob) => {
      const href = URL.createObjectURL(blob);
      element("a", { href, download: `${chosenCollection().name}-${name}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
  );
}
