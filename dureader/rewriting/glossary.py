"""The operator's glossary: groups of words that mean the same."""

import csv
import io
import os
import re
from collections.abc import Sequence
from pathlib import Path

from dureader.errors import InputError
from dureader.files.decoding import decode
from dureader.text.clean import display

Glossary = Sequence[Sequence[str]]


def read_glossary(path: str | os.PathLike[str]) -> list[tuple[str, ...]]:
    """Read a CSV file in which each row holds words that mean the same.

    Cells are parted by commas of either width, semicolons, tabs or 、. Empty cells are skipped,
    and so is a row of one word, such as a title.

    Raises:
        InputError: The file cannot be read, or no row has two words.

    >>> read_glossary("terms.csv")
    [('年假', '年休假'), ('挂科', '不及格')]
    """
    try:
        text = decode(Path(path).read_bytes() or b"\n", None)
        commas = re.sub("[，;；\t、|]", ",", re.sub(r"\A\W?sep=.*", "", text))
        rows = list(csv.reader(io.StringIO(commas), skipinitialspace=True))
    except (OSError, csv.Error, InputError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot read the glossary {path}: {reason}") from error
    groups = [tuple(filter(None, map(display, row))) for row in rows]
    if any("\n" in word for words in groups for word in words):
        raise InputError(f"cannot read the glossary {path}: a quotation runs over a line's end")
    if any(groups) and all(len(words) < 2 for words in groups):
        raise InputError(f"{path}: no row has two words. Part words that mean the same by commas.")
    return [words for words in groups if len(words) > 1]
