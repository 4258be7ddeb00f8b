"""What a service keeps in SQLite: its corrections, and the log of questions."""

import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from dureader.errors import InputError
from dureader.records import Result
from dureader.text.clean import fold

VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT, collection TEXT NOT NULL, fields TEXT NOT NULL);
CREATE TABLE log (
    id TEXT PRIMARY KEY, time REAL NOT NULL, collection TEXT NOT NULL, filter TEXT NOT NULL,
    wording TEXT NOT NULL, question TEXT NOT NULL, answer TEXT, source TEXT, mark INTEGER);
CREATE INDEX log_by_time ON log (time);
PRAGMA user_version = {VERSION};
COMMIT;
"""
# With one max(), SQLite takes the plain columns from the row that has it: the latest.
_QUESTIONS = """
SELECT question, count(*) AS count, sum(answer IS NULL) AS abstained, sum(mark IS 0) AS wrong,
    sum(mark IS 1) AS "right", answer, source, max(time) AS last
FROM log WHERE collection = :collection AND :filter IN ('', filter) AND time > :since
GROUP BY wording HAVING NOT :missed OR abstained OR wrong
ORDER BY count DESC, last DESC LIMIT :limit
"""
_ANSWER_CHARACTERS = 2_000
_HOUR, _DAY = 3600, 86_400


class StateError(Exception):
    """The database cannot be used now, as on a full disk. Nothing was changed."""


@dataclass(frozen=True)
class Correction:
    question: str
    answer: str
    filter: str = ""
    """That of the key which wrote it, as JSON. Empty if the key had none."""
    file: str | None = None
    source: str | int | None = None
    """The name and the id of the document that it draws on. Only its readers get it."""
    passage: str | None = None
    """The text around the answer, if that is a quote. It holds while the document has this."""
    time: float = 0.0
    id: int = 0


def wording(question: str) -> str:
    """The same for questions that differ only in case, width, script, spaces and final marks."""
    return "".join(fold(question).split()).rstrip("?!.。") or question


class State:
    """The database in `folder`, for any number of threads. The log is kept for `days`."""

    def __init__(self, folder: Path, log: bool = False, days: int = 90) -> None:
        self.logs, self._days = log, days
        self._lock, self._closed = threading.Lock(), threading.Event()
        file = folder / "state.sqlite"
        folder.mkdir(0o700, parents=True, exist_ok=True)
        file.touch(0o600)
        try:
            self._db = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
            self._db.row_factory = sqlite3.Row
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise InputError(f"{file} has format {version}. Upgrade dureader to open it.")
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON;")
            if not version:
                self._db.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise InputError(f"{file} cannot be opened ({error})") from error

    def __enter__(self) -> "State":
        self.expire()
        threading.Thread(target=self._keep_expiring, name="state", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        with self._lock:
            self._db.close()

    def add(self, collection: str, correction: Correction, replaced: list[int]) -> Correction:
        """Store a correction in place of those `replaced`. It is on the disk when this returns."""
        correction = replace(correction, time=time.time())
        with self._transaction(durable=True) as db:
            db.executemany("DELETE FROM corrections WHERE id = ?", [(one,) for one in replaced])
            insert = "INSERT INTO corrections (collection, fields) VALUES (?, ?)"
            number = db.execute(insert, (collection, json.dumps(asdict(correction)))).lastrowid
        return replace(correction, id=number or 0)

    def remove(self, id: int) -> None:
        with self._transaction(durable=True) as db:
            db.execute("DELETE FROM corrections WHERE id = ?", (id,))

    def corrections(self, collection: str) -> list[Correction]:
        """The newest first."""
        select = "SELECT id, fields FROM corrections WHERE collection = ? ORDER BY id DESC"
        with self._transaction() as db:
            rows = db.execute(select, (collection,)).fetchall()
        return [replace(Correction(**json.loads(fields)), id=id) for id, fields in rows]

    def record(self, collection: str, filter: str, question: str, result: Result) -> str:
        """Log a question with its answer, and return the id by which to mark it."""
        answer = source = None
        if not result.abstains:
            texts = [one.display_text for one in result.parts]
            answer = "\n".join([result.computed.text, *texts] if result.computed else texts)
            answer, sources = answer[:_ANSWER_CHARACTERS], {one.id for one in result.parts}
            source = sources.pop() if len(sources) == 1 else None
        id = secrets.token_hex(12)
        row = map(_storable, (collection, filter, wording(question), question, answer, source))
        with self._transaction() as db:
            insert = "INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)"
            db.execute(insert, (id, time.time(), *row))
        return id

    def mark(self, id: str, right: bool, collection: str, filter: str) -> bool:
        """Mark a logged answer. False if a key with this `filter` was given none with that id."""
        update = "UPDATE log SET mark = ? WHERE id = ? AND collection = ? AND ? IN ('', filter)"
        with self._transaction() as db:
            return db.execute(update, (right, _storable(id), collection, filter)).rowcount > 0

    def questions(
        self, collection: str, filter: str, missed: bool, limit: int
    ) -> list[dict[str, Any]]:
        """The most asked first. With a `filter`, only those that were asked under the same one."""
        given = {"collection": collection, "filter": filter, "missed": missed, "limit": limit}
        with self._transaction() as db:
            return list(map(dict, db.execute(_QUESTIONS, given | {"since": self._oldest()})))

    def expire(self) -> None:
        """Erase old questions, from the write-ahead file too."""
        with suppress(StateError, sqlite3.Error):  # A full disk must not stop the answers.
            with self._transaction() as db:
                db.execute("DELETE FROM log WHERE time <= ?", (self._oldest(),))
            with self._lock:
                self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _keep_expiring(self) -> None:
        while not self._closed.wait(_HOUR):
            self.expire()

    def _oldest(self) -> float:
        return time.time() - self._days * _DAY

    @contextmanager
    def _transaction(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """Any write outlives the process. A `durable` one waits for the disk, and outlives that."""
        try:
            with self._lock, self._db as db:
                db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                db.execute("BEGIN")
                yield db
        except sqlite3.Error as error:
            raise StateError(f"the state folder's database failed ({error})") from error


def _storable(value: object) -> str | None:
    """SQLite refuses half a surrogate pair."""
    return None if value is None else str(value).encode(errors="replace").decode()
