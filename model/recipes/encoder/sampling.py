"""Picks and orders as many of the examples as a CPU can afford.

First every written question comes once among its rivals, with a sample of the public sets. Then
come drills on short excerpts, which teach spans and verdicts at a third of the cost.
"""

import random
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from dureader.records import VERDICTS
from model.encoder.examples import NO_SIDE, Example
from model.encoder.questions import excerpt, with_cut

_LONG_ROW, _BEFORE_DRILLS = 300, 14_400
_WIKIPEDIA = ("cmrc", "drcd")
# The share of a source's examples that the first round takes, and the numbers of rows they keep.
_SHARES = {
    "cmrc": (0.6, (1, 1, 1, 2)),
    "drcd": (0.4, (1, 1, 1, 2)),
    "imtqa": (0.35, (3,)),
    "doc2bot": (0.4, (3,)),
    "rule": (0.3, (1, 1, 2)),
}


def sample(examples: Sequence[Example]) -> list[Example]:
    generator = random.Random(0)
    first, rest = _first_round(examples, generator)
    generator.shuffle(first)
    groups = [[example] for example in (*first[_BEFORE_DRILLS:], *_drills(rest, generator))]
    groups += verdict_drills(examples, generator)
    generator.shuffle(groups)
    return [*first[:_BEFORE_DRILLS], *(example for group in groups for example in group)]


def _first_round(
    examples: Iterable[Example], generator: random.Random
) -> tuple[list[Example], list[Example]]:
    taken: list[Example] = []
    rest: list[Example] = []
    seen: Counter[tuple[str, str]] = Counter()
    for example in examples:
        first, key = example.rows[0], (example.source, example.question.rstrip("？?"))
        text = "".join(text for text, _ in first.pieces)
        if example.source in _SHARES:
            share, sizes = _SHARES[example.source]
            # Both halves of a pair made by rule open with the same text, and so stay together.
            paired = example.source == "rule"
            draw = zlib.crc32(text[:8].encode()) / 2**32 if paired else generator.random()
            number = int(draw / (share / 4 if len(text) > _LONG_ROW else share))
        else:
            number = seen[key]
            seen[key] += 1
            sizes = (4,) if first.right and first.verdict in (None, NO_SIDE) else (1, 2, 3)
        if number < 3:
            example = example._replace(rows=example.rows[: generator.choice(sizes)])
        (rest if number else taken).append(example)
    return taken, rest


def _drills(examples: Iterable[Example], generator: random.Random) -> Iterator[Example]:
    for example in examples:
        row, draw = example.rows[0], generator.random()
        if example.source in _WIKIPEDIA:
            if draw < (0.9 if example.source == "cmrc" else 0.4):
                short = example._replace(rows=[excerpt(row, 90, generator) if draw > 0.04 else row])
                yield with_cut(short, generator) if generator.random() < 0.1 else short
        elif not row.right:
            if draw < (0.3 if example.source == "rule" else 0.5):
                yield example._replace(rows=[row])
        elif row.verdict not in VERDICTS and draw < 0.1:
            yield example._replace(rows=example.rows[:3])


def verdict_drills(
    examples: Iterable[Example], generator: random.Random
) -> Iterator[list[Example]]:
    """Questions on one piece of evidence share a step, where all but their difference cancels."""
    sided = (example for example in examples if example.rows[0].verdict in VERDICTS)

    def place(example: Example) -> tuple[str, int | str]:
        evidence = example.rows[0].evidence
        return example.source, evidence[0][0] if evidence else example.question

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
