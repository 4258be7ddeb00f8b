// An answer marked where it stands: in its table, or in its text exactly as the user gave it.

import { element, fill, reveal } from "./dom.js";
import { phrase } from "./language.js";
import { documentName } from "./names.js";
import { tableView } from "./table.js";
import { slicer } from "./text.js";

/** `whole` is the document's text, if the page has it. Laying that out waits for a click. */
export function showSource(panel, answer, whole = null) {
  const link = (key, next) =>
    phrase(key, {}, "button", { class: "link", onclick: () => show(next).focus() });

  function show(view) {
    const [content, action] = view();
    fill(panel, element("div", { class: "heading" }, documentName(answer), action), content);
    const box = panel.querySelector("[tabindex]");
    reveal(box, box.querySelector("mark"));
    return box;
  }

  const inTable = () => [tableView(answer.table), link("asText", around)];

  function around() {
    const { before, after, cut } = answer.around;
    const text = marked(
      cut[0] && "…",
      before,
      element("mark", {}, answer.text),
      after,
      cut[1] && "…",
    );
    if (answer.table) return [text, link("asTable", inTable)];
    return [text, whole && cut.includes(true) && link("wholeText", everything)];
  }

  function everything() {
    const slice = slicer(whole);
    return [marked(slice(0, answer.start), element("mark", {}, answer.text), slice(answer.end))];
  }

  show(answer.table ? inTable : around);
}

const marked = (...parts) =>
  element("div", { class: "source-text", lang: "zh-CN", tabindex: 0 }, parts);
