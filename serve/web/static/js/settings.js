// Which model answers, at what length, and whether a language model also writes an answer.

import { byId, element, fill } from "./dom.js";
import { phrase, reword } from "./language.js";

const NAMES = { meaning: "builtInModel", fast: "fastModel" };
let writerName = null;

export function setUpSettings({ models, writer }, onChange) {
  writerName = writer;
  reword(byId("model"), "model", { name: models.join(" · ") });
  fill(byId("models"), models.map(modelChoice));
  byId("models").hidden = models.length < 2;
  byId("writing").hidden = !writer;
  if (writer) reword(byId("writer"), "letWrite", { name: writer });
  for (const id of ["models", "length", "generate"]) byId(id).addEventListener("change", onChange);
}

export const chosenSettings = () => ({
  model: byId("models").querySelector(":checked").value || null,
  length: byId("length").value,
});

/** The language model's name, if the user wants it to write. */
export const chosenWriter = () => (byId("generate").checked ? writerName : null);

export const modelName = (name) =>
  Object.hasOwn(NAMES, name) ? phrase(NAMES[name]) : element("span", {}, name);

function modelChoice(name, position) {
  const attributes = {
    type: "radio",
    name: "model",
    value: position ? name : "",
    checked: position === 0,
  };
  return element("label", {}, element("input", attributes), modelName(name));
}
