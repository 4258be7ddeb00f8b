"""The lines in which the built-in models' figures are printed."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import mannwhitneyu

from dureader.data.predictions import best_text
from dureader.records import Question, Result
from dureader.scoring import AnswerSet, Scorer, rouge_l, score_answers
from model.fast.wikipedia import unanswerable

Answered = list[tuple[Question, Result]]


def rouge(answered: Answered) -> str:
    predicted = {str(i): AnswerSet((best_text(*pair),)) for i, pair in enumerate(answered)}
    wanted = {str(i): AnswerSet(question.answers) for i, (question, _) in enumerate(answered)}
    tally = Scorer().tally(predicted, wanted)
    figures, (low, high) = tally.figures(), tally.intervals()["rouge_l"]
    return (
        f"ROUGE-L {figures['rouge_l']:.1f} ({low:.1f} to {high:.1f}), "
        f"BLEU-4 {figures['bleu_4']:.1f}, {tally.count} questions"
    )


def f1(answered: Answered) -> str:
    texts = [best_text(*pair) for pair in answered]
    scores = score_answers(texts, [question.answers for question, _ in answered], squad=True)
    return f"F1 {scores['f1']:.1f}, EM {scores['em']:.1f}, {scores['count']} questions"


def quintiles(answered: Answered) -> str:
    pairs = sorted(
        (result.answers[0].score, rouge_l(best_text(question, result), question.answers))
        for question, result in answered
        if result.answers
    )
    means = (part.mean(axis=0) for part in np.array_split(np.array(pairs), 5))
    return ", ".join(f"{100 * rouge:.1f} (score {score:.2f})" for score, rouge in means)


def absence(own: Answered, wrong: Answered) -> str:
    low, high = ([result.no_answer for _, result in one] for one in (own, wrong))
    auc = mannwhitneyu(high, low).statistic / (len(low) * len(high))
    needless, right = (np.mean([result.abstains for _, result in one]) for one in (own, wrong))
    return (
        f"AUC {auc:.3f}; abstains on {right:.1%} of {len(high)}, "
        f"and on {needless:.1%} of {len(low)} that have an answer"
    )


def swapped(questions: Sequence[Question]) -> list[Question]:
    others = [*questions[1:], questions[0]]
    return [
        unanswerable(one, other.documents)
        for one, other in zip(questions, others, strict=True)
        if one.documents != other.documents
    ]


def by_type(answered: Answered) -> Iterator[str]:
    for kind in sorted({str(question.type) for question, _ in answered}):
        yield f"  {kind}: {rouge([pair for pair in answered if str(pair[0].type) == kind])}"
