"""The yes/no verdict from the wording of the evidence, and the chance that it is right."""

from collections.abc import Mapping, Sequence
from functools import cache

from dureader.answering.verdict.claim import parse_claim
from dureader.answering.verdict.cues import find_cues
from dureader.answering.verdict.focus import Focus
from dureader.extractors.candidates import Verdict
from dureader.extractors.heads import Head, load_heads, logit
from dureader.reading.saved import FAST
from dureader.text.clean import fold

HEADS = FAST.with_name("verdict.json")
"""`python -m model.fast.verdict` fits them. Every model without a head of its own shares them."""

SURE_WORDING = 0.85
"""A verdict that is less likely than this is withheld."""

_MAX_CHARACTERS = 1000
_STATED = ("yes", "no", "depends")
_DOUBTS = (
    *("words_lacking_near", "last_word_lacking_near", "nouns_lacking_anywhere"),
    *("subject_lacking_anywhere", "names_lacking_anywhere", "absent_words", "swapped"),
    *("clause_asked", "rival_clause", "clauses", "exception", "negative_claim", "negated"),
    *("amount", "amount_same", "depends"),
)
_OPPOSITE = {"Yes": "No", "No": "Yes"}

Heads = Mapping[str, Head]


def worded_verdict(question: str, evidence: Sequence[str], headings: str = "") -> Verdict:
    """From answers given best first. A later one decides only if it alone states a side.

    "Yes" confirms the question as worded, so it means "cannot" for 不能吃吗.
    """
    best, *others = (verdict_signals(question, text, headings) for text in evidence or [""])
    if not any(best[side] for side in _STATED):
        best = next((one for one in others if max(one[side] for side in _STATED) >= 1), best)
    side, signs = likeliest(best, fitted_heads())
    return Verdict(side, fitted_heads()["right"].chance(signs))


def verdict_signals(question: str, text: str, headings: str = "") -> dict[str, float]:
    claim = parse_claim(question)
    focus = Focus(claim, fold(text[:_MAX_CHARACTERS]), fold(headings))
    return find_cues(focus) | focus.support() | {"negated": float(claim.negated)}


def likeliest(signals: dict[str, float], heads: Heads) -> tuple[str, dict[str, float]]:
    """The side, and the signals by which the head `right` tells whether to trust it."""
    depends, yes = (heads[name].chance(signals) for name in ("depends", "yes"))
    chances = {"Yes": (1 - depends) * yes, "No": (1 - depends) * (1 - yes), "Depends": depends}
    side = max(chances, key=chances.__getitem__)
    sign = {"Yes": 1, "No": -1}.get(side, 0)
    backing = {
        "supported": 1.0,
        "belief": min(float(logit(chances[side])), 3.0),
        "text_agrees": sign * (signals["yes"] - signals["no"]),
        "clause_agrees": sign * (signals["clause_affirms"] - signals["clause_denies"]),
        "literal_agrees": sign * signals["literal"],
        "literal_alone": max(sign * signals["literal"], 0) * (1 - signals["rival_clause"] ** 2),
        "denial_agrees": -sign * signals["denial_of_claim"],
        "reply_agrees": sign * signals["reply"],
        "amount_agrees": sign * (signals["amount_within"] - signals["amount_beyond"]),
    }
    # Wording is no reason to be sure if it is about something else, or has an exception.
    supported = not (signals["swapped"] or signals["exception"])
    signs = {name: signals[name] for name in _DOUBTS} | {"for_yes": float(side == "Yes")}
    signs |= {name: value * supported for name, value in backing.items()}
    return _OPPOSITE.get(side, side) if signals["negated"] else side, signs


@cache
def fitted_heads() -> Heads:
    return load_heads(HEADS)
