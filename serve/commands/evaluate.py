"""`dureader evaluate`: score predictions against references."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from dureader.console import Command, aligned, echo, notice
from dureader.errors import InputError
from dureader.records import VERDICTS
from dureader.scoring import Scorer, evaluate, read_predictions, read_references
from dureader.scoring.scorer import SCORERS
from dureader.scoring.tasks import TASKS

_MANY_SHORT = 0.5
_HEADINGS = {
    "em": "EM",
    "f1": "F1",
    "rouge_l": "ROUGE-L",
    "bleu_4": "BLEU-4",
    "entity_precision": "Entity precision",
    "entity_recall": "Entity recall",
    "entity_f1": "Entity F1",
}


@click.command(cls=Command)
@click.argument("predictions", type=click.Path(path_type=Path))
@click.argument("references", type=click.Path(path_type=Path), nargs=-1, required=True)
@click.option(
    "--scorer",
    "scorer_name",
    type=click.Choice(SCORERS, case_sensitive=False),
    default="plain",
    show_default=True,
    help="Which official DuReader scorer to follow.",
)
@click.option(
    "--task",
    default="main",
    show_default=True,
    metavar=f"[{'|'.join(TASKS)}]",
    help="The plain scorer's sub-task.",
)
@click.option("--alpha", default=1.0, show_default=True, help="Yes/no bonus, in 2018 and 2019.")
@click.option("--beta", default=1.0, show_default=True, help="Entity bonus, in 2018 and 2019.")
@click.option(
    "--baseline",
    type=click.Path(path_type=Path),
    help="Another file of predictions. Adds each gain over it, with a paired interval.",
)
@click.option("--json", "as_json", is_flag=True, help="Print every figure, unrounded, as JSON.")
def command(
    predictions: Path,
    references: tuple[Path, ...],
    scorer_name: str,
    task: str,
    alpha: float,
    beta: float,
    baseline: Path | None,
    as_json: bool,
) -> None:
    """Score PREDICTIONS against one or more REFERENCES files.

    A data file serves as references as it is. All formats but DuReader's also give EM and F1.
    """
    scorer = Scorer(scorer_name, re.sub("[_-]", "", task.lower()), alpha, beta)
    predicted, wanted = read_predictions(predictions), read_references(*references)
    names = ", ".join(map(str, references))
    forms = [{one.form for one in side.values()} for side in (predicted, wanted)]
    if forms == [{"data"}, {"submission"}]:
        raise InputError(
            f"{predictions} is a data file and {names} holds predictions. "
            "Give the predictions first, then the references."
        )
    if "data" in forms[0] and "data" not in forms[1]:
        notice(f"{predictions} has documents and {names} has none. Are they the wrong way round?")
    before = read_predictions(baseline) if baseline else None
    for where, given in (("", predicted), (f" in {baseline}", before)):
        _warn(
            f"Questions without a prediction{where}, scored as unanswered",
            [key for key in wanted if given and key not in given and wanted[key].answers],
        )
    _warn(
        "Predictions whose id no reference has, ignored",
        [key for key in predicted if key not in wanted],
    )
    _warn(
        "Questions without reference answers, left out",
        [key for key in wanted if not wanted[key].answers],
    )
    if scorer.name != "plain":
        _warn(
            f"Predictions with a label other than {', '.join(VERDICTS)}",
            [key for key in predicted if set(predicted[key].labels) - {"", *VERDICTS}],
        )
    report = evaluate(predicted, wanted, scorer, before)
    sizes = [max(map(len, one.answers)) for one in wanted.values() if any(one.answers)]
    if (short := sum(size < 4 for size in sizes)) > _MANY_SHORT * len(sizes):
        notice(
            f"{short} of the {len(sizes)} answers have under 4 characters, and so no 4-gram. "
            "BLEU-4 says little about such answers, and can be near 0 even if all are right."
        )
    files = f"{predictions} against {names}" + (f"; gains over {baseline}" if baseline else "")
    table = _table(report, files, next(iter(wanted.values())).coqa)
    echo(json.dumps(report, ensure_ascii=False) if as_json else "\n".join(table))


def _warn(what: str, ids: Sequence[str]) -> None:
    if ids:
        notice(f"{what}: {len(ids)} ({', '.join(ids[:3])}{', ...' if ids[3:] else ''})")


def _table(report: Mapping[str, Any], files: str, coqa: bool) -> Iterator[str]:
    settings = [
        f"{name} {report[name]}" for name in ("scorer", "task", "alpha", "beta") if name in report
    ]
    if "em" in report:
        settings.append(f"EM and F1 as in {'CoQA' if coqa else 'CMRC 2018'}")
    yield f"{', '.join(settings)}; {files}; 95% bootstrap intervals in brackets"

    parts = {"all": report}
    for field in ("source", "type", "label"):
        if len(groups := report.get(f"by_{field}", {})) > 1:
            parts |= {f"{field} {name}": part for name, part in groups.items()}
    names = [name for name in _HEADINGS if name in report]
    rows = [["", "Count", *(_HEADINGS[name] for name in names)]]
    for title, part in parts.items():
        cells = [
            "{:.2f} [{:.1f}, {:.1f}]".format(part[name], *part["intervals"][name]) for name in names
        ]
        rows.append([title, str(part["count"]), *cells])
        if gains := part.get("differences"):
            shown = "{gain:+z.2f} [{low:+z.1f}, {high:+z.1f}] p={p_value:.3f}"
            rows.append(["  gain", "", *(shown.format(**gains[name]) for name in names)])
    yield from aligned(rows)
