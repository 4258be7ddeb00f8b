"""Per-word input features. Each lies in [0, 1] and is stored as one byte."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from dureader.extractors.spans.material import QUESTION_WORDS, Material
from dureader.extractors.spans.settings import FeatureGroup
from dureader.extractors.spans.units import Units, document_features, find_units
from dureader.extractors.spans.windows import Window
from dureader.query.kinds import KINDS, expected_kind

_CLASS_PREFIXES = ("nr", "ns", "nt", "nz", "n", "v", "a", "m", "q", "t", "eng", "x", "p", "u", "c")
WIDTHS = {
    "match": 14,
    "title": 2,
    "position": 6,
    "agreement": 1,
    "word_class": 15,
    "exact_match": 1,
    "frequency": 1,
    "sentence": 55,
    "document": 15,
    "kind": 12,
    "coverage": 6,
}
# Logarithms and counts, by what they are divided to lie within 1.
_SENTENCE_RANGES = {"size": 5, "commas": 3, "paragraph_size": 7}
_DOCUMENT_RANGES = np.array([1, 4, 1, -1, 1, 1, 1, -1, 8, 1, 1, 1, 1, 1, 1])
_FITTING_CLASSES = {
    "time": ("m", "t"),
    "quantity": ("m", "q"),
    "person": ("nr",),
    "place": ("ns",),
    "thing": ("n", "eng"),
}

Columns = list[np.ndarray]


def feature_width(groups: Sequence[FeatureGroup]) -> int:
    return sum(WIDTHS[group] for group in groups)


def passage_features(
    material: Material, passages: Sequence[Window], groups: Sequence[FeatureGroup]
) -> list[np.ndarray]:
    """[words, feature_width] for each passage."""
    if not passages:
        return []
    ends = np.cumsum([passage.size for passage in passages])
    units = find_units(material, passages) if _UNIT_GROUPS.keys() & set(groups) else None
    tables = [np.zeros((ends[-1], 0), np.uint8)]
    for group in groups:
        if units and group in _UNIT_GROUPS:
            tables.append(_as_bytes(_UNIT_GROUPS[group](material, units), ends[-1]))
        else:
            parts = [_as_bytes(_GROUPS[group](material, one), one.size) for one in passages]
            tables.append(np.concatenate(parts))
    return np.split(np.hstack(tables), ends[:-1])


def question_features(material: Material, groups: Sequence[FeatureGroup]) -> np.ndarray:
    """As wide as a passage's. Only the word classes and three of the match columns apply."""
    words = material.question
    columns: Columns = []
    for group in groups:
        own: Columns = []
        if group == "word_class":
            own = _class_columns(material.question_tags)
        elif group == "match":
            start, end = _gap("".join(words))
            ends = np.cumsum([len(word) for word in words])
            asks = (ends > start) & (ends - [len(word) for word in words] < end)
            rarity = np.array([material.overlap(word) for word in words])
            own = [asks, ends <= start, rarity / max(rarity.max(initial=0), 1e-9)]
        columns += own + [np.zeros(len(words))] * (WIDTHS[group] - len(own))
    return _as_bytes(columns, len(words))


def _as_bytes(columns: Columns, length: int) -> np.ndarray:
    table = np.array(columns, dtype=np.float32).reshape(len(columns), length).T
    return np.rint(table.clip(0, 1) * 255).astype(np.uint8)


def _words(material: Material, passage: Window) -> list[str]:
    return material.documents[passage.document].words[passage.token_start : passage.token_end]


def _gap(question: str) -> tuple[int, int]:
    """Where the answer would stand in the question: at its last question word, or at its end."""
    found = list(QUESTION_WORDS.finditer(question))
    return found[-1].span() if found else (len(question), len(question))


def _match(material: Material, passage: Window) -> Columns:
    words, question = _words(material, passage), "".join(material.question)
    gap_start, gap_end = _gap(question)
    asked, characters = set(material.question), set(question)

    def describe(word: str) -> tuple[float, ...]:
        shared = sum(character in characters for character in word) / len(word)
        if not shared:
            return 0, 0, 0, 0, 0, 0
        # A word that stands next to the gap in the question tends to stand next to the answer.
        before, after = question.rfind(word, 0, gap_start), question.find(word, gap_end)
        return (
            word in asked,
            word in question,
            shared,
            material.overlap(word),
            0 if before < 0 else 3 / (3 + gap_start - before - len(word)),
            0 if after < 0 else 3 / (3 + after - gap_end),
        )

    described = {word: describe(word) for word in set(words)}
    exact, inside, shared, weight, before, after = np.array([described[w] for w in words]).T
    joins = [a[-1] + b[0] in question for a, b in pairwise(words)]
    decay = 0.85 ** np.arange(16)
    relevance = material.relevance(passage.document)
    neighbours = np.pad(relevance, 1)
    document = material.documents[passage.document]
    sentence = document.sentence_of[passage.token_start : passage.token_end]
    return [
        exact,
        inside,
        shared,
        np.sqrt(weight),
        before,
        after,
        np.array([False, *joins]),
        np.array([*joins, False]),
        2 * np.convolve(weight, decay)[: len(words)],
        2 * np.convolve(weight[::-1], decay)[: len(words)][::-1],
        relevance[sentence],
        (relevance / max(relevance.max(), 1e-9))[sentence],
        neighbours[sentence],
        neighbours[sentence + 2],
    ]


