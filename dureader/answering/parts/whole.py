"""An answer that is made of parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dureader.answering.candidates import Candidate
from dureader.records import Computed
from dureader.retrieval.passages import Passage
from dureader.text.clean import fold

MAX_PARTS = 40
"""No more are quoted. What is computed still covers every row."""


@dataclass(frozen=True)
class Whole:
    """With no parts it is a refusal: the best single quote would be only half an answer."""

    parts: Sequence[Candidate] = ()
    chance: float = 0.0
    """That the parts answer the question between them."""
    computed: Computed | None = None
    entities: Sequence[str] = ()
    """What the parts name, where that is known without searching their text."""
    extends: bool = False
    """Whether it only adds to the reader's own answer, and so is no less sure than the reader."""

    def numbered_as(self, passages: Sequence[Passage]) -> "Whole":
        """For a stored index, where each search numbers the documents in its own way.

        A part takes the number of the nearest of `passages` in its document, or else a new one.
        """
        parts = []
        new: dict[str, int] = {}
        count = max((one.number + 1 for one in passages), default=0)
        for part in self.parts:
            text = part.document.text
            near = [
                (abs(p.start - part.start), p.number) for p in passages if p.document.text == text
            ]
            number = min(near)[1] if near else new.setdefault(text, count + len(new))
            parts.append(replace(part, number=number))
        return replace(self, parts=parts)


def contains(outer: Candidate, inner: Candidate) -> bool:
    """They may come from different searches, whose numbers do not agree."""
    is_inside = outer.start <= inner.start and inner.end <= outer.end
    return is_inside and outer.document.text == inner.document.text


def passage_text(quote: Candidate) -> str:
    """The folded passage that a quote came from, with its headings, or else the quote itself."""
    return fold(quote.evidence.passage.searchable if quote.evidence else quote.text)
