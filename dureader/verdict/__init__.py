"""Turns a found answer into a yes/no verdict or a list of entities, from the text alone."""

from dureader.verdict.entities import find_entities
from dureader.verdict.question import KINDS, expected_kind, question_type
from dureader.verdict.yesno import judge

__all__ = ["KINDS", "expected_kind", "find_entities", "judge", "question_type"]
