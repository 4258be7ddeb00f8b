"""Made-up tables and sections about subjects that look alike, with short questions on them.

Each group asks about a subject that is present, often by another of its names, and about one
that is absent. So the model learns to refuse a look-alike without refusing a paraphrase.
"""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

import yaml
from rapidfuzz import fuzz

from model.encoder.examples import NO_SIDE, NO_SPAN, Example, LabelledPassage
from model.recipes.sources import DATA

Names = Sequence[str]
"""The ways to name one subject."""
_TITLES = ("", "", "手册", "须知", "常见问题", "管理办法", "说明", "一览表", "服务指南")
_PRODUCT_FACTS = "price weight battery power storage warranty"
_YES, _NO = ("是", "有", "✓", "√", "Yes"), ("否", "无", "×", "不可用", "No")


class Fact(NamedTuple):
    """What a passage says of a subject, in one choice of words."""

    label: str
    value: str
    sentence: str
    questions: list[str]


class Families:
    def __init__(self, generator: random.Random) -> None:
        self._random = generator
        self._data = yaml.safe_load((DATA / "subjects.yaml").read_text(encoding="utf-8"))

    def subjects(self) -> list[list[Names]]:
        """Every family's members."""
        return [_members(one[-1]) for one in (*self._data["families"], *self._data["features"])]

    def facts(self) -> list[Example]:
        """A question on a subject among its look-alikes, and the same on one that is absent."""
        pick, chance = self._random.choice, self._random.random
        heading, column, names, members = pick(self._data["families"])
        members = _members(members)
        if chance() < 0.2:
            heading, column, names, members = "规格", "型号", _PRODUCT_FACTS, self._products()
        asked, near, far = self._alike(members)
        if chance() < 0.5:
            near, far = far, near
        facts = [self._fact(name) for name in self._some(names.split(), pick((1, 2, 3)))]
        fact, layout = pick(facts), pick(("row", "row", "section", "sentences"))
        path = " > ".join(filter(None, [pick(_TITLES), heading * (chance() < 0.7)]))

        def passage(subject: Names, right: bool) -> LabelledPassage:
            name = subject[0] if chance() < 0.7 else pick(subject)
            if layout == "row":
                return self._row(path, column, name, facts, fact if right else None)
            if layout == "section":
                below = " > ".join(filter(None, [path, name]))
                lines = [(one, "") for one in facts]
                return self._text(below, lines, (fact, "") if right else None)
            lines = self._some([(fact, name), (fact, far[0])], 2)
            return self._text(path, lines, (fact, name) if right else None)

        own, form = passage(asked, True), pick(fact.questions)
        rivals = [passage(near, False)] if chance() < 0.5 else []
        absent = own._replace(right=False, span=NO_SPAN, evidence=())
        return [
            Example(form.replace("S", pick(asked)), [own, *rivals]),
            Example(form.replace("S", pick(near)), [absent]),
        ]

    def features(self) -> list[Example]:
        """Yes/no questions on what a passage allows, what it denies, and what it leaves out."""
        pick, chance = self._random.choice, self._random.random
        who, does, denies, members = pick(self._data["features"])
        first, absent, second = self._alike(_members(members))
        a, b = first[0], second[0]
        yes, no = pick(_YES), pick(_NO)
        # The text, then the verdicts on the first, the second and the absent subject.
        text, *sides = pick(
            [
                (f"{who}{does}{a}。", "Yes", NO_SIDE, NO_SIDE),
                (f"{who}{denies}{a}。", "No", NO_SIDE, NO_SIDE),
                (f"{who}{does}{a}，{denies}{b}。", "Yes", "No", NO_SIDE),
                (f"{who}{denies}{a}，但{does}{b}。", "No", "Yes", NO_SIDE),
                (f"{who}{does}{a}和{b}。", "Yes", "Yes", NO_SIDE),
                (f"{who}{denies}{a}、{b}。", "No", "No", NO_SIDE),
                (f"{who}{does}的只有{a}。", "Yes", "No", "No"),
                (f"除{a}外，其余{who}均{does}。", "No", "Yes", "Yes"),
                (f"{a}：{yes}；{b}：{no}", "Yes", "No", NO_SIDE),
                (f"{a}：{no}；{b}：{yes}", "No", "Yes", NO_SIDE),
            ]
        )
        verb = {"配有": "有", "设有": "有"}.get(does, does)
        if chance() < 0.5:
            verb = verb.replace("可以", "能").replace("需要提交", "要").replace("携带", "带")
        form = pick([f"{verb}S吗", f"{verb}S吗", f"{who}{verb}S吗？", f"是否{verb}S", f"S{verb}吗"])
        path, found = pick(_TITLES), []
        for subject, side in zip((first, second, absent), sides, strict=True):
            right = side != NO_SIDE
            labels = NO_SPAN, ((0, len(text)),) * right, side
            row = LabelledPassage(path, ((text, 0),), right, 1, *labels)
            found.append(Example(form.replace("S", pick(subject)), [row]))
        return found if sides[1] != NO_SIDE else found[::2]

    def boxes(self) -> list[Example]:
        """One question on a form's line, with each of its two boxes ticked in turn."""
        pick, chance = self._random.choice, self._random.random
        who, does, _, members = pick(self._data["features"])
        subject, other, _ = (one[0] for one in self._alike(_members(members)))
        ticked, empty, gap = pick("☑☑☑☑■√☒✓"), pick("□□□☐"), pick((" ", "  ", ""))
        label, words = f"是否{does}{subject}", pick((("是", "否"),) * 4 + (("有", "无"),))
        question = pick([label, f"{label}？", f"{who}{does}{subject}吗", f"{does}{subject}吗"])
        if chance() < 0.2:
            label, words = subject, ("适用", "不适用")
            question = pick([f"{subject}适用吗", f"{subject}是否适用"])

        def line(name: str, yes: bool) -> str:
            marks = (ticked, empty) if yes else (empty, ticked)
            return f"{name}：{marks[0]}{words[0]}{gap}{marks[1]}{words[1]}"

        found, path, place = [], pick(_TITLES), pick(("alone", "alone", "first", "last"))
        for yes in (True, False):
            own, rival = line(label, yes), line(label.replace(subject, other), chance() < 0.5)
            text = {"alone": own, "first": f"{own}\n{rival}", "last": f"{rival}\n{own}"}[place]
            evidence = ((start := text.index(own), start + len(own)),)
            labels = NO_SPAN, evidence, "Yes" if yes else "No"
            found.append(Example(question, [LabelledPassage(path, ((text, 0),), True, 1, *labels)]))
        return found

    def _alike(self, members: Sequence[Names]) -> tuple[Names, Names, Names]:
        """A subject, another that is most often spelt much like it, and a third."""
        first, *others = self._some(members, len(members))
        if self._random.random() < 0.7:
            others.sort(key=lambda one: -fuzz.ratio(one[0], first[0]))
        return first, others[0], others[1]

    def _products(self) -> list[Names]:
        pick = self._random.choice
        brand, number = pick(self._data["brands"].split()), self._random.randint(2, 60)
        series, space = pick(["", "", " X", " K", " ", " A"]), pick(["", " ", " "])
        name = f"{brand}{series}{number}" if series else brand
        endings = self._some(self._data["endings"].split(), 2)
        names = [name, *(f"{name}{space}{ending}" for ending in endings)]
        names += [f"{brand}{series}{number + 1}"] if series else []
        return [(one, one.removeprefix(brand).strip() if series.strip() else one) for one in names]

    def _fact(self, name: str) -> Fact:
        labels, values, sentences, questions = (one.split() for one in self._data["facts"][name])
        label, value, sentence = map(self._random.choice, (labels, values, sentences))
        return Fact(label, value, sentence, questions)

    def _value(self, fact: Fact) -> str:
        def number(bounds: re.Match[str]) -> str:
            return str(self._random.randint(*sorted(map(int, bounds.groups()))))

        return re.sub(r"(\d+)~(\d+)", number, fact.value)

    def _row(
        self, path: str, column: str, name: str, facts: Sequence[Fact], asked: Fact | None
    ) -> LabelledPassage:
        pieces: list[tuple[str, int | None]] = [(f"{column}：", None), (name, 0)]
        span, at = NO_SPAN, len(name)
        for fact in facts:
            value = self._value(fact)
            pieces += [("；", None), (f"{fact.label}：", None), (value, at + 3)]
            at += 3 + len(value)
            span = (at - len(value), at) if fact is asked else span
        right = asked is not None
        return LabelledPassage(path, tuple(pieces), right, 1, span, (span,) * right, NO_SIDE)

    def _text(
        self, path: str, lines: Sequence[tuple[Fact, str]], asked: tuple[Fact, str] | None
    ) -> LabelledPassage:
        """A sentence for each fact and its subject. A section's heading names the subject."""
        text, span, evidence = "", NO_SPAN, NO_SPAN
        for fact, name in lines:
            value = self._value(fact)
            template = fact.sentence if name else self._random.choice(("L：V。", "L为V。"))
            template = template if template.endswith("。") else f"{template}。"
            before, after = (
                part.replace("L", fact.label).replace("S", name) for part in template.split("V")
            )
            start = len(text)
            text += before + value + after
            if (fact, name) == asked:
                span, evidence = (start + len(before), len(text) - len(after)), (start, len(text))
        right = asked is not None
        return LabelledPassage(path, ((text, 0),), right, 1, span, (evidence,) * right, NO_SIDE)

    def _some(self, items: Sequence, count: int) -> list:
        return self._random.sample(items, min(count, len(items)))


def _members(line: str) -> list[Names]:
    return [subject.split("/") for subject in line.split()]
