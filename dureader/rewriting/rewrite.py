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

    def applied(self, question: str) -> str:
        return joined(question[: self.start], self.words, question[self.end :])


def joined(*parts: str) -> str:
    """With a space only where two Latin words or numbers would run together."""
    kept = [part for part in map(str.strip, parts) if part]
    edges = (a[-1] + b[0] for a, b in pairwise(kept))
    gaps = [" " * (edge.isascii() and edge.isalnum()) for edge in edges]
    return "".join(part + gap for part, gap in zip(kept, [*gaps, ""], strict=False))
