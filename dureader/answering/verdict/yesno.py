"""The yes/no verdict: from what the evidence states, or failing that from what it implies."""

from collections.abc import Sequence
from dataclasses import asdict, astuple
from functools import cache
from pathlib import Path

import numpy as np

from dureader.answering.verdict.claim import Claim, parse_claim
from dureader.answering.verdict.cues import find_cues
from dureader.answering.verdict.stance import weigh
from dureader.extractors.candidates import Verdict
from dureader.records import VERDICTS
from dureader.storage import read_json
from dureader.text.clean import fold

WEIGHTS = Path(__file__).with_name("weights.json")
"""Each input's weight for each of `VERDICTS`. `python -m model.fast.verdict` fits them."""

_RANK_DECAY = 0.4  # Of each answer against the one before it.
_SHORT = 64  # Characters. A longer answer holds many cues by chance.


def judge(question: str, evidence: Sequence[str]) -> str:
    """The verdict, "Yes", "No" or "Depends", from answers given best first.

    "Yes" confirms the question as worded, so it means "cannot" for 不能吃吗. Long evidence that
    takes no side gives "Yes", the commonest verdict.
    """
    claim, texts = parse_claim(question), [fold(text) for text in evidence or [""]]
    supports = np.array([astuple(weigh(claim, text)) for text in texts])
    best, later = supports[0].max(), supports[1:].max(initial=0)
    if len(texts[0]) <= _SHORT and best < 1 and (best > 0 or later < 1) and not claim.negated:
        weights = _weights()
        scores = sum(weights[name] * value for name, value in inputs(claim, texts[0]).items())
        return VERDICTS[int(np.argmax(scores))]
    # A long answer gets no more say than a clear one.
    says = _RANK_DECAY ** np.arange(len(texts)) / supports.sum(axis=1).clip(min=1)
    return VERDICTS[int(np.argmax(says @ supports + (0.05, 0, 0)))]


def worded_verdict(question: str, evidence: Sequence[str], no_answer: float) -> Verdict:
    """The verdict, with the share of what the best evidence states that is on its side."""
    side = judge(question, evidence)
    support = astuple(weigh(parse_claim(question), fold(evidence[0])))
    return Verdict(side, (1 - no_answer) * support[VERDICTS.index(side)] / (sum(support) + 0.15))


def inputs(claim: Claim, text: str) -> dict[str, float]:
    stated = {side: min(value, 2.0) for side, value in asdict(weigh(claim, text)).items()}
    return {"bias": 1.0, **stated, **find_cues(claim, text)}


@cache
def _weights() -> dict[str, np.ndarray]:
    return {name: np.array(row) for name, row in read_json(WEIGHTS).items()}
