"""Marks each head on held examples, apart from the pipeline that will stand on it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from model.encoder.batches import EncodedPassage
from model.encoder.examples import NO_SIDE, NO_SPAN, VERDICTS

Outputs = Sequence[Sequence[np.ndarray]]
"""For each of an example's rows, the logits of its tokens [L, 3] and of the row [6]."""
_MAX_SPAN = 60


def mark(examples: Iterable[tuple[Sequence[EncodedPassage], Outputs]]) -> dict[str, float]:
    """Percentages, each over the examples that have its label.

    `first`: a right row ranks first. `span_f1` and `inside_f1`: token F1 in a right row.
    `refusal_auc`: the first row's `answerable` is higher where that row is right than where no row
    is. `verdict`: the side is right, in a right row; `sure_verdict`: the same for the surer half.
    """
    found: dict[str, list[float]] = defaultdict(list)
    answered, refused, verdicts, count = [], [], [], 0
    for rows, outputs in examples:
        count += 1
        top = int(np.argmax([row[0] for _, row in outputs]))
        right = next((i for i, row in enumerate(rows) if row.right), None)
        if right is None:
            refused.append(outputs[top][1][1])
            continue
        if rows[top].right:
            answered.append(outputs[top][1][1])
        if not all(row.right for row in rows):
            found["first"].append(rows[top].right)
        row, (tokens, logits) = rows[right], outputs[right][:2]
        if row.span != NO_SPAN:
            found["span_f1"].append(_f1(_best_span(row, tokens), _between(row, *row.span)))
        if row.inside.any():
            found["inside_f1"].append(_f1(row.text & (tokens[:, 2] > 0), row.inside))
        if row.weights[3] and VERDICTS[row.verdict] != NO_SIDE:
            chances = np.exp(logits[2:] - np.logaddexp.reduce(logits[2:]))[:3]
            verdicts.append((chances.max(), chances.argmax() == row.verdict))
    if answered and refused:
        found["refusal_auc"] = [np.greater.outer(answered, refused).mean()]
    if verdicts:
        found["verdict"] = [right for _, right in sorted(verdicts, reverse=True)]
        found["sure_verdict"] = found["verdict"][: (len(verdicts) + 1) // 2]
    return {"count": count, **{name: 100 * float(np.mean(v)) for name, v in found.items()}}


def _best_span(row: EncodedPassage, tokens: np.ndarray) -> np.ndarray:
    start, end = (np.where(row.text, tokens[:, i], -np.inf) for i in (0, 1))
    legal = np.tril(np.triu(np.ones((len(start), len(end)), bool)), _MAX_SPAN)
    best = np.where(legal, np.add.outer(start, end), -np.inf).argmax()
    return _between(row, *divmod(int(best), len(end)))


def _between(row: EncodedPassage, first: int, last: int) -> np.ndarray:
    places = np.arange(len(row.ids))
    return (places >= first) & (places <= last)


def _f1(found: np.ndarray, wanted: np.ndarray) -> float:
    return 2 * (found & wanted).sum() / (found.sum() + wanted.sum())
