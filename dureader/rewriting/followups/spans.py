"""The runs of earlier words that a follow-up may borrow or replace, with their signals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from dureader.logistic import softmax
from dureader.rewriting.followups.evidence import Clauses, shares, sizes
from dureader.rewriting.followups.wording import ROLES, Word, Wording

_LONGEST = 10
_SHARPNESS = 4.0
_END = Word("\n", "x", 0, 0, False)


@dataclass(frozen=True)
class Spans:
    sources: np.ndarray
    firsts: np.ndarray
    stops: np.ndarray
    signals: dict[str, np.ndarray]

    def place(self, number: int) -> tuple[int, int, int]:
        """A run's source, and its range among that source's words."""
        return int(self.sources[number]), int(self.firsts[number]), int(self.stops[number])


def spans(sources: Mapping[int, Wording], turn: Wording, clauses: Clauses, gaps: bool) -> Spans:
    """Each short run of a question, or all of an answer. With `gaps`, empty runs and tails too."""
    words: list[Word] = []
    places = []
    for source, wording in sources.items():
        count = len(wording.words)
        places += [
            (source, len(words), first, stop)
            for first in range(count + 1)
            for stop in range(first + (not gaps), count + 1)
            if (stop - first == count if source < 0 else stop - first <= _LONGEST)
            or (gaps and stop == count)
        ]
        words += [*wording.words, _END]
    owners, offsets, firsts, stops = np.array(places).T
    signals = _run_signals(words, offsets + firsts, offsets + stops, turn.words, clauses)
    return Spans(owners, firsts, stops, signals)


def _run_signals(
    words: Sequence[Word],
    firsts: np.ndarray,
    stops: np.ndarray,
    own: Sequence[Word],
    clauses: Clauses,
) -> dict[str, np.ndarray]:
    filled, lasts = stops > firsts, stops - 1

    def total(values: ArrayLike) -> np.ndarray:
        sums = np.append(0, np.cumsum(values))
        return sums[stops] - sums[firsts]

    each = _word_signals(words, own, clauses)
    roles, texts = np.array([w.role for w in words]), np.array([w.text for w in words])
    initials, finals = (np.array([word.text[at] for word in words]) for at in (0, -1))
    length = np.log1p(total([word.width for word in words]))
    closes = (texts[stops] == "\n") & filled
    in_place, in_heading = (
        each[name] > sizes(words) / 2 for name in ("in_new_place", "in_heading")
    )
    opens = texts[firsts - 1] == "\n"

    def written(befores: Iterable[str], afters: Iterable[str]) -> np.ndarray:
        """Whether the documents ever put the one word straight before the other."""
        pairs = zip(befores, afters, strict=False)
        return np.array(["\n" not in a + b and a[-2:] + b[:2] in clauses.whole for a, b in pairs])

    bound = written(np.roll(texts, 1), texts)
    stated = np.isin(roles, ("asking", "verb", "link")) | (texts == "\n")
    stated |= (texts == "的") & np.isin(np.roll(roles, 1), ("noun", "latin"))
    leading = opens & filled & (total(stated) == 0)
    # All that follows the subject: the words before the first verb, question word or 的.
    predicate = closes & ~opens & (firsts == stated.argmax())
    signals = {name: total(values) for name, values in each.items()} | {
        "opens": opens & filled,
        "closes": closes,
        "asks": total(roles == "asking") > 0,
        "before_asking": roles[stops] == "asking",
        "length": length,
        "length_gap": np.abs(length - np.log1p(sum(word.width for word in own))) * filled,
        "same_first_role": (roles[firsts] == own[0].role) & filled,
        "same_last_role": (roles[lasts] == own[-1].role) & filled,
        "same_first_letter": (initials[firsts] == own[0].text[0]) & filled,
        "same_last_letter": (finals[lasts] == own[-1].text[-1]) & filled,
        "repeats_before": finals[firsts - 1] == own[0].text[0],
        "repeats_after": initials[stops] == own[-1].text[-1],
        "first_in_new_place": in_place[firsts] & filled,
        "last_in_new_place": in_place[lasts] & filled,
        "first_in_heading": in_heading[firsts] & filled,
        "last_in_heading": in_heading[lasts] & filled,
        "cut_before": bound[firsts],
        "cut_after": bound[stops],
        "fits_before": written(texts, repeat(own[0].text))[firsts - 1],
        "fits_after": written(repeat(own[-1].text), texts)[stops],
        "leading": leading,
        "whole_leading": leading & stated[stops],
        "predicate": predicate,
        "gap": ~filled,
        "gap_in_front": ~filled & opens,
        "gap_for_clause": ~filled & any(word.role == "verb" for word in own),
    }
    for role in ROLES:
        signals[f"first_{role}"] = (roles[firsts] == role) & filled
        signals[f"last_{role}"] = (roles[lasts] == role) & filled
    return signals


def _word_signals(
    words: Sequence[Word], own: Sequence[Word], clauses: Clauses
) -> dict[str, np.ndarray]:
    """The old place is most like the earlier words, and the new one like those and the turn."""
    size, near = sizes(words), clauses.near(words)
    earlier = size @ near * min(1, 6 / max(size.sum(), 1))
    old = softmax(_SHARPNESS * earlier)
    later = sizes(own) @ clauses.near(own)
    new, beside = softmax(_SHARPNESS * (2 * later + 0.7 * earlier)), later / max(later.max(), 0.1)
    was, now = near @ old, near @ new
    typed, paths = "".join(word.text for word in own), clauses.in_paths(words)
    return {
        "content": size,
        "in_old_place": size * was,
        "in_new_place": size * now,
        "left_behind": size * np.maximum(was - now, 0),
        "in_heading": size * (paths @ new),
        "in_every_heading": size * paths.mean(axis=1),
        "beside_turn": size * (near * beside).max(axis=1) ** 2,
        "everywhere": size * near.mean(axis=1),
        "said_again": size * shares(words, [typed])[:, 0],
        "letters_again": np.array([len(set(w.text) & set(typed)) / len(w.text) for w in words]),
    }
