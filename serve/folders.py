"""Keeps an index up to date with the folders that it is built from.

The folders are polled, because a network share sends no events. Files are parsed in another
process, so that questions do not wait for a build, and a parser's crash spares the server.
"""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm
from werkzeug.exceptions import HTTPException

from dureader.console import notice
from dureader.errors import InputError
from dureader.files.folders import find_files
from dureader.retrieval import Index, Update, build_index
from serve.live import LiveIndex
from serve.web.apart import Apart

POLL_SECONDS = 1.5
"""A file is read once it has stayed the same for this long."""
_RETRY_SECONDS = 60
_POLLING_SHARE = 0.1  # Of one core, at most. A very large folder is polled less often.

_Stamps = dict[Path, tuple[int, int, int]]


class FolderIndex(LiveIndex):
    """The index in `out`, which is built from `paths` now and whenever their files change."""

    def __init__(
        self,
        paths: Sequence[Path],
        out: Path,
        builder: Apart,
        report: Callable[[str], None] = notice,
    ) -> None:
        self._paths, self._builder = paths, builder
        self._told: list[str] = []
        self._retry_at = 0.0
        self._seen = self._built = _stamps(paths)
        super().__init__(out, report)

    def _first(self) -> Index:
        self._build(set())
        return super()._first()

    def poll(self) -> None:
        """Look at the files once, and build if any has changed and has then stayed the same."""
        before, self._seen = self._seen, _stamps(self._paths)
        unfinished = {path for path, stamp in self._seen.items() if before.get(path) != stamp}
        settled = {path: stamp for path, stamp in self._seen.items() if path not in unfinished}
        settled |= {path: self._built[path] for path in unfinished & self._built.keys()}
        if settled != self._built or (self.is_behind and time.monotonic() > self._retry_at):
            self._built = settled
            self._build(unfinished)
        self.refresh()

    def _watch(self) -> None:
        spent = 0.0
        while not self._closed.wait(max(POLL_SECONDS, spent / _POLLING_SHARE)):
            started = time.thread_time()
            with suppress(OSError, CancelledError):  # Nobody reads the reports, or it is closing.
                self.poll()
            spent = time.thread_time() - started

    def _build(self, unfinished: set[Path]) -> None:
        """If it fails, the last whole build stays, and it is tried again later."""
        arguments = self._paths, self._path, unfinished
        try:
            update, lines = self._builder.call(_updated, arguments, self._check_open)
        except (InputError, HTTPException) as error:
            cause = getattr(error, "description", str(error))
            if not hasattr(self, "current") and Index.current_build(self._path) is None:
                raise InputError(cause) from error
            lines, self.is_behind = [f"{self._path} is not up to date: {cause}"], True
        else:
            self.skipped = [self._relative(line) for line in update.skipped]
            self.is_behind = bool(update.kept)
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        told, self._told = set(self._told), lines
        for line in lines:
            if line not in told:
                self._report(line)

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise CancelledError

    def _relative(self, line: str) -> str:
        """Clients are not told where the folders lie."""
        for root in self._paths:
            line = line.replace(f"Skipped {root.as_posix()}/", "Skipped ")
        return line


def _updated(paths: Sequence[Path], out: Path, unfinished: set[Path]) -> tuple[Update, list[str]]:
    lines: list[str] = []
    tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which would leak when we are killed.
    try:
        return build_index(paths, out, report=lines.append, unfinished=unfinished), lines
    except OSError as error:
        raise InputError(f"{out} cannot be written ({error.strerror})") from error


def _stamps(paths: Sequence[Path]) -> _Stamps:
    stamps = {}
    for root in filter(os.path.exists, paths):
        with suppress(InputError):  # It has just gone.
            for file in find_files([root], lambda _: None):
                with suppress(OSError):
                    status = file.path.stat()
                    stamps[file.path] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return stamps
