"""A question with the documents that it is asked of, and how its candidates are marked."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import LCSseq

from dureader.answering.candidates import Candidate
from dureader.answering.extents import COMFORTABLE, LONGEST
from dureader.checking import squeezed
from dureader.data.predictions import punctuated
from dureader.records import Length
from dureader.retrieval.index import Index
from dureader.scoring import rouge_l
from dureader.text.clean import display
from model.recipes.corpora.blind import Labelled, Place

RIGHT_RUN = 0.4
"""The ROUGE-L against a person's answer from which a run of sentences counts as right."""
_NEAR = 300
_TELLING = 8
"""A key of so many characters is right wherever it stands."""


@dataclass(frozen=True)
class Trial:
    asked: Labelled
    collection: Index
    source: str
    """The set that it belongs to, by which it is weighed and reported."""
    group: str
    """Trials of one collection or document share a group, and so stay on one side of a split."""
    length: Length = "auto"
    references: tuple[str, ...] = ()
    """People's answers to a question over web pages, which has no places."""

    @property
    def is_answerable(self) -> bool:
        return bool(self.asked.answers or self.references)

    def marks(self, candidates: Sequence[Candidate]) -> list[bool]:
        """Whether each is right: as `dureader check` marks, but steps must be mostly whole."""
        if self.references:
            return [self._matches_reference(one) for one in candidates]
        documents = self.collection.documents()
        keys = {
            place: squeezed(documents[place.document].text[place.start : place.end])
            for places in self.asked.answers
            for place in places
        }
        longest = {"howto": LONGEST, "compound": LONGEST, "lookup": 10**6}
        marks = []
        for one in candidates:
            text = squeezed(display(one.text))
            held = (all(_holds(one, text, p, keys[p]) for p in own) for own in self.asked.answers)
            marks.append(len(text) <= longest.get(self.asked.kind, COMFORTABLE) and any(held))
        return marks

    def _matches_reference(self, candidate: Candidate) -> bool:
        text = punctuated(display(candidate.text))
        if candidate.is_run:
            return rouge_l(text, self.references) >= RIGHT_RUN
        wanted = (min(len(one), COMFORTABLE) / 2 for one in self.references)
        shared = (LCSseq.similarity(text, one) for one in self.references)
        return any(has >= needs for has, needs in zip(shared, wanted, strict=True))


def _holds(candidate: Candidate, text: str, place: Place, key: str) -> bool:
    is_near = candidate.start - _NEAR < place.start < candidate.end + _NEAR
    if candidate.number != place.document or not is_near:
        return len(key) >= _TELLING and key in text
    covers = candidate.start <= place.start and place.end <= candidate.end
    if not (covers or (len(key) > 2 and key in text)):
        return False
    first, last = place.steps or (0, 0)
    shared = min(last, candidate.end) - max(first, candidate.start)
    return not place.steps or 2 * shared >= min(last - first, LONGEST)
