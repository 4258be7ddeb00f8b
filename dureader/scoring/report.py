"""A system's figures, whole and broken down."""

from collections.abc import Mapping, Sequence
from typing import Any

from dureader.errors import InputError
from dureader.scoring.answers import LABELS, AnswerSet
from dureader.scoring.rouge import require_list
from dureader.scoring.scorer import Scorer
from dureader.scoring.tally import Tally, compare
from dureader.scoring.tasks import with_label


def score_answers(
    predictions: Sequence[str], references: Sequence[Sequence[str]], squad: bool, coqa: bool = False
) -> dict[str, float]:
    """Score lists of strings with the plain scorer.

    Args:
        predictions: One answer for each question.
        references: The reference answers for each question.
        squad: Add CMRC 2018's `em` and `f1`.
        coqa: Add CoQA's instead.

    Returns:
        Those, `rouge_l` and `bleu_4`, from 0 to 100, and the `count` of questions with references.

    Example:
        >>> score_answers(["北京"], [["北海"]], squad=True)["f1"]
        50.0
    """
    predicted, wanted = {}, {}
    for number, (prediction, group) in enumerate(zip(predictions, references, strict=True)):
        require_list(group)
        predicted[str(number)] = AnswerSet((prediction,))
        wanted[str(number)] = AnswerSet(tuple(group), squad=squad, coqa=coqa)
    tally = Scorer().tally(predicted, wanted)
    figures = tally.figures()
    names = ("rouge_l", "bleu_4", "em", "f1") if squad or coqa else ("rouge_l", "bleu_4")
    return {name: figures.get(name, 0.0) for name in names} | {"count": tally.count}


def evaluate(
    predictions: Mapping[str, AnswerSet],
    references: Mapping[str, AnswerSet],
    scorer: Scorer = Scorer(),  # noqa: B008 (frozen)
    baseline: Mapping[str, AnswerSet] | None = None,
) -> dict[str, Any]:
    """Score predictions, overall and by source and question type, with 95% intervals.

    Args:
        predictions: From `read_predictions`. A missing one scores as an empty answer.
        references: From `read_references`.
        scorer: Which official scorer to follow. By default, the plain one.
        baseline: Other predictions. Each part then has `differences`: every figure's `gain` over
            the baseline's, with the `low`, `high` and `p_value` of a paired bootstrap.

    Returns:
        What `dureader evaluate --json` prints. Figures run from 0 to 100.

    Example:
        >>> evaluate(predictions, references, Scorer("2019"))["by_type"]["ENTITY"]["rouge_l"]
    """
    systems = [predictions] if baseline is None else [predictions, baseline]
    tally, *others = tallies = [scorer.tally(one, references) for one in systems]
    if others and others[0].ids != tally.ids:
        raise InputError(f"the task '{scorer.task}' scores other questions for each of the two")
    if not tally.count:
        needs = " and 'yesno_answers'" if scorer.task in ("yesno", "all") else ""
        raise InputError(
            f"the task '{scorer.task}' has nothing to score: "
            f"no reference of its 'question_type' has 'answers'{needs}"
        )
    report = _summary(*tallies) | {"scorer": scorer.name, "task": scorer.task}
    if scorer.name != "plain":
        report |= {"alpha": scorer.alpha, "beta": scorer.beta}
    for field in ("source", "type"):
        groups = [getattr(references[key], field) for key in tally.ids]
        parts = {
            name: [one.select([own == name for own in groups]) for one in tallies]
            for name in sorted(set(groups))
        }
        report[f"by_{field}"] = _summaries(parts)
    if scorer.task == "yesno":
        parts = {}
        for label in LABELS:
            labelled = {key: with_label(references[key], label) for key in tally.ids}
            parts[label] = [scorer.tally(one, labelled) for one in systems]
        report["by_label"] = _summaries(parts)
    return report


def _summaries(parts: Mapping[str, Sequence[Tally]]) -> dict[str, dict[str, Any]]:
    return {name: _summary(*part) for name, part in parts.items() if part[0].count}


def _summary(tally: Tally, baseline: Tally | None = None) -> dict[str, Any]:
    summary = {**tally.figures(), "count": tally.count, "intervals": tally.intervals()}
    if baseline:
        summary["differences"] = {k: one._asdict() for k, one in compare(baseline, tally).items()}
    return summary
