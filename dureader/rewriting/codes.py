"""Respells a model number as the collection writes it. A network takes tr230 for no TR-230."""

from dureader.query.parse import parse_query
from dureader.retrieval.codes import spellings
from dureader.retrieval.index import Index
from dureader.rewriting.rewrite import Rewrite

_PASSAGES = 3


def respell_code(question: str, collection: Index) -> Rewrite | None:
    """None if there is no code, or the best passages have it as typed, in either case."""
    query = parse_query(question)
    for pattern in map(spellings, query.codes):
        if typed := pattern.search(question):
            texts = (f"{one.path}\n{one.text}" for one in collection.find(query, _PASSAGES))
            found = [spelt for text in texts for spelt in pattern.findall(text)]
            if found and typed[0].lower() not in map(str.lower, found):
                return Rewrite(typed.start(), typed.end(), found[0], True)
    return None
