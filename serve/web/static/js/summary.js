// The totals of the questions on show, and a histogram of ROUGE-L whose columns filter them.

import { element } from "./dom.js";
import { phrase, translate } from "./language.js";

const BANDS = 10;
const WIDTH = 100 / BANDS;

// A score of exactly 0.5 may arrive a rounding error short.
/** An exact match is right even where it shares no character, as CoQA's yes is for 是. */
export const meritOf = (row) => Math.max(row.counts.rouge_l, row.counts.em);
export const bandOf = (row) => Math.min(Math.floor(row.counts.rouge_l * BANDS + 1e-9), BANDS - 1);

const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);

export function totals(rows, smoothed) {
  const total = (name, value) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value));
  const figure = (name, value) => total(name, rows.length ? (100 * value).toFixed(1) : "–");
  const mean = (name) => sum(rows, (row) => row.counts[name]) / rows.length;
  const polar = rows.filter((row) => row.verdicts.length);
  const right = polar.filter((row) => row.verdicts.includes(row.verdict));
  return [
    figure("ROUGE-L", mean("rouge_l")),
    figure("BLEU-4", bleu(rows, smoothed)),
    figure("F1", mean("f1")),
    figure("EM", mean("em")),
    polar.length > 0 && total(phrase("verdictsRight"), `${right.length}/${polar.length}`),
    total(phrase("questionCount"), rows.length.toLocaleString("en")),
  ];
}

/** BLEU belongs to a set of questions, not to each. This follows `corpus_bleu` in the library. */
function bleu(rows, smoothed) {
  const [above, below] = smoothed ? [1e-15, 1e-9] : [0, 0];
  const count = (value) => sum(rows, (row) => value(row.counts));
  const ratio = (top, bottom) => (bottom ? top / bottom : 0);
  const precision = (n) =>
    ratio(count((c) => c.matches[n]) + above, count((c) => c.ngrams[n]) + below);
  const excess = ratio(count((c) => c.reference_length) + below, count((c) => c.length) + above);
  const product = [0, 1, 2, 3].reduce((value, n) => value * precision(n), 1);
  return Math.exp(Math.min(0, 1 - excess)) * product ** 0.25;
}

export function histogramColumns(rows, chosen, onToggle) {
  const counts = Array(BANDS).fill(0);
  for (const row of rows) counts[bandOf(row)] += 1;
  return counts.map((count, band) => {
    const attributes = {
      "aria-pressed": String(band === chosen),
      "data-label": "band",
      "data-values": JSON.stringify({ low: band * WIDTH, high: (band + 1) * WIDTH, count }),
      "--value": count / Math.max(...counts, 1),
      onclick: () => onToggle(band),
    };
    const parts = [String(count), element("i"), element("span", {}, String(band * WIDTH))];
    return translate(element("button", attributes, parts));
  });
}
