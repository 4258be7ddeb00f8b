// A turn's answer, its rivals, and which of them the source and the explanation show.

import { byId, element, fill, meter, press } from "./dom.js";
import { showExplanation } from "./explanation.js";
import { phrase, reword } from "./language.js";
import { documentName, sectionPath } from "./names.js";
import { modelName } from "./settings.js";
import { showSource } from "./source.js";
import { setUpTabs } from "./tabs.js";
import { percent } from "./text.js";
import { showWritten } from "./written.js";

const HEADLINE_CHARACTERS = 20;
const SURE = 0.7;
let turn = null;
let chosen = null; // A position in the reply's answers, or null while the page abstains.
let showTab = null;

export function setUpResult() {
  showTab = setUpTabs(byId("evidence-tabs"), showEvidence);
}

export function showResult(newTurn) {
  turn = newTurn;
  const { answers, abstains } = turn.reply;
  fill(byId("candidates"), (answers.length > 1 || abstains ? answers : []).map(candidateButton));
  byId("evidence").hidden = !answers.length;
  showWrittenOf(turn);
  choose(abstains ? null : 0);
}

export const showWrittenOf = ({ written }) => showWritten(byId("written"), written, showQuote);

function choose(position) {
  const { abstains } = turn.reply;
  chosen = position;
  press(byId("candidates").children, position);
  // The statement that there is no answer stays, whichever excerpt the user looks at.
  byId("answer").classList.toggle("abstains", abstains);
  fill(byId("answer"), asked(), abstains ? abstention() : answerParts(position));
  showEvidence();
}

function showEvidence() {
  if (!turn?.reply.answers.length) return;
  const answer = turn.reply.answers[chosen ?? 0];
  if (byId("source").hidden) showExplanation(byId("explanation"), turn.reply, chosen ?? 0);
  else if (chosen === null) fill(byId("source"), note("pickCandidate"));
  else showSource(byId("source"), answer, turn.scope.documents?.[answer.document].text);
}

function showQuote(quote) {
  byId("evidence").hidden = false;
  showTab("source-tab");
  showSource(byId("source"), quote);
  byId("source").scrollIntoView({ block: "nearest" });
}

const note = (key, values) => phrase(key, values, "p", { class: "note" });

function asked() {
  const { question, reply } = turn;
  return element(
    "header",
    {},
    element("h2", { lang: "zh-CN" }, question),
    element("span", { class: "note by" }, modelName(reply.model)),
    reply.understood &&
      phrase("understood", { text: reply.understood }, "p", { class: "note understood" }),
  );
}

function abstention() {
  const { answers, no_answer: chance } = turn.reply;
  return [
    phrase("noAnswer", {}, "p", { class: "statement" }),
    answers.length ? note("noAnswerChance", { chance: percent(chance) }) : note("nothingToRead"),
  ];
}

function answerParts(position) {
  const { reply } = turn;
  const answer = reply.answers[position];
  const size = answer.display_text.length <= HEADLINE_CHARACTERS ? "short" : "long";
  return [
    position > 0 && phrase("candidate", { number: position + 1 }, "p", { class: "note warning" }),
    position === 0 && reply.asks_verdict && verdict(reply), // It belongs to the best answer.
    element("p", { class: `answer-text ${size}`, lang: "zh-CN" }, answer.display_text),
    answer.score < SURE && phrase("unsure", {}, "p", { class: "unsure" }),
    reply.no_answer === null && note("cannotAbstain"),
    element(
      "footer",
      {},
      element("div", {}, documentName(answer), sectionPath(answer.section)),
      element(
        "span",
        { class: `confidence ${answer.score < SURE ? "low" : ""}` },
        phrase(reply.asks_verdict ? "quoteConfidence" : "confidence"),
        meter(answer.score),
        element("b", {}, percent(answer.score)),
      ),
      Boolean(navigator.clipboard) && copyButton(answer.display_text),
    ),
  ];
}

function verdict({ yesno, yesno_score: chance }) {
  if (!yesno) return phrase("noVerdict", {}, "p", { class: "unsure" });
  return element(
    "p",
    { class: "verdict" },
    phrase(yesno, {}, "strong", { class: yesno.toLowerCase() }),
    phrase("verdictChance", { chance: percent(chance) }, "span", { class: "note" }),
  );
}

function copyButton(text) {
  const copy = () => navigator.clipboard.writeText(text).then(() => reword(button, "copied"));
  const button = phrase("copy", {}, "button", { class: "quiet", onclick: copy });
  return button;
}

function candidateButton(answer, position) {
  return element(
    "button",
    { onclick: () => choose(position) },
    element("b", {}, percent(answer.score)),
    element("span", { lang: "zh-CN" }, answer.display_text),
  );
}
