"""Deals the lessons into rounds that a CPU can afford, each with every written question once."""

import random
import zlib
from collections import Counter
from collections.abc import Iterable

from model.encoder.lessons import NO_SIDE, Lesson

_LONG_ROW = 300
# The share of a source's lessons that one round takes, and the numbers of rows that they keep.
_SHARES = {
    "cmrc": (0.6, (1, 1, 1, 2)),
    "drcd": (0.4, (1, 1, 1, 2)),
    "imtqa": (0.35, (3,)),
    "doc2bot": (0.4, (3,)),
    "rule": (0.3, (1, 1, 2)),
}


def deal(lessons: Iterable[Lesson], rounds: int) -> list[list[Lesson]]:
    generator = random.Random(0)
    dealt: list[list[Lesson]] = [[] for _ in range(rounds)]
    seen: Counter[tuple[str, str]] = Counter()
    for lesson in lessons:
        first, key = lesson.rows[0], (lesson.source, lesson.question.rstrip("？?"))
        text = "".join(text for text, _ in first.pieces)
        if lesson.source in _SHARES:
            share, sizes = _SHARES[lesson.source]
            # Both halves of a pair made by rule open with the same text, and so stay together.
            draw = (
                zlib.crc32(text[:8].encode()) / 2**32
                if lesson.source == "rule"
                else generator.random()
            )
            number = int(draw / (share / 4 if len(text) > _LONG_ROW else share))
        else:
            number = seen[key]
            seen[key] += 1
            sizes = (4,) if first.right and first.verdict in (None, NO_SIDE) else (1, 2, 3)
        if number < rounds:
            dealt[number].append(lesson._replace(rows=lesson.rows[: generator.choice(sizes)]))
    for one in dealt:
        generator.shuffle(one)
    return dealt
