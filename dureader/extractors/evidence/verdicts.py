"""An encoder's verdict, weighed with the one that the evidence's wording gives."""

import numpy as np

from dureader.extractors.candidates import Verdict
from dureader.extractors.heads import Head, Signals, logit, softmax
from dureader.records import VERDICTS

OUTCOMES = (*VERDICTS, None)
"""None: the passage does not settle the question, or is the wrong one."""


def outcome_signals(logits: np.ndarray, passage: Signals, worded: Verdict) -> dict[str, np.ndarray]:
    """For each of `OUTCOMES`, from the encoder's logits and the signals of its passage."""
    read = np.log(softmax(logits) + 1e-3)
    yes, _, depends, unsettled = np.eye(len(OUTCOMES))
    stated = np.array([side == worded.side for side in OUTCOMES], float)
    return {
        "read": read,
        "worded": stated,
        "worded_surely": stated * np.clip(logit(worded.score), 0, 4),
        "yes": yes,
        "depends": depends,
        "unsettled": unsettled,
        **{
            f"unsettled_{name}": unsettled * passage[name]
            for name in ("answerable", "share", "evidence_rare_words")
        },
    }


def weigh_verdict(head: Head, logits: np.ndarray, passage: Signals, worded: Verdict) -> Verdict:
    chances = softmax(head(outcome_signals(logits, passage, worded)))[: len(VERDICTS)]
    return Verdict(VERDICTS[int(chances.argmax())], float(chances.max()))
