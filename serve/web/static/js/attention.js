// A heat map of the attention that the words around the cursor pay to the question's words.

import { element } from "./dom.js";
import { percent } from "./text.js";

const COLUMNS = 20;
const COLUMNS_BEFORE_CURSOR = 5;

export function attentionTable(weights, questionWords, words, current) {
  const first = Math.max(0, Math.min(current - COLUMNS_BEFORE_CURSOR, words.length - COLUMNS));
  const shown = [...words.keys()].slice(first, first + COLUMNS);
  const peak = Math.max(...shown.flatMap((word) => weights[word])) || 1;
  const heading = (word) =>
    element(
      "th",
      { scope: "col", class: word === current && "current" },
      element("span", {}, words[word]),
    );
  const cell = (word, row) =>
    element("td", {
      "--weight": (weights[word][row] / peak).toFixed(3),
      title: `${words[word]} → ${questionWords[row]}: ${percent(weights[word][row])}`,
    });
  return element(
    "table",
    { lang: "zh-CN" },
    element("tr", {}, element("td"), shown.map(heading)),
    questionWords.map((name, row) =>
      element("tr", {}, element("th", { scope: "row" }, name), shown.map((word) => cell(word, row))),
    ),
  );
}
