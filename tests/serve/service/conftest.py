"""A small service with two collections and four keys. Its documents are model-written."""

from contextlib import ExitStack

import pytest

from dureader import Reader
from tests.serve.service.office import Office


@pytest.fixture(scope="session")
def fast():
    return Reader.load("fast", threads=1)


@pytest.fixture(scope="session")
def meaning():
    return Reader.load(threads=1)


@pytest.fixture
def office(tmp_path, monkeypatch, meaning):
    with ExitStack() as stack:
        yield Office(tmp_path, monkeypatch, meaning, stack)
