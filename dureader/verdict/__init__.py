"""Turns a found answer into a yes/no verdict or a list of entities, from the text alone."""

from dureader.verdict.question import KINDS, expected_kind, question_type

__all__ = ["KINDS", "expected_kind", "question_type"]
