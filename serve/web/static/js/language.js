// Chinese and English. Elements name their wording in data attributes, so a switch rebuilds nothing.

import { element } from "./dom.js";
import { STRINGS } from "./strings.js";

const TARGETS = { text: "textContent", label: "ariaLabel", placeholder: "placeholder" };
let language = new URLSearchParams(location.search).get("lang") === "en" ? "en" : "zh";

/** An element that shows the wording `key`, with `values` in the place of its {names}. */
export function phrase(key, values = {}, tag = "span", attributes = {}) {
  const data = { "data-text": key, "data-values": JSON.stringify(values) };
  return translate(element(tag, { ...attributes, ...data }));
}

/** Gives an element another wording. */
export function reword(node, key, values = {}) {
  Object.assign(node.dataset, { text: key, values: JSON.stringify(values) });
  translate(node);
}

export function translate(node) {
  const values = JSON.parse(node.dataset.values ?? "{}");
  for (const [name, property] of Object.entries(TARGETS)) {
    const key = node.dataset[name];
    if (!key) continue;
    node[property] = STRINGS[key][language].replace(/\{(\w+)\}/g, (_, field) =>
      values[field].toLocaleString("en"),
    );
  }
  return node;
}

export function translateAll(root) {
  root.querySelectorAll("[data-text], [data-label], [data-placeholder]").forEach(translate);
  return root;
}

export function translatePage() {
  document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
  translateAll(document);
}

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  const address = new URL(location);
  if (language === "en") address.searchParams.set("lang", "en");
  else address.searchParams.delete("lang");
  history.replaceState(null, "", address);
  translatePage();
}
