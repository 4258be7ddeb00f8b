"""Character-level ROUGE-L, with the competitions' bonuses."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

RECALL_WEIGHT = 1.2**2


def squeeze(text: str) -> str:
    """The text without whitespace. Each code point that remains is one token."""
    return "".join(text.split())


def require_list(references: Sequence[str]) -> None:
    """A bare string would be scored, silently, as one reference a character."""
    if isinstance(references, str):
        raise TypeError("references must be a list of strings, not one string")


def rouge_l(prediction: str, references: Sequence[str]) -> float:
    """One question's character-level ROUGE-L under the plain scorer, from 0 to 1.

    Args:
        prediction: The predicted answer. Whitespace is ignored.
        references: The reference answers. Precision and recall each use the best one.

    Example:
        >>> rouge_l("北京", ["北海", "上海"])
        0.5
    """
    require_list(references)
    return plain_rouge_l(squeeze(prediction), [squeeze(text) for text in references])


def plain_rouge_l(prediction: str, references: Sequence[str]) -> float:
    """ROUGE-L of texts without whitespace. As officially, two empty texts score 1."""
    if not prediction:
        return float("" in references)
    return bonus_rouge_l(prediction, references, [0.0] * len(references), 0.0)


def bonus_rouge_l(
    prediction: str, references: Sequence[str], label_weights: Sequence[float], entity_bonus: float
) -> float:
    """The competitions' ROUGE-L of texts without whitespace.

    A reference's bonus is its label weight times its common length, plus `entity_bonus`. Precision
    and recall each take their own best reference.
    """
    precision = recall = 0.0
    for reference, weight in zip(references, label_weights, strict=True):
        common = LCSseq.similarity(prediction, reference)
        bonus = weight * common + entity_bonus
        if common + bonus:
            precision = max(precision, (common + bonus) / (len(prediction) + bonus))
            recall = max(recall, (common + bonus) / (len(reference) + bonus))
    if not precision:
        return 0.0
    return (1 + RECALL_WEIGHT) * precision * recall / (recall + RECALL_WEIGHT * precision)
