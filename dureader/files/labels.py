"""What the start of a line says about its place: a chapter, an article, an item or a question."""

import re
from enum import IntEnum
from typing import NamedTuple

from dureader.text.numbering import number_value


class Style(IntEnum):
    """From the outermost to the innermost, as Chinese documents nest them."""

    PART = 0
    SUBPART = 1
    CHAPTER = 2
    SECTION = 3
    ARTICLE = 4
    CHINESE = 5
    BRACKETED_CHINESE = 6
    ARABIC = 7
    BARE = 8
    """A number and a space, which makes a heading if 1.1 follows and is otherwise a quantity."""
    DOTTED = 9
    BRACKETED = 10
    CIRCLED = 11
    LETTER = 12
    STEP = 13
    BULLET = 14
    BOLD = 15
    QUESTION = 16


class Label(NamedTuple):
    style: Style
    numbers: tuple[int, ...]
    length: int


_HAN = "[零〇一二两三四五六七八九十百千]{1,9}"
_ANY = rf"\s?(?:\d{{1,4}}|{_HAN})\s?"
_DOTTED = r"\d{1,3}(?:[.．]\d{1,3}){1,4}"
_STYLES = {
    Style.PART: rf"第{_ANY}(?:[编編篇]|部分)",
    Style.SUBPART: rf"第{_ANY}分[编編]",
    Style.CHAPTER: rf"第{_ANY}章|附[录錄]\s?[A-Z一二三四五六七八九十\d](?!\w)",
    Style.SECTION: rf"第{_ANY}[节節]",
    Style.ARTICLE: rf"第(?:{_ANY}|\s?{_DOTTED}\s?)[条條](?:之[一二三四五六七八九十]{{1,2}})?",
    Style.CHINESE: rf"{_HAN}\s?[、.．]",
    Style.BRACKETED_CHINESE: rf"[(（]{_HAN}[)）]",
    Style.DOTTED: rf"{_DOTTED}(?![\d%]|[.．]\d)[.．、]?",
    Style.ARABIC: r"\d{1,3}(?:[.．](?!\d)|、)",
    Style.BARE: r"\d{1,2}(?=\s+\D)",
    Style.BRACKETED: r"[(（]?\d{1,3}[)）]",
    Style.CIRCLED: "[①-⒛❶-❿㈠-㈩]",
    Style.LETTER: r"[(（]?[a-zA-Z][)）、]|[a-zA-Z][.．](?![a-zA-Z])",
    Style.STEP: rf"第{_ANY}步|步[骤驟]{_ANY}|[Ss]tep\s?\d{{1,2}}",
    Style.BULLET: r"[•●○■□◆◇▪◦·★☆►▶➢√✓\uf0a7\uf0b7]|[-*+](?=\s)",
    Style.QUESTION: rf"(?:[问問][题題]?|[QqＱ])(?:{_ANY})?\s?[:：]|Q\d{{1,3}}[.、]|【[问問]】",
}
_LABEL = re.compile("|".join(f"(?P<{style.name}>{form})" for style, form in _STYLES.items()))
_NUMBER = re.compile(rf"\d+|{_HAN}")
_NO_TITLE = re.compile(r"[。；;！!，,]|[：:]\s*\S|\.$|[\r\n]")
_LONGEST_TITLE, _LONGEST_QUESTION = 40, 100


def label_of(line: str) -> Label | None:
    if not (found := _LABEL.match(line)):
        return None
    numbers = tuple(map(number_value, _NUMBER.findall(found[0])))
    return Label(Style[str(found.lastgroup)], numbers, found.end())


def is_title(text: str) -> bool:
    """Whether it only names something, and so could not be the answer to a question."""
    return len(text) <= _LONGEST_TITLE and not _NO_TITLE.search(text)


def is_question(text: str) -> bool:
    return text.endswith(("？", "?")) and len(text) <= _LONGEST_QUESTION and "。" not in text


def follows(before: tuple[int, ...], after: tuple[int, ...]) -> bool:
    """Whether `after` can be the next number: 7.10, 7.9.1 or 8.1 after 7.9."""
    for place, number in enumerate(after):
        earlier = before[place] if place < len(before) else 0
        if number != earlier or place >= len(before):
            return number - earlier in (0, 1) and all(rest <= 1 for rest in after[place + 1 :])
    return False
