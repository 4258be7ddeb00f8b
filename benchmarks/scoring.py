"""Scoring speed beside ROUGE-L and BLEU-4 written in plain Python."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import click

from dureader.data.questions import read_questions
from dureader.scoring import score_answers


def plain_python(
    predictions: Sequence[str], references: Sequence[Sequence[str]]
) -> dict[str, float]:
    """The plain scorer by the textbook: a table for the LCS and counters for the n-grams."""
    rouge, length, reference_length = 0.0, 0, 0
    matches, totals = [0] * 4, [0] * 4
    for prediction, group in zip(predictions, references, strict=True):
        text, wanted = "".join(prediction.split()), ["".join(one.split()) for one in group]
        rouge += _rouge_l(text or " ", [one or " " for one in wanted])
        length += len(text)
        reference_length += min((abs(len(one) - len(text)), len(one)) for one in wanted)[1]
        for n in range(4):
            most: Counter[str] = Counter()
            for one in wanted:
                most |= _ngrams(one, n + 1)
            predicted = _ngrams(text, n + 1)
            matches[n] += (predicted & most).total()
            totals[n] += predicted.total()
    product = math.prod((m + 1e-15) / (t + 1e-9) for m, t in zip(matches, totals, strict=True))
    brevity = math.exp(min(0, 1 - (reference_length + 1e-9) / (length + 1e-15)))
    return {"rouge_l": 100 * rouge / len(predictions), "bleu_4": 100 * brevity * product**0.25}


def _ngrams(text: str, n: int) -> Counter[str]:
    return Counter(text[start : start + n] for start in range(len(text) - n + 1))


def _rouge_l(text: str, references: Sequence[str]) -> float:
    common = [_lcs(text, reference) for reference in references]
    precision = max(common) / len(text)
    recall = max(size / len(one) for size, one in zip(common, references, strict=True))
    return 2.44 * precision * recall / (recall + 1.44 * precision) if precision else 0.0


def _lcs(first: str, second: str) -> int:
    above = [0] * (len(second) + 1)
    for a in first:
        row = [0]
        for j, b in enumerate(second):
            row.append(above[j] + 1 if a == b else max(above[j + 1], row[j]))
        above = row
    return above[-1]


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), default="../shared/data")
@click.option("--questions", type=click.IntRange(1), default=2000, show_default=True)
def main(data: Path, questions: int) -> None:
    """Score the opening of each demo dev question's first document, over and over."""
    demo = read_questions(data / "dureader-demo/devset/search.dev.json")
    chosen = list(islice(cycle(question for question in demo if question.answers), questions))
    references = [question.answers for question in chosen]
    for characters in (70, 250):  # A reference's median length, and a long answer's.
        predictions = [question.documents[0].text[:characters] for question in chosen]
        started = time.perf_counter()
        expected = plain_python(predictions, references)
        between = time.perf_counter()
        found = score_answers(predictions, references, squad=False)
        ours, plain = time.perf_counter() - between, between - started
        if any(abs(found[name] - value) > 1e-7 for name, value in expected.items()):
            raise click.ClickException(f"the scores differ: {found} against {expected}")
        click.echo(
            f"Scoring {questions} answers of {characters} characters: {questions / ours:,.0f} a "
            f"second; plain Python {questions / plain:,.0f}; {plain / ours:.1f} times"
        )


if __name__ == "__main__":
    main()
