"""Places a stretch of a page's words in its document, for readers that choose their own windows."""

from dureader.answering.candidates import Candidate, Method
from dureader.documents import Document, Kind
from dureader.files.structure import structured
from dureader.retrieval.passages import split
from dureader.retrieval.search import Page
from dureader.text.segment import Words


def with_context(
    page: Page, words: Words, token_start: int, token_end: int, method: Method
) -> Candidate:
    """Its context is its sentences and one on each side. It has no section yet."""
    bounds = words.sentence_bounds
    first = max(words.sentence_of[token_start] - 1, 0)
    last = min(words.sentence_of[token_end - 1] + 2, len(bounds) - 1)
    offsets = *words.char_span(token_start, token_end), *words.char_span(*bounds[[first, last]])
    start, end, before, after = (page.start + offset for offset in offsets)
    return Candidate(page.document, page.number, start, end, method, (before, after), ())


def section_at(document: Document, offset: int) -> tuple[str, ...]:
    """The headings above an offset, outermost first."""
    document = structured(document)
    if not any(block.kind == Kind.HEADING for block in document.blocks):
        return ()
    return next((one.section for one in split(document) if one.end > offset), ())
