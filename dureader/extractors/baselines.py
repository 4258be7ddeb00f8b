"""Readers without training. Each ranks stretches of the documents by a rule."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dureader.extractors.spans.decode import Span
from dureader.extractors.spans.extractor import Asked, Extraction
from dureader.extractors.spans.material import Material, analyse
from dureader.extractors.spans.settings import ReadingSettings
from dureader.extractors.spans.windows import Window
from dureader.logistic import softmax

_LEAD_CHARACTERS = 250
_WINDOW_PER_QUESTION_WORD = 2
_SETTINGS = ReadingSettings(max_passages=10, max_passage_words=500, max_answer_words=500)


def selected_paragraph(material: Material, settings: ReadingSettings) -> list[Window]:
    """The paragraphs that hold most of the question's terms; of equals, the earlier."""
    scored = []
    for d, words in enumerate(material.documents):
        for start, end in pairwise([*np.flatnonzero(words.opens_paragraph).tolist(), len(words)]):
            overlap = material.overlap("".join(words.words[start:end]))
            scored.append((-overlap, Window(d, start, end)))
    return _best(scored, settings)


def lead(material: Material, settings: ReadingSettings) -> list[Window]:
    """The first 250 characters of each document, to the end of their last sentence."""
    scored = []
    for d, words in enumerate(material.documents):
        if words:
            lengths = np.cumsum([len(sentence) for sentence in words.sentences])
            last = min(int(np.searchsorted(lengths, _LEAD_CHARACTERS)), len(lengths) - 1)
            scored.append((float(d), Window(d, 0, int(words.sentence_bounds[last + 1]))))
    return _best(scored, settings)


def sliding_window(material: Material, settings: ReadingSettings) -> list[Window]:
    """In each document, the sentences around the question's words in its best window.

    As in MCTest's baseline, a word of the question counts log(1 + 1 / its count in the documents).
    """
    counts = Counter(word for words in material.documents for word in words.words)
    weights = {word: np.log1p(1 / counts[word]) for word in material.question if word in counts}
    scored = []
    for d, words in enumerate(material.documents):
        if words:
            width = min(_WINDOW_PER_QUESTION_WORD * len(material.question), len(words))
            gains = np.array([weights.get(word, 0.0) for word in words.words])
            totals = np.convolve(gains, np.ones(width), "valid").round(9)
            start = int(totals.argmax())
            matches = np.flatnonzero(gains[start : start + width]).tolist() or [0]
            first, last = (words.sentence_of[start + matches[i]] for i in (0, -1))
            bounds = words.sentence_bounds[[first, last + 1]].tolist()
            scored.append((-totals[start], Window(d, *bounds)))
    return _best(scored, settings)


BASELINES: dict[str, Callable[[Material, ReadingSettings], list[Window]]] = {
    "selected_paragraph": selected_paragraph,
    "lead": lead,
    "sliding_window": sliding_window,
}


@dataclass(frozen=True)
class Baseline:
    choose: Callable[[Material, ReadingSettings], list[Window]]

    def extract(self, questions: Sequence[Asked]) -> list[Extraction]:
        return [self._extraction(analyse(*one, _SETTINGS)) for one in questions]

    def _extraction(self, material: Material) -> Extraction:
        """A rule has no probabilities, so scores only fall with the rank."""
        windows = self.choose(material, _SETTINGS) if material.question else []
        scores = (softmax(-np.arange(len(windows))) ** 2).tolist()
        return Extraction(material, [Span(*w, s) for w, s in zip(windows, scores, strict=True)])


def _best(scored: list[tuple[float, Window]], settings: ReadingSettings) -> list[Window]:
    return [
        Window(d, start, min(end, start + settings.max_passage_words))
        for _, (d, start, end) in sorted(scored)[: settings.max_passages]
    ]
