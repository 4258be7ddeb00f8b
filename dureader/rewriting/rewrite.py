"""A change to a question's wording, as each kind of rewriting proposes it."""

from itertools import pairwise
from typing import NamedTuple


class Rewrite(NamedTuple):
    start: int
    end: int
    words: str
    """They take the place of the question from `start` up to `end`."""
    is_sure: bool
    """Whether the new wording is to be tried before the old, and not only if that is refused."""
    is_equivalent: bool = True
    """Whether the words say what they replace. A band does not: it only holds the user's number."""

    def applied(self, question: str) -> str:
        return joined(question[: self.start], self.words, question[self.end :])

    def shown(self, question: str) -> str:
        """As `applied`, but still true of the user: 30岁（26至45岁）."""
        if self.is_equivalent:
            return self.applied(question)
        return f"{question[: self.end]}（{self.words}）{question[self.end :]}"


def joined(*parts: str) -> str:
    """With a space only where two Latin words or numbers would run together."""
    kept = [part for part in map(str.strip, parts) if part]
    edges = (a[-1] + b[0] for a, b in pairwise(kept))
    gaps = [" " * (edge.isascii() and edge.isalnum()) for edge in edges]
    return "".join(part + gap for part, gap in zip(kept, [*gaps, ""], strict=False))
