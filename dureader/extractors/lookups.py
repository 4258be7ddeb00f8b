"""Answers that the structure gives outright: an article by its number, a FAQ's own question."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from rapidfuzz import fuzz

from dureader.documents import Document, Kind
from dureader.extractors.candidates import Candidate, Findings, Method
from dureader.query.kinds import asks
from dureader.query.parse import Query
from dureader.retrieval.excerpts import scope
from dureader.retrieval.found import Found
from dureader.retrieval.passages import Passage, Range
from dureader.retrieval.postings import articles_of
from dureader.text.clean import display, fold
from dureader.text.numbering import ARTICLE_NUMBER, article_key

_SURE = 0.99
_MAX_ENTRY, _MAX_ARTICLE = 1000, 20_000
_ASKS_FOR_TEXT = re.compile(
    "请问?|帮我|告诉我|给我|我想|查看?|看看|一下|具体|主要|完整|全文|原文|条[文款]|内容|规定|要求"
    "|约定|[说讲写]|什么|啥|哪些|怎[么样]|如何|[是的了有里中在第条节款章呢啊]"
)
_DOCUMENT_NAME = re.compile(r"(?:》|[法典]|条例|[规细]则|章程|合同|协议)[的中里\s]*$")
_OPENING = 60  # Characters in which a text gives its own name.
_ENTRY_MARK = re.compile(r"^(?:问题?|q)?\s?\d{0,3}\s?[:.、)]")


def look_up(found: Found) -> Findings | None:
    """None if the question is no lookup. Without candidates if it asks for what is not there."""
    query = found.query
    if query.article and (cited := _article(query, found.passages)) is not None:
        return _findings([(one, _extent(query, one)) for one in cited], "article")
    # Web pages repeat their question in their titles too, over far more than its answer.
    if query.length == "short" or (query.length == "long" and found.is_ranked):
        return None
    passages = found.passages if found.may_hold_entries else []
    entries = [(one, scope(one)) for one in passages if _is_entry(query, one)]
    return _findings(entries, "entry") if entries else None


def is_cited(query: Query, passage: Passage) -> bool:
    """Whether the passage is of the article, or under the heading, whose number was asked for."""
    return query.article in set(articles_of(passage))


def _article(query: Query, passages: Sequence[Passage]) -> list[Passage] | None:
    """The articles with that number, if all else in the question only names their document."""
    before, _, after = ARTICLE_NUMBER.sub("\0", fold(query.text), count=1).partition("\0")
    name = _ASKS_FOR_TEXT.sub("", _letters(before + after))
    named = [
        one
        for one in passages
        if is_cited(query, one) and _is_in(name, fold(one.path + one.document.text[:_OPENING]))
    ]
    only_names = _DOCUMENT_NAME.search(before) and not _ASKS_FOR_TEXT.sub("", _letters(after))
    return named if named or only_names or not name else None


def _is_in(name: str, path: str) -> bool:
    """A short name keeps the order of the full one, as 道交法 does of 道路交通安全法."""
    letters = iter(path)
    return all(letter in letters for letter in name)


def _is_entry(query: Query, passage: Passage) -> bool:
    title = passage.section[-1] if passage.section else passage.document.title or ""
    size = passage.reach[1] - passage.reach[0] if passage.section else len(passage.document.text)
    if passage.kind != Kind.PARAGRAPH or size > _MAX_ENTRY or not asks(title):
        return False
    return _letters(_ENTRY_MARK.sub("", fold(title))) == _letters(fold(query.text))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _extent(query: Query, passage: Passage) -> Range:
    """The passage's article with all that it holds, or its numbered heading with all under it."""
    document = passage.document
    before = document.blocks_from(passage.start - _MAX_ARTICLE, passage.start)
    numbered = (one for one in reversed(before) if one.kind in (Kind.ARTICLE, Kind.HEADING))
    start = next((b.start for b in numbered if _number(document, b.start) == query.article), None)
    if start is None:
        return scope(passage)
    first, *rest = document.blocks_from(start, start + _MAX_ARTICLE)
    if first.kind == Kind.ARTICLE:
        return start, first.end
    under = takewhile(lambda one: one.kind != Kind.HEADING or one.level > first.level, rest)
    return start, max(one.end for one in (first, *under))


def _number(document: Document, start: int) -> str | None:
    found = ARTICLE_NUMBER.match(document.text, start)
    return article_key(found[0]) if found else None


def _findings(places: Sequence[tuple[Passage, Range]], method: Method) -> Findings:
    """Where several documents have such a place and disagree, any may be the one meant."""
    own: dict[tuple[int, Range], Passage] = {}
    for passage, extent in places:
        own.setdefault((passage.number, extent), passage)
    texts = [display(one.document.text[slice(*extent)]) for (_, extent), one in own.items()]
    score = _SURE / (1 + sum(fuzz.ratio(texts[0], text) < 80 for text in texts[1:]))
    candidates = [
        Candidate(
            one.document, one.number, *extent, score, method, extent, partial(tuple, one.section)
        )
        for (_, extent), one in own.items()
    ]
    return Findings(candidates, 1 - _SURE if candidates else 1.0)
