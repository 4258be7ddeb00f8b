"""The ways to read a question, in the order in which they are tried."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from dureader.conversation.resolve import fitted_heads, searcher, standalone
from dureader.query.history import Turn
from dureader.query.parse import Query, parse_query
from dureader.retrieval.index import Index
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


def interpretations(
    query: Query, history: Sequence[Turn], collection: Index, glossary: Glossary = ()
) -> Iterator[Query]:
    """From one to `MOST` ways to read the question, likeliest first, each made when it is drawn."""
    if len(query.text) > _LONGEST:
        yield query
        return
    typed = query.text
    if history:
        typed = standalone(typed, history, searcher(collection), fitted_heads())
    for text in islice(_wordings(typed, collection, glossary), MOST):
        own = parse_query(text, query.length, query.top_k, query.threshold)
        yield replace(own, is_absent=names_absent_value(text, collection))


def _wordings(question: str, collection: Index, glossary: Glossary) -> Iterator[str]:
    """With the sure rewrites, then with the doubtful ones too, then as typed. Each comes once."""
    typo = cache(partial(mend_typo, vocabulary=collection.vocabulary))
    name = cache(partial(other_name, collection=collection, glossary=glossary))
    value = cache(partial(restate_value, collection=collection))
    rewriters = (typo, typo, name, value)
    yield (sure := _rewritten(question, rewriters, only_sure=True))
    if (doubtful := _rewritten(question, rewriters, only_sure=False)) != sure:
        yield doubtful
    if question not in (sure, doubtful):
        yield question


def _rewritten(question: str, rewriters: Sequence[Rewriter], only_sure: bool) -> str:
    for rewriter in rewriters:
        if (rewrite := rewriter(question)) and (rewrite.is_sure or not only_sure):
            question = rewrite.applied(question)
    return question
