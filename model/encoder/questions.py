"""Makes examples from a collection's questions: the right passages among their closest rivals."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import bm25s
import numpy as np

from dureader.documents import Document, Kind
from dureader.query.kinds import question_type
from dureader.records import TextSpan
from dureader.retrieval.passages import Passage, split
from dureader.text.clean import fold
from model.encoder.examples import NO_SIDE, NO_SPAN, Example, LabelledPassage, Pieces, Range

SENTENCE = re.compile(r"[^。！？!?\n]+[。！？!?]*[”’」』）)]*")
RIVAL_WEIGHT = 0.35
_POOL, _MAX_RIGHT = 24, 3


@dataclass(frozen=True)
class Asked:
    """A question, and where its answer stands among the documents of its collection."""

    question: str
    evidence: tuple[TextSpan, ...]
    """The long answer. If there is no answer, the text that looks most like one."""
    answer: TextSpan | None = None
    answerable: bool = True
    verdict: str | None = None
    exact: bool = True
    """Whether the evidence holds nothing but the answer, and any short answer is marked."""
    kind: str = ""
    history: tuple[str, ...] = ()
    typed: str | None = None
    """As it was typed after `history`. `question` stands alone."""


@dataclass
class Collection:
    name: str
    documents: list[Document]
    questions: list[Asked] = field(default_factory=list)

    def first(self, limit: int | None) -> "Collection":
        """At most `limit` of the first documents' questions, without the documents after theirs."""
        if limit is None:
            return self
        asked = sorted(self.questions, key=lambda one: max(one.evidence))[:limit]
        stop = max((span.document for one in asked for span in one.evidence), default=0) + 1
        return Collection(self.name, self.documents[:stop], asked)


class ExampleMaker:
    def __init__(self, documents: Sequence[Document], generator: random.Random) -> None:
        self.random, self._documents = generator, documents
        self.passages = [p for n, document in enumerate(documents) for p in split(document, n)]
        self._owners = np.array([passage.number for passage in self.passages])
        self._texts = [fold(passage.searchable) for passage in self.passages]
        self._index = bm25s.BM25()
        self._index.index([_terms(text) for text in self._texts or [""]], show_progress=False)

    def holding(self, asked: Asked) -> list[Passage]:
        """The passages with the short answer, or failing that with a fair part of the evidence."""
        found = []
        for number, start, end in [asked.answer] if asked.answer else asked.evidence:
            for passage in (self.passages[i] for i in np.flatnonzero(self._owners == number)):
                shared = min(end, passage.end) - max(start, passage.start)
                if shared >= min((end - start) / 2, (passage.end - passage.start) / 2, 40):
                    found.append(passage)
        return list({(one.number, one.start): one for one in found}.values())

    def rivals(self, asked: Asked, count: int = _POOL, at_home: bool = False) -> list[Passage]:
        """The best lexical matches, but for those that may well be right too."""
        scores = self._index.get_scores(_terms(fold(asked.question)))
        home = {span.document for span in asked.evidence}
        order = np.argsort(-scores[: len(self.passages)], kind="stable")
        if at_home:
            order = order[np.isin(self._owners[order], list(home))]
        copies = [text for span in asked.evidence if len(text := self._folded(span)) > 12]
        answer = self._folded(asked.answer) if asked.answer else ""
        found = []
        for i in order[: 3 * count]:
            passage, text = self.passages[i], self._texts[i]
            repeats = len(answer) > (2 if passage.number in home else 7) and answer in text
            repeats = (repeats and passage.kind != Kind.ROW) or any(one in text for one in copies)
            if not (_touches(passage, asked.evidence) or (asked.answerable and repeats)):
                found.append(passage)
        return found[:count]

    def example(self, asked: Asked, rivals: Sequence[Passage], source: str = "") -> Example | None:
        """None if the answer lies in no passage."""
        own = self.holding(asked)[:_MAX_RIGHT]
        if asked.answerable and not own:
            return None
        rows = [
            right_row(asked, one, 1 / len(own)) if asked.answerable else wrong_row(asked, one, 1)
            for one in own
        ]
        rows += [wrong_row(asked, one) for one in rivals]
        return Example(asked.question, rows, source) if rows else None

    def sample(self, rivals: Sequence[Passage], count: int) -> list[Passage]:
        """Some of them, the closer ones more often."""
        draws = [self.random.expovariate(1 / (rank + 2)) for rank in range(len(rivals))]
        return [rivals[i] for i in np.argsort(draws)[:count]]

    def _folded(self, span: TextSpan) -> str:
        return fold(self._documents[span.document].text[span[1] : span[2]])


