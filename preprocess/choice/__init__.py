"""Questions that are answered by picking a candidate: cloze and multiple choice."""

from pathlib import Path

from dureader.errors import InputError
from dureader.text.segment import Segmenter
from preprocess.choice.c3 import read_c3
from preprocess.choice.cloze import read_cloze
from preprocess.choice.question import ChoiceQuestion


def read_choice_questions(path: Path, segmenter: Segmenter = "rjieba") -> list[ChoiceQuestion]:
    """A .json file holds multiple-choice questions, and any other holds cloze questions."""
    if path.suffix.lower() == ".json":
        questions = read_c3(path, segmenter)
    else:
        questions = [cloze.question() for cloze in read_cloze(path)]
    if not questions:
        raise InputError(f"{path}: no questions")
    return questions
