"""Mends a word that was typed with a wrong character of the right sound, or left in pinyin.

A suspect is a stretch of the question, between jieba's cuts, that the collection does not have.
It is mended to a word that the collection has and that sounds the same. A word in use is
seldom a typo, however absent: the collection may just not speak of it. So it is mended only to one
of the very same tones, as 登陆 is to 登录 and 解约 is not to 节约, and only after it was refused.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

import rjieba

from dureader.query.terms import content_words, topic
from dureader.retrieval.lexicon import lexicon, places_of
from dureader.retrieval.terms import Tokens
from dureader.retrieval.vocabulary import Vocabulary
from dureader.rewriting.rewrite import Rewrite
from dureader.text.clean import fold
from dureader.text.sounds import homophones, sounds_alike, spellings

_LONGEST = 4
"""Characters or syllables in a word."""
_CHINESE = re.compile(rf"[\u4e00-\u9fff]{{2,{_LONGEST}}}")
_PINYIN = re.compile(r"([\u4e00-\u9fff]{0,2}) ?([A-Za-z][a-z ]{0,24}[a-z]) ?([\u4e00-\u9fff]{0,2})")
_IN_CODE = re.compile(r"[\d_./\\=-]")
_GRAMMAR = set("的了是在有要能会和与不没吗呢")
_FAR_COMMONER, _OFTEN = 10, 3


class _Mend(NamedTuple):
    start: int
    end: int
    word: str
    is_usual: bool = True
    """Whether it sounds the same by each character's usual reading."""
    is_glaring: bool = True
    """Whether what was typed can hardly have been meant."""


def mend_typo(question: str, vocabulary: Vocabulary) -> Rewrite | None:
    """The likeliest mend of one word: 工姿 or gongzi to 工资."""
    text = fold(question)
    cuts = [0, *(end for _, _, end in rjieba.tokenize(text, "default", False))]
    spans = [(start, end) for n, start in enumerate(cuts) for end in cuts[n + 1 : n + 8]]
    mends = [
        *_wrong_characters(text, spans, vocabulary),
        *_pinyin(question, spans, vocabulary),
    ]
    rated = (_rated(one, text, vocabulary) for one in mends)
    best = max(filter(None, rated), default=None)
    return best[1] if best else None


def _rated(
    mend: _Mend, text: str, vocabulary: Vocabulary
) -> tuple[tuple[float, ...], Rewrite] | None:
    """A mend is likelier if it is in the dictionary, and stands near the question's other words."""
    start, end, word, is_usual, is_glaring = mend
    context = content_words(f"{text[:start]} {text[end:]}")
    support, count = vocabulary.support(word, context), len(vocabulary.holders(word))
    is_pinyin, is_word = not _CHINESE.fullmatch(text[start:end]), _is_word(word)
    is_sure = is_glaring and is_usual and (is_pinyin or is_word)
    if not is_sure and support < (0.5 if is_word else 1):
        return None
    if not (is_word or is_pinyin or (is_usual and _is_term(word, vocabulary))):
        return None
    if not (count or is_pinyin) or (not is_word and _GRAMMAR.intersection(word)):
        return None
    rank = (is_word and count > 0, is_sure, is_usual, support, end - start, count)
    return rank, Rewrite(start, end, word, is_sure)


def _wrong_characters(
    text: str, spans: list[tuple[int, int]], vocabulary: Vocabulary
) -> Iterator[_Mend]:
    asked, known = topic(text), vocabulary.known_pairs(_pairs(text))
    suspects = [
        (start, end)
        for start, end in spans
        if _CHINESE.fullmatch(typed := text[start:end]) and typed in asked
        if not known.issuperset(_pairs(typed))
    ]
    sound = {
        at
        for word, start, end in rjieba.tokenize(text, "default", False)
        if len(word) > 1 and known.issuperset(_pairs(word))
        for at in range(start, end)
    }
    places = {at for span in suspects for at in range(*span)} - sound
    sides = {
        (at, new): (text[at - 1 : at] + new, new + text[at + 1 : at + 2])
        for at in sorted(places)
        for new in homophones(text[at])
    }
    known |= vocabulary.known_pairs([pair for both in sides.values() for pair in both])
    fitting = [change for change, both in sides.items() if not known.isdisjoint(both)]
    for (at, new), (start, end) in product(fitting, suspects):
        word = text[start:at] + new + text[at + 1 : end]
        if start <= at < end and known.issuperset(_pairs(word)):
            is_meant = _is_in_use(text[start:end])
            if is_meant and not sounds_alike(text[at], new, in_tone=True):
                continue
            # In 不办 or 驾考, the character is far more often right than wrong.
            counts = [len(vocabulary.holders(one)) for one in (text[at], word)]
            is_common = end - start == 2 and counts[0] > _FAR_COMMONER * counts[1]
            yield _Mend(start, end, word, sounds_alike(text[at], new), not (is_meant or is_common))


def _pinyin(question: str, spans: list[tuple[int, int]], vocabulary: Vocabulary) -> Iterator[_Mend]:
    for start, end in spans:
        found = _PINYIN.fullmatch(question, start, end)
        if not found or _IN_CODE.search(question[start - 1 : start] + question[end : end + 1]):
            continue
        before, letters, after = map(fold, found.groups())
        for syllables in spellings(letters.replace(" ", ""), _LONGEST - len(before + after)):
            options = [*before, *syllables, *after]
            if len(options) > 1 and not len(vocabulary.holders(letters)):
                words = _chains(options, vocabulary) or _scattered(options, vocabulary)
                yield from (_Mend(start, end, word, True, found[2].islower()) for word in words)


def _chains(options: list[str], vocabulary: Vocabulary) -> list[str]:
    """The words with a character from each of `options`, all of whose pairs the collection has."""
    chains = list(options[0])
    for left, right in pairwise(options):
        known = vocabulary.known_pairs([a + b for a, b in product(left, right)])
        chains = [chain + new for chain in chains for new in right if chain[-1] + new in known]
    return chains


def _scattered(options: list[str], vocabulary: Vocabulary) -> list[str]:
    """The lexicon's pairs whose characters stand apart in a passage, as 年假 does in 年休假."""
    pairs = ["".join(pair) for pair in product(*options)] if len(options) == 2 else []
    places = places_of(lexicon().words, Tokens("\n".join(pairs)).grams(2).keys)
    words = (pair for pair, place in zip(pairs, places, strict=True) if place >= 0)
    return [word for word in words if len(vocabulary.holders(" ".join(word)))]


def _is_term(word: str, vocabulary: Vocabulary) -> bool:
    """Whether characters stand together too often to be the ends of two words, as in 保研."""
    count, *apart = (len(vocabulary.holders(one)) for one in (word, *word))
    return count >= _OFTEN and count * _FAR_COMMONER > min(apart)


def _pairs(text: str) -> list[str]:
    return [a + b for a, b in pairwise(text)]


def _is_in_use(text: str) -> bool:
    """A word of the dictionary, or a phrase that the lexicon knows, such as 多远."""
    places = places_of(lexicon().words, Tokens(text).grams(len(text)).keys)
    return _is_word(text) or bool(places[0] >= 0)


def _is_word(text: str) -> bool:
    return len(rjieba.cut(text, False)) == 1
