import pytest

from dureader.files import extract
from dureader.query.history import parse_history
from dureader.query.parse import parse_query
from dureader.retrieval.index import Index
from dureader.rewriting.interpretations import interpretations


@pytest.fixture(scope="session")
def indexed():
    """An index of files, given as {name: text}."""
    return lambda files: Index.of(
        [one for name, text in files.items() for one in extract(name, text.encode())]
    )


@pytest.fixture(scope="session")
def readings():
    def read(question, index, history=(), glossary=()):
        found = interpretations(parse_query(question), parse_history(history), index, glossary)
        return [one.text for one in found]

    return read
