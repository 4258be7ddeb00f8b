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
import { asSeen } from "./uploads.js";

const TOP_K = 4;
const box = byId("question");
const run = runner(byId("ask-status"), byId("result"), "reading");
let pending = null; // The request that is on its way: `{question, repeat}`.
let waiting = []; // The questions that were sent meanwhile.

export function setUpAsking(setup) {
  setUpResult(askAsTyped);
  conversation.setUp(showTurn);
  setUpLibrary(setup, markStale);
  setUpSettings(setup, askAgain);
  fill(byId("examples"), setup.examples.questions.map(exampleButton));
  byId("ask").addEventListener("click", askTyped);
  byId("ask-again").addEventListener("click", askAgain);
  byId("start-afresh").addEventListener("click", () => {
    run.cancel();
    [pending, waiting] = [null, []];
    conversation.clear();
    box.value = "";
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
  const isRepeat = question === (waiting.at(-1) ?? pending?.question);
  if (pending && (isRepeat || !question.trim())) return;
  if (pending) waiting.push(question);
  else send(question, conversation.position());
}

/** Puts the question on show again, with the documents and settings as they are now. */
function askAgain() {
  const turn = conversation.shown();
  if (pending) pending.repeat();
  else if (turn) send(turn.question, turn.after, conversation.position());
}

const askAsTyped = () => send(conversation.shown().question, null, conversation.position());

/** `after` is the place of the turn that it follows, and `place` that of one which it replaces. */
function send(question, after, place = undefined) {
  const own = (pending = { question, repeat: () => send(question, after, place) });
  // A retry runs this again, and so sends what the page holds by then.
  async function request(signal) {
    const scope = currentScope();
    if (!question.trim()) throw new Problem("needQuestion");
    if (scope.documents?.length === 0) throw new Problem("needDocuments");
    const history = conversation.historyUpTo(after, scope);
    const documents = scope.documents && (await Promise.all(scope.documents.map(asSeen)));
    const { collection } = scope;
    const body = { question, history, collection, documents, top_k: TOP_K, ...chosenSettings() };
    const reply = await ask(body, signal);
    const turn = { question, after, scope, documents, reply, follows: history.length > 0 };
    if (chosenWriter() && !signal.aborted && !reply.correction) addWritten(turn, body);
    return turn;
  }
  function show(turn) {
    noteIndex(turn.reply.index);
    if (box.value === question && place === undefined) box.value = "";
    conversation.put(turn, place);
    byId("answer").scrollIntoView({ block: "nearest" });
    if (waiting.length) send(waiting.shift(), conversation.position());
  }
  run(request, show).then(() => pending === own && (pending = null));
  byId("ask-status").scrollIntoView({ block: "nearest" });
}

async function addWritten(turn, body) {
  const writer = chosenWriter();
  turn.written = { writer, waiting: true };
  turn.written = { writer, ...(await write(body).catch((problem) => ({ problem }))) };
  if (turn === conversation.shown()) showWrittenOf(turn);
}

function showTurn(turn) {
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

function exampleButton({ kind, question }) {
  function tryIt() {
    showOrigin("sample");
    send(question, null);
  }
  return element(
    "button",
    { onclick: tryIt, title: question },
    phrase(`example_${kind}`, {}, "span", { class: "note" }),
    element("span", { lang: "zh-CN" }, question),
  );
}
