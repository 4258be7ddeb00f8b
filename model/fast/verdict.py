"""`python -m model.fast.verdict`: fits the heads that read a verdict from the wording."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from dureader.answering.result import verdict_evidence
from dureader.answering.verdict.yesno import HEADS, SURE_WORDING, Heads, likeliest, verdict_signals
from dureader.console import Command
from dureader.extractors.heads import Head, save_heads
from dureader.pipeline import Request
from dureader.query.parse import parse_query
from dureader.reader import Reader
from dureader.retrieval.index import Index
from dureader.retrieval.passages import split
from model.confidence.figures import calibration_error
from model.confidence.fit import fit_chance
from model.encoder.questions import Asked, Collection
from model.recipes.corpora.written import DATA, written_collections

_PLAIN = Path(__file__).with_name("verdicts.jsonl")
"""Model-written plain statements and bare replies. The other sets lack them, so they count more."""
_EXAMPLES = (*[_PLAIN] * 4, DATA / "yesno.train.jsonl")
_PENALTY, _FOLDS = 20.0, 3


@dataclass(frozen=True)
class Case:
    question: str
    signals: dict[str, float] | None
    """None if the model gave no answer."""
    verdict: str | None
    """None if the documents do not say."""
    searched: bool
    """Whether the evidence is what `fast` found in the collection, and so may be the wrong text."""
    held: bool = False


def fit_heads(cases: Sequence[Case]) -> Heads:
    """`right` learns from the verdicts of heads that never saw the question."""
    rows, right = [], []
    for fold in range(_FOLDS):
        own = [zlib.crc32(case.question.encode()) % _FOLDS == fold for case in cases]
        sides = _fit_sides([case for case, mine in zip(cases, own, strict=True) if not mine])
        for case, mine in zip(cases, own, strict=True):
            if mine and case.signals:
                side, signs = likeliest(case.signals, sides)
                rows.append(signs)
                right.append(side == case.verdict)
    return _fit_sides(cases) | {"right": fit_chance(rows, right, _PENALTY)}


def _fit_sides(cases: Sequence[Case]) -> dict[str, Head]:
    known = [(c.signals, c.verdict) for c in cases if c.signals and c.verdict and not c.searched]
    polar = [(row, (side == "Yes") != row["negated"]) for row, side in known if side != "Depends"]
    depends = [side == "Depends" for _, side in known]
    return {
        "yes": fit_chance([row for row, _ in polar], [yes for _, yes in polar], _PENALTY),
        "depends": fit_chance([row for row, _ in known], depends, _PENALTY),
    }


def all_cases(data: Path) -> Iterator[Case]:
    for file in _EXAMPLES:
        for one in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            signals = verdict_signals(one["question"], one["evidence"])
            yield Case(one["question"], signals, one["verdict"], searched=False)
    reader = Reader.load("fast")
    for parts in written_collections(data, Counter()):
        index = Index.of(parts.held.documents)
        for part in parts:
            held = part is parts.held
            for number, asked in enumerate(_polar(part)):
                yield Case(asked.question, _given(asked, part), asked.verdict, False, held)
                if held or number % 2 == 0:
                    yield Case(
                        asked.question, _found(asked, reader, index), asked.verdict, True, held
                    )


def _polar(collection: Collection) -> list[Asked]:
    known = (one for one in collection.questions if one.verdict or not one.answerable)
    return [one for one in known if parse_query(one.question).kind == "yesno"]


def _given(asked: Asked, collection: Collection) -> dict[str, float]:
    number, start, end = asked.evidence[0]
    document = collection.documents[number]
    path = next((one.path for one in split(document) if one.end > start), "")
    return verdict_signals(asked.question, document.text[start:end], path)


def _found(asked: Asked, reader: Reader, index: Index) -> dict[str, float] | None:
    (outcome,) = reader.run([Request(asked.question, index)])
    if outcome.result.abstains:
        return None
    texts, headings = verdict_evidence(outcome.chosen)
    return verdict_signals(asked.question, texts[0], headings)


def describe(cases: Sequence[Case], heads: Heads) -> str:
    scores, right = [], []
    for case in (case for case in cases if case.signals):
        side, signs = likeliest(case.signals or {}, heads)
        scores.append(heads["right"].chance(signs))
        right.append(side == case.verdict)
    given = [one for score, one in zip(scores, right, strict=True) if score > SURE_WORDING]
    return (
        f"{len(cases)} questions, {len(scores)} answered, {sum(right)} likeliest verdicts right; "
        f"{len(given)} verdicts given, {sum(given)} right; "
        f"calibration error {calibration_error(scores, right):.3f}"
    )


@click.command(cls=Command)
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=True,
    help="Holds collections/ and stard/.",
)
def command(data: Path) -> None:
    """Replace dureader/models/verdict.json, and measure it on the held questions."""
    cases = list(all_cases(data))
    save_heads(HEADS, heads := fit_heads([case for case in cases if not case.held]))
    for searched, name in enumerate(("Given the evidence", "From the collection")):
        held = [case for case in cases if case.held and case.searched == searched]
        click.echo(f"{name}: {describe(held, heads)}")


if __name__ == "__main__":
    command()
