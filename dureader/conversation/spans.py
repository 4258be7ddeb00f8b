"""The runs of earlier words that a follow-up may borrow or replace, with their signals."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from dureader.conversation.evidence import Clauses, shares, sizes
from dureader.conversation.wording import ROLES, Word, Wording
from dureader.logistic import softmax
from dureader.query.kinds import expected_kind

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
    asks, closes = total(roles == "asking") > 0, (texts[stops] == "\n") & filled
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
    is_clause = any(word.role == "verb" for word in own)
    attribute = _is_attribute("".join(word.text for word in own), clauses)
    signals = {name: total(values) for name, values in each.items()} | {
        "opens": opens & filled,
        "closes": closes,
        "asks": asks,
        "asks_and_closes": asks & closes,
        "before_asking": roles[stops] == "asking",
        "after_comma": texts[firsts - 1] == ",",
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
        "attribute_opens": attribute * opens,
        "attribute_closes": attribute * (closes & ~opens),
        "attribute_follows_name": attribute
        * np.isin(roles[firsts - 1], ("noun", "latin", "particle")),
        "predicate": predicate,
        "attribute_for_predicate": attribute * predicate,
        "clause_for_name": is_clause & filled & (total(roles == "verb") == 0),
        "unnamed": filled & (total(np.isin(roles, ("noun", "latin"))) == 0),
        "one_letter": length == np.log1p(1),
        "gap": ~filled,
        "gap_in_front": ~filled & opens,
        "gap_for_clause": ~filled & is_clause,
    }
    for role in ROLES:
        signals[f"first_{role}"] = (roles[firsts] == role) & filled
        signals[f"last_{role}"] = (roles[lasts] == role) & filled
        signals[f"next_{role}"] = roles[stops] == role
        signals[f"previous_{role}"] = roles[firsts - 1] == role
    return signals


def _is_attribute(text: str, clauses: Clauses) -> float:
    """Whether it names what is asked for, as 价格 does, or labels figures in the documents."""
    labels = re.search(rf"{re.escape(text[-2:])}(?:\(.{{1,6}}\))?(?::|[为是约]\d)", clauses.whole)
    return 0.6 * (expected_kind(text) != "other") + 0.4 * bool(labels)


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
    asked = np.zeros(len(words), bool)
    for at, word in enumerate(words[1:], 1):
        asked[at] = word is not _END and (asked[at - 1] or words[at - 1].asks)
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
        "nouns": np.array([word.role in ("noun", "latin") for word in words]),
        "verbs": np.array([word.role == "verb" for word in words]),
        "links": np.array([word.role == "link" for word in words]),
        "marks": np.array([word.text in ",;?。" for word in words]),
        "past_asking": size * asked,
    }
