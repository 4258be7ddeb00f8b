// Turns chosen or dropped files into documents. The server extracts their text.

import { addFromFile, currentDocuments } from "./documents.js";
import { byId } from "./dom.js";
import { phrase } from "./language.js";
import { upload } from "./server.js";
import { problemNote, waitingNote } from "./status.js";

export function setUpUploads(setup, onStart) {
  const picker = byId("files");
  const status = byId("upload-status");

  async function add(files) {
    onStart();
    status.querySelectorAll(".problem, .replaced").forEach((note) => note.remove());
    const earlier = currentDocuments();
    for (const file of files) {
      const note = waitingNote("uploading", { name: file.name });
      status.append(note);
      const form = new FormData();
      form.set("file", file);
      form.set("encoding", byId("encoding").value);
      try {
        const { documents } = await upload("extract", form, setup.upload_bytes);
        const replaced = earlier.filter((one) => one.name === documents[0].name);
        addFromFile(documents, replaced);
        if (replaced.length)
          note.after(phrase("replaced", { name: file.name }, "p", { class: "note replaced" }));
        note.remove();
      } catch (problem) {
        const report = problemNote(problem, { subject: file.name });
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

const WEB_PAGE = /^\s*<(!doctype|html|body|main|article|section|div|p|h[1-6]|[oud]l|table)\b[^]*>\s*$/i;
const readPages = new WeakMap();

/** Pasted HTML is read as a saved page is, so its tags go and its lists keep their numbers. */
export async function asSeen(content) {
  if (content.name || !WEB_PAGE.test(content.text)) return content;
  if (!readPages.has(content)) {
    const form = new FormData();
    form.set("file", new File([content.text], "pasted.html"));
    form.set("encoding", "utf-8");
    const read = await upload("extract", form, Infinity).catch(() => null);
    if (!read) return content; // The reader can also take it as it is.
    const [{ text, blocks, title }] = read.documents;
    readPages.set(content, { text, blocks, title: content.title ?? (title === "pasted" ? null : title) });
  }
  return readPages.get(content);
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
