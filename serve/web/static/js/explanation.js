// Why an answer won: what it is, the passages considered with their scores, then one word by word.

import { attentionView } from "./attention.js";
import { boundaryView } from "./boundaries.js";
import { element, fill, meter, press, reveal } from "./dom.js";
import { phrase } from "./language.js";
import { documentName, sectionPath } from "./names.js";
import { percent } from "./text.js";

export function showExplanation(panel, reply, position) {
  const answer = reply.answers[position];
  const detail = element("div");
  const rows = reply.considered.map((passage, rank) =>
    passageRow(passage, () => showPassage(rank)),
  );
  const list = element("div", { class: "considered" }, rows);

  function showPassage(rank) {
    press(rows, rank);
    reveal(list, rows[rank]);
    showWords(detail, reply, reply.considered[rank], rank === answer.passage ? answer.start : -1);
  }

  fill(panel, reasons(reply, position), phrase("considered", {}, "h3"), list, detail);
  showPassage(answer.passage);
}

function reasons({ answers, considered, abstains, looked_up: lookedUp }, position) {
  const { method, passage } = answers[position];
  const own = considered[passage].score;
  const rival = Math.max(
    0,
    ...considered.filter((_, rank) => rank !== passage).map((one) => one.score),
  );
  const values = { share: percent(own), rival: percent(rival), count: considered.length };
  let standing = own >= rival ? "highest" : position ? "lower" : "other";
  if (considered.length === 1) standing = "only";
  return element(
    "p",
    { class: "why" },
    abstains && phrase("whyRefused"),
    lookedUp
      ? phrase(`lookedUp_${method}`)
      : [phrase(`why_${standing}`, values), phrase(`method_${method}`)],
  );
}

function passageRow(passage, onclick) {
  return element(
    "button",
    { onclick },
    element("span", { class: "place" }, documentName(passage), sectionPath(passage.section)),
    element("span", { class: "opening", lang: "zh-CN" }, passage.text),
    element(
      "span",
      { class: "share" },
      element("b", {}, percent(passage.score)),
      meter(passage.score),
    ),
  );
}

/** The cursor starts on the word at `offset`, or else on the likeliest start. */
function showWords(panel, reply, { trace }, offset) {
  if (!trace) {
    fill(panel, phrase("notRead", {}, "p", { class: "note" }));
    return;
  }
  const map = element("div", { class: "attention" });
  const showAttention = attentionView(map, trace, reply.question_words, (word) =>
    view.select(word),
  );
  const view = boundaryView(trace, showAttention);
  fill(
    panel,
    phrase("boundaries", {}, "h3"),
    view.parts,
    phrase("attention", {}, "h3"),
    map,
    phrase("attentionHint", {}, "p", { class: "note" }),
  );
  const word = trace.offsets.findIndex(([start, end]) => start <= offset && offset < end);
  view.select(word >= 0 ? word : trace.starts.indexOf(Math.max(...trace.starts)));
}
