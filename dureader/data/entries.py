"""Streams the records of a data file, each with its place for error messages.

A file is JSON lines (plain, gzipped, or several in a zip), a JSON array of the same records,
or JSON in SQuAD's or CoQA's format, whose questions come out as flat records.
"""

import codecs
import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import IO, Any

from dureader.data.coqa import turn_records
from dureader.errors import InputError

# How a file starts if it is one JSON value: an array, an indented object, or SQuAD's keys.
ONE_VALUE = re.compile(r'\s*(\[\s*(\{|\]|$)|\{\s*$|\{\s*("version"[^,]*,\s*)?"data"\s*:\s*\[)')


@dataclass(frozen=True)
class Entry:
    """One record of a data file. A line stays unparsed until `fields`, so workers can parse it."""

    file: str
    place: str
    """For messages: "line 3"."""
    number: int
    """Position in the file or the archive, from 1. It is the id of a record that has none."""
    payload: Any
    squad: bool = False
    coqa: bool = False

    def fields(self) -> dict[str, Any]:
        value = self.payload
        if isinstance(value, str):
            try:
                value = json.loads(value)
            except json.JSONDecodeError as error:
                raise self.error(f"not valid JSON ({error.msg}, column {error.colno})") from error
            except (RecursionError, ValueError) as error:
                raise self.error(f"not readable JSON ({error})") from error
        if not isinstance(value, dict):
            raise self.error("expected a JSON object")
        return value

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.file}, {self.place}: {cause}")


def read_entries(path: Path) -> Iterator[Entry]:
    if not path.exists():
        raise InputError(f"{path}: no such file")
    try:
        if path.suffix.lower() == ".zip":
            for number, entry in enumerate(_zipped_entries(path), 1):
                yield replace(entry, number=number)
        else:
            opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
            yield from stream_entries(opener(path, "rb"), str(path))
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: the archive is damaged or cut short ({error})") from error


def _zipped_entries(path: Path) -> Iterator[Entry]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if not member.is_dir() and not member.filename.startswith("__MACOSX/"):
                yield from stream_entries(archive.open(member), f"{path}/{member.filename}")


def stream_entries(stream: IO[bytes], file: str) -> Iterator[Entry]:
    lines = text_lines(stream, file)
    number = 0
    for line_number, line in lines:
        if not line.strip():
            continue
        if number == 0 and ONE_VALUE.match(line):
            text = "\n" * (line_number - 1) + line + "".join(rest for _, rest in lines)
            yield from _whole_file(text, file)
            return
        number += 1
        yield Entry(file, f"line {line_number}", number, line)


def text_lines(stream: IO[bytes], file: str) -> Iterator[tuple[int, str]]:
    """The lines of UTF-8 text, numbered from 1."""
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape") as text:
        for number, line in enumerate(text, 1):
            try:
                line.encode()
            except UnicodeEncodeError as error:
                raise InputError(f"{file}, line {number}: {_encoding_problem(line)}") from error
            yield number, line.removeprefix("\ufeff")  # Joined files each bring their own mark.


def _encoding_problem(line: str) -> str:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(line.encode(errors="surrogateescape"))
    except UnicodeDecodeError:
        return "not UTF-8 text. Save the file as UTF-8."
    return "the file is cut short, in the middle of a character. Copy it again."


def _whole_file(text: str, file: str) -> Iterator[Entry]:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: not valid JSON ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{file}: not readable JSON ({error})") from error
    if isinstance(value, dict) and "data" in value:
        match value["data"]:
            case [{"story": _} | {"questions": _}, *_]:
                yield from _coqa(value["data"], file)
            case articles:
                yield from _squad(articles, file)
    else:
        for number, record in enumerate(value if isinstance(value, list) else [value], 1):
            yield Entry(file, f"record {number}", number, record)


def _squad(articles: Any, file: str) -> Iterator[Entry]:
    number, place = 0, "data"
    try:
        for a, article in enumerate(articles):
            place = f"data[{a}]"
            for p, paragraph in enumerate(article["paragraphs"]):
                place = f"data[{a}].paragraphs[{p}]"
                for q, item in enumerate(paragraph["qas"]):
                    number += 1
                    answers = item.get("answers") or []
                    record = {
                        "question_id": item.get("id"),
                        "question": item["question"],
                        "documents": [paragraph["context"]],
                        "answers": [answer["text"] for answer in answers],
                        "answer_starts": [answer.get("answer_start") for answer in answers],
                    }
                    yield Entry(file, f"{place}.qas[{q}]", number, record, squad=True)
    except (KeyError, TypeError, AttributeError) as error:
        raise _layout_error(f"{file}, {place}", "SQuAD", error) from error


def _coqa(stories: list[Any], file: str) -> Iterator[Entry]:
    numbers = count(1)
    for s, story in enumerate(stories):
        try:
            for record in turn_records(story, s + 1):
                place = f"data[{s}], turn {record['turn'][1]}"
                yield Entry(file, place, next(numbers), record, coqa=True)
        except (KeyError, TypeError, AttributeError) as error:
            raise _layout_error(f"{file}, data[{s}]", "CoQA", error) from error


def _layout_error(place: str, layout: str, error: Exception) -> InputError:
    if isinstance(error, KeyError):
        return InputError(f"{place}: the field {error} is missing")
    return InputError(f"{place}: not in {layout}'s layout ({error})")
