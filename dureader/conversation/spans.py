"""The runs of an earlier turn that a follow-up may borrow or replace, with their signals."""

from dataclasses import dataclass

import numpy as np

from dureader.conversation.evidence import Clauses, likeliest, shares, sizes
from dureader.conversation.wording import Word, Wording

_LONGEST = 12
_CLASSES = {
    "noun": ("n", "j", "s", "vn", "l"),
    "latin": ("eng",),
    "verb": ("v",),
    "number": ("m", "q", "t"),
    "quality": ("a", "b", "f"),
    "link": ("p", "c", "d", "r"),
    "particle": ("u", "y"),
}


@dataclass(frozen=True)
class Spans:
    firsts: np.ndarray
    stops: np.ndarray
    signals: dict[str, np.ndarray]


def spans(earlier: Wording, turn: Wording, clauses: Clauses, empty: bool) -> Spans:
    """Every short run of `earlier`, each of its tails and, if `empty`, each gap between words."""
    words, count = earlier.words, len(earlier.words)
    bounds = [
        (first, stop)
        for first in range(count + 1)
        for stop in range(first + (not empty), count + 1)
        if stop - first <= _LONGEST or stop == count
    ]
    firsts, stops = np.array(bounds).T
    filled, classes = stops > firsts, np.array([*map(_class, words), "end"])
    lasts = np.maximum(stops - 1, 0)

    def total(values: object) -> np.ndarray:
        sums = np.append(0, np.cumsum(np.asarray(values, np.float64)))
        return sums[stops] - sums[firsts]

    def at(values: object, places: np.ndarray) -> np.ndarray:
        return np.append(np.asarray(values, np.float64), 0)[places] * filled

    each = _word_signals(earlier, turn, clauses)
    signals = {name: total(values) for name, values in each.items()}
    asks, texts, own = [word.asks for word in words], [word.text for word in words], turn.words
    length = total([len(text) if not text.isascii() else 2 for text in texts])
    own_length = sum(len(word.text) if not word.text.isascii() else 2 for word in own)
    own_classes = [_class(word) for word in own]
    signals |= {
        "opens": (firsts == 0) & filled,
        "closes": (stops == count) & filled,
        "asks": total(asks) > 0,
        "asks_and_closes": (total(asks) > 0) & (stops == count),
        "before_asking": at(asks, stops),
        "after_comma": at([text == "," for text in texts], firsts - 1),
        "length": np.log1p(length),
        "length_gap": np.abs(np.log1p(length) - np.log1p(own_length)) * filled,
        "same_first_class": (classes[firsts] == own_classes[0]) & filled,
        "same_last_class": (classes[lasts] == own_classes[-1]) & filled,
        "same_first_letter": at([text[0] == own[0].text[0] for text in texts], firsts),
        "same_last_letter": at([text[-1] == own[-1].text[-1] for text in texts], lasts),
        "repeats_before": np.append([text[-1] == own[0].text[0] for text in texts], 0)[firsts - 1],
        "repeats_after": np.append([text[0] == own[-1].text[-1] for text in texts], 0)[stops],
        "last_in_new_place": at(each["in_new_place"] > 0.5 * sizes(words), lasts),
        "last_in_heading": at(each["in_heading"] > 0.5 * sizes(words), lasts),
        "first_in_heading": at(each["in_heading"] > 0.5 * sizes(words), firsts),
        "gap": ~filled,
        "gap_in_front": ~filled & (firsts == 0),
        "gap_for_clause": ~filled & ("verb" in own_classes),
    }
    for name in _CLASSES:
        signals[f"first_{name}"] = (classes[firsts] == name) & filled
        signals[f"last_{name}"] = (classes[lasts] == name) & filled
        signals[f"next_{name}"] = classes[stops] == name
        signals[f"previous_{name}"] = classes[firsts - 1] == name
    return Spans(firsts, stops, signals)


def _word_signals(earlier: Wording, turn: Wording, clauses: Clauses) -> dict[str, np.ndarray]:
    """The old place answers the earlier turn. The new place is most like both turns together."""
    words, size = earlier.words, sizes(earlier.words)
    near = clauses.near(words)
    old = likeliest(size @ near)
    new = likeliest(2 * sizes(turn.words) @ clauses.near(turn.words) + 0.7 * size @ near)
    was, now = near @ old, near @ new
    typed = "".join(word.text for word in turn.words)
    return {
        "content": size,
        "in_old_place": size * was,
        "in_new_place": size * now,
        "left_behind": size * np.maximum(was - now, 0),
        "in_heading": size * (clauses.in_paths(words) @ new),
        "everywhere": size * near.mean(axis=1),
        "said_again": size * shares(words, [typed])[:, 0],
        "letters_again": np.array([len(set(w.text) & set(typed)) / len(w.text) for w in words]),
        "nouns": np.array([_class(word) in ("noun", "latin") for word in words]),
        "verbs": np.array([_class(word) == "verb" for word in words]),
        "marks": np.array([word.text in ",;?。" for word in words]),
        "past_asking": size * (np.cumsum([word.asks for word in words]) > 0),
    }


def _class(word: Word) -> str:
    if word.asks:
        return "asking"
    return next((name for name, tags in _CLASSES.items() if word.tag.startswith(tags)), "other")
