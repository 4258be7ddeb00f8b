"""What the wording of a turn leaves open, and how the gap is filled."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import rjieba

from dureader.query.kinds import expected_kind, is_polar
from dureader.query.terms import ASKING, NOT_ASKING
from dureader.rewriting.rewrite import joined
from dureader.text.clean import fold

_DEMONSTRATIVE = r"[这那](?:[个些种款项样里儿边台份条类家笔本张]|一[个种款项类])"
_PRONOUN = re.compile(
    rf"{_DEMONSTRATIVE}(?:东西|情况)?|(?<![其吉])[它他她]们?(?!人)|(?:^|(?<=,))(?:其(?![他它中实余次])|这|此(?!外))"
    r"|(?:^|(?<=[,对在用与于]))该(?![怎如不找去用做选])|上述"
)
_OPENING = re.compile(
    rf"(?:(?:好的?|嗯+|哦+|ok|谢谢|[你您]好|明白了|知道了|对了)\W+)*"
    rf"(?P<link>(?!{_DEMONSTRATIVE})那么?|还有(?![什哪没其别几多])|另外|然后)?[,\s]*"
)
_SUPPOSING = re.compile(r"(?:如果|要是|假如|若|至于|[换改][成作做为])*(?:是(?!否|不是))?\s*")
_ELLIPSIS = re.compile(
    r"\s*(?:的|那个|这个)?(?:(?:的话|的情况)\W?呢?|又?呢|又(?:如何|怎么?样)呢?"
    r"|也(?:一样|是这样|是|如此)[吗么])$"
)
_HOW_MUCH = re.compile(r"多[长大高远重深宽厚快]")
_CLOSING_MARKS = "?？。!！~ \u3000"
_LONGEST_BARE_FRAGMENT = 8
ROLES = {
    "noun": ("n", "j", "s", "vn", "l"),
    "latin": ("eng",),
    "verb": ("v",),
    "number": ("m", "q", "t"),
    "quality": ("a", "b", "f"),
    "link": ("p", "c", "d", "r"),
    "particle": ("u", "y", "e"),
}
"""How jieba's word classes begin."""


@dataclass(frozen=True)
class Word:
    text: str
    """Folded."""
    tag: str
    start: int
    end: int
    asks: bool

    @cached_property
    def role(self) -> str:
        roles = (role for role, tags in ROLES.items() if self.tag.startswith(tags))
        return (
            "asking" if self.asks else "link" if self.text in ("是", "有") else next(roles, "other")
        )

    @cached_property
    def has_content(self) -> bool:
        is_word = self.role == "latin" or self.text.isalnum()
        return is_word and self.role not in ("asking", "link", "particle")

    @property
    def width(self) -> int:
        """Its length in Chinese characters, or what a Latin word is worth in those."""
        return 3 if self.role == "latin" else len(self.text)


@dataclass(frozen=True)
class Wording:
    text: str

    @cached_property
    def _folded(self) -> str:
        return fold(self.text).rstrip(_CLOSING_MARKS)

    @cached_property
    def _opening(self) -> re.Match[str]:
        opening = _OPENING.match(self._folded)
        assert opening  # All of it is optional.
        return opening

    @cached_property
    def words(self) -> list[Word]:
        """After any opening such as 那么. A name like /dev/null or KD-310 is one word."""
        text, at = self._folded, self._opening.end()
        masked = NOT_ASKING.sub(lambda found: "某" * len(found[0]), text)
        asking = [m.span() for pattern in (ASKING, _HOW_MUCH) for m in pattern.finditer(masked)]
        words = []
        for run in re.findall(r"[!-+\--:<->@-~]+|[^!-+\--:<->@-~]+", text[at:]):
            latin = run.isascii() and run.strip(" ,;?") == run
            for word, tag in [(run, "eng")] if latin else rjieba.tag(run):
                start, at = at, at + len(word)
                asks = word in ("吗", "么") or any(a < at and start < b for a, b in asking)
                if not word.isspace():
                    words.append(Word(word, tag, start, at, asks))
        return words

    @property
    def is_linked(self) -> bool:
        return bool(self._opening["link"])

    @property
    def supposes(self) -> bool:
        return bool(re.search("如果|要是|假如|的话", self._folded))

    @cached_property
    def pronoun(self) -> tuple[int, int] | None:
        at = self._opening.end()
        found = _PRONOUN.search(self._folded[at:])
        return (at + found.start(), at + found.end()) if found else None

    @property
    def has_subject(self) -> bool:
        """Whether it names a thing before it asks, as 婚假几天 does and 价格多少 does not."""
        before = takewhile(lambda word: not word.asks, self.words)
        names = (word.text for word in before if word.role in ("noun", "latin"))
        return any(expected_kind(name) == "other" for name in names)

    @property
    def must_lean(self) -> bool:
        """Whether it says that it leaves something out, as 电池呢, 那电池 and 它多重 do."""
        marked = self.is_linked or _ELLIPSIS.search(self._folded)
        return bool(marked and self.fragment) or self._folded.startswith("它", self._opening.end())

    @cached_property
    def fragment(self) -> "Wording | None":
        """All that it says, if it asks nothing by itself: 电池 of 那电池呢."""
        supposing = _SUPPOSING.match(self._folded, self._opening.end())
        assert supposing
        ellipsis = _ELLIPSIS.search(self._folded, supposing.end())
        rest = Wording(
            self.text[supposing.end() : ellipsis.start() if ellipsis else len(self._folded)]
        )
        if not rest.words or any(word.asks for word in rest.words) or is_polar(rest._folded):
            return None
        short = len(rest.text) <= _LONGEST_BARE_FRAGMENT and " " not in rest.text
        return rest if (ellipsis or short) and not (rest.pronoun and rest.pronoun[0] == 0) else None

    def piece(self, first: int, stop: int) -> str:
        """Words `first` up to `stop`, as typed."""
        return self.text[self.words[first].start : self.words[stop - 1].end] if first < stop else ""

    def replaced(self, first: int, stop: int, fragment: str) -> str:
        return joined(self.piece(0, first), fragment, self.piece(stop, len(self.words)))

    def spliced(self, start: int, end: int, words: str) -> str:
        """As `replaced`, by offsets. Its opening and its closing marks are left out."""
        return joined(
            self.text[self.words[0].start : start], words, self.text[end : len(self._folded)]
        )

    def about(self, subject: str) -> str:
        """With the subject in place of its pronoun, or else in front."""
        at = self._opening.end()
        start, end = self.pronoun or (at, at)
        rest = self.text[end:]
        # 这款遥控器 about 语音遥控器 names 遥控器 once.
        shared = max(n for n in range(len(subject) + 1) if n != 1 and subject.endswith(rest[:n]))
        return joined(self.text[at:start], subject, rest[shared:])
