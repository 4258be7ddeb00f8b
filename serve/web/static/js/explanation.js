// Why the model chose its answer: each document's share, then one passage word by word.

import { attentionTable } from "./attention.js";
import { boundaryView } from "./boundaries.js";
import { element, fill, meter } from "./dom.js";
import { phrase, translate } from "./language.js";
import { documentName } from "./source.js";
import { percent, slicer } from "./text.js";

export function showExplanation(panel, reply, answer) {
  const { passages } = reply;
  const boundaries = element("div");
  const attention = element("div", { class: "attention", tabindex: 0 });
  const picker = element(
    "select",
    { "data-label": "passage", onchange: () => showPassage(picker.selectedIndex) },
    passages.map(({ document, offsets }) => {
      const range = { start: offsets[0][0] + 1, end: offsets.at(-1)[1] };
      return phrase("passageOption", { number: document + 1, ...range }, "option");
    }),
  );

  function showPassage(position) {
    const passage = passages[position];
    const slice = slicer(reply.documents[passage.document].text);
    const words = passage.offsets.map(([start, end]) => slice(start, end));
    const starts = passage.start_probabilities;
    const answerWord = wordAtStart(passage, answer);
    const view = boundaryView(passage, words, slice, (word) =>
      fill(attention, attentionTable(passage.attention, reply.question_words, words, word)),
    );
    picker.selectedIndex = position;
    fill(boundaries, view.parts);
    view.select(answerWord >= 0 ? answerWord : starts.indexOf(Math.max(...starts)));
  }

  fill(
    panel,
    phrase("shares", {}, "h3"),
    shareList(reply, showPassage),
    element("div", { class: "heading" }, phrase("boundaries", {}, "h3"), translate(picker)),
    boundaries,
    phrase("attention", {}, "h3"),
    attention,
    phrase("attentionHint", {}, "p", { class: "note" }),
  );
  showPassage(Math.max(0, passages.findIndex((passage) => wordAtStart(passage, answer) >= 0)));
}

function wordAtStart({ document, offsets }, answer) {
  if (document !== answer.document) return -1;
  return offsets.findIndex(([start, end]) => start <= answer.start && answer.start < end);
}

function shareList({ documents, document_shares: shares, passages }, showPassage) {
  const rows = shares.map((share, position) => {
    const passage = passages.findIndex(({ document }) => document === position);
    return element(
      "button",
      { disabled: passage < 0, onclick: () => showPassage(passage) },
      documentName(documents[position], position),
      meter(share),
      passage < 0 ? phrase("notRead") : element("b", {}, percent(share)),
    );
  });
  const order = [...shares.keys()].sort((a, b) => shares[b] - shares[a]);
  return element("div", { class: "shares" }, order.map((position) => rows[position]));
}
