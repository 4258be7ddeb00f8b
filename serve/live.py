"""Follows an index on disk while it is built again."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dureader.console import notice
from dureader.errors import InputError
from dureader.retrieval import Index

POLL_SECONDS = 0.25


class LiveIndex:
    """`current` is the newest whole build. Read it once for each request, which then uses one."""

    def __init__(self, path: Path, report: Callable[[str], None] = notice) -> None:
        self._path, self._report = path, report
        self._failed: tuple[str | None, object] | None = None
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="index", daemon=True)
        self.skipped: list[str] = []
        """What the last build left out, if this process made it."""
        self.is_behind = False
        """Whether the folders may hold changes that could not be read."""
        self.current = self._first()

    def __enter__(self) -> "LiveIndex":
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()

    def refresh(self) -> None:
        """A damaged build is tried again when its files change, as they do during a copy."""
        build = Index.current_build(self._path)
        if build == self.current.build:
            self._failed = None
            return
        attempt = build, self._files()
        if attempt == self._failed:
            return
        try:
            self.current = Index.load(self._path)
        except (InputError, OSError, MemoryError) as error:
            if self._failed is None or self._failed[0] != build:
                self._report(f"Keeping the index that is loaded: {str(error) or 'out of memory'}")
            self._failed = attempt
        else:
            self._failed = None
            self._report(f"Loaded a new build of {self._path}: {len(self.current):,} documents")

    def _first(self) -> Index:
        return Index.load(self._path)

    def _watch(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            with suppress(OSError):  # The folder is being swapped, or nobody reads the reports.
                self.refresh()

    def _files(self) -> set[tuple[str, int, int]]:
        stats = ((file.name, file.stat()) for file in self._path.glob("*"))
        return {(name, stat.st_size, stat.st_ctime_ns) for name, stat in stats}
