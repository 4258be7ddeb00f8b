// The part of a table around an answer, under its head.

import { element } from "./dom.js";
import { phrase } from "./language.js";

export function tableView({ rows, is_whole: isWhole }) {
  const rowOf = ({ cells, after_gap: afterGap }) =>
    element("tr", { class: afterGap && "after-gap" }, cells.map(cell));
  return [
    element(
      "div",
      { class: "source-table", tabindex: 0 },
      element("table", { lang: "zh-CN" }, rows.map(rowOf)),
    ),
    !isWhole && phrase("partOfTable", {}, "p", { class: "note" }),
  ];
}

function cell({ parts: [before, answer, after], rows, columns, is_label: isLabel }) {
  const attributes = { rowspan: rows, colspan: columns, class: Boolean(answer) && "chosen" };
  return element(
    isLabel ? "th" : "td",
    attributes,
    before,
    answer && element("mark", {}, answer),
    after,
  );
}
