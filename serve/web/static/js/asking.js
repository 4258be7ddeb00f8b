// The question bar: gathers a request, sends it and hands the reply on.

import { currentDocuments, replaceDocuments, setUpDocuments } from "./documents.js";
import { byId, element, fill } from "./dom.js";
import { phrase } from "./language.js";
import { setUpResult, showResult } from "./result.js";
import { Problem, ask } from "./server.js";
import { documentName } from "./source.js";
import { runner } from "./status.js";
import { setUpTabs } from "./tabs.js";
import { setUpUploads } from "./uploads.js";

const TOP_K = 4;

export function setUpAsking(setup) {
  const question = byId("question");
  const run = runner(byId("ask-status"), byId("result"), "reading");
  const showOrigin = setUpTabs(byId("origins"));

  function submit() {
    let request;
    run(
      // A retry runs this again, and so sends what the page holds by then.
      (signal) => {
        request = { question: question.value, top_k: TOP_K };
        if (byId("index").hidden) request.documents = currentDocuments();
        if (!request.question.trim()) throw new Problem("needQuestion");
        if (request.documents?.length === 0) throw new Problem("needDocuments");
        return ask(request, signal);
      },
      (reply) => {
        showResult(reply);
        if (!request.documents) listRetrieved(reply.documents);
      },
    );
    byId("ask-status").scrollIntoView({ block: "nearest" });
  }

  function tryExample(example) {
    question.value = example.question;
    replaceDocuments(example.documents);
    showOrigin("own-tab");
    submit();
  }

  setUpDocuments();
  setUpUploads(setup, () => showOrigin("own-tab"));
  setUpResult();
  if (setup.index_size !== null) {
    byId("origins").hidden = false;
    fill(byId("index-size"), phrase("indexSize", { count: setup.index_size }));
    showOrigin("index-tab");
  }
  fill(
    byId("examples"),
    setup.examples.map((example) =>
      element("button", { lang: "zh-CN", onclick: () => tryExample(example) }, example.question),
    ),
  );
  byId("ask").addEventListener("click", submit);
  byId("ask-view").addEventListener("keydown", (event) => {
    // Safari ends a composition before its Enter arrives, and then only the code 229 tells.
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    if (event.repeat) return;
    if (event.target === question || event.ctrlKey || event.metaKey) submit();
  });
}

function listRetrieved(documents) {
  fill(
    byId("retrieved"),
    documents.map((passage, position) =>
      element(
        "li",
        { class: "card document" },
        element("header", {}, documentName(passage, position)),
        element("p", { class: "preview", lang: "zh-CN" }, passage.text),
      ),
    ),
  );
}
