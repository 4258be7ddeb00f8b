// A turn's answer, its rivals, and which of them the source and the explanation show.

import { byId, element, fill, meter, press } from "./dom.js";
import { showExplanation } from "./explanation.js";
import { showFeedback } from "./feedback.js";
import { phrase, reword } from "./language.js";
import { documentName, originalLink, sectionPath } from "./names.js";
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
let askAsTyped = null;

export function setUpResult(onAsTyped) {
  askAsTyped = onAsTyped;
  showTab = setUpTabs(byId("evidence-tabs"), showEvidence);
}

export function showResult(newTurn) {
  turn = newTurn;
  const { answers, abstains, correction } = turn.reply;
  fill(byId("candidates"), (answers.length > 1 || abstains ? answers : []).map(candidateButton));
  // A correction that quotes no document has no source.
  byId("evidence").hidden = !answers.length || Boolean(correction && answers[0].id === null);
  showFeedback(byId("feedback"), turn);
  chosen = abstains ? null : 0;
  showWrittenOf(turn);
  choose(chosen);
}

/** Where the reader abstains, a written answer takes the place of its refusal. */
const writtenLeads = () => turn.reply.abstains && Boolean(turn.written?.text);

export function showWrittenOf({ written }) {
  showWritten(byId("written"), writtenLeads() ? null : written, showQuote);
  if (writtenLeads()) choose(chosen);
}

function choose(position) {
  const { abstains } = turn.reply;
  chosen = position;
  press(byId("candidates").children, position);
  // The statement that there is no answer stays, whichever excerpt the user looks at.
  byId("answer").classList.toggle("abstains", abstains && !writtenLeads());
  fill(byId("answer"), asked(), abstains ? abstention() : answerParts(position));
  showEvidence();
}

/** The quotes on show. The best answer may have several parts, and any other is one quote. */
const quotesAt = (position) =>
  position === 0 && turn.reply.parts.length ? turn.reply.parts : [turn.reply.answers[position]];

function showEvidence() {
  if (!turn?.reply.answers.length) return;
  const panel = byId("source");
  if (panel.hidden && turn.reply.correction) fill(byId("explanation"), note("corrected"));
  else if (panel.hidden) showExplanation(byId("explanation"), turn.reply, chosen ?? 0);
  else if (chosen === null) fill(panel, note("pickCandidate"));
  else {
    fill(panel);
    for (const quote of quotesAt(chosen)) {
      const whole = turn.documents?.[quote.document].text;
      showSource(panel.appendChild(element("div")), quote, whole);
    }
  }
}

function showQuote(quote) {
  byId("evidence").hidden = false;
  showTab("source-tab");
  showSource(fill(byId("source")).appendChild(element("div")), quote);
  byId("source").scrollIntoView({ block: "nearest" });
}

const note = (key, values) => phrase(key, values, "p", { class: "note" });

function asked() {
  const { question, reply, follows } = turn;
  const asTyped = follows && phrase("asTyped", {}, "button", { class: "link", onclick: askAsTyped });
  return element(
    "header",
    {},
    element("h2", { lang: "zh-CN" }, question),
    element("span", { class: "note by research" }, modelName(reply.model)),
    reply.question !== question &&
      element("p", { class: "note understood" }, phrase("understood", { text: reply.question }), asTyped),
  );
}

function abstention() {
  if (writtenLeads()) {
    const lead = element("div", { class: "written" });
    showWritten(lead, turn.written, showQuote);
    return [lead, note("onlyWritten")];
  }
  const { answers, no_answer: chance } = turn.reply;
  return [
    phrase("noAnswer", {}, "p", { class: "statement" }),
    answers.length ? note("noAnswerChance", { chance: percent(chance) }) : note("nothingToRead"),
  ];
}

function answerParts(position) {
  const { reply } = turn;
  const quotes = quotesAt(position);
  const computed = position === 0 && reply.computed;
  const texts = quotes.map((one) => one.display_text);
  const score = Math.min(...quotes.map((one) => one.score));
  const isShort = (text) => text.length <= HEADLINE_CHARACTERS;
  const headline = (text, short) =>
    element("p", { class: `answer-text ${short ? "short" : "long"}`, lang: "zh-CN" }, text);
  return [
    position > 0 && phrase("candidate", { number: position + 1 }, "p", { class: "note warning" }),
    position === 0 && reply.asks_verdict && verdict(reply), // It belongs to the best answer.
    reply.correction && phrase("correctionOf", reply.correction, "p", { class: "corrected" }),
    computed && [headline(computed.text, isShort(computed.text)), note("computedFrom")],
    texts.map((text) => headline(text, !computed && texts.every(isShort))),
    score < SURE && phrase(reply.correction ? "unsureCorrection" : "unsure", {}, "p", { class: "unsure" }),
    reply.no_answer === null && note("cannotAbstain"),
    element(
      "footer",
      {},
      element("div", {}, (reply.correction && quotes[0].id === null ? [] : quotes).map(placeOf)),
      !reply.correction && confidence(score, reply.asks_verdict),
      Boolean(navigator.clipboard) && copyButton(computed ? computed.text : texts.join("\n")),
    ),
  ];
}

const placeOf = (quote) => [documentName(quote), sectionPath(quote.section), originalLink(quote)];

const confidence = (score, ofQuote) =>
  element(
    "span",
    { class: `confidence ${score < SURE ? "low" : ""}` },
    phrase(ofQuote ? "quoteConfidence" : "confidence"),
    meter(score),
    element("b", {}, percent(score)),
  );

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
