"""The verdict on a yes/no question, from the network's logits and the wording of the evidence."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dureader.answering.candidates import Candidate
from dureader.answering.coverage import Coverage
from dureader.answering.verdict.claim import Claim, parse_claim
from dureader.answering.verdict.cues import find_cues
from dureader.answering.verdict.focus import Focus
from dureader.answering.verdict.lexicon import NEGATION
from dureader.logistic import Head, logit, softmax
from dureader.query.parse import Query
from dureader.records import VERDICTS
from dureader.text.clean import display, fold
from dureader.text.sentences import sentences

_SIDES = tuple(f"network_{side}" for side in (*VERDICTS, "none"))
_OF_PASSAGE = ("relevance", "answerable")
OF_READING = (*_SIDES, *_OF_PASSAGE)
"""The features that come from a reading of the passage. They are 0 where a model gives none."""
_GAPS = ("meaning", "lacks_any", "look_alike", "swapped", "letters")
_MAX_CHARACTERS = 1000
_TICKED = re.compile(r"[☑☒■√✓✔]\s?([^\s□☐☑☒■√✓✔]{1,8})")
_EXCEPTION = re.compile(
    r"除了?(?P<one>[^,;。]{1,20}?)[以之]?外,?(?P<rule>[^;。]+)"
    r"|(?P<first>[^;。]+)[,(]但?(?P<other>[^,;。(]{1,20})除外"
)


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
    """A ticked box or an exception says more than the wording and the network, so it mutes them."""
    claim, text = parse_claim(query.text), fold(_in_sentences(evidence)[:_MAX_CHARACTERS])
    whole = fold(" ".join([evidence.document.title or "", *evidence.section, text]))
    gaps = Coverage(query, [whole]).gaps(whole)
    logits = evidence.evidence.reading.verdict if evidence.evidence else np.zeros(4)
    network = dict(zip(_SIDES, logit(softmax(logits)) * logits.any(), strict=True))
    stated, sign = _ticked(claim, text) or _excepted(claim, text), -1 if claim.negated else 1
    leanings = network | {name: sign * cue for name, cue in find_cues(Focus(claim, text)).items()}
    return {
        **{name: evidence.features.get(name, 0.0) for name in _OF_PASSAGE},
        **{name: gaps[name] for name in _GAPS},
        **{name: value * (not stated) for name, value in leanings.items()},
        "stated": sign * stated,
        "negated": claim.negated,
    }


def _ticked(claim: Claim, text: str) -> int:
    """1 if the one ticked box on the claim's line says yes, -1 if it says no, and else 0."""
    lines = [text[start:end] for start, end in sentences(text)]
    line = max(lines, key=lambda one: sum(letter in one for letter in claim.whole), default="")
    if len(ticked := _TICKED.findall(line)) != 1:
        return 0
    return -1 if re.match("[否不无未没]", ticked[0]) else 1


def _excepted(claim: Claim, text: str) -> int:
    """1 or -1 if a rule with an exception speaks of the claim's predicate, and else 0.

    The rule holds unless the claim names the exception.
    """
    for found in _EXCEPTION.finditer(text):
        rule, excepted = found["rule"] or found["first"], found["one"] or found["other"]
        if any(word in rule for word in claim.predicate):
            names = re.split("[、和与及或]", excepted)
            is_named = any(name and name.strip(" 的") in claim.whole for name in names)
            return 1 if is_named == bool(NEGATION.search(rule)) else -1
    return 0


def _in_sentences(one: Candidate) -> str:
    """Whole sentences, as a span may leave out its own 不."""
    text = one.document.text
    touched = [(a, b) for a, b in sentences(text, *one.context) if a < one.end and one.start < b]
    return display(text[touched[0][0] : touched[-1][1]] if touched else one.text)
