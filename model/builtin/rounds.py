"""Picks and orders as many of the lessons as a CPU can afford.

First every written question comes once among its rivals, with a sample of the public sets. Then
come drills on short excerpts, which teach spans and verdicts at a third of the cost.
"""

import random
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from dureader.records import VERDICTS
from model.encoder.lessons import NO_SIDE, Lesson
from model.encoder.teaching import excerpt, with_cut

_LONG_ROW, _BEFORE_DRILLS = 300, 14_400
_WIKIPEDIA = ("cmrc", "drcd")
# The share of a source's lessons that the first round takes, and the numbers of rows they keep.
_SHARES = {
    "cmrc": (0.6, (1, 1, 1, 2)),
    "drcd": (0.4, (1, 1, 1, 2)),
    "imtqa": (0.35, (3,)),
    "doc2bot": (0.4, (3,)),
    "rule": (0.3, (1, 1, 2)),
}


def deal(lessons: Sequence[Lesson]) -> list[Lesson]:
    generator = random.Random(0)
    first, rest = _first_round(lessons, generator)
    generator.shuffle(first)
    groups = [[lesson] for lesson in (*first[_BEFORE_DRILLS:], *_drills(rest, generator))]
    groups += _verdict_drills(lessons, generator)
    generator.shuffle(groups)
    return [*first[:_BEFORE_DRILLS], *(lesson for group in groups for lesson in group)]


def _first_round(
    lessons: Iterable[Lesson], generator: random.Random
) -> tuple[list[Lesson], list[Lesson]]:
    taken: list[Lesson] = []
    rest: list[Lesson] = []
    seen: Counter[tuple[str, str]] = Counter()
    for lesson in lessons:
        first, key = lesson.rows[0], (lesson.source, lesson.question.rstrip("？?"))
        text = "".join(text for text, _ in first.pieces)
        if lesson.source in _SHARES:
            share, sizes = _SHARES[lesson.source]
            # Both halves of a pair made by rule open with the same text, and so stay together.
            paired = lesson.source == "rule"
            draw = zlib.crc32(text[:8].encode()) / 2**32 if paired else generator.random()
            number = int(draw / (share / 4 if len(text) > _LONG_ROW else share))
        else:
            number = seen[key]
            seen[key] += 1
            sizes = (4,) if first.right and first.verdict in (None, NO_SIDE) else (1, 2, 3)
        if number < 3:
            lesson = lesson._replace(rows=lesson.rows[: generator.choice(sizes)])
        (rest if number else taken).append(lesson)
    return taken, rest


def _drills(lessons: Iterable[Lesson], generator: random.Random) -> Iterator[Lesson]:
    for lesson in lessons:
        row, draw = lesson.rows[0], generator.random()
        if lesson.source in _WIKIPEDIA:
            if draw < (0.9 if lesson.source == "cmrc" else 0.4):
                short = lesson._replace(rows=[excerpt(row, 90, generator) if draw > 0.04 else row])
                yield with_cut(short, generator) if generator.random() < 0.1 else short
        elif not row.right:
            if draw < (0.3 if lesson.source == "rule" else 0.5):
                yield lesson._replace(rows=[row])
        elif row.verdict not in VERDICTS and draw < 0.1:
            yield lesson._replace(rows=lesson.rows[:3])


def _verdict_drills(lessons: Iterable[Lesson], generator: random.Random) -> Iterator[list[Lesson]]:
    """Questions on one piece of evidence share a step, where all but their difference cancels."""
    sided = (lesson for lesson in lessons if lesson.rows[0].verdict in VERDICTS)

    def place(lesson: Lesson) -> tuple[str, int | str]:
        evidence = lesson.rows[0].evidence
        return lesson.source, evidence[0][0] if evidence else lesson.question

    for (source, _), run in groupby(sided, place):
        group = list(run)
        if source != "rule":
            group = list({one.question.rstrip("？?"): one for one in group}.values())
        for _ in range(
            generator.random() < 0.6 if source == "rule" else 1 if source == "yesno" else 2
        ):
            size, seed = generator.choice((0, 0, 50)), generator.random()
            rows = (excerpt(one.rows[0], size, random.Random(seed)) for one in group)
            yield [
                one._replace(rows=[row._replace(weight=1.0)])
                for one, row in zip(group, rows, strict=True)
            ]
