"""Parts that a document's structure gives: its outline, a cell's line, an item's lead-in."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dureader.answering.candidates import Candidate
from dureader.answering.coverage import Coverage
from dureader.answering.parts.frames import list_frame, table_frame
from dureader.answering.parts.selection import select
from dureader.answering.parts.whole import MAX_PARTS, Whole
from dureader.documents import Block, Document, Kind
from dureader.query.parse import Query, parse_query
from dureader.query.terms import topic
from dureader.retrieval.passages import Passage
from dureader.text.clean import display, fold
from dureader.text.quantities import quantities

_SUMMARY_WORDS = re.compile(
    "总结|概[括述]|摘要|归纳|梳理|提炼|[要重]点|[大提]纲|目录|大[意致概]|主要|内容|简[介单要]|介绍|中心思想"
    "|文[档件章]|[全本]文|[材资]料|pdf|[这那][份篇本个些]?|一?下|帮我|给我|请|关于|[讲说写][了的]?些?|几句话"
)


def outline(query: Query, passages: Sequence[Passage], best: Candidate | None) -> Whole | None:
    """The headings of the document or the section that a request for a summary names.

    None if it names something else, as in what a film is about, which the text may well say.
    """
    subject = parse_query(_SUMMARY_WORDS.sub(" ", fold(query.text)))
    coverage = Coverage(subject, [one.path for one in passages])
    if not coverage.words and len({one.document.text for one in passages}) != 1:
        return Whole()
    for passage in passages:
        document = passage.document
        for depth, name in enumerate((f"{document.title} {document.name}", *passage.section)):
            if not coverage.words or coverage.overlap(fold(name))["words"] > 0.7:
                if len(headings := _headings(passage, depth)) > 1:
                    parts = [_quote(passage, one, passage.section[:depth]) for one in headings]
                    return Whole(parts[:MAX_PARTS], 1.0)
                return None if depth or (coverage.words and best and best.score > 0.7) else Whole()
    return None


def in_line(query: Query, best: Candidate) -> Whole | None:
    """For a question that asks for each or all, the reader's cell with the others in its line.

    That is its column if the question names the column, or its row if it names only the row.
    """
    frame = best.method == "cell" and best.evidence and table_frame(best.evidence.passage)
    if not frame or not any(frame.labels) or re.search("[、，]", best.text):
        return None
    selection = select(query.text, frame)
    places = ((row, at) for row in selection.rows for at in range(len(frame.labels)))
    place = next((p for p in places if frame.records[p[0]][p[1]].start == best.start), None)
    if not place:
        return None
    row, at = place
    figures = {one.field for one in frame.measures}
    across = figures & selection.named.keys() or figures
    if len(selection.rows) == 1 and at in across:
        line = [(row, other) for other in sorted(across)]
    elif at in selection.named and (selection.filters or best.features["row_named"] < 0.5):
        line = [(other, at) for other in selection.rows]
    else:
        return None
    cells = {one.start: one for n, field in line[:MAX_PARTS] for one in frame.quotes(n, [field])}
    whole = _extended(best, *cells.values())
    return (
        replace(whole, entities=[display(one.text) for one in whole.parts])
        if len(cells) > 1
        else None
    )


def with_condition(query: Query, best: Candidate) -> Whole | None:
    """A rule whose figure stands before a list and whose case is an item needs both quoted."""
    passage = best.evidence.passage if best.evidence else None
    if not passage or passage.kind == Kind.ROW or query.kind != "quantity":
        return None
    frame = list_frame(passage, best.start, best.end)
    if not frame or not frame.lead or not frame.caption.rstrip().endswith((":", "：")):
        return None
    lead = frame.quote([frame.lead], "sentences")
    if best.start >= lead.end:
        has_figure = any(one.unit for one in quantities(best.text))
        is_needed = not has_figure and any(one.unit for one in quantities(lead.text))
        return _extended(best, best, lead) if is_needed else None
    own = {c for c in topic(query.text) if c.isalnum()} - set(fold(passage.path + frame.caption))
    fits = [len(own & set(fold(one))) for one in frame.texts(0)]
    if 2 * max(fits) < len(own) or fits.count(max(fits)) > 1 or best.end <= lead.start:
        return None
    (item,) = frame.quotes(fits.index(max(fits)))
    return _extended(best, best, item) if item.end > best.end else None


def _extended(best: Candidate, *parts: Candidate) -> Whole:
    return Whole([replace(one, score=best.score) for one in parts], best.score, extends=True)


def _headings(passage: Passage, depth: int) -> list[Block]:
    """Those next under the passage's heading at this depth, or with 0, the document's top ones."""
    document: Document = passage.document
    headings = [one for one in document.blocks if one.kind == Kind.HEADING]
    above: list[Block] = []
    for one in (one for one in headings if one.start <= passage.start):
        above = [*(other for other in above if other.level < one.level), one]
    for top in above[depth - 1 : depth] if depth else ():
        later = [one for one in headings if one.start > top.start]
        headings = later[: next((n for n, h in enumerate(later) if h.level <= top.level), None)]
    for level in sorted({one.level for one in headings}):
        if len(own := [one for one in headings if one.level == level]) > 1:
            return own
    return []


def _quote(passage: Passage, block: Block, section: tuple[str, ...]) -> Candidate:
    place = block.start, block.end
    return Candidate(passage.document, passage.number, *place, "sentences", place, section, 1.0)
