// One question's prediction beside its nearest reference, with what they share marked.

import { element, meter } from "./dom.js";
import { phrase } from "./language.js";
import { slicer } from "./text.js";

const VERDICTS = ["Yes", "No", "Depends", "No_Opinion"];

export function comparison(row) {
  const [nearest, ...others] = row.references;
  const side = (key, verdicts, ...parts) =>
    element("div", { class: key }, element("h4", {}, phrase(key), verdicts.map(verdictTag)), parts);
  const figures = `F1 ${(100 * row.counts.f1).toFixed(1)} · EM ${100 * row.counts.em}`;
  return element(
    "li",
    { class: "card" },
    element(
      "header",
      {},
      element(
        "span",
        { class: "score" },
        (100 * row.counts.rouge_l).toFixed(1),
        meter(row.counts.rouge_l),
      ),
      element("h3", { lang: "zh-CN" }, row.question || String(row.id)),
      element(
        "span",
        { class: "note" },
        [figures, row.source, row.type, `#${row.id}`].filter(Boolean).join(" · "),
      ),
    ),
    side(
      "prediction",
      row.verdict ? [row.verdict] : [],
      row.prediction
        ? marked(
            row.prediction,
            row.shared.map(([start, , size]) => [start, start + size]),
          )
        : phrase("noPrediction", {}, "p", { class: "note" }),
    ),
    side(
      "reference",
      row.verdicts,
      marked(
        nearest,
        row.shared.map(([, start, size]) => [start, start + size]),
      ),
      others.length > 0 &&
        element(
          "details",
          {},
          phrase("otherReferences", { count: others.length }, "summary", { class: "note" }),
          others.map((other) => marked(other, [])),
        ),
    ),
  );
}

function verdictTag(label) {
  const attributes = { class: "tag" };
  return VERDICTS.includes(label)
    ? phrase(label, {}, "b", attributes)
    : element("b", attributes, label);
}

function marked(text, ranges) {
  const slice = slicer(text);
  const parts = ranges.map(([start, end], i) => [
    slice(i ? ranges[i - 1][1] : 0, start),
    element("mark", {}, slice(start, end)),
  ]);
  return element("p", { lang: "zh-CN" }, parts, slice(ranges.at(-1)?.[1] ?? 0));
}
