// Starts the page.

import { setUpAnalysis } from "./analysis.js";
import { setUpAsking } from "./asking.js";
import { byId, fill } from "./dom.js";
import { switchLanguage, translatePage } from "./language.js";
import { fetchSetup } from "./server.js";
import { problemNote } from "./status.js";
import { setUpTabs } from "./tabs.js";

async function start() {
  try {
    const setup = await fetchSetup();
    fill(byId("ask-status"));
    setUpAsking(setup);
    setUpAnalysis(setup);
  } catch (problem) {
    fill(byId("ask-status"), problemNote(problem, { retry: () => location.reload() }));
  }
}

translatePage();
setUpTabs(byId("views"));
byId("language").addEventListener("click", switchLanguage);
start();
