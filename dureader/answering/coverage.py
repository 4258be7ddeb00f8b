"""How much of what a question is about stands in a text, in its own words or in others."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import rjieba

from dureader.query.parse import Query
from dureader.query.terms import topic
from dureader.retrieval.lexicon import lexicon
from dureader.retrieval.terms import Tokens
from dureader.text.clean import fold
from dureader.text.quantities import quantities

_MAX_CHARACTERS, _MAX_WORDS = 200, 24
_CONTENT_TAGS = ("n", "v", "a", "j", "l", "i", "b", "s", "t", "x")
_NAME_TAGS = ("nr", "ns", "nt", "nz")
_LATIN = re.compile(r"[a-z]{2,}")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_COUNTED = re.compile(r"(?:几|多少)(?=\w)")
_MEASURE_WORD = re.compile(r"几[^乎何率]")
"""Once 几 is gone, its measure word would join the next one, as 本 would in 借几本书."""
_MEASURES = {
    "多久|多长时间|期限": {"time", "months", "个工作日", "工作日"},
    "钱|[价费]": {"yuan", "美元"},
}
_SHORT_FORM = 0.8
"""How far 医保 counts as held by 医疗保险."""


class Coverage:
    """The question's words. Each weighs more if few of the passages found hold it."""

    def __init__(self, query: Query, texts: Sequence[str]) -> None:
        """`texts` are those of all the passages found."""
        self.question = topic(_MEASURE_WORD.sub(r"\g<0> ", query.bare[-_MAX_CHARACTERS:]))
        self._letters = set(filter(str.isalnum, self.question))
        tagged = {
            word: tag
            for word, tag in rjieba.tag(self.question)
            if len(word) > 1 and word.isalpha() and not word.isascii()
            if tag.startswith(_CONTENT_TAGS)
        }
        tagged |= dict.fromkeys(_LATIN.findall(self.question), "latin")
        tagged |= dict.fromkeys(_NUMBER.findall(self.question), "figure")
        self.words = sorted(tagged, key=self.question.index)[-_MAX_WORDS:]
        self._groups = {
            name: np.array([tagged[word].startswith(tags) for word in self.words], float)
            for name, tags in (
                ("nouns", "n"),
                ("verbs", "v"),
                ("names", _NAME_TAGS),
                ("latin", "latin"),
                ("figures", "figure"),
            )
        }
        self._dimensions = _dimensions(query)
        self.everywhere = "\n".join(folded := [fold(text) for text in texts])
        counts = np.array([sum(word in text for text in folded) for word in self.words])
        self._weights = np.log1p((len(texts) + 1) / (counts + 1))
        self._synonyms = [lexicon().neighbours_of(Tokens(word))[1:] for word in self.words]

    def overlap(self, text: str) -> dict[str, float]:
        """The shares of the question's characters, and of its words, that a folded text holds."""
        letters = sum(letter in text for letter in self._letters) / max(len(self._letters), 1)
        return {"letters": letters, "words": self._share(self._held(text))}

    def gaps(self, text: str) -> dict[str, float]:
        """The overlap, and what a folded text still lacks if synonyms and short forms count."""
        tokens = Tokens(text)
        terms = np.concatenate([tokens.grams(1).keys, tokens.grams(2).keys])
        present = set(terms.tolist())
        meant = self._held(text)
        for i, (word, (keys, strengths)) in enumerate(zip(self.words, self._synonyms, strict=True)):
            if meant[i] < 1:
                found = strengths[[key in present for key in keys.tolist()]]
                is_short_form = not word.isascii() and re.search(r"\w{0,3}".join(word), text)
                meant[i] = max(
                    meant[i], min(found.max(initial=0), 1), _SHORT_FORM * bool(is_short_form)
                )
        lacking = 1 - meant
        missing = [w for w in self.words if w not in text and not w.isascii()]
        return {
            **self.overlap(text),
            "meaning": self._share(meant),
            "lacks_any": float(lacking.max(initial=0)),
            "lacks_first": float(lacking[:1].sum()),
            "lacks_last": float(lacking[-1:].sum()),
            **{f"lacks_{name}": min(float(lacking @ own), 2) for name, own in self._groups.items()},
            "swapped": self._swapped(lacking, text),
            # 有线充电 was asked and the text has 无线充电, or 总经理 and it has only 经理.
            "look_alike": float(any(self._has_look_alike(word, text) for word in missing)),
        }

    def measure(self, text: str) -> float:
        """1 if the text has an amount of the kind asked for, -1 if not, and 0 if none is asked."""
        if not self._dimensions:
            return 0.0
        return 1.0 if any(one.dimension in self._dimensions for one in quantities(text)) else -1.0

    def named(self, label: str) -> float:
        """The share of a heading's or a label's characters that the question holds."""
        letters = [letter for letter in fold(label) if letter.isalnum()]
        return sum(letter in self._letters for letter in letters) / max(len(letters), 1)

    def extends(self, label: str) -> bool:
        """Whether the question has the label only as part of a longer name."""
        name, asked = "".join(fold(label).split()), "".join(self.question.split(" "))
        if len(name) < 2 or name not in asked:
            return False
        has_suffix = re.match(r"[a-z0-9+]", asked.partition(name)[2])
        return bool(has_suffix) or any(name in word and name != word for word in self.words)

    def _swapped(self, lacking: np.ndarray, text: str) -> float:
        """High if the text has the question word for word, but for one word that it lacks."""
        if not lacking.any():
            return 0.0
        rest = self.question.replace(self.words[int(lacking.argmax())], " ")
        pairs = [a + b for a, b in pairwise(rest) if a.isalnum() and b.isalnum()]
        return float(lacking.max()) * sum(pair in text for pair in pairs) / (len(pairs) + 1)

    def _has_look_alike(self, word: str, text: str) -> bool:
        following = self.question.partition(word)[2][:1].strip()
        return len(rest := word[1:] + following) > 1 and rest in text

    def _held(self, text: str) -> np.ndarray:
        return np.array([held(word, text) for word in self.words])

    def _share(self, values: np.ndarray) -> float:
        return float(values @ self._weights / self._weights.sum()) if self.words else 0.0


def _dimensions(query: Query) -> set[str]:
    """What the amount that a question asks for measures: time for 几天, money for 多少钱."""
    if query.kind not in ("quantity", "time"):
        return set()
    text = fold(query.text)
    counted = {one.dimension for one in quantities(_COUNTED.sub("\n7", text)) if one.value == 7}
    named = (own for words, own in _MEASURES.items() if re.search(words, text))
    return counted - {""} or set().union(*named)


def held(word: str, text: str) -> float:
    """A Chinese word is held in part if some of its pairs are, as 保修期 is by 保修."""
    if word[0].isdigit():
        return float(word in _NUMBER.findall(text))
    if word.isascii() or len(word) == 1:
        return float(word in text)
    return sum(a + b in text for a, b in pairwise(word)) / (len(word) - 1)
