"""A model's reading of one passage."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Reading:
    """What a model makes of one passage of T tokens. Every figure is a logit."""

    offsets: np.ndarray
    """[T, 2]: each token's characters in the document, or -1 if it only labels the rest."""
    start: np.ndarray
    end: np.ndarray
    """[T]. Each forms a softmax with its null, over the tokens that have offsets."""
    null_start: float
    null_end: float
    """No span answers: the passage has no answer, or only a long one or a verdict."""
    inside: np.ndarray
    """[T]: the token belongs to the sentences of the long answer."""
    relevance: float
    """Ranks the passages of one question."""
    answerable: float
    """This passage answers the question."""
    verdict: np.ndarray
    """[4], in the order of `VERDICTS` and then for taking no side."""
    question_words: list[str]
    attend: Callable[[], np.ndarray] = field(repr=False)
    states: np.ndarray | None = field(default=None, repr=False)
    """[T, H]: an encoder's last states."""
    screen: float = 0.0
    """The relevance as an encoder's lower layers judge it; 0 from a model without that head."""

    @property
    def attention(self) -> np.ndarray:
        """[T, Q], for display alone: each token's weights over `question_words`."""
        return self.attend()
