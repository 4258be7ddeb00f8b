// Turns chosen or dropped files into documents. The server extracts their text.

import { addFromFile } from "./documents.js";
import { byId } from "./dom.js";
import { Problem, upload } from "./server.js";
import { problemNote, waitingNote } from "./status.js";

export function setUpUploads(setup, onStart) {
  const picker = byId("files");
  const status = byId("upload-status");

  async function add(files) {
    onStart();
    status.querySelectorAll(".problem").forEach((note) => note.remove());
    for (const file of files) {
      const note = waitingNote("uploading", { name: file.name });
      status.append(note);
      const values = { encoding: byId("encoding").value.toUpperCase() };
      const form = new FormData();
      form.set("file", file);
      form.set("encoding", values.encoding);
      try {
        addFromFile((await upload("extract", form, setup.upload_bytes)).documents);
        note.remove();
      } catch (problem) {
        // The library's advice names a command-line flag, and the page has a menu instead.
        if (problem.detail?.includes("--encoding")) problem = new Problem("wrongEncoding", { values });
        const named = problem.detail?.includes(file.name);
        const report = problemNote(problem, { subject: named ? null : file.name });
        note.replaceWith(report);
        report.scrollIntoView({ block: "nearest" });
      }
    }
  }

  picker.accept = setup.suffixes.join(",");
  byId("choose-files").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    add([...picker.files]);
    picker.value = ""; // The same file may be chosen again, with another encoding.
  });
  acceptDrops(add);
}

function acceptDrops(add) {
  const overlay = byId("drop-overlay");
  const wanted = (event) => event.dataTransfer.types.includes("Files") && !byId("ask-view").hidden;
  document.addEventListener("dragover", (event) => {
    if (!wanted(event)) return;
    event.preventDefault();
    overlay.hidden = false;
  });
  overlay.addEventListener("dragleave", () => (overlay.hidden = true));
  document.addEventListener("drop", (event) => {
    if (!wanted(event)) return;
    event.preventDefault();
    overlay.hidden = true;
    add([...event.dataTransfer.files]);
  });
}
