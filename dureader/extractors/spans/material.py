"""A question and its documents, segmented, with each sentence's relevance to the question."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from dureader.documents import Document
from dureader.extractors.spans.settings import ReadingSettings
from dureader.text.clean import clean, fold
from dureader.text.segment import Words, segment

QUESTION_WORDS = re.compile(
    "为什么|为何|什么样|什么|怎么样|怎么办|怎么|怎样|如何|多少|多[久长大高远重深宽]|"
    "哪里|哪儿|哪些|哪一?个|哪|何时|何处|何地|何种|谁|啥|几(?!乎|何)|(?<![任几])何"
)
_FILLERS = frozenset("的了是吗呢啊呀在有和与及为被把请问")


@dataclass(frozen=True)
class Material:
    question: list[str]
    question_tags: list[str]
    documents: list[Words]
    titles: list[str]
    """Folded, and empty where a document has none."""
    terms: list[str]
    """The question's content words, characters and character pairs."""
    term_weights: np.ndarray
    """Inverse frequencies among these documents' sentences. They sum to 1."""
    term_hits: list[np.ndarray]
    """For each document, [sentences, terms]: whether the sentence holds the term."""

    def relevance(self, document: int) -> np.ndarray:
        """The weighted share of the question's terms in each sentence, from 0 to 1."""
        return self.term_hits[document] @ self.term_weights

    def overlap(self, text: str) -> float:
        """The same share for any folded text."""
        return float(self.term_weights[[term in text for term in self.terms]].sum())


def analyse(
    question: str,
    documents: Sequence[Document],
    settings: ReadingSettings,
    pieces: Iterable[str] = (),
) -> Material:
    asked = segment(question, settings.segmenter, pieces)
    kept = _ends(len(asked), settings.max_question_words)
    words = [asked.words[i] for i in kept]
    segmented = [segment(document.text, settings.segmenter, pieces) for document in documents]
    terms = _terms(words)
    hits = [_hits(document.sentences, terms) for document in segmented]
    sentences = sum(len(hit) for hit in hits)
    frequency = sum((hit.sum(axis=0) for hit in hits), np.zeros(len(terms)))
    weights = np.log1p((sentences + 1) / (frequency + 1)).astype(np.float32)
    return Material(
        question=words,
        question_tags=[asked.tags[i] for i in kept],
        documents=segmented,
        titles=[fold(clean(document.title or "").text) for document in documents],
        terms=terms,
        term_weights=weights / max(weights.sum(), 1e-9),
        term_hits=hits,
    )


def _hits(sentences: list[str], terms: list[str]) -> np.ndarray:
    """Costs a step for each hit, where asking every sentence would cost one for each miss too."""
    text, hits = "\n".join(sentences), np.zeros((len(sentences), len(terms)), bool)
    nexts = list(accumulate(len(sentence) + 1 for sentence in sentences))
    for column, term in enumerate(terms):
        rows, at = [], text.find(term)
        while at >= 0:
            rows.append(bisect_right(nexts, at))
            at = text.find(term, nexts[rows[-1]])
        hits[rows, column] = True
    return hits


def _ends(count: int, limit: int) -> list[int]:
    """A long question keeps its start and its end, where people put what they are asking."""
    if count <= limit:
        return list(range(count))
    return [*range(limit // 2), *range(count - (limit - limit // 2), count)]


def _terms(question: list[str]) -> list[str]:
    terms = [word for word in question if len(word) > 1 and word.isascii() and word.isalnum()]
    for run in re.findall(r"[^\W\x00-\x7f]+|(?<![0-9a-z])[0-9a-z](?![0-9a-z])", _topic(question)):
        terms += [character for character in run if character not in _FILLERS]
        terms += [a + b for a, b in pairwise(run)]
    return list(dict.fromkeys(terms))


def _topic(question: list[str]) -> str:
    return QUESTION_WORDS.sub(" ", "".join(question))
