"""The record that cloze and multiple-choice questions share."""

from dataclasses import dataclass, replace

BLANK = "xxxxx"
"""The gap in a cloze question, in lower case. Files write it in capitals."""


@dataclass(frozen=True)
class ChoiceQuestion:
    """Texts are lists of folded words. The answer must not reach a reader."""

    passage: list[str]
    question: list[str]
    candidates: list[list[str]]
    answer: list[str]
    """The right answer, which a cloze question's candidates may lack."""
    cloze: bool

    @property
    def label(self) -> int | None:
        return self.candidates.index(self.answer) if self.answer in self.candidates else None

    def shortened(self, passage_words: int, question_words: int) -> "ChoiceQuestion":
        """Cut the texts to these lengths, and drop cloze candidates that are cut out."""
        passage = _around_blank(self.passage, passage_words)
        kept = set(passage)
        return replace(
            self,
            passage=passage,
            question=_around_blank(self.question, question_words),
            candidates=[one for one in self.candidates if not self.cloze or one[0] in kept],
        )


def _around_blank(words: list[str], limit: int) -> list[str]:
    """At most `limit` words, centred on the blank, or without one from the start."""
    centre = words.index(BLANK) if BLANK in words else 0
    start = max(0, min(centre - limit // 2, len(words) - limit))
    return words[start : start + limit]
