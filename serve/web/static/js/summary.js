// A report's totals, and a histogram of ROUGE-L whose columns filter the questions.

import { element } from "./dom.js";
import { phrase, translate } from "./language.js";

const BANDS = 10;
const WIDTH = 100 / BANDS;

export const bandOf = (row) => Math.min(Math.floor(row.rouge_l / WIDTH), BANDS - 1);

/** `onChoose` gets the chosen band, or null when it is released. */
export function summary({ totals, rows, unpredicted, unscored }, onChoose) {
  const total = (name, value) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  return [
    element(
      "dl",
      {},
      totals.map(([name, value]) => total(name, value.toFixed(1))),
      total(phrase("questionCount"), rows.length.toLocaleString("en")),
    ),
    histogram(rows, onChoose),
    unpredicted > 0 && phrase("unpredicted", { count: unpredicted }, "p", { class: "note" }),
    unscored > 0 && phrase("unscored", { count: unscored }, "p", { class: "note" }),
  ];
}

function histogram(rows, onChoose) {
  const counts = Array(BANDS).fill(0);
  for (const row of rows) counts[bandOf(row)] += 1;

  function toggle(band) {
    const chosen = columns[band].ariaPressed === "true" ? null : band;
    columns.forEach((column, other) => (column.ariaPressed = String(other === chosen)));
    onChoose(chosen);
  }

  const columns = counts.map((count, band) => {
    const attributes = {
      "aria-pressed": "false",
      "data-label": "band",
      "data-values": JSON.stringify({ low: band * WIDTH, high: (band + 1) * WIDTH, count }),
      "--value": count / Math.max(...counts, 1),
      onclick: () => toggle(band),
    };
    const parts = [String(count), element("i"), element("span", {}, String(band * WIDTH))];
    return translate(element("button", attributes, parts));
  });
  return element(
    "figure",
    {},
    phrase("distribution", {}, "figcaption", { class: "note" }),
    element("div", { class: "histogram" }, columns),
  );
}