def right_row(asked: Asked, passage: Passage, weight: float = 1) -> LabelledPassage:
    evidence = tuple(span[1:] for span in asked.evidence if span.document == passage.number)
    span = asked.answer[1:] if asked.answer else NO_SPAN if asked.exact else None
    # Without a verdict, a question that may ask for one is unlabelled.
    verdict = asked.verdict or (None if question_type(asked.question) == "YES_NO" else NO_SIDE)
    labels = span, evidence if asked.exact else None, verdict
    return LabelledPassage(passage.path, tuple(passage.pieces), True, weight, *labels)


def wrong_row(asked: Asked, passage: Passage, weight: float = RIVAL_WEIGHT) -> LabelledPassage:
    # A rival of a yes/no question often bears on it, so only a row made to be wrong takes no side.
    verdict = NO_SIDE if weight > RIVAL_WEIGHT else None
    return LabelledPassage(passage.path, tuple(passage.pieces), False, weight, NO_SPAN, (), verdict)


def with_cut(example: Example, generator: random.Random) -> Example:
    """Adds the right row without its evidence, as a wrong one.

    The right row often loses another sentence, so that a gap in the text gives nothing away.
    """
    row = example.rows[0]
    if not (row.right and row.evidence) or sum(one.right for one in example.rows) > 1:
        return example
    rest = _without(row.pieces, row.evidence)
    left = "".join(text for text, start in rest if start is not None)
    if len(left.strip()) < 20 or (
        row.span and row.span != NO_SPAN and _text(row, row.span) in left
    ):
        return example
    others = [*_sentences(rest)][1:]
    if others and generator.random() < 0.5:
        row = row._replace(pieces=_without(row.pieces, [generator.choice(others)]))
    cut = LabelledPassage(row.path, rest, False, 0.7, NO_SPAN, (), NO_SIDE)
    return example._replace(rows=[row, cut, *example.rows[1:]])


def excerpt(row: LabelledPassage, size: int, generator: random.Random) -> LabelledPassage:
    """The row's evidence, with neighbouring sentences up to about `size` characters."""
    if not row.evidence or any(start is None and text != "\n" for text, start in row.pieces):
        return row
    start, end = row.evidence[0][0], row.evidence[-1][1]
    sentences = list(_sentences(row.pieces))
    before, after = [s for s in sentences if s[1] <= start], [s for s in sentences if s[0] >= end]
    if before and not row.path:  # The first sentence names the subject.
        before.pop(0)
    while (before or after) and end - start < size:
        if before and (not after or generator.random() < 0.5):
            start = before.pop()[0]
        else:
            end = after.pop(0)[1]
    cuts = [(side[0][0], side[-1][1]) for side in (before, after) if side]
    return row._replace(pieces=_without(row.pieces, cuts))


def sentences_around(text: str, span: TextSpan) -> TextSpan:
    number, start, end = span
    found = [m for m in SENTENCE.finditer(text) if m.start() < end and m.end() > start]
    return TextSpan(number, found[0].start(), max(found[-1].end(), end)) if found else span


def _sentences(pieces: Pieces) -> Iterator[Range]:
    for text, start in pieces:
        if start is not None:
            yield from ((start + m.start(), start + m.end()) for m in SENTENCE.finditer(text))


def _text(row: LabelledPassage, span: Range) -> str:
    own = ((text, at) for text, at in row.pieces if at is not None)
    return "".join(text[max(span[0] - at, 0) : max(span[1] - at, 0)] for text, at in own)


def _without(pieces: Pieces, ranges: Sequence[Range]) -> Pieces:
    for first, last in ranges:
        kept: list[tuple[str, int | None]] = []
        for text, at in pieces:
            if at is None or last <= at or first >= at + len(text):
                kept.append((text, at))
            else:
                kept += [(text[: max(first - at, 0)], at), (text[last - at :], last)]
        pieces = tuple(piece for piece in kept if piece[0])
    return pieces


def _touches(passage: Passage, evidence: Sequence[TextSpan]) -> bool:
    ranges = [(passage.start, passage.end), passage.lead or NO_SPAN]
    return any(
        number == passage.number and a < end and b > start
        for number, start, end in evidence
        for a, b in ranges
    )


def _terms(folded: str) -> list[str]:
    """Characters, Latin words, and pairs of them. Never empty, which BM25 refuses."""
    units = re.findall(r"[a-z0-9]+|\w", folded) or ["?"]
    return [*units, *map("".join, pairwise(units))]
