"""What a model read for a question, and how it spread its belief over the passages."""

from collections.abc import Sequence

from dureader.answering.candidates import Candidate
from dureader.answering.evidence import Evidence
from dureader.records import Considered, Explanation, PassageTrace, Result


def shares_of(candidates: Sequence[Candidate]) -> dict[Evidence, float]:
    """Each passage's share of the belief, by its best candidate. The largest comes first."""
    best: dict[Evidence, float] = {}
    for one in sorted(candidates, key=lambda one: -one.score):
        if one.evidence:
            best.setdefault(one.evidence, max(one.score, 1e-12))
    total = sum(best.values())
    return {evidence: score / total for evidence, score in best.items()}


def explain(
    result: Result, chosen: Sequence[Candidate], candidates: Sequence[Candidate], documents: int
) -> Explanation:
    """Of a full model, from all its scored candidates and the `chosen` ones."""
    shares = shares_of(candidates)
    considered = [
        Considered(
            one.passage.number, one.passage.start, one.passage.end, one.passage.section, share
        )
        for one, share in shares.items()
    ]
    words = next(iter(shares)).reading.question_words if shares else []
    traces = [_trace(one, share) for one, share in shares.items()]
    return explanation(result, chosen, considered, words, traces, documents)


def explanation(
    result: Result,
    chosen: Sequence[Candidate],
    considered: list[Considered],
    question_words: list[str],
    traces: list[PassageTrace],
    documents: int,
) -> Explanation:
    """Puts the first answer's passage first, and adds up each of the `documents`' shares."""
    shares = [0.0] * documents
    for one in traces:
        shares[one.document] += (sum(one.start_probabilities) + sum(one.end_probabilities)) / 2
    for place in () if traces else considered:
        shares[place.document] += place.score
    if not chosen:
        return Explanation(result, question_words, shares, traces, considered)
    best = chosen[0]
    first, last = best.context
    own = (p for p in considered if p.document == best.number and p.start < last and p.end > first)
    # A run of sentences may lie in text that the network did not read.
    home = next(own, Considered(best.number, first, last, best.section, 0.0))
    considered = [home, *(one for one in considered if one is not home)]
    return Explanation(result, question_words, shares, traces, considered, best.method)


def _trace(evidence: Evidence, share: float) -> PassageTrace:
    return PassageTrace(
        evidence.passage.number,
        [(start, end) for start, end in evidence.offsets.tolist()],
        (share * evidence.starts).tolist(),
        (share * evidence.ends).tolist(),
        evidence.reading.attention[evidence.tokens].tolist(),
    )
