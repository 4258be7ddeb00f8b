"""Calls a thing by its other name, which the glossary or the documents give."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations

import rjieba

from dureader.query.parse import parse_query
from dureader.query.terms import GRAMMAR_TAGS, content_words
from dureader.retrieval.index import Index
from dureader.retrieval.vocabulary import Vocabulary
from dureader.rewriting.glossary import Glossary
from dureader.rewriting.rewrite import Rewrite
from dureader.text.clean import display, fold

_PASSAGES, _LONGEST = 8, 40
_CALLED = r"(?:(?:以下|下文|英文)?(?:均|统一)?(?:简称|缩写|[又亦也俗下统]称)|以下称)[为作之]?:? ?"
_NAME = r"[“\"「『《]?([^\W_][\w .+-]{1,29}?)[”\"」』》]?"
_DEFINITION = re.compile(rf"(?: ?\((?:[^()]{{0,60}}?[,;] ?)?|,){_CALLED}{_NAME}(?=[),。;、或])")
_BRACKET = re.compile(rf" ?\((?:[a-z -]{{4,60}}, ?)?{_NAME}\)")
_LAST_WORDS = re.compile(r"《([^《》]+)》$|([^\W_]+(?:[ -](?=[a-z\d])[^\W_]+)*)[”\"」』]?$")
_LEADS_IN = ("是", "有", "使用", "采用", "支持", "包括", "实行", "提供", "委托", "子公司")
_SHORT_FORM = re.compile(r"(?:(?![第一二两三四五六七八九十个有])[\u4e00-\u9fff]|^个){2,3}")
_ACRONYM = re.compile(r"[A-Z][A-Za-z\d]{0,5}[A-Z]\d?")


def other_name(question: str, collection: Index, glossary: Glossary) -> Rewrite | None:
    """The name that stands nearest to the question's other words, if it has several."""
    found = collection.find(parse_query(question), _PASSAGES)
    texts = [display(one.searchable) for one in found]
    text, vocabulary = fold(question), collection.vocabulary
    listed = (group for group in glossary if any(fold(word) in text for word in group))
    pairs = {pair: True for group in listed for pair in permutations(group, 2)}
    for first, second, is_stated in (one for own in texts for one in _defined_names(own)):
        pairs = dict.fromkeys([(first, second), (second, first)], is_stated) | pairs
    rated = (_rated(text, *pair, is_stated, vocabulary) for pair, is_stated in pairs.items())
    best = max(filter(None, rated), default=None)
    return best[1] if best else _spelt_out(text, texts, vocabulary)


def _rated(
    text: str, name: str, other: str, is_stated: bool, vocabulary: Vocabulary
) -> tuple[tuple[float, ...], Rewrite] | None:
    start = text.find(fold(name))
    end = start + len(name)
    if start < 0 or (fold(other) in text and fold(other) not in fold(name)):
        return None
    words = rjieba.tokenize(text, "default", False)
    if any(first <= start and end <= last and last - first > len(name) for _, first, last in words):
        return None  # 经理 is not meant by 总经理.
    context = content_words(f"{text[:start]} {text[end:]}")
    old, new = (vocabulary.support(one, context) for one in (name, other))
    may_help = is_stated and context and fold(name) not in fold(other)
    if not (new > old or (new == old >= 0 and may_help)):
        return None
    is_sure = is_stated and new > old
    return (is_sure, len(name), new), Rewrite(start, end, other, is_sure)


def _defined_names(text: str) -> Iterator[tuple[str, str, bool]]:
    """Two names of one thing, and whether the text says so: brackets alone may hold a remark."""
    folded = fold(text)
    for pattern in (_DEFINITION, _BRACKET):
        for found in pattern.finditer(folded):
            first, second = _name_before(text, found.start()), text[slice(*found.span(1))]
            has_acronym = any(map(_ACRONYM.fullmatch, (first, second)))
            is_short = _shortens(second, first) or _shortens(first, second)
            if len(first) > 1 and (pattern is _DEFINITION or has_acronym or is_short):
                yield first, second, pattern is _DEFINITION


def _name_before(text: str, end: int) -> str:
    """The words before `end`, back to a mark or to a word that no name holds."""
    text = text[max(end - _LONGEST, 0) : end]
    if not (found := _LAST_WORDS.search(fold(text))):
        return ""
    start, end = found.span(found.lastindex or 0)
    at = start
    for word, tag in rjieba.tag(found[2] or ""):
        at += len(word)
        is_grammar = tag.startswith(GRAMMAR_TAGS) and len(word) == 1
        if at < end and (word in _LEADS_IN or is_grammar):
            start = at
    return text[start:end].strip()


def _spelt_out(text: str, texts: Sequence[str], vocabulary: Vocabulary) -> Rewrite | None:
    """A word that the collection lacks may be short for one in the passages: 社保, 社会保险."""
    context = content_words(text)
    for word in context:
        if not _SHORT_FORM.fullmatch(word) or len(vocabulary.holders(word)):
            continue
        others = [one for one in context if one != word]
        for name in (name for own in texts for name in _long_forms(word, own)):
            if vocabulary.support(name, others) == 1:
                return Rewrite(start := text.find(word), start + len(word), name, False)
    return None


def _long_forms(short: str, text: str) -> Iterator[str]:
    """Runs of whole words, each of which gives the short form a character."""
    folded = fold(text)
    for found in re.finditer(r"[\u4e00-\u9fff]{0,3}?".join(map(re.escape, short)), folded):
        around = max(found.start() - 4, 0)
        cut = rjieba.tokenize(folded[around : found.end() + 4], "default", False)
        words = [
            (word, around + start, around + end)
            for word, start, end in cut
            if around + start < found.end() and found.start() < around + end
        ]
        is_whole = all(len(word) > 1 and not set(word).isdisjoint(short) for word, _, _ in words)
        start, end = words[0][1], words[-1][2]
        # One character more makes another thing: 奖金 and 奖学金, 电费 and 电话费.
        if is_whole and start == found.start() and end - start > len(short) + 1:
            yield text[start:end]


def _shortens(short: str, long: str) -> bool:
    letters = iter(long)
    return 1 < len(short) < len(long) and not short.isascii() and all(c in letters for c in short)
