"""Examples about an absent subject, made from real ones by changing the subject's name.

Each comes with a twin that is answered: the passage has the new name too, or the question has a
synonym. So an odd or unmatched word alone does not mean that there is no answer.
"""

import random
import re
from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz import fuzz, process

from model.encoder.examples import NO_SIDE, NO_SPAN, Example, LabelledPassage, Range
from model.recipes.encoder.families import Names

_PREFIXES = ("副", "非", "其他", "长期", "境外", "二级", "高级", "临时", "小型", "电子", "备用")
_ENDINGS = (" Pro", " Max", " Plus", " Lite", " mini", " SE", "S", " 2", "二代", "青春版")
_NAME = re.compile(r"(?![\d.,%-]+$)[\w .+-]{2,16}")


def with_other_names(
    examples: Iterable[Example], generator: random.Random
) -> Iterator[list[Example]]:
    """For questions that name a cell or a heading of their passage: the same on a like name."""
    named = [(one, name) for one in examples if (name := _subject(one))]
    pool = sorted({name for _, name in named})
    for example, name in named:
        if name[-1].isascii() and generator.random() < 0.6:
            other = name + generator.choice(_ENDINGS)
        elif generator.random() < 0.2 and not name[0].isascii():
            other = generator.choice(_PREFIXES) + name
        else:
            like = process.extract(name, pool, scorer=fuzz.ratio, limit=6, score_cutoff=45)
            # A part of a name may be its abbreviation, and a near copy its other spelling.
            others = [
                one
                for one, score, _ in like
                if score < 88 and set(one) - set(name) and set(name) - set(one)
            ]
            other = generator.choice(others or [name])
        if other not in _text(example.rows[0]):
            yield _contrast(example, name, other, generator)


def with_relatives(
    examples: Iterable[Example], families: Sequence[Sequence[Names]], generator: random.Random
) -> Iterator[list[Example]]:
    """For questions that share a family's member with their passage: the same on another member."""
    homes = {name: (one, family) for family in families for one in family for name in one}
    pattern = re.compile("|".join(map(re.escape, sorted(homes, key=len, reverse=True))))
    for example in examples:
        text = _text(example.rows[0])
        shared = [name for name in pattern.findall(example.question) if name in text]
        if not (shared and example.rows[0].right):
            continue
        own, family = homes[name := max(shared, key=len)]
        absent = [one for one in family if not any(other in text for other in one)]
        if absent:
            group = _contrast(example, name, generator.choice(absent)[0], generator)
            for synonym in [one for one in own if one != name][:1]:
                group[0] = Example(example.question.replace(name, synonym), example.rows[:1])
            yield group


def renamed(row: LabelledPassage, old: str, new: str) -> LabelledPassage:
    """The row with `new` wherever it had `old`, and its labels moved along."""
    ends = [
        start + found.end()
        for text, start in row.pieces
        if start is not None
        for found in re.finditer(re.escape(old), text)
    ]

    def moved(at: int) -> int:
        return at + (len(new) - len(old)) * sum(end <= at for end in ends)

    def both(place: Range) -> Range:
        return moved(place[0]), moved(place[1])

    return row._replace(
        path=row.path.replace(old, new),
        pieces=tuple(
            (t.replace(old, new), at if at is None else moved(at)) for t, at in row.pieces
        ),
        span=row.span and both(row.span),
        evidence=row.evidence and tuple(map(both, row.evidence)),
    )


def _contrast(example: Example, name: str, other: str, generator: random.Random) -> list[Example]:
    """An example that is answered, then one whose question and passage differ in the name."""
    questions = [example.question, example.question.replace(name, other)]
    rows = [example.rows[0], renamed(example.rows[0], name, other)]
    # The passage is the changed one less often, and never if the question could be short for it.
    changed = int(generator.random() < 0.3 and (name not in other or other[-1].isascii()))
    wrong = rows[changed]._replace(
        right=False, weight=1, span=NO_SPAN, evidence=(), verdict=NO_SIDE
    )
    side = generator.randrange(2)
    return [
        Example(questions[side], [rows[side]._replace(weight=1)]),
        Example(questions[1 - changed], [wrong]),
    ]


def _subject(example: Example) -> str | None:
    """The longest cell or heading of the right passage that the question has word for word."""
    row = example.rows[0]
    if not row.right or sum(one.right for one in example.rows) > 1:
        return None
    names = [*row.path.split(" > ")[1:], *(text for text, at in row.pieces if at is not None)]
    found = [name for name in names if _NAME.fullmatch(name) and name in example.question]
    return max(found, key=len, default=None)


def _text(row: LabelledPassage) -> str:
    return row.path + "".join(text for text, _ in row.pieces)
