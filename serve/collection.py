"""A collection that a server answers from, and the view of it that one request gets."""

import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from dureader.errors import InputError
from dureader.records import Answer, Result
from dureader.retrieval import Index
from dureader.retrieval.where import Where, parse_where
from dureader.rewriting.glossary import Glossary, read_glossary
from serve.config import DEFAULT_COLLECTION, CollectionConfig
from serve.corrections import Entry, drawn_from, placed
from serve.folders import FolderIndex
from serve.live import LiveIndex
from serve.state import Correction, State, wording
from serve.web.apart import Apart


class Collection:
    """An index under a name. With a `state`, it can be corrected."""

    def __init__(
        self,
        source: Index | LiveIndex,
        name: str = DEFAULT_COLLECTION,
        title: str | None = None,
        url: str | None = None,
        glossary: Glossary = (),
        state: State | None = None,
    ) -> None:
        self.source, self.name, self.title = source, name, title
        self.url, self.glossary, self.state = url, glossary, state
        self._stored = state.corrections(name) if state else []
        self._placed: tuple[str | None, list[Correction], list[Entry]] | None = None
        self._placing, self._writing = threading.Lock(), threading.Lock()

    @property
    def is_behind(self) -> bool:
        return isinstance(self.source, LiveIndex) and self.source.is_behind

    def view(self, where: Where | None = None) -> "View":
        """The newest build, confined to the documents that match a key's `where`."""
        whole = self.source.current if isinstance(self.source, LiveIndex) else self.source
        with self._placing:
            stored, last = self._stored, self._placed
            if not last or last[0] != whole.build or last[1] is not stored:
                last = self._placed = whole.build, stored, placed(stored, whole)
        conditions = sorted((key, sorted(values)) for key, values in parse_where(where))
        return View(self, whole.confined(where), json.dumps(conditions) if where else "", last[2])

    def add(self, correction: Correction, replaced: list[int]) -> Correction:
        assert self.state
        with self._writing:
            added = self.state.add(self.name, correction, replaced)
            self._stored = [added, *(one for one in self._stored if one.id not in replaced)]
        return added

    def remove(self, id: int) -> None:
        assert self.state
        with self._writing:
            self.state.remove(id)
            self._stored = [one for one in self._stored if one.id != id]


@dataclass(frozen=True)
class View:
    """All that a key may see of one build. Routes reach a collection only through this."""

    collection: Collection
    index: Index
    filter: str
    """The key's `where` in a fixed form, or empty if it has none."""
    _entries: list[Entry]

    def entries(self, where: Where | None = None) -> list[Entry]:
        """The corrections that this key may see, among those that match the caller's `where`."""
        index, is_filtered = self.index.within(where), bool(where or self.filter)

        def is_visible(entry: Entry) -> bool:
            if not is_filtered:
                return True
            # Whoever wrote it under another filter may have told what lies behind that one.
            if self.filter and entry.correction.filter not in ("", self.filter):
                return False
            if entry.correction.source is None:
                return not where
            return entry.document is not None and index.shows(entry.document)

        return list(filter(is_visible, self._entries))

    def owns(self, correction: Correction) -> bool:
        """Whether this key, if it is an admin's, may replace or remove a correction."""
        return self.filter in ("", correction.filter)

    def correct(self, question: str, answer: str, source: str | int | None) -> Correction:
        """Store a correction in place of this key's earlier ones for the same question."""
        new = drawn_from(self.index, Correction(question, answer, self.filter), source)
        earlier = (entry.correction for entry in self.entries())
        same = (one for one in earlier if wording(one.question) == wording(question))
        return self.collection.add(new, [one.id for one in same if one.filter == self.filter])

    def questions(self, missed: bool, limit: int) -> list[dict[str, Any]]:
        """The log. A confined key gets an answer only while its document is inside the filter."""
        assert self.collection.state
        rows = self.collection.state.questions(self.collection.name, self.filter, missed, limit)
        if not self.filter:
            return rows
        ids = {str(one["id"]) for one in self.index.labels().values() if "id" in one}
        withheld = {"answer": None, "source": None}
        return [row if row["source"] in ids else row | withheld for row in rows]

    def contents(self) -> dict[str, Any]:
        """Its files, and what was skipped. A skipped file has no fields to pass a filter by."""
        labels, source = self.index.labels().values(), self.collection.source
        files = dict.fromkeys(str(one.get("name") or one.get("id")) for one in labels)
        skipped = source.skipped if isinstance(source, LiveIndex) and not self.filter else []
        # An update reports parts of only those files that it read, so the index is asked.
        skipped = [line for line in skipped if not line.startswith("Skipped in ")]
        for one in labels:
            scans = ["scanned pages with no text layer"] if one.get("scanned_pages") else []
            skipped += (f"Skipped in {one['name']}: {n}" for n in (*one.get("notes", ()), *scans))
        named = {"name": self.collection.name, "title": self.collection.title}
        return named | {"documents": len(labels), "files": list(files), "skipped": skipped}

    def link(self, id: str | int | None, own: object = None) -> str | None:
        """The address of a document's original: its `own`, or else from the pattern."""
        if isinstance(own, str) and own.strip():
            return own
        if self.collection.url is None or id is None:
            return None
        return self.collection.url.replace("{id}", quote(str(id), errors="replace"))

    def linked(self, result: Result) -> Result:
        def with_links(answers: list[Answer]) -> list[Answer]:
            return [replace(one, url=self.link(one.id, one.url)) for one in answers]

        if written := result.generated:
            result = replace(result, generated=replace(written, quotes=with_links(written.quotes)))
        return replace(result, answers=with_links(result.answers), parts=with_links(result.parts))


@contextmanager
def open_collections(
    configs: dict[str, CollectionConfig], indexes: Path, state: State | None, file: Path | None
) -> Iterator[list[Collection]]:
    """Load and follow each collection of the config `file`. Folders are indexed in `indexes`."""
    with closing(Apart(background=False)) as builder, ExitStack() as following:
        collections = []
        for name, config in configs.items():
            try:
                key = "glossary"
                glossary = read_glossary(config.glossary) if config.glossary else ()
                key = "index" if config.index else "paths"
                if config.index:
                    source = LiveIndex(config.index)
                else:
                    source = FolderIndex(config.paths, indexes / name, builder)
            except (InputError, OSError) as error:
                place = f"{file}: collections.{name}.{key}: " if file else ""
                raise InputError(f"{place}{error}") from error
            following.enter_context(source)
            collections.append(Collection(source, name, config.title, config.url, glossary, state))
        builder.close()  # It starts again at the next change.
        yield collections
