"""Yes/no examples made by rule from real text, in pairs that differ in one thing."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from dureader.retrieval.passages import Passage
from dureader.text.clean import fold
from model.encoder.examples import NO_SIDE, NO_SPAN, Example, LabelledPassage
from model.encoder.questions import SENTENCE, Asked, Collection


class Modal(NamedTuple):
    """The ways to affirm, to deny and to ask one thing. A question form ending in ? takes 吗."""

    affirms: str
    denies: str
    asks: str


_MODALS = (
    Modal(
        "可以 能够 允许 有权",
        "不得 不可以 不能 禁止 严禁 无法 无权 不允许 不可 切勿 请勿",
        "可以? 能? 允许? 能不能 可不可以 能否 是否可以 是不是可以",
    ),
    Modal(
        "应当 必须 需要",
        "无需 不必 不需要 无须 不用",
        "需要? 要? 必须? 要不要 需不需要 是否需要 是不是得",
    ),
    Modal("支持", "不支持 暂不支持 不再支持 尚未支持", "支持? 支不支持 是否支持"),
    Modal("属于", "不属于", "属于? 算? 算不算 是否属于 是不是"),
    Modal("包括 包含", "不包括 不包含 不含", "包括? 含? 包不包括 是否包含"),
    Modal("适用", "不适用", "适用? 是否适用"),
    Modal("承担", "不承担 无需承担", "要承担? 是否承担 用不用承担"),
    Modal("提供", "不提供 不再提供", "提供? 是否提供 有没有"),
    Modal("将会", "不会", "会? 会不会 是否会"),
)
_FORMS = {
    word: (modal, side)
    for modal in _MODALS
    for side, words in (("Yes", modal.affirms), ("No", modal.denies))
    for word in words.split()
}
_MODAL = re.compile("|".join(sorted(_FORMS, key=len, reverse=True)))
_PREDICATE = re.compile(
    r"[^，。；：,;:！？（(\n的]([^，。；：,;:！？（(\n]{2,24})(?=[，。；！,;]|$)"
)
_UNCLEAR = re.compile("但|除|否则|下列|以下|如下|[？?]|是否|只有|才|仅")
_CASES = (
    "工作日 周末 节假日 夜间",
    "试用期内 转正后 离职后",
    "免费版 专业版 企业版",
    "在境内 在境外",
    "线上办理时 现场办理时",
    "保修期内 过保后",
    "首次申请时 再次申请时",
    "未成年人 成年人 老年人 孕妇",
)
_ASKING = re.compile(
    r"什么时候|什么时间|何时|哪一?年|什么地方|哪里|何处|谁|(?<=[是为叫])什么(?=\W*$)|多少(?=\W*$)"
)
_NUMBER = re.compile(r"\d+")


def modal_pairs(passages: Sequence[Passage], generator: random.Random) -> Iterator[list[Example]]:
    """A clause with 可以, 应当 or the like, once as it affirms and once as it denies.

    Some pairs set two cases against each other in one sentence, and ask about each.
    """
    for passage in passages:
        for sentence in SENTENCE.finditer(passage.text) if len(passage.pieces) == 1 else ():
            words = list(_MODAL.finditer(sentence[0]))
            if len(words) != 1 or _UNCLEAR.search(sentence[0]):
                continue
            before, after = sentence[0][: words[0].start()], sentence[0][words[0].end() :]
            subject = re.sub(r"^第\S{1,8}条\s*|^[\W\d]+", "", before)
            predicate = _PREDICATE.match(after)
            if predicate and len(subject) <= 40 and not before.endswith(tuple("不未没无的所")):
                parts = before, subject, predicate[0], after
                yield list(_pair(passage, sentence.span(), words[0][0], parts, generator))


def _pair(
    passage: Passage,
    place: tuple[int, int],
    word: str,
    parts: tuple[str, str, str, str],
    generator: random.Random,
) -> Iterator[Example]:
    before, subject, predicate, after = parts
    modal, side = _FORMS[word]
    pick = generator.choice
    said = {"Yes": pick(modal.affirms.split()), "No": pick(modal.denies.split()), side: word}

    def example(case: str, sentence: str, verdict: str) -> Example:
        form = pick(modal.asks.split())
        question = f"{subject}{case}{form.rstrip('?')}{predicate}{'吗' * form.endswith('?')}？"
        text = passage.text[: place[0]] + sentence + passage.text[place[1] :]
        right, evidence = verdict != NO_SIDE, ((place[0], place[0] + len(sentence)),)
        labels = NO_SPAN, evidence if right else None, verdict
        return Example(question, [LabelledPassage(passage.path, ((text, 0),), right, 0.6, *labels)])

    if generator.random() < 0.7:
        yield from (example("", before + said[one] + after, one) for one in said)
        return
    allowed, barred = generator.sample(pick(_CASES).split(), 2)
    yes, no = (f"{case}{said[one]}{predicate}" for case, one in ((allowed, "Yes"), (barred, "No")))
    general = f"{said['Yes']}{predicate}"
    both = [f"{yes}，{no}", f"{no}，{yes}", f"{yes}，{barred}则不然", f"{yes}；{no}"]
    excepted = [f"{general}，{barred}除外", f"{general}，但{no}", f"除{barred}外，均{general}"]
    sentence = f"{before}{pick(both + excepted)}。"
    yield example(allowed, sentence, "Yes")
    yield example(barred, sentence, "No")


def fact_pairs(collection: Collection, generator: random.Random) -> Iterator[list[Asked]]:
    """A question with its answer put in, and again with another name or number."""
    fillable, answers = [], defaultdict(list)
    for asked in collection.questions:
        words = list(_ASKING.finditer(question := fold(asked.question).replace("甚么", "什么")))
        if asked.answer and len(words) == 1 and asked.answer[2] - asked.answer[1] <= 14:
            text = fold(collection.documents[asked.answer.document].text)
            answer = text[asked.answer[1] : asked.answer[2]]
            fillable.append((asked, question, words[0], answer, text))
            answers[_sort_of(question, words[0])].append(answer)
    for asked, question, word, answer, text in fillable:
        evidence = text[asked.evidence[0][1] : asked.evidence[0][2]]
        other = generator.choice(answers[_sort_of(question, word)])
        if _NUMBER.search(answer):
            other = other_number(answer, generator)
        if other in evidence or answer in other:
            continue
        head, tail = question[: word.start()], question[word.end() :].rstrip("?。 ")
        forms = ["{}吗？", "{}吗？", "{}，对吗？", "{}，对吧", "是不是{}？"]
        claims = (f"{head}{filler}{tail}" for filler in (answer, other))
        form = generator.choice(forms)
        if head.endswith("是") and generator.random() < 0.4:
            polar = generator.choice(["是不是", "是否是", "是否为"])
            claims, form = (f"{head[:-1]}{polar}{x}{tail}" for x in (answer, other)), "{}？"
        yield [
            replace(asked, question=form.format(claim), answer=None, verdict=side, kind="yesno")
            for claim, side in zip(claims, ("Yes", "No"), strict=True)
        ]


def other_number(text: str, generator: random.Random) -> str:
    """The text with one of its numbers changed a little."""
    number = generator.choice(list(_NUMBER.finditer(text)))
    step = generator.choice([1, 2, 3, 5, 10, 20] if len(number[0]) > 2 else [1, 2, 3])
    value = int(number[0]) + (step if int(number[0]) <= step or generator.random() < 0.5 else -step)
    return f"{text[: number.start()]}{value}{text[number.end() :]}"


def _sort_of(question: str, word: re.Match[str]) -> str:
    """A bare 什么 takes its sort from the noun before it."""
    return question[max(word.start() - 3, 0) : word.start()] if word[0] == "什么" else word[0]
