// What is searched: the user's own documents, the server's index, or the examples' documents.

import { fileCard } from "./cards.js";
import { currentDocuments, setUpDocuments } from "./documents.js";
import { byId, element, fill } from "./dom.js";
import { phrase } from "./language.js";
import { recall, remember } from "./memory.js";
import { fetchSetup } from "./server.js";
import { setUpTabs } from "./tabs.js";
import { countCodePoints } from "./text.js";
import { setUpUploads } from "./uploads.js";

let origin = "own";
let home = "own"; // Where the user was before the examples.
let index = null;
let samples = [];
let showTab = null;
let changed = null;

export function setUpLibrary(setup, onChange) {
  [index, samples] = [setup.index, setup.examples.documents];
  changed = () => {
    describeScope();
    onChange();
  };
  const wanted = recall("origin") ?? "index";
  byId("index-tab").hidden = !index;
  fill(
    byId("sample-documents"),
    samples.map((one) => fileCard(one)),
  );
  setUpDocuments(changed);
  setUpUploads(setup, () => showOrigin("own"));
  showTab = setUpTabs(byId("origins"), (id) => {
    origin = id.replace("-tab", "");
    if (origin !== "sample") remember("origin", (home = origin));
    changed();
  });
  showOrigin(index ? wanted : "own");
  // The usual way back from indexing again is from another window.
  if (index)
    addEventListener("focus", () =>
      fetchSetup().then(
        (now) => noteIndex(now.index),
        () => {},
      ),
    );
}

export const showOrigin = (name) => showTab(`${name}-tab`);

export function noteIndex(latest) {
  index = latest ?? index;
  changed();
}

/** An index is asked by sending no documents. */
export function currentScope() {
  return { origin, documents: { own: currentDocuments(), sample: samples }[origin] };
}

/** Whether a reply from `scope`, or from that build of the index, is from what is searched now. */
export function isCurrent(scope, askedIndex) {
  const now = currentScope();
  if (scope.origin !== now.origin) return false;
  if (origin === "index") return askedIndex.build === index.build;
  const same = (one, other) =>
    one === other || (!one.name && one.text === other.text && one.title === other.title);
  return (
    scope.documents.length === now.documents.length &&
    scope.documents.every((one, position) => same(one, now.documents[position]))
  );
}

function describeScope() {
  const { documents } = currentScope();
  const count = documents?.length ?? index.size;
  const characters = documents?.reduce((sum, { text }) => sum + countCodePoints(text), 0) ?? 0;
  const back = { class: "link", onclick: leaveExamples };
  fill(
    byId("scope"),
    phrase("searching"),
    element("b", {}, phrase(`scope_${origin}`, { count, characters })),
    origin === "sample" && phrase(`backTo_${home}`, {}, "button", back),
  );
}

function leaveExamples() {
  showOrigin(home);
  byId("question").focus();
}
