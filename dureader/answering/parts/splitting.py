"""Splits a question that asks several things into questions that each ask one."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import rjieba

from dureader.answering.parts.arithmetic import amounts, is_count
from dureader.answering.parts.degrees import DEGREE, degree_in
from dureader.text.clean import fold

MAX_QUESTIONS = 6

_ASK = re.compile(
    r"(?:多少|几)(?:个?(?:小时|分钟|公斤|月)|[钱个天年次分点本人岁米元块位张件台条]|.(?=多少|几))?"
    r"|多[久大长重远高宽]|(?:什么|啥)(?:时[候间])?|何时|哪[里儿个些一]?[年天]?|谁|怎[么样]|如何|[吗呢]"
)
_AMOUNT = re.compile("[几多]")
_WORD = re.compile(
    r"[a-z\d](?:[a-z\d.+_/-]| (?=[a-z\d]))*[寸号月年代]?|各(?![种个类项级地自])|分别|什么|啥"
    "|(?<![对相占分同环无])比(?![例率赛重较特亚利])"
)
_JOINER = re.compile("以及|还有|还是|[和与跟及、比加]")
_EDGE = re.compile(
    r"[的在对用从把给是有里都各,:]|分别|同时|[对相]比|比较|一下|请问|告诉我?|区别|不同|[一总]共|一样|相同"
    rf"|相?差.?|加起来|之间|(?:哪|谁|什么|啥|怎|如何|多少|几).*|{DEGREE}"
)
_TOGETHER = re.compile(
    "各自|各(?![种个类项级地])|分别|同时|[一总]共|加起来|加在?一起|(?:对比|比较)一?下|相比"
)
_UNLIKE = re.compile(
    r"(?:之间)?的?(?:有?(?:什么|啥|何|哪些))?(?:区别|差别|差异|不同|不一样)(?:是什么|在哪里?)?$|差在哪里?$"
    r"|是?(?:一样|相同)的?吗$|哪个更?(?:好|适合.*)$|怎么选$|选哪个$"
)
_COMPARED = re.compile(
    rf"(?:哪[^里]?|哪里|谁的?)(?P<what>.*?)(?:更|最|比较)?(?:{DEGREE})(?:一?[些点])?$"
    rf"|(?:相?差价?|更?(?:{DEGREE}))[了是]?(?:多少.{{0,2}}|多[久大]|几.{{1,2}}|吗)$"
)


class Part(NamedTuple):
    question: str
    subject: str
    """The words that tell it from the other parts."""


class Word(NamedTuple):
    start: int
    end: int
    text: str
    tag: str


def split(question: str, operation: str, names: str = "") -> list[Part]:
    """Fewer than two parts mean that the question does not come apart.

    A conjunction that stands in the folded `names`, as in the label 津贴和补贴, parts nothing.

    >>> [one.question for one in split("红茶和绿茶哪个贵", "compare")]
    ['红茶多少钱', '绿茶多少钱']
    """
    parts = [Part(question.strip().rstrip("?？。!！ "), "")]
    if operation not in ("several", "compare", "difference", "sum"):
        # Of 有哪些课，几点上, the head sees only the list.
        is_paused = operation != "product" and re.search("[，,？?]", parts[0].question)
        return _clauses(parts[0].question) if is_paused else parts
    if operation == "several":
        parts = _clauses(parts[0].question)
    for _ in range(2):  # 期初和期末的金额和比例 asks four things.
        parts = [new for one in parts for new in _conjuncts(one, operation, names) or [one]]
    if len(parts) < 2:
        parts = _conjuncts(parts[0], operation, names, is_joined=False)
    asked = {_singular(one.question, operation): one.subject for one in parts}
    return [Part(*one) for one in asked.items()]


def purchases(question: str) -> list[str]:
    """A question for each thing that a folded one counts out: 3把伞和2顶帽子多少钱 has two."""
    counts = [one for one in amounts(question) if is_count(one) or one.unit in ("斤", "公斤")]
    cuts = [0]
    for first, second in pairwise(one for one in counts if question[: one.start][-1:] != "钱"):
        joiner = re.compile("[和与跟及、,加再]").search(question, first.end, second.start)
        cuts.append(joiner.end() if joiner else second.start)
    return [question[a:b].rstrip("和与跟及、,加再") + "多少钱" for a, b in pairwise(cuts)] + [
        question[cuts[-1] :]
    ]


def _clauses(question: str) -> list[Part]:
    """A part for each question word. A later one takes the subject that it leaves unsaid."""
    text = fold(question)
    asks, cuts = list(_ASK.finditer(text)), [0]
    if asks and not _AMOUNT.match(asks[-1][0]):
        asks = [one for one in asks if not _is_told(text, one)]
    for first, second in pairwise(asks):
        if pause := re.search("[,?;。]+|(?:以及|还有)", text[first.end() : second.start()]):
            cuts.append(first.end() + pause.end())
        elif second[0] not in "吗呢" and text[second.start() - 1] not in "到至":
            # In 几点开门几点关门 the verbs follow their question words, in 罚多少扣几分 they lead.
            is_followed = text[second.end() :].strip() and second.start() - first.end() < 4
            cuts.append(second.start() if is_followed else first.end())
    spans = list(pairwise([*cuts, len(text)]))
    clauses = [re.sub("(?:[,，?？;；。]|以及|还有)+$", "", question[a:b]).strip() for a, b in spans]
    parts = [Part(clauses[0], "")]
    for clause in clauses[1:]:
        parts.append(Part(_subject(clauses[0], clause) + clause, _ASK.sub("", fold(clause))))
    return parts


def _is_told(text: str, ask: re.Match[str]) -> bool:
    """Whether an amount only sets the scene, as the 几 of 存了几张图，怎么导出 does."""
    clause = re.split("[,?;]", text[: ask.start()])[-1]
    is_passing = ask[0][0] == "几" and re.match("[十百千]|[^,?;]{4}", text[ask.end() :])
    return bool(_AMOUNT.match(ask[0]) and (is_passing or re.search("^想|[了好]$", clause)))


def _subject(first: str, later: str) -> str:
    (lead, tail), (own, own_tail) = (_at_ask(fold(one)) for one in (first, later))
    words = _words(lead)
    if own and tail == own_tail:  # 婚假几天，丧假几天
        words = words[: max(len(words) - len(_words(own)), 0)]
    elif (not own and len(_ASK.sub("", tail)) < 2) or re.search(f"(?:{DEGREE})的", lead):
        return first[: len(lead.rstrip("是有在要"))]
    elif len(own) == 1 and len(lead) == 3:  # 迟到扣多少钱记几次过
        return first[:2]
    elif "的" in lead:
        return first[: lead.rindex("的") + 1]
    else:
        verbs = (n for n, one in enumerate(words) if one.start > 1 and one.tag in ("v", "d", "p"))
        words = words[: next(verbs, len(words) - (len(words) > 1 and words[-1].start > 1))]
    return first[: words[-1].end] if words else ""


def _at_ask(clause: str) -> tuple[str, str]:
    at = found.start() if (found := _ASK.search(clause)) else len(clause)
    return clause[:at], clause[at:]


def _conjuncts(part: Part, operation: str, names: str, is_joined: bool = True) -> list[Part]:
    """The question once for each of the things that a conjunction joins, or that stand in a row."""
    question = part.question
    words = _words(text := fold(question))
    gaps = list(_gaps(words, operation) if is_joined else _unmarked_gaps(words))
    gaps = [
        (a, b)
        for a, b in gaps
        if text[max(words[a].start - 2, 0) : words[b].start + 2] not in names
    ]
    if not gaps:
        return []
    run = gaps[:1]
    for gap in gaps[1:]:
        if any(_EDGE.fullmatch(one.text) for one in words[run[-1][1] : gap[0]]):
            break
        run.append(gap)
    left, right = run[0][0], run[-1][1]
    limit = gaps[len(run)][0] if gaps[len(run) :] else len(words)
    first, last = max(
        ((a, b) for a in range(left) for b in range(right + 1, limit + 1)),
        key=lambda ends: _likeness(words, ends[0], left, right, ends[1]),
    )
    bounds = [first, *(edge for gap in run for edge in gap), last]
    things = [
        question[words[a].start : words[b - 1].end]
        for a, b in zip(bounds[::2], bounds[1::2], strict=True)
        if a < b
    ]
    before, after = question[: words[first].start], question[words[last - 1].end :]
    return [Part(before + one + after, f"{part.subject} {one}".strip()) for one in things]


def _gaps(words: Sequence[Word], operation: str) -> Iterator[tuple[int, int]]:
    """For each conjunction, the word after its left side and the first word of its right."""
    unused = {"several": "比加", "sum": "比"}.get(operation, "加")
    for n, one in enumerate(words[1:-1], 1):
        joins = _JOINER.fullmatch(one.text) and one.text not in unused
        if joins and not _ASK.match(words[n + 1].text):
            yield n - (n > 1 and words[n - 1].text == ","), n + 1


def _unmarked_gaps(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Between words that are much alike, as in 北京上海 and 金牌银牌."""
    for n, (one, other) in enumerate(pairwise(words), 1):
        rhymes = len(one.text) == len(other.text) > 1 and one.text[-1] == other.text[-1]
        if rhymes or one.tag == other.tag == "ns":
            yield n, n


