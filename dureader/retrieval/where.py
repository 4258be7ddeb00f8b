"""Chooses documents by their path and their fields, before anything is ranked."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from fnmatch import translate
from functools import lru_cache, partial
from typing import Any

import numpy as np

from dureader.errors import InputError
from dureader.retrieval.corpus import Corpus, Given

Where = Mapping[str, Any]
Conditions = frozenset[tuple[str, frozenset[str]]]
"""A parsed, hashable filter: each key with its allowed values. A document must match every key."""

_MAX_VALUES, _MAX_LENGTH = 1000, 1000
_MAX_GLOBS = 20
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ].+)?")


class Filter:
    """Applies `where` to one corpus, and caches the latest results."""

    def __init__(self, corpus: Corpus | Given) -> None:
        # Not a cached method, whose cache would keep the index alive.
        self._passages = lru_cache(16)(partial(_passages, corpus))
        self._corpus = corpus

    def __reduce__(self) -> tuple[type["Filter"], tuple[Corpus | Given]]:
        """An index may go to another process, and a cache does not pickle."""
        return Filter, (self._corpus,)

    def passages(self, where: Where | None) -> np.ndarray | None:
        """A mask of the passages whose documents match, or None if there is no condition."""
        conditions = parse_where(where)
        return self._passages(conditions) if conditions else None


def parse_where(where: Where | None) -> Conditions:
    """Validate a filter such as `{"path": "hr/*", "year": [2023, 2024]}`, or raise `InputError`."""
    if where is None:
        return frozenset()
    if not isinstance(where, Mapping):
        raise InputError(
            f'\'where\' must map keys to values, as in {{"path": "hr/*"}}, '
            f"not be a {type(where).__name__}"
        )
    conditions = {key: _listed(value) for key, value in where.items()}
    if sum(map(len, conditions.values())) > _MAX_VALUES:
        raise InputError(f"'where' may have at most {_MAX_VALUES:,} values")
    for key, values in conditions.items():
        if not isinstance(key, str) or not key:
            raise InputError(f"each key of 'where' must be a field's name or 'path', not {key!r}")
        kinds, wanted = (
            (str, "a glob such as 'hr/*'")
            if key == "path"
            else (str | int | float | date, "a string, a number or a boolean")
        )
        if not values or not all(isinstance(value, kinds) for value in values):
            raise InputError(
                f"where.{key} must be {wanted}, or a list of them, not {where[key]!r:.60}"
            )
        if any(len(str(value)) > _MAX_LENGTH for value in values):
            raise InputError(f"where.{key} is over the limit of {_MAX_LENGTH:,} characters")
    if len(conditions.get("path", ())) > _MAX_GLOBS:
        raise InputError(f"where.path may have at most {_MAX_GLOBS} globs")
    return frozenset((key, frozenset(map(str, values))) for key, values in conditions.items())


def _passages(corpus: Corpus | Given, conditions: Conditions) -> np.ndarray:
    tests = [_matcher(*condition) for condition in conditions]
    chosen = [all(test(labels) for test in tests) for labels in corpus.labels]
    return np.array(chosen, bool)[corpus.owners]


def _matcher(key: str, values: frozenset[str]) -> Callable[[Mapping[str, Any]], bool]:
    """One condition, as a test of a document's `id`, `name`, `title`, `page` and `fields`."""
    if key == "path":
        glob = re.compile("|".join(map(translate, values)))
        return lambda labels: any(
            labels.get(name) is not None and glob.match(str(labels[name]))
            for name in ("id", "name")
        )
    numbers, truths = set(), {value.lower() for value in values}
    for value in values:
        with suppress(InvalidOperation, TypeError):
            numbers.add(Decimal(value))
    moments = {moment.isoformat() for moment in map(_moment, values) if moment}

    def equals(found: Any) -> bool:
        """The stored value's type decides how the wanted ones are read."""
        if isinstance(found, bool):
            return json.dumps(found) in truths
        if isinstance(found, int | float):
            return Decimal(str(found)) in numbers
        if not isinstance(found, str):
            return False
        moment = _moment(found) if moments else None
        return found in values or bool(
            moment and (moment.isoformat() in moments or found[:10] in values)
        )

    def matches(labels: Mapping[str, Any]) -> bool:
        own = labels.get(key) if key in ("id", "title", "page") else None
        return any(map(equals, _listed(labels.get("fields", {}).get(key, own))))

    return matches


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def _moment(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text) if _DATE.fullmatch(text) else None
    return None
