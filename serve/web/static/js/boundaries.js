// A passage's start and end probabilities: a chart, and shades over the words themselves.

import { element, fill, reveal, svg } from "./dom.js";
import { phrase, translate } from "./language.js";
import { percent } from "./text.js";

/** Returns the view's `parts`, and `select(word)`, which moves its cursor and calls `onSelect`. */
export function boundaryView({ words, gaps, starts, ends }, onSelect) {
  const peak = Math.max(...starts, ...ends) || 1;
  const shade = (probability) => Math.sqrt(probability / peak).toFixed(3);
  let current = 0;

  const spans = words.map((word, i) =>
    element(
      "span",
      { "--start": shade(starts[i]), "--end": shade(ends[i]), onclick: () => select(i) },
      word,
    ),
  );
  const text = element(
    "div",
    { class: "words", lang: "zh-CN", tabindex: 0, role: "group", "data-label": "wordHint" },
    spans.map((span, i) => [gaps[i], span]),
  );
  text.addEventListener("keydown", (event) => {
    const targets = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity };
    if (!(event.key in targets)) return;
    event.preventDefault();
    select(targets[event.key]);
  });

  const cursor = svg("rect", { class: "cursor", y: -1, width: 1, height: 2 });
  const chart = svg(
    "svg",
    { class: "chart", viewBox: `0 -1 ${words.length} 2`, preserveAspectRatio: "none" },
    cursor,
    svg("path", { class: "start", d: columns(starts.map((value) => -value / peak)) }),
    svg("path", { class: "end", d: columns(ends.map((value) => value / peak)) }),
    svg("path", { class: "axis", d: `M0 0H${words.length}` }),
  );
  chart.ariaHidden = "true";
  chart.addEventListener("click", (event) => {
    const box = chart.getBoundingClientRect();
    select(Math.floor(((event.clientX - box.left) / box.width) * words.length));
  });

  const readout = element("p", { class: "readout", "aria-live": "polite" });
  const figure = (key, value) =>
    element("span", { class: key }, phrase(key), element("b", {}, percent(value)));

  function select(word) {
    spans[current].classList.remove("current");
    current = Math.min(Math.max(word, 0), words.length - 1);
    spans[current].classList.add("current");
    cursor.setAttribute("x", current);
    const name = element("q", { lang: "zh-CN" }, words[current]);
    fill(readout, name, figure("start", starts[current]), figure("end", ends[current]));
    reveal(text, spans[current]);
    onSelect(current);
  }

  const hint = phrase("wordHint", {}, "p", { class: "note" });
  return { parts: [chart, readout, translate(text), hint], select };
}

const columns = (heights) =>
  heights.map((height, i) => `M${i} 0v${height.toFixed(3)}h1V0z`).join("");
