"""What a question asks for, worked out once for every later stage."""

import re
from dataclasses import dataclass
from numbers import Real
from typing import get_args

from dureader.errors import InputError, check_top_k
from dureader.query.kinds import expected_kind
from dureader.records import THRESHOLD, Length
from dureader.text.clean import fold
from dureader.text.numbering import ARTICLE_NUMBER, article_key

LENGTHS = get_args(Length)

_CODE = re.compile(r"[a-z0-9]+(?:[-_.][a-z0-9]+)*")
_MEASURE = re.compile(r"[\d.]+[a-z]{1,3}")
# 7.9 is an article only beside a word that says so, or alone. Otherwise it is a version or a sum.
_CITED = re.compile(
    r"(?:第|条款|章节|§)\s?(\d[\d.]{2,14})|(\d[\d.]{2,14})\s?(?:[条节款项]|的?(?:规定|内容|[说讲写]))"
    r"|^\s?(\d[\d.]{2,14})\s?(?:是什么)?\W{0,3}$"
)


@dataclass(frozen=True)
class Query:
    """A question as it is read, and the form of answer that is wanted."""

    text: str
    """It stands alone, in the collection's own words."""
    kind: str
    """One of `kinds.KINDS`."""
    length: Length
    codes: tuple[str, ...]
    """Model numbers and the like, which evidence must hold exactly. See `find_codes`."""
    article: str | None
    """The `article_key` of an article that it names."""
    top_k: int = 3
    threshold: float = THRESHOLD
    is_absent: bool = False
    """Whether it names a value, such as a date, that the collection has others of but lacks."""
    shown: str = ""
    """`text` as people are shown it, if set. It keeps a number that `text` has a band for."""

    @property
    def bare(self) -> str:
        """Without its closing marks, which must not change the answer."""
        return _bare(self.text)


def parse_query(
    question: str, length: Length = "auto", top_k: int = 3, threshold: float = THRESHOLD
) -> Query:
    check_top_k(top_k)
    if isinstance(threshold, bool) or not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise InputError(f"'threshold' must be a number from 0 to 1, not {threshold!r}")
    if not isinstance(question, str):
        raise InputError(f"'question' must be a string, not {type(question).__name__}")
    if length not in LENGTHS:
        raise InputError(f"'length' must be one of {', '.join(LENGTHS)}, not {length!r}")
    kind = expected_kind(_bare(question) + "?")
    return Query(question, kind, length, find_codes(question), _article(question), top_k, threshold)


def _bare(question: str) -> str:
    return question.strip().rstrip("?？。!！ \u3000") or question


def find_codes(text: str) -> tuple[str, ...]:
    """Words of both letters and digits, folded and without separators: KD-310 gives kd310."""
    words = (word for word in _CODE.findall(fold(text)) if not _MEASURE.fullmatch(word))
    codes = (re.sub("[-_]", "", word) for word in words)
    return tuple(dict.fromkeys(c for c in codes if re.search(r"\d", c) and re.search("[a-z]", c)))


def _article(question: str) -> str | None:
    text = fold(question)
    if cited := next((m for m in ARTICLE_NUMBER.finditer(text) if m["number"]), None):
        return article_key(cited[0])
    return next(filter(None, (article_key(m[0]) for m in _CITED.finditer(text))), None)
