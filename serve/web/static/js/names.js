// Says where something stands: its document, page and section.

import { element } from "./dom.js";
import { phrase } from "./language.js";

/** A file's name, then a record's id and the title, unless an earlier one holds them. */
export function documentNames({ name, id, title }) {
  const own = String(id ?? "");
  const names = own.includes(name) ? [own] : [name, own].filter(Boolean);
  if (title && !names.some((other) => other.includes(title))) names.push(title);
  return names.map((text) => element("span", {}, text));
}

/** `number` is the position of its card, which a passage of the index does not have. */
export function documentName(place) {
  const names = documentNames(place);
  const number = place.number === null ? null : place.number + 1;
  return element(
    "span",
    { class: "document-name" },
    number && element("span", { class: "number" }, String(number)),
    element(
      "span",
      { class: "name" },
      names.length || !number ? names : phrase("document", { number }),
      place.page !== null && phrase("page", { number: place.page }, "span", { class: "note" }),
    ),
  );
}

export function sectionPath(section) {
  const steps = section.map((name) => element("span", {}, name));
  return section.length > 0 && element("span", { class: "section", lang: "zh-CN" }, steps);
}

/** A document names its own address, so no scheme but the web's may become a link. */
export function originalLink({ url }) {
  const attributes = { href: url, target: "_blank", rel: "noopener", class: "original" };
  return /^https?:\/\//i.test(url ?? "") && phrase("original", {}, "a", attributes);
}
