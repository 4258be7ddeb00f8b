"""Rewrites a follow-up so that it stands alone, or leaves it if the topic has changed."""

from collections.abc import Mapping, Sequence
from functools import cache

from dureader.conversation.step import Search, Step
from dureader.conversation.wording import Wording
from dureader.logistic import Head, load_heads
from dureader.query.history import Turn
from dureader.query.parse import Query, parse_query
from dureader.reading.saved import FAST
from dureader.retrieval.codes import with_codes
from dureader.retrieval.index import Index
from dureader.retrieval.passages import Passage

HEADS = FAST.with_name("conversation.json")
"""`python -m model.conversation` fits them. They need no network, so every model shares them."""
RECALLED = 8
"""So many of the latest turns are read."""

_PASSAGES = 6
_LONGEST_TURN, _LONGEST_ANSWER, _SHORT_TURN = 120, 30, 16

Heads = Mapping[str, Head]


def interpretations(query: Query, history: Sequence[Turn], collection: Index) -> list[Query]:
    """The ways to read a question, likeliest first."""
    if not history:
        return [query]
    text = standalone(query.text, history, searcher(collection), fitted_heads())
    return [parse_query(text, query.length, query.top_k, query.threshold)]


def standalone(question: str, history: Sequence[Turn], search: Search, heads: Heads) -> str:
    step = last_step(question, history, search, heads)
    return step.resolved(heads) if step else question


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
                Step(wording, earlier, answer, search).resolved(heads)[:_LONGEST_TURN]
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
