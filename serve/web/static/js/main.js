// Starts the page.

import { setUpAnalysis } from "./analysis.js";
import { setUpAsking } from "./asking.js";
import { setUpCollections } from "./collections.js";
import { byId, fill } from "./dom.js";
import { reword, switchLanguage, translatePage } from "./language.js";
import { recall, remember } from "./memory.js";
import { setUpReview, showReview } from "./review.js";
import { Problem, fetchSetup } from "./server.js";
import { problemNote } from "./status.js";
import { setUpTabs } from "./tabs.js";

async function start() {
  try {
    setUp(await fetchSetup());
  } catch (problem) {
    const needsKey = problem.key === "wrongKey";
    byId("key-form").hidden = !needsKey;
    if (needsKey) byId("key").focus();
    if (!needsKey || recall("key")) showProblem(problem);
  }
}

const showProblem = (problem) =>
  fill(byId("page-status"), problemNote(problem, { retry: () => location.reload() }));

/** With a collection the page is for colleagues, and `?tools` brings back the researchers' parts. */
function setUp(given) {
  const research = !given.collections.length || new URLSearchParams(location.search).has("tools");
  const setup = { ...given, research };
  document.body.classList.toggle("plain", !research);
  for (const node of document.querySelectorAll(".research")) node.hidden = !research;
  if (!research) {
    reword(byId("welcome-title"), "welcomeShared");
    reword(byId("welcome-text"), "welcomeSharedText");
  }
  byId("review-tab").hidden = !setup.reviews;
  byId("views").hidden = !research && !setup.reviews;
  byId("change-key").hidden = !recall("key");
  setUpCollections(setup.collections);
  setUpAsking(setup);
  setUpAnalysis(setup);
  setUpReview();
  setUpTabs(byId("views"), (id) => id === "review-tab" && showReview());
  if (self === top) byId("question").focus(); // In a frame, it would take the host page's focus.
}

function useKey(key) {
  // A header holds only ASCII, and so does a key.
  if (/[^!-~]/.test(key)) return showProblem(new Problem("wrongKey"));
  remember("key", key);
  if (!key) return location.reload();
  fill(byId("page-status"));
  byId("key-form").hidden = true;
  start();
}

// A link may bring the key after #, which browsers send to no server.
const linkedKey = /^#key=([!-~]+)$/.exec(location.hash)?.[1];
if (linkedKey) {
  remember("key", linkedKey);
  history.replaceState(null, "", location.pathname + location.search);
}
translatePage();
byId("language").addEventListener("click", switchLanguage);
byId("change-key").addEventListener("click", () => useKey(""));
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  useKey(byId("key").value.trim());
});
start();
