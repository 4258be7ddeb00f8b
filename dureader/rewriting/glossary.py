"""The operator's glossary: groups of words that mean the same."""

import csv
import io
import os
from collections.abc import Sequence
from pathlib import Path

from dureader.errors import InputError
from dureader.files.decoding import decode

Glossary = Sequence[Sequence[str]]


def read_glossary(path: str | os.PathLike[str]) -> list[tuple[str, ...]]:
    """Read a CSV file in which each row holds words that mean the same.

    Cells are parted by commas of either width, semicolons, tabs or 、, and empty ones are skipped.

    Raises:
        InputError: The file cannot be read, or a row has only one word.

    >>> read_glossary("terms.csv")
    [('年假', '年休假'), ('挂科', '不及格')]
    """
    try:
        text = decode(Path(path).read_bytes(), None)
        commas = text.translate(dict.fromkeys(map(ord, "，;；\t、"), ","))
        rows = list(csv.reader(io.StringIO(commas, newline=None), skipinitialspace=True))
    except (OSError, csv.Error, InputError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot read the glossary {path}: {reason}") from error
    groups = [tuple(filter(None, map(str.strip, row))) for row in rows]
    for number, words in enumerate(groups, 1):
        if len(words) == 1:
            raise InputError(
                f"{path}, row {number}: {words[0][:40]!r} stands alone. "
                "Give two or more words that mean the same, parted by commas."
            )
    return list(filter(None, groups))
