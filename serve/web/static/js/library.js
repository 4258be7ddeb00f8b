// What is searched: the user's own documents, the server's index, or the examples' documents.

import { fileCard } from "./cards.js";
import { chosenCollection, onCollectionChange } from "./collections.js";
import { currentDocuments, setUpDocuments } from "./documents.js";
import { byId, element, fill } from "./dom.js";
import { phrase } from "./language.js";
import { fetchSetup } from "./server.js";
import { setUpTabs } from "./tabs.js";
import { countCodePoints } from "./text.js";
import { setUpUploads } from "./uploads.js";

let origin = "own";
let home = "own"; // Where the user was before the examples.
let samples = [];
let showTab = null;
let changed = null;

export function setUpLibrary(setup, onChange) {
  samples = setup.examples.documents;
  home = chosenCollection() ? "index" : "own";
  changed = () => {
    describeScope();
    onChange();
  };
  byId("index-tab").hidden = !chosenCollection();
  fill(
    byId("sample-documents"),
    samples.map((one) => fileCard(one)),
  );
  setUpDocuments(changed);
  setUpUploads(setup, () => showOrigin("own"));
  showTab = setUpTabs(byId("origins"), onShow, `${home}-tab`);
  onCollectionChange(() => showOrigin("index"));
  // The usual way back from changing the files is from another window.
  if (chosenCollection())
    addEventListener("focus", () =>
      fetchSetup().then(
        (now) => now.collections.forEach(noteIndex),
        () => {},
      ),
    );
}

function onShow(id) {
  origin = id.replace("-tab", "");
  if (origin !== "sample") home = origin;
  changed();
}

export const showOrigin = (name) => showTab(`${name}-tab`);

export function noteIndex(latest) {
  if (latest && latest.name === chosenCollection().name) Object.assign(chosenCollection(), latest);
  changed();
}

/** An index is asked by sending no documents. */
export function currentScope() {
  if (origin === "index") return { origin, collection: chosenCollection().name };
  return { origin, documents: origin === "own" ? currentDocuments() : samples };
}

export const isSamePlace = (one, other) =>
  one.origin === other.origin && one.collection === other.collection;

/** Whether a reply from `scope`, or from that build of the index, is from what is searched now. */
export function isCurrent(scope, askedIndex) {
  const now = currentScope();
  if (!isSamePlace(scope, now)) return false;
  if (origin === "index") return askedIndex.build === chosenCollection().build;
  const same = (one, other) =>
    one === other || (!one.name && one.text === other.text && one.title === other.title);
  return (
    scope.documents.length === now.documents.length &&
    scope.documents.every((one, position) => same(one, now.documents[position]))
  );
}

function describeScope() {
  const { documents } = currentScope();
  const count = documents?.length ?? chosenCollection().size;
  const title = origin === "index" && chosenCollection().title;
  const characters = documents?.reduce((sum, { text }) => sum + countCodePoints(text), 0) ?? 0;
  const back = { class: "link", onclick: leaveExamples };
  fill(
    byId("scope"),
    phrase("searching"),
    element("b", {}, phrase(`scope_${title ? "titled" : origin}`, { count, characters, title })),
    origin === "sample" && phrase(`backTo_${home}`, {}, "button", back),
  );
}

function leaveExamples() {
  showOrigin(home);
  byId("question").focus();
}
