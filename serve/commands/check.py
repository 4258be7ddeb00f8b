"""`dureader check`: mark an index against the user's own questions."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from dureader.checking import (
    THRESHOLDS,
    Mark,
    read_checks,
    run_checks,
    tally,
    tally_at,
    tally_written,
)
from dureader.console import Command, echo, notice, printable
from dureader.reader import Reader
from dureader.retrieval import Index
from dureader.rewriting.glossary import Glossary
from dureader.written.client import LanguageModel
from serve.commands.collection import index_option, json_option
from serve.commands.llm import llm_options
from serve.commands.options import glossary_option, reader_options, threshold_option

_SHARES = {
    "Right": ("right", "answerable"),
    "Of those shown": ("right", "shown"),
    "Unanswerable refused": ("refused", "unanswerable"),
    "Verdicts given": ("verdicts_given", "verdicts"),
    "Verdicts right": ("verdicts_right", "verdicts_given"),
}


@click.command(cls=Command)
@click.argument("questions", type=click.Path(dir_okay=False, path_type=Path))
@index_option
@reader_options
@threshold_option
@glossary_option
@llm_options
@json_option
def command(
    questions: Path,
    index: Path,
    model: Path | None,
    precision: str | None,
    threshold: float,
    glossary: Glossary,
    llm: LanguageModel | None,
    as_json: bool,
) -> None:
    """Ask each of QUESTIONS, and say how many answers are right and why the others are not."""
    checks, collection = read_checks(questions), Index.load(index)
    reader = Reader.load(model, precision=precision)
    known = collection.names()
    for name in sorted({name for check in checks for name in check.named_files} - known):
        notice(f"{printable(name)} is in 'files' but not in the index.")
    asked = tqdm(checks, unit="question", leave=False, disable=None)
    marks = list(run_checks(reader, collection, asked, threshold, llm, glossary))
    kinds = sorted({one.check.kind for one in marks if one.check.kind})
    report: dict[str, Any] = {
        "model": reader.name,
        "overall": tally(marks),
        "by_kind": {
            kind: tally([one for one in marks if one.check.kind == kind]) for kind in kinds
        },
        "by_threshold": {str(t): tally_at(marks, t) for t in sorted({*THRESHOLDS, threshold})},
        "misses": [_miss(one) for one in marks if one.miss],
    }
    if llm:
        report["llm"] = {"model": llm.name, "calls": llm.calls} | tally_written(marks)
    echo(json.dumps(report, ensure_ascii=False) if as_json else "\n".join(_lines(report)))


def _miss(mark: Mark) -> dict[str, Any]:
    asked = {"question": mark.check.question, "kind": mark.check.kind, "cause": mark.miss}
    asked |= {"llm": mark.writing} if mark.writing else {}
    if (first := mark.first) is None:
        return asked | dict.fromkeys(("answer", "id", "score"))
    return asked | {"answer": first.display_text, "id": first.id, "score": first.score}


def _lines(report: dict[str, Any]) -> Iterator[str]:
    for miss in report["misses"]:
        yield f"{miss['cause']:<14}{printable(miss['question'])}"
        if miss["answer"] and miss["cause"] != "refused":
            by = "written" if miss.get("llm") == "written" else f"{miss['score']:.0%}"
            yield " " * 14 + printable(f"→ {miss['answer'][:60]} ({miss['id']}, {by})")
    if report["misses"]:
        yield ""
    yield from _table("", {**report["by_kind"], "All": report["overall"]})
    yield ""
    yield from _table("Threshold", report["by_threshold"])
    if llm := report.get("llm"):
        yield f"\nThe language model was asked {llm['asked']} questions, in {llm['calls']} calls."
        yield f"Written answers whose quotes are right: {_share(llm['right'], llm['written'])}"
        yield from (f"Not written ({code}): {n}" for code, n in llm["not_written"].items())


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part}/{whole})" if whole else "-"


def _table(corner: str, tallies: dict[str, dict[str, int]]) -> list[str]:
    known = next(iter(tallies.values()))
    shares = {name: keys for name, keys in _SHARES.items() if keys[0] in known}
    rows = [[corner, *shares]] + [
        [printable(name), *(_share(counts[a], counts[b]) for a, b in shares.values())]
        for name, counts in tallies.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
