// One question's prediction beside its nearest reference, with what they share marked.

import { element, meter } from "./dom.js";
import { phrase } from "./language.js";
import { slicer } from "./text.js";

export function comparison(row) {
  const [nearest, ...others] = row.references;
  const side = (key, ...parts) => element("div", { class: key }, phrase(key, {}, "h4"), parts);
  return element(
    "li",
    { class: "card" },
    element(
      "header",
      {},
      element("span", { class: "score" }, row.rouge_l.toFixed(1), meter(row.rouge_l / 100)),
      element("h3", { lang: "zh-CN" }, row.question || String(row.id)),
      element("span", { class: "note" }, [row.type, `#${row.id}`].filter(Boolean).join(" · ")),
    ),
    side(
      "prediction",
      row.prediction
        ? marked(row.prediction, row.shared.map(([start, , size]) => [start, start + size]))
        : phrase("noPrediction", {}, "p", { class: "note" }),
    ),
    side(
      "reference",
      marked(nearest, row.shared.map(([, start, size]) => [start, start + size])),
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

function marked(text, ranges) {
  const slice = slicer(text);
  const parts = ranges.map(([start, end], i) => [
    slice(i ? ranges[i - 1][1] : 0, start),
    element("mark", {}, slice(start, end)),
  ]);
  return element("p", { lang: "zh-CN" }, parts, slice(ranges.at(-1)?.[1] ?? 0));
}
