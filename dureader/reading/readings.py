"""A model's reading of one passage."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

Row = tuple[str, Sequence[tuple[str, int | None]]]
"""A passage's path and its pieces: each a text with its offset, or with None if it only labels."""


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
    attention: np.ndarray = field(repr=False)
    """[T, Q], for display alone: each token's weights over `question_words`."""
    states: np.ndarray | None = field(default=None, repr=False)
    """[T, H]: an encoder's last states."""
    screen: float = 0.0
    """The relevance as an encoder's lower layers judge it; 0 from a model without that head."""


class Network(Protocol):
    """The encoder or the paper's network, as the pipeline sees it."""

    def read(
        self, question: str, rows: Sequence[Row], keep: int | None
    ) -> Sequence[Reading | None]:
        """A reading for the `keep` most promising rows, or for all, and None for the others."""
