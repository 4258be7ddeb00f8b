"""The words that only ask, and what is left of a question without them. All work on folded text."""

import re

import rjieba

from dureader.text.clean import display, fold

GRAMMAR_TAGS = ("c", "d", "p", "r", "u", "y")
"""How jieba's classes of conjunctions, adverbs, prepositions, pronouns and particles begin."""
COURTESY = re.compile(
    r"请问|(?:有谁|有没有人|有人|谁|哪位)(?:知道|能告诉我)|(?:能不能|能否|可以|能)告诉我"
)
ASKING = re.compile(
    r"什么|啥|谁|哪|怎|咋|如何|为何|因何|有何"
    r"|何[时地处人年种国者物事]|多少|多久|第几|(?<![前这那好十])几"
)
# These hold a question word without asking.
NOT_ASKING = re.compile(
    r"(?:(?<=[没不])|(?<=没有))(?:什么|怎么)"
    r"|(?<!为)(?:什么|谁|哪里|哪儿|怎么)(?=都|也)"
    r"|几乎|几何|茶几|哪怕|哪吒|任何"
)
# A question word with what clings to it, as in 为什么, 怎么办 and 哪一个.
_WHOLE = re.compile(
    rf"({NOT_ASKING.pattern})|{COURTESY.pattern}|[为是]?(?:{ASKING.pattern})"
    r"(?:(?<=[怎咋])么?[样办]?|(?<=么)样|(?<=[哪几])一?[个些里儿位种]?)?|多[长大]|吗(?![啡丁])|呢"
)


def topic(question: str) -> str:
    """What is searched for. Documents seldom say 什么, so it would weigh much and mean nothing."""
    text = fold(display(question))
    rest = _WHOLE.sub(lambda found: found[1] or "\n", text)
    return rest if any(map(str.isalnum, rest)) else text


def content_words(text: str) -> list[str]:
    """The words of two or more characters that say what a question is about, folded."""
    tagged = rjieba.tag(topic(text))
    words = (word for word, tag in tagged if len(word) > 1 and not tag.startswith(GRAMMAR_TAGS))
    return list(dict.fromkeys(word for word in words if any(map(str.isalnum, word))))
