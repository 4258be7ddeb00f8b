"""The verdict on a yes/no question, from the network's logits and the wording of the evidence."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dureader.answering.candidates import Candidate
from dureader.answering.verdict.claim import parse_claim
from dureader.answering.verdict.cues import find_cues
from dureader.answering.verdict.focus import Focus
from dureader.logistic import Head, logit, softmax
from dureader.query.parse import Query
from dureader.records import VERDICTS
from dureader.text.clean import display, fold
from dureader.text.sentences import sentences

_MAX_CHARACTERS = 1000
_TICKED = re.compile(r"[☑☒■√✓✔]\s?([^\s□☐☑☒■√✓✔]{1,8})")
_OF_PASSAGE = ("relevance", "answerable", "meaning", "lacks_any", "look_alike", "letters")


class Verdict(NamedTuple):
    side: str
    """One of `VERDICTS`. "Yes" confirms the question as worded: for 不能吃吗 it means "cannot"."""
    score: float
    """The probability that it is right."""


def judge(heads: Mapping[str, Head], query: Query, evidence: Candidate) -> Verdict:
    features = verdict_features(query, evidence)
    verdicts = (Verdict(side, heads[side].chance(features)) for side in VERDICTS)
    return max(verdicts, key=lambda one: one.score)


def verdict_features(query: Query, evidence: Candidate) -> dict[str, float]:
    """Those of the network and of its passage are 0 where a model has none."""
    claim, text = parse_claim(query.text), fold(_in_sentences(evidence)[:_MAX_CHARACTERS])
    headings = fold(" ".join([evidence.document.title or "", *evidence.section]))
    focus = Focus(claim, text, headings)
    logits = evidence.evidence.reading.verdict if evidence.evidence else np.zeros(4)
    network = logit(softmax(logits)) * logits.any()
    ticked = _TICKED.findall(text)
    is_denied = bool(ticked) and bool(re.match("[否不无未没]", ticked[0]))
    cues = find_cues(focus) | {"ticked": (len(ticked) == 1) * (-1.0 if is_denied else 1.0)}
    sign = -1 if claim.negated else 1
    return {
        **{
            f"network_{side}": value
            for side, value in zip((*VERDICTS, "none"), network, strict=True)
        },
        **{name: evidence.features.get(name, 0.0) for name in _OF_PASSAGE},
        **{name: sign * value for name, value in cues.items()},
        **focus.support(),
        "negated": claim.negated,
    }


def _in_sentences(one: Candidate) -> str:
    """Whole sentences, as a span may leave out its own 不."""
    text = one.document.text
    touched = [(a, b) for a, b in sentences(text, *one.context) if a < one.end and one.start < b]
    return display(text[touched[0][0] : touched[-1][1]] if touched else one.text)
