"""The ways to read a question, in the order in which they are tried."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice

from dureader.query.history import Turn
from dureader.query.parse import Query, parse_query
from dureader.retrieval.index import Index
from dureader.rewriting.codes import respell_code
from dureader.rewriting.followups.resolve import fitted_heads, searcher, standalone
from dureader.rewriting.glossary import Glossary
from dureader.rewriting.names import other_name
from dureader.rewriting.rewrite import Rewrite
from dureader.rewriting.typos import mend_typo
from dureader.rewriting.values import names_absent_value, restate_value

MOST = 3
"""Each interpretation costs a full reading."""
_LONGEST = 200
"""A longer question is read as it was typed."""

Rewriter = Callable[[str], Rewrite | None]
_Wording = tuple[str, str]
"""A question as it is read, and as it is shown."""


def interpretations(
    query: Query, history: Sequence[Turn], collection: Index, glossary: Glossary = ()
) -> Iterator[Query]:
    """From one to `MOST` ways to read the question, likeliest first, each made when it is drawn."""
    if len(query.text) > _LONGEST:
        yield query
        return
    turns = [query.text]
    if history:
        turns = standalone(query.text, history, searcher(collection), fitted_heads())
    for text, shown in islice(_wordings(turns, collection, glossary), MOST):
        own = parse_query(text, query.length, query.top_k, query.threshold)
        yield replace(own, shown=shown, is_absent=names_absent_value(text, collection))


def _wordings(
    questions: Sequence[str], collection: Index, glossary: Glossary
) -> Iterator[_Wording]:
    """Each with the sure rewrites, then with the doubtful ones too, then with none. None twice."""
    typo = cache(partial(mend_typo, vocabulary=collection.vocabulary))
    name = cache(partial(other_name, collection=collection, glossary=glossary))
    value = cache(partial(restate_value, collection=collection))
    code = cache(partial(respell_code, collection=collection))
    rewriters = (typo, typo, name, value, code)
    sure = (_rewritten(one, rewriters, only_sure=True) for one in questions)
    doubtful = (_rewritten(one, rewriters, only_sure=False) for one in questions[:1])
    seen = set()
    for wording in chain(sure, doubtful, ((one, one) for one in questions)):
        if wording not in seen:
            seen.add(wording)
            yield wording


def _rewritten(question: str, rewriters: Sequence[Rewriter], only_sure: bool) -> _Wording:
    shown = question
    for rewriter in rewriters:
        if (rewrite := rewriter(question)) and (rewrite.is_sure or not only_sure):
            question, shown = rewrite.applied(question), rewrite.shown(question)
    return question, shown
