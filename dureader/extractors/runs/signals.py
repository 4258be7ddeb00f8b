"""What tells a sure answer from a guess, and a question for a phrase from one for sentences.

A saved ranker depends on these signals and on the features of units and runs, in their order. To
change any of them is to change the model format.
"""

from itertools import pairwise

import numpy as np

from dureader.extractors.runs.runs import Runs
from dureader.reading.span.decode import Distribution, Span
from dureader.reading.span.material import QUESTION_WORDS, Material
from dureader.query.kinds import KINDS, expected_kind

_NAME_TAGS = ("n", "eng", "j", "l")


def span_signals(question: str, material: Material, found: Distribution, span: Span) -> np.ndarray:
    document = material.documents[span.document]
    text = "".join(document.words[span.token_start : span.token_end])
    asked, kind = "".join(material.question).rstrip("?"), expected_kind(question)
    sentence = document.sentence_of[span.token_start]
    return np.array(
        [
            np.clip(found.null_logit, -10, 4),
            np.sqrt(span.score),
            np.log(span.score + 1e-3),
            max(start.max() for start in found.starts),
            np.log(len(text)),
            sum(character in asked for character in text) / len(text),
            any(character.isdigit() for character in text),
            material.relevance(span.document)[sentence],
            np.log(np.clip(len(asked), 4, 20)),
            QUESTION_WORDS.search(asked) is not None,
            *(name == kind for name in KINDS),
            *_coverage(material),
        ],
        dtype=np.float32,
    )


def _coverage(material: Material) -> np.ndarray:
    """The most of the question that one sentence, three, or one document with its title holds."""
    pairs = np.array([len(term) > 1 for term in material.terms], dtype=np.float32)
    words = [
        (word, tag.startswith(_NAME_TAGS))
        for word, tag in zip(material.question, material.question_tags, strict=True)
        if len(word) > 1 and not QUESTION_WORDS.search(word)
    ]
    names = [word for word, is_name in words if is_name] or [word for word, _ in words]
    rows = []
    for document, title, hits in zip(
        material.documents, material.titles, material.term_hits, strict=True
    ):
        if not document:
            continue
        titled = np.array([term in title for term in material.terms], dtype=bool)
        padded = np.pad(hits, ((1, 1), (0, 0)))
        near, anywhere = padded[:-2] | hits | padded[2:] | titled, hits.any(axis=0) | titled
        text = title + "".join(document.sentences)
        rows.append(
            [
                (hits @ material.term_weights).max(),
                (near @ material.term_weights).max(),
                (near @ pairs).max() / max(pairs.sum(), 1),
                anywhere @ material.term_weights,
                anywhere @ (1 - pairs) / max((1 - pairs).sum(), 1),
                _share_held([word for word, _ in words], text),
                _share_held(names, text),
            ]
        )
    return np.max(rows, axis=0)


def _share_held(words: list[str], text: str) -> float:
    """A Chinese word is held in part if some of its pairs are, as 保修期 is by 保修."""
    parts = [[w] if w.isascii() else [a + b for a, b in pairwise(w)] for w in words]
    return sum(sum(one in text for one in own) / len(own) for own in parts) / max(len(parts), 1)


def run_signals(runs: Runs, chances: np.ndarray, best: int, value: float, span: Span) -> np.ndarray:
    document, start, end = runs.spans.T
    holds = (document == span.document) & (start < span.token_end) & (end > span.token_start)
    before = np.append(0, holds.cumsum())
    covers = before[runs.last + 1] > before[runs.first]
    units = slice(runs.first[best], runs.last[best] + 1)
    sizes = runs.sizes[units]
    means = ("agreed_4", "agreement_2", "stop", "furniture", "item", "relevance", "echoes_question")
    return np.array(
        [
            value,
            -(chances * np.log(chances + 1e-12)).sum(),
            np.log(sizes.sum()),
            covers[best],
            chances @ covers,
            *(runs.columns[name][units] @ sizes / sizes.sum() for name in means),
        ],
        dtype=np.float32,
    )


def needs_sentences(question: str, runs: Runs, best: int) -> bool:
    """A verdict needs its evidence, and a how-to all its steps, however sure one phrase is."""
    kind, units = expected_kind(question), slice(runs.first[best], runs.last[best] + 1)
    steps = runs.columns["item"][units] | runs.columns["action"][units]
    return kind == "yesno" or (kind == "method" and steps.sum() > 1)