def _likeness(words: Sequence[Word], first: int, left: int, right: int, last: int) -> float:
    """How well two runs of words mirror each other, and end where phrases do."""
    one, other = words[first:left], words[right:last]
    inner = [[w.text for w in own if _EDGE.fullmatch(w.text)] for own in (one, other)]
    following = "".join(w.text for w in words[last : last + 2])
    kinds = [[_kind(own[at]) for own in (one, other)] for at in (0, -1)]
    texts = ["".join(w.text for w in own) for own in (one, other)]
    follows_name = first > 0 and _kind(words[first - 1]) == "latin" != _kind(one[0])
    return (
        sum(texts[0][-n:] == texts[1][-n:] for n in (1, 2))
        + 1.5 * (one[0].text == other[0].text)
        + sum(w * (bool(a) if a == b else -0.7) for w, (a, b) in zip((1.6, 1), kinds, strict=True))
        - 0.25 * abs(len(one) - len(other))
        + (first == 0 or follows_name or bool(_EDGE.fullmatch(words[first - 1].text)))
        + (last == len(words) or bool(_EDGE.fullmatch(words[last].text)))
        + 0.5 * bool(re.match("的(?!区别)|哪|谁", following))
        - (0.6 if inner[0] == inner[1] else 2.5) * len(inner[0] + inner[1])
    )


def _kind(word: Word) -> str:
    return "latin" if word.text[0].isascii() else word.tag * (word.tag == "ns")


def _words(text: str) -> list[Word]:
    """A Latin name is one word, spaces and all, and 各 is never part of another."""
    words, at = [], 0
    for whole in [*_WORD.finditer(text), None]:
        for word, tag in rjieba.tag(text[at : whole.start() if whole else None]):
            words += [Word(at, at + len(word), word, tag)] * bool(word.strip())
            at += len(word)
        if whole:
            words.append(Word(*whole.span(), whole[0], "x"))
            at = whole.end()
    return words


def _singular(question: str, operation: str) -> str:
    """Asks of one thing what was asked of several: 哪个贵 becomes 多少钱."""
    for word in list(_TOGETHER.finditer(fold(question)))[::-1]:
        question = question[: word.start()] + question[word.end() :]
    text = fold(question)
    if found := _UNLIKE.search(text):
        return question[: found.start()] + "是什么"
    if operation in ("compare", "difference") and (found := _COMPARED.search(text)):
        degree = degree_in(text[found.start() :])
        what = question[slice(*found.span("what"))] if found["what"] else ""
        return question[: found.start()] + what + (degree.scale.asks if degree else "是多少")
    return question
