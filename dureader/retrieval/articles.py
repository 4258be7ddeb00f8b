"""Questions that cite an article by its number, and the text that the number stands for."""

import re
from itertools import takewhile

from dureader.documents import Document, Kind
from dureader.query.parse import Query
from dureader.retrieval.excerpts import scope
from dureader.retrieval.passages import Passage, Range
from dureader.retrieval.postings import articles_of
from dureader.text.clean import fold
from dureader.text.numbering import ARTICLE_NUMBER, article_key

_MAX_ARTICLE = 20_000
_ASKS_FOR_TEXT = re.compile(
    "请问?|帮我|告诉我|给我|我想|查看?|看看|一下|具体|主要|完整|全文|原文|条[文款]|内容|规定|要求"
    "|约定|[说讲写]|什么|啥|哪些|怎[么样]|如何|[是的了有里中在第条节款章呢啊]"
)
_OPENING = 60  # Characters in which a text gives its own name.


def is_cited(query: Query, passage: Passage) -> bool:
    """Whether the passage is of the article, or under the heading, whose number was asked for.

    If the question gives a title in 《》, that must be its document's.
    """
    if query.article is None or query.article not in set(articles_of(passage)):
        return False
    titles = re.findall("《(.+?)》", fold(query.text))
    return not titles or any(_is_named(title, passage) for title in titles)


def is_asked_whole(query: Query, passage: Passage) -> bool:
    """Whether the question cites the passage's article, and otherwise only names its document."""
    if not is_cited(query, passage):
        return False
    rest = "".join(filter(str.isalnum, ARTICLE_NUMBER.sub("", fold(query.text), count=1)))
    return _is_named(_ASKS_FOR_TEXT.sub("", rest), passage)


def cited_extent(query: Query, passage: Passage) -> Range:
    """The cited article with all that it holds, or the numbered heading with all under it."""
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


def _is_named(name: str, passage: Passage) -> bool:
    """A short name keeps the order of the full one, as 道交法 does of 道路交通安全法."""
    full_name = iter(fold(passage.path + passage.document.text[:_OPENING]))
    return all(letter in full_name for letter in name.replace("中华人民共和国", ""))


def _number(document: Document, start: int) -> str | None:
    found = ARTICLE_NUMBER.match(document.text, start)
    return article_key(found[0]) if found else None
