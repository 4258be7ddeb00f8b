// Which model answers, at what length, and whether a language model also writes an answer.

import { byId, element, fill } from "./dom.js";
import { phrase, reword } from "./language.js";
import { recall, remember } from "./memory.js";

const NAMES = { meaning: "builtInModel", fast: "fastModel" };
let writerName = null;

export function setUpSettings({ models, writer, research }, onChange) {
  const kept = recall("settings") ?? { length: "auto" };
  const model = research && models.includes(kept.model) ? kept.model : models[0];
  writerName = writer;
  reword(byId("model"), "model", { name: models.join(" · ") });
  fill(
    byId("models"),
    models.map((name, position) => modelChoice(name, position, name === model)),
  );
  byId("models").hidden ||= models.length < 2;
  byId("length").value = kept.length;
  byId("writing").hidden = !writer;
  if (writer) reword(byId("writer"), "letWrite", { name: writer });
  for (const id of ["models", "length", "generate"]) {
    byId(id).addEventListener("change", () => {
      remember("settings", chosenSettings());
      onChange();
    });
  }
}

export const chosenSettings = () => ({
  model: byId("models").querySelector(":checked").value || null,
  length: byId("length").value,
});

/** The language model's name, if the user wants it to write. */
export const chosenWriter = () => (byId("generate").checked ? writerName : null);

export const modelName = (name) =>
  Object.hasOwn(NAMES, name) ? phrase(NAMES[name]) : element("span", {}, name);

function modelChoice(name, position, checked) {
  const attributes = { type: "radio", name: "model", value: position ? name : "", checked };
  return element("label", {}, element("input", attributes), modelName(name));
}
