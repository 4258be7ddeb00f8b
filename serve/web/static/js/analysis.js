// Error analysis: uploads predictions and references, then filters and orders the questions.

import { comparison } from "./comparison.js";
import { byId, element, fill } from "./dom.js";
import { phrase } from "./language.js";
import { Problem, upload } from "./server.js";
import { runner } from "./status.js";
import { bandOf, meritOf, histogramColumns, totals } from "./summary.js";

const PAGE_ROWS = 40;
let report = null;
let matching = [];
let band = null; // The histogram's chosen column.

export function setUpAnalysis(setup) {
  const form = byId("analysis-form");
  const pickers = [...form.querySelectorAll("[type=file]")];
  const run = runner(byId("analysis-status"), byId("analysis"), "scoring");

  async function request(signal) {
    try {
      if (pickers.some((picker) => !picker.files.length)) throw new Problem("needFiles");
      return await upload("analysis", new FormData(form), setup.analysis_bytes, signal);
    } catch (problem) {
      if (signal.aborted) throw problem;
      byId("analysis").hidden = true; // It is of other files.
      // A picker that still holds the file would not notice that it is chosen again.
      const holdsIt = (picker) => [...picker.files].some((file) => file.name === problem.subject);
      if (problem.key === "chooseAgain") pickers.filter(holdsIt).forEach((one) => (one.value = ""));
      throw problem;
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run(request, showReport);
  });
  form.addEventListener("change", () => report && run(request, showReport));
  for (const id of ["row-search", "row-source", "row-type", "row-order"]) {
    byId(id).addEventListener("input", listRows);
  }
  byId("more-rows").addEventListener("click", listMore);
}

function showReport(newReport) {
  [report, band] = [newReport, null];
  const { unpredicted, unscored } = report;
  offer(byId("row-source"), "source", "allSources");
  offer(byId("row-type"), "type", "allTypes");
  fill(
    byId("left-out"),
    unpredicted > 0 && phrase("unpredicted", { count: unpredicted }),
    unscored > 0 && phrase("unscored", { count: unscored }),
  );
  listRows();
}

/** Fills a filter with the rows' values of `field`, and keeps the chosen one if it is still there. */
function offer(menu, field, allKey) {
  const chosen = menu.value;
  const values = [...new Set(report.rows.map((row) => row[field]).filter(Boolean))].sort();
  const options = values.map((value) => element("option", { value }, value));
  fill(menu, phrase(allKey, {}, "option", { value: "" }), options);
  menu.value = values.includes(chosen) ? chosen : "";
  menu.hidden = !values.length;
}

function listRows() {
  const search = byId("row-search").value.trim().toLowerCase();
  const [source, type] = [byId("row-source").value, byId("row-type").value];
  const direction = Number(byId("row-order").value);
  const texts = (row) => [String(row.id), row.question, row.prediction, ...row.references];
  const filtered = report.rows
    .filter((row) => (!source || row.source === source) && (!type || row.type === type))
    .filter((row) => !search || texts(row).some((text) => text.toLowerCase().includes(search)));
  matching = filtered
    .filter((row) => band === null || bandOf(row) === band)
    .sort((a, b) => direction * (meritOf(a) - meritOf(b)));
  fill(byId("totals"), totals(matching, report.smoothed));
  fill(byId("histogram"), histogramColumns(filtered, band, toggleBand));
  fill(byId("rows"));
  listMore();
}

function toggleBand(chosen) {
  band = chosen === band ? null : chosen;
  listRows();
  byId("histogram").children[chosen].focus();
}

function listMore() {
  const list = byId("rows");
  const shown = list.children.length;
  list.append(...matching.slice(shown, shown + PAGE_ROWS).map(comparison));
  byId("more-rows").hidden = list.children.length === matching.length;
}
