"""Scores a dev set through the code that serves, each process taking its share."""

from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from tqdm import tqdm

from dureader.console import notice
from dureader.data.predictions import best_text
from dureader.data.questions import read_questions
from dureader.predicting import predict
from dureader.reader import Reader
from dureader.scoring import score_answers
from model.training.parallel import Group


def score_dev(reader: Reader, files: Sequence[Path], group: Group, loss: float) -> dict[str, float]:
    """Every question with a reference is scored. `loss` is this process's part of the mean."""
    share = islice(chain.from_iterable(map(read_questions, files)), group.rank, None, group.size)
    answered = [
        (best_text(question, result), question.answers, question.squad, question.turn)
        for question, result in tqdm(
            predict(reader, share), "Scoring", leave=False, disable=group.rank or None
        )
    ]
    losses, shares = zip(*group.gather((loss, answered)), strict=True)
    texts, references, squad, turns = zip(*chain.from_iterable(shares), strict=True)
    if not any(references):
        if group.rank == 0:
            notice("No dev question has 'answers', so nothing is scored.")
        return {}
    return {"dev_loss": sum(losses), **score_answers(texts, references, all(squad), all(turns))}
