"""The trivial baseline for multiple choice: a random candidate, drawn from the question's text."""

import random

from model.networks.choosing import ChoiceRule


class RandomChoice(ChoiceRule):
    def scores(
        self, question: list[str], passage: list[str], candidates: list[list[str]]
    ) -> list[float]:
        generator = random.Random(ascii(question + passage))
        return [generator.random() for _ in candidates]
