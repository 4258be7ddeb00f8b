"""`dureader chat`: a conversation in the terminal."""

import importlib
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from dureader import pipeline
from dureader.console import Command, notice
from dureader.query.history import MAX_CHARACTERS
from dureader.reader import Reader
from dureader.records import Length
from dureader.retrieval import Index
from dureader.rewriting.followups.resolve import RECALLED
from dureader.rewriting.glossary import Glossary
from dureader.written.client import LanguageModel
from dureader.written.writing import written
from serve.commands.ask import answer_options, describe
from serve.commands.collection import open_source
from serve.commands.llm import show
from serve.live import LiveIndex

_NEW, _QUIT = "/new", ("/quit", "/exit")
_HINT = f"Ask a question. {_NEW} starts afresh, and {_QUIT[0]} or Ctrl-D ends."


@click.command(cls=Command)
@answer_options(top_k=1)
def command(
    paths: tuple[Path, ...],
    index: Path | None,
    model: Path | None,
    precision: str | None,
    top_k: int,
    length: Length,
    threshold: float,
    glossary: Glossary,
    where: dict[str, str],
    llm: LanguageModel | None,
    encoding: str | None,
    ocr: bool,
    as_json: bool,
) -> None:
    """Answer one question a line from files and folders, or from an index.

    A question may lean on those before it. /new starts afresh, and /quit or Ctrl-D ends.
    """
    with _following(paths, index, encoding, ocr) as current, suppress(KeyboardInterrupt):
        reader = Reader.load(model, precision=precision)
        history: list[dict[str, str | None]] = []
        for line in _lines():
            if line.lower() in _QUIT:
                return
            if line.lower() == _NEW:
                history = []
                notice("Starting afresh.")
            elif line.lower() == "/help":
                notice(_HINT)
            elif len(line) > MAX_CHARACTERS:
                notice(f"That has {len(line):,} characters, and the limit is {MAX_CHARACTERS:,}.")
            else:
                request = pipeline.Request(
                    line, current(), top_k, length, history, where, threshold, glossary
                )
                answer = _reply(reader, request, llm, as_json)
                history = [*history, {"question": line, "answer": answer}][-RECALLED:]


@contextmanager
def _following(
    paths: tuple[Path, ...], index: Path | None, encoding: str | None, ocr: bool
) -> Iterator[Callable[[], Index]]:
    """Files are read and indexed once. An index is followed as it is built again."""
    if index and not paths:
        with LiveIndex(index) as live:
            yield lambda: live.current
    else:
        source = open_source(paths, index, encoding, ocr)
        indexed = source if isinstance(source, Index) else Index.of(source)
        yield lambda: indexed


def _lines() -> Iterator[str]:
    """Piped lines get no prompt, so that the output is only answers."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8", errors="replace")
    if at_terminal := sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(ImportError):  # Windows has none, and its console edits lines itself.
            importlib.import_module("readline")
        notice(_HINT)
    while True:
        try:
            line = input("> " if at_terminal else "").lstrip("\ufeff").strip()
        except (EOFError, KeyboardInterrupt):
            click.echo(nl=at_terminal)
            return
        if line:
            yield line


def _reply(
    reader: Reader, request: pipeline.Request, llm: LanguageModel | None, as_json: bool
) -> str | None:
    """Print the result, and return the answer that later turns may refer to."""
    (outcome,) = reader.run([request])
    result = written(llm, outcome)
    show(result, describe(result, request.question), as_json)
    click.echo(nl=not as_json)
    if result.abstains and result.generated:
        return result.generated.text
    texts = (
        [result.computed.text] if result.computed else [one.display_text for one in result.parts]
    )
    return "\n".join(texts)[:MAX_CHARACTERS] or None
