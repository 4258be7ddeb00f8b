"""Tells from its wording which operation a question asks for, with a softmax over word n-grams."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations, groupby

import rjieba

from dureader.answering.parts.degrees import DEGREE
from dureader.logistic import Head, load_heads, softmax
from dureader.retrieval.lexicon import LEXICON
from dureader.text.clean import fold

OPERATION_HEADS = LEXICON.with_name("operations.json")
"""A head for each operation. They need no network, so every model shares them."""
OPERATIONS = (
    *("none", "several", "compare", "difference"),
    *("extreme", "count", "list", "sum", "average", "product", "summary"),
)
"""`several` asks two things at once, and `list` for all the rows or items that meet a condition."""
LONGEST_QUESTION = 80

# Words that play one role share their features, so that a few hundred examples are enough.
_ROLES = {
    "most": f"最(?:{DEGREE})",
    "price": "多少[钱元]|几[块元]",
    "cost": "[总售]?价[格钱]?",
    "amount": "多少|多[久大长重远高]|几",
    "all": "哪些|哪几|所有|全部|列出",
    "which": "哪(?![里儿])|谁",
    "what": "什么|啥|怎么|如何|哪|何时",
    "each": "分别|各",
    "total": "一共|总共|[合总共累]计|加起来|[加在]一起|总[和额量]|之和|共",
    "mean": "平均|[人日月]均|均[价值]",
    "unlike": "区别|不同|差别|差异|一样|相同|对比",
    "gap": "相?差",
    "than": "比(?![例率赛重])",
    "bound": "以[上下内]|之[间内]|[高低大小多少]于|超过|不[足到满]",
    "gist": "总结|概[括述]|摘要|归纳|要点|[大提]纲|大意|(?:主要|大[致概])(?:内容|[讲说])",
    "text": "文[档件章]|[全本]文|这[份篇本]",
    "buy": "[买购订租]",
    "units": r"[\d两二三四五六七八九十]+ ?[个件台套张只本份箱包瓶盒袋支把杯间晚节]",
    "money": r"[\d两二三四五六七八九十百千万]+[元块]",
    "number": r"\d[\d.]*",
    "and": "以及|还是|[和与跟及、]",
    "pause": "[,?;]",
    "whether": "吗$",
    "degree": f"更|(?:{DEGREE})(?=$|多少|几)",
}
_CUE = re.compile("|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items()))
_ASKS = ("price", "amount", "which", "what")
_MAX_CUES = 8


def operation_chances(question: str) -> dict[str, float]:
    """The chance of each of `OPERATIONS`."""
    names = wording_features(question)
    heads = [_heads()[operation] for operation in OPERATIONS]
    logits = [head.bias + sum(head.weights.get(name, 0.0) for name in names) for head in heads]
    return dict(zip(OPERATIONS, softmax(logits).tolist(), strict=True))


def wording_features(question: str) -> list[str]:
    """Its cues, alone and in ordered twos and threes, and runs of its words with nouns hidden."""
    text = fold(question).strip().rstrip("?。! ")[-LONGEST_QUESTION:]
    cues = [str(found.lastgroup) for found in _CUE.finditer(text)][-_MAX_CUES:]
    words = ["^", *(word for word, _ in groupby(_skeleton(text))), "$"]
    runs = (words[i : i + n] for n in (1, 2, 3) for i in range(len(words) - n + 1))
    chains = (chain for n in (1, 2, 3) for chain in combinations(cues, n))
    shape = "=" + "…".join("ask" if cue in _ASKS else cue for cue in cues)
    asks = f"asks {min(shape.count('ask'), 2)}"
    return sorted({*map(" ".join, runs), *map("…".join, chains), shape, asks})


def _skeleton(text: str) -> Iterator[str]:
    for word, tag in rjieba.tag(text):
        if re.match(r"[\d两二三四五六七八九十]", word):
            yield "0"
        elif tag.startswith(("n", "eng", "vn", "j", "t", "l", "b")) and not _CUE.search(word):
            yield "N"
        elif word.strip():
            yield word


@cache
def _heads() -> dict[str, Head]:
    return load_heads(OPERATION_HEADS)
