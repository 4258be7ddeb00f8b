"""The trivial baseline for cloze: the candidate that the passage holds most often."""

from model.networks.choosing import ChoiceRule


class MostFrequent(ChoiceRule):
    cloze_only = True

    def scores(
        self, question: list[str], passage: list[str], candidates: list[list[str]]
    ) -> list[float]:
        return [passage.count(word) for (word,) in candidates]
