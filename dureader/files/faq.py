"""Reads a table of questions and answers as headings over their text."""

import re
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from dureader.documents import Block, Kind
from dureader.files.labels import is_question

_QUESTION = re.compile(r"(?:常[见見]|[标標][准準]|用[户戶])?[问問][题題]?|提[问問]|q|questions?")
_ANSWER = re.compile(r"(?:[标標][准準]|[参參]考)?(?:答案?|[回解]答|[回答][复覆復])|a|answers?")


def faq_entries(text: str, table: Sequence[Block]) -> list[tuple[Block, Block]]:
    """Each question's cell with its answer's, or none if this is any other table.

    A FAQ has two columns, perhaps after one that counts the rows. Its head says what they
    are, or else most of its first column asks something.
    """
    width = table[0].columns
    if width not in (2, 3):
        return []
    cells = (block for block in table if block.kind == Kind.CELL)
    rows = [list(row) for _, row in groupby(cells, attrgetter("row"))]
    if any(len(row) != width for row in rows):
        return []
    texts = [[text[cell.start : cell.end] for cell in row] for row in rows]
    if width == 3 and not all(row[0].isdecimal() for row in texts[1:]):
        return []
    *_, first, second = texts[0]
    named = bool(_QUESTION.fullmatch(first.lower()) and _ANSWER.fullmatch(second.lower()))
    asking = sum(is_question(row[-2]) for row in texts)
    if not named and (asking < 2 or asking < 0.6 * len(rows)):
        return []
    return [(row[-2], row[-1]) for row in rows[named:]]
