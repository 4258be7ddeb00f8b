"""How right a model is on the trials, and how true its scores are."""

import zlib
from collections.abc import Iterator, Sequence

from scipy.stats import mannwhitneyu

from dureader.checking import calibration_error
from dureader.data.predictions import punctuated
from dureader.scoring import AnswerSet, Scorer
from model.recipes.scorer.fit import Judged, Marked, fit_scorer, judged

_FOLDS = 4


def cross_validate(marked: Sequence[Marked], wording_alone: bool) -> list[Judged]:
    """Each trial is judged by a scorer that was fitted on other collections and documents."""
    folds = [zlib.crc32(one.trial.group.encode()) % _FOLDS for one in marked]
    results = []
    for fold in set(folds):
        others = [one for one, own in zip(marked, folds, strict=True) if own != fold]
        scorer = fit_scorer(others, wording_alone)
        results += [judged(scorer, m) for m, own in zip(marked, folds, strict=True) if own == fold]
    return results


def describe(results: Sequence[Judged]) -> Iterator[str]:
    """A line for each set, and for each kind of blind question."""
    for source in sorted({one.marked.trial.source for one in results}):
        own = [one for one in results if one.marked.trial.source == source]
        yield f"{source}: {figures(own)}"
        for kind in sorted({one.marked.trial.asked.kind for one in own if source == "blind"}):
            yield f"  {kind}: {figures([o for o in own if o.marked.trial.asked.kind == kind])}"


def figures(results: Sequence[Judged]) -> str:
    shown = [one for one in results if not one.result.abstains]
    can, cannot = ([o for o in results if o.marked.trial.is_answerable == a] for a in (True, False))
    polar = [one for one in results if one.marked.trial.asked.verdict]
    given = [one for one in results if one.result.yesno and not one.marked.trial.references]
    agreed = sum(one.result.yesno == one.marked.trial.asked.verdict for one in given)
    right = sum(one.right for one in shown)
    shares = {
        "right": (right, len(can)),
        "first": (sum(one.right for one in can), len(can)),
        "of shown": (right, len(shown)),
        "refused": (sum(one.result.abstains for one in cannot), len(cannot)),
        "verdicts": (sum(bool(one.result.yesno) for one in polar), len(polar)),
        "verdicts right": (agreed, len(given)),
    }
    parts = [f"{name} {part / all_:.1%} of {all_}" for name, (part, all_) in shares.items() if all_]
    if scored := [(one.first.score, one.right) for one in results if one.first]:
        parts.append(f"calibration error {calibration_error(*zip(*scored, strict=True)):.3f}")
    if can and cannot:
        low, high = ([one.result.no_answer for one in side] for side in (can, cannot))
        parts.append(f"AUC {mannwhitneyu(high, low).statistic / len(low) / len(high):.3f}")
    return ", ".join(parts)


def rouge(results: Sequence[Judged]) -> str:
    """DuReader's figures, for trials over web pages."""
    texts = ("".join(a.display_text for a in one.result.answers[:1]) for one in results)
    predicted = {str(n): AnswerSet((punctuated(text),)) for n, text in enumerate(texts)}
    wanted = {str(n): AnswerSet(one.marked.trial.references) for n, one in enumerate(results)}
    tally = Scorer().tally(predicted, wanted)
    scores, (low, high) = tally.figures(), tally.intervals()["rouge_l"]
    return (
        f"ROUGE-L {scores['rouge_l']:.1f} ({low:.1f} to {high:.1f}), "
        f"BLEU-4 {scores['bleu_4']:.1f}, {tally.count} questions"
    )
