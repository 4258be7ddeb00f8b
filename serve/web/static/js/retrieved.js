// The passages of the index that matched the question.

import { card, preview } from "./cards.js";
import { byId, element, fill } from "./dom.js";
import { documentName, sectionPath } from "./names.js";

export function listRetrieved(passages) {
  const cardOf = (one) =>
    card(element("header", {}, documentName(one)), sectionPath(one.section), preview(one.text));
  fill(byId("retrieved"), passages.map(cardOf));
}
