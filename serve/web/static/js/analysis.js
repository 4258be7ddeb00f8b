// Error analysis: uploads predictions and references, then filters and orders the questions.

import { comparison } from "./comparison.js";
import { byId, element, fill } from "./dom.js";
import { phrase } from "./language.js";
import { Problem, upload } from "./server.js";
import { runner } from "./status.js";
import { bandOf, summary } from "./summary.js";

const PAGE_ROWS = 40;
let rows = [];
let matching = [];
let band = null; // The histogram's chosen column.

export function setUpAnalysis(setup) {
  const form = byId("analysis-form");
  const run = runner(byId("analysis-status"), byId("analysis"), "scoring");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run((signal) => {
      const data = new FormData(form);
      if (!data.get("predictions").name || !data.get("references").name) {
        throw new Problem("needFiles");
      }
      return upload("analysis", data, setup.analysis_bytes, signal);
    }, showReport);
  });
  for (const id of ["row-search", "row-type", "row-order"]) {
    byId(id).addEventListener("input", listRows);
  }
  byId("more-rows").addEventListener("click", listMore);
}

function showReport(report) {
  rows = report.rows;
  band = null;
  const types = [...new Set(rows.map((row) => row.type).filter(Boolean))].sort();
  fill(
    byId("row-type"),
    phrase("allTypes", {}, "option", { value: "" }),
    types.map((type) => element("option", {}, type)),
  );
  fill(
    byId("summary"),
    summary(report, (chosen) => {
      band = chosen;
      listRows();
    }),
  );
  listRows();
}

function listRows() {
  const [search, type] = [byId("row-search").value.trim().toLowerCase(), byId("row-type").value];
  const direction = Number(byId("row-order").value);
  const texts = (row) => [String(row.id), row.question, row.prediction, ...row.references];
  matching = rows
    .filter((row) => (!type || row.type === type) && (band === null || bandOf(row) === band))
    .filter((row) => texts(row).some((text) => text.toLowerCase().includes(search)))
    .sort((a, b) => direction * (a.rouge_l - b.rouge_l));
  fill(byId("row-count"), phrase("rowCount", { count: matching.length }));
  fill(byId("rows"));
  listMore();
}

function listMore() {
  const list = byId("rows");
  const shown = list.children.length;
  list.append(...matching.slice(shown, shown + PAGE_ROWS).map(comparison));
  byId("more-rows").hidden = list.children.length === matching.length;
}
