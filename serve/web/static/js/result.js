// The answer, its rivals, and which of them the source and the explanation show.

import { byId, element, fill, meter } from "./dom.js";
import { showExplanation } from "./explanation.js";
import { phrase, translate } from "./language.js";
import { documentName, showSource } from "./source.js";
import { setUpTabs } from "./tabs.js";
import { percent } from "./text.js";

const HEADLINE_CHARACTERS = 20;
let reply = null;
let chosen = null; // A position in `reply.answers`, or null while the page abstains.

export function setUpResult() {
  setUpTabs(byId("evidence-tabs"), showEvidence);
}

export function showResult(newReply) {
  reply = newReply;
  const offered = reply.answers.length > 1 || reply.abstains ? reply.answers : [];
  fill(byId("candidates"), offered.map(candidateButton));
  byId("evidence").hidden = !reply.answers.length;
  choose(reply.abstains ? null : 0);
}

function choose(position) {
  chosen = position;
  [...byId("candidates").children].forEach((button, other) => {
    button.ariaPressed = String(other === position);
  });
  // The statement that there is no answer stays, whichever excerpt the user looks at.
  byId("answer").classList.toggle("abstains", reply.abstains);
  fill(byId("answer"), reply.abstains ? abstention() : answerParts(position));
  showEvidence();
}

function showEvidence() {
  if (!reply?.answers.length) return;
  if (byId("source").hidden) showExplanation(byId("explanation"), reply, reply.answers[chosen ?? 0]);
  else if (chosen === null) fill(byId("source"), phrase("pickCandidate", {}, "p", { class: "note" }));
  else showSource(byId("source"), reply.documents, reply.answers[chosen]);
}

function abstention() {
  const reason = reply.answers.length
    ? phrase("noAnswerChance", { chance: percent(reply.no_answer) })
    : phrase("nothingToRead");
  return [phrase("noAnswer", {}, "h2"), element("p", { class: "note" }, reason)];
}

function answerParts(position) {
  const answer = reply.answers[position];
  const size = answer.display_text.length <= HEADLINE_CHARACTERS ? "short" : "long";
  const verdict = position === 0 && reply.yesno; // The verdict belongs to the best answer.
  return [
    element(
      "header",
      {},
      phrase(position ? "candidate" : "answer", { number: position + 1 }, "h2"),
      element(
        "span",
        { class: "confidence" },
        phrase("confidence"),
        meter(answer.score),
        element("b", {}, percent(answer.score)),
      ),
    ),
    verdict && phrase(verdict, {}, "p", { class: `verdict ${verdict.toLowerCase()}` }),
    element("p", { class: `answer-text ${size}`, lang: "zh-CN" }, answer.display_text),
    element(
      "footer",
      {},
      documentName(answer, answer.document),
      Boolean(navigator.clipboard) && copyButton(answer.display_text),
    ),
    reply.no_answer === null && phrase("cannotAbstain", {}, "p", { class: "note" }),
  ];
}

function copyButton(text) {
  async function copy() {
    await navigator.clipboard.writeText(text);
    button.dataset.text = "copied";
    translate(button);
  }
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
