"""Rewrites a follow-up so that it stands alone, or leaves it if the topic has changed."""

from collections.abc import Sequence
from functools import cache

from dureader.logistic import load_heads
from dureader.query.history import Turn
from dureader.query.parse import parse_query
from dureader.reading.saved import FAST
from dureader.retrieval.codes import with_codes
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage
from dureader.rewriting.followups.step import Heads, Search, Step
from dureader.rewriting.followups.wording import Wording

HEADS = FAST.with_name("followups.json")
"""They need no network, so every model shares them."""
RECALLED = 8
"""So many of the latest turns are read."""

_PASSAGES = 6
_LONGEST_TURN, _LONGEST_ANSWER, _SHORT_TURN = 120, 30, 16


def standalone(question: str, history: Sequence[Turn], search: Search, heads: Heads) -> list[str]:
    """One or two ways to read a turn after those before it, the likelier first."""
    step = last_step(question, history, search, heads)
    return step.readings(heads) if step else [question]


def last_step(question: str, history: Sequence[Turn], search: Search, heads: Heads) -> Step | None:
    """The question after its earlier turns, which are resolved first. None if it needs none."""
    earlier: list[Wording] = []
    answer = ""
    for turn in history[-RECALLED:]:
        wording = Wording(turn.question[:_LONGEST_TURN])
        # What a fragment replaces is no longer the subject.
        kept = earlier[1:] if wording.fragment and wording.must_lean else earlier
        # A longer turn is spared the searches: what it left out is still in the turns before it.
        if earlier and wording.words and (len(wording.text) <= _SHORT_TURN or wording.fragment):
            wording = Wording(
                Step(wording, earlier, answer, search).readings(heads)[0][:_LONGEST_TURN]
            )
        if wording.words:
            earlier = [wording, *kept]
            answer = turn.answer.strip() if len(turn.answer) <= _LONGEST_ANSWER else ""
    last = Wording(question)
    if len(question) > _LONGEST_TURN or not (earlier and last.words):
        return None
    return Step(last, earlier, answer, search)


def searcher(collection: Index) -> Search:
    @cache
    def search(text: str) -> list[Passage]:
        query = parse_query(text)
        return with_codes(query, collection.find(query, _PASSAGES))

    return search


@cache
def fitted_heads() -> Heads:
    return load_heads(HEADS)
