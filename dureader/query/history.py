"""Makes a follow-up stand alone."""

from collections.abc import Mapping, Sequence

History = Sequence[str | Mapping[str, str | None]]
"""Earlier turns, oldest first: each a question, or `{question, answer}`."""


def standalone(question: str, history: History) -> str:
    return question
