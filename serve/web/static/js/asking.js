// The question bar: gathers a request, sends it and adds the reply to the conversation.

import * as conversation from "./conversation.js";
import { byId, element, fill } from "./dom.js";
import { phrase, translate } from "./language.js";
import { currentScope, isCurrent, noteIndex, setUpLibrary, showOrigin } from "./library.js";
import { setUpResult, showResult, showWrittenOf } from "./result.js";
import { listRetrieved } from "./retrieved.js";
import { Problem, ask, write } from "./server.js";
import { chosenSettings, chosenWriter, setUpSettings } from "./settings.js";
import { runner } from "./status.js";

const TOP_K = 4;
const box = byId("question");
const run = runner(byId("ask-status"), byId("result"), "reading");
let pending = null; // Repeats the request that is on its way.

export function setUpAsking(setup) {
  setUpResult();
  conversation.setUp(showTurn);
  setUpLibrary(setup, markStale);
  setUpSettings(setup, askAgain);
  fill(byId("examples"), setup.examples.questions.map(exampleButton));
  byId("ask").addEventListener("click", askTyped);
  byId("ask-again").addEventListener("click", askAgain);
  byId("start-afresh").addEventListener("click", () => {
    startAfresh();
    box.focus();
  });
  byId("ask-view").addEventListener("keydown", (event) => {
    // Safari ends a composition before its Enter arrives, and then only the code 229 tells.
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    if (event.repeat) return;
    if (event.target === box || event.ctrlKey || event.metaKey) askTyped();
  });
}

function askTyped() {
  const question = box.value;
  send(question, conversation.length(), () => box.value === question && (box.value = ""));
}

/** Puts the question on show again, with the documents and settings as they are now. */
function askAgain() {
  if (pending) pending();
  else if (conversation.shown()) send(conversation.shown().question, conversation.position());
}

function send(question, position, onAnswered = () => {}) {
  const repeat = (pending = () => send(question, position, onAnswered));
  // A retry runs this again, and so sends what the page holds by then.
  async function request(signal) {
    const scope = currentScope();
    if (!question.trim()) throw new Problem("needQuestion");
    if (scope.documents?.length === 0) throw new Problem("needDocuments");
    const history = conversation.historyBefore(position, scope.origin);
    const { documents } = scope;
    const body = { question, history, documents, top_k: TOP_K, ...chosenSettings() };
    const turn = { question, scope, reply: await ask(body, signal) };
    if (chosenWriter() && !signal.aborted) addWritten(turn, body);
    return turn;
  }
  function show(turn) {
    noteIndex(turn.reply.index);
    onAnswered();
    conversation.put(position, turn);
    byId("answer").scrollIntoView({ block: "nearest" });
  }
  run(request, show).then(() => pending === repeat && (pending = null));
  byId("ask-status").scrollIntoView({ block: "nearest" });
}

async function addWritten(turn, body) {
  const writer = chosenWriter();
  turn.written = { writer, waiting: true };
  turn.written = { writer, ...(await write(body).catch((problem) => ({ problem }))) };
  if (turn === conversation.shown()) showWrittenOf(turn);
}

function showTurn(turn) {
  run.cancel();
  pending = null;
  byId("result").hidden = !turn;
  byId("outcome").classList.toggle("answered", Boolean(turn));
  box.dataset.placeholder = turn ? "followUpHint" : "questionHint";
  translate(box);
  listRetrieved(turn?.reply.retrieved ?? []);
  if (turn) showResult(turn);
  markStale();
}

function markStale() {
  const turn = conversation.shown();
  byId("stale").hidden = !turn || isCurrent(turn.scope, turn.reply.index);
}

function startAfresh() {
  conversation.clear();
  box.value = "";
}

function exampleButton({ kind, question }) {
  function tryIt() {
    startAfresh();
    showOrigin("sample");
    send(question, 0);
  }
  return element(
    "button",
    { onclick: tryIt, title: question },
    phrase(`example_${kind}`, {}, "span", { class: "note" }),
    element("span", { lang: "zh-CN" }, question),
  );
}
