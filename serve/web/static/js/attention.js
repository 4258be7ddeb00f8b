// A heat map of how the words around the cursor bear on the question's words.

import { element, fill } from "./dom.js";
import { percent } from "./text.js";

const [LABEL_PIXELS, COLUMN_PIXELS, MOST_COLUMNS] = [110, 28, 20];

/** Returns `show(word)`, which draws as many columns as `box` holds, with that word's figures. */
export function attentionView(box, { words, attention }, questionWords, onChoose) {
  let first = -Infinity;
  return function show(current) {
    const fitting = Math.floor((box.clientWidth - LABEL_PIXELS) / COLUMN_PIXELS);
    const count = Math.min(Math.max(fitting, 3), MOST_COLUMNS);
    // The columns stay where they are under a finger, until the cursor leaves them.
    if (current < first || current >= first + count) {
      first = Math.max(0, Math.min(current - Math.floor(count / 3), words.length - count));
    }
    const shown = [...words.keys()].slice(first, first + count);
    const peak = Math.max(...shown.flatMap((word) => attention[word])) || 1;
    const column = (word) => ({
      class: word === current && "current",
      onclick: () => onChoose(word),
    });
    const heading = (word) =>
      element("th", { scope: "col", ...column(word) }, element("span", {}, words[word]));
    const cell = (word, weight) =>
      element(
        "td",
        { "--weight": (weight / peak).toFixed(3), ...column(word) },
        word === current && percent(weight),
      );
    const row = (name, at) =>
      element(
        "tr",
        {},
        element("th", { scope: "row" }, name),
        shown.map((word) => cell(word, attention[word][at])),
      );
    const head = element("tr", {}, element("th"), shown.map(heading));
    fill(box, element("table", { lang: "zh-CN" }, head, questionWords.map(row)));
  };
}