def _title(material: Material, passage: Window) -> Columns:
    title = material.titles[passage.document]
    in_title = np.array([word in title for word in _words(material, passage)])
    return [in_title, np.full(passage.size, material.overlap(title))]


def _coverage(material: Material, passage: Window) -> Columns:
    """Whether a word is part of a title that opens the text, and what the whole text matches."""
    words = material.documents[passage.document].words
    title = "".join(material.titles[passage.document].split())
    opening = len(title) if "".join(words).startswith(title) else 0
    in_title = np.cumsum([len(word) for word in words]) <= opening
    found = np.array([hits.any(axis=0) for hits in material.term_hits])
    shares, heading = found @ material.term_weights, set(title.rpartition(">")[2])
    wholes = (
        shares[passage.document],
        shares[passage.document] / max(shares.max(), 1e-9),
        found[passage.document].sum() / max(len(material.terms), 1),
        material.overlap(title),
        len(heading.intersection("".join(material.question))) / max(len(heading), 1),
    )
    own = in_title[passage.token_start : passage.token_end]
    return [own, *(np.full(passage.size, value) for value in wholes)]


def _position(material: Material, passage: Window) -> Columns:
    document = material.documents[passage.document]
    index = np.arange(passage.token_start, passage.token_end)
    sentence = document.sentence_of[index]
    return [
        np.full(passage.size, 1 / (1 + passage.document)),
        np.exp(-index / 200),
        document.sentence_bounds[sentence] == index,
        document.sentence_bounds[sentence + 1] == index + 1,
        document.opens_paragraph[index],
        np.append(document.opens_paragraph, True)[index + 1],
    ]


def _agreement(material: Material, passage: Window) -> Columns:
    others = [set(d.words) for i, d in enumerate(material.documents) if i != passage.document]
    counts = [sum(word in other for other in others) for word in _words(material, passage)]
    return [np.array(counts) / max(len(others), 1)]


def _exact_match(material: Material, passage: Window) -> Columns:
    asked = set(material.question)
    return [np.array([word in asked for word in _words(material, passage)])]


def _frequency(material: Material, passage: Window) -> Columns:
    words = _words(material, passage)
    counts = Counter(words)
    return [np.array([counts[word] for word in words]) / max(counts.values())]


def _word_class(material: Material, passage: Window) -> Columns:
    tags = material.documents[passage.document].tags
    return _class_columns(tags[passage.token_start : passage.token_end])


def _class_columns(tags: list[str]) -> Columns:
    classes = {
        tag: next((i for i, prefix in enumerate(_CLASS_PREFIXES) if tag.startswith(prefix)), -1)
        for tag in set(tags)
    }
    ids = np.array([classes[tag] for tag in tags])
    return [ids == i for i in range(len(_CLASS_PREFIXES))]


def _kind(material: Material, passage: Window) -> Columns:
    kind = expected_kind("".join(material.question))
    tags = material.documents[passage.document].tags[passage.token_start : passage.token_end]
    fits = np.array([tag.startswith(_FITTING_CLASSES.get(kind, ())) for tag in tags])
    return [fits, *(np.full(passage.size, kind == one) for one in KINDS[: WIDTHS["kind"] - 1])]


def _unit_of(units: Units) -> np.ndarray:
    """For each word of the passages, end to end."""
    return np.repeat(np.arange(len(units.spans)), units.spans[:, 2] - units.spans[:, 1])


def _sentence(material: Material, units: Units) -> Columns:
    unit, columns = _unit_of(units), units.columns
    opens, closes = np.diff(unit, prepend=-1) != 0, np.diff(unit, append=-1) != 0
    return [
        opens,
        closes,
        opens & columns["opens_document"][unit],
        closes & columns["closes_document"][unit],
        *(values[unit] / _SENTENCE_RANGES.get(name, 1) for name, values in columns.items()),
    ]


def _document(material: Material, units: Units) -> Columns:
    table = document_features(material, units) / _DOCUMENT_RANGES
    return list(table[units.spans[_unit_of(units), 0]].T)


_UNIT_GROUPS = {"sentence": _sentence, "document": _document}
_GROUPS: dict[str, Callable[[Material, Window], Columns]] = {
    "match": _match,
    "title": _title,
    "position": _position,
    "agreement": _agreement,
    "word_class": _word_class,
    "exact_match": _exact_match,
    "frequency": _frequency,
    "kind": _kind,
    "coverage": _coverage,
}
