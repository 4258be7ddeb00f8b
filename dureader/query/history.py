"""The earlier turns of a conversation, as callers give them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dureader.errors import InputError
from dureader.records import History

MAX_TURNS, MAX_CHARACTERS = 100, 20_000


class Turn(NamedTuple):
    question: str
    answer: str = ""


def parse_history(history: History | None) -> list[Turn]:
    """The turns that have a question."""
    if history is None:
        return []
    if isinstance(history, str | bytes) or not isinstance(history, Sequence):
        raise InputError(f"'history' must be a list of turns, not {type(history).__name__}")
    if len(history) > MAX_TURNS:
        raise InputError(
            f"'history' has {len(history):,} turns, and the limit is {MAX_TURNS}. Send the latest."
        )
    turns = [_turn(f"history[{number}]", turn) for number, turn in enumerate(history)]
    return [turn for turn in turns if turn.question.strip()]


def _turn(name: str, turn: object) -> Turn:
    fields = {"question": turn} if isinstance(turn, str) else turn
    if not isinstance(fields, Mapping):
        raise InputError(
            f"{name} must be a question or {{question, answer}}, not {type(turn).__name__}"
        )
    if unknown := sorted(map(str, fields.keys() - Turn._fields)):
        raise InputError(f"{name} has the key {unknown[0]!r}. Give only 'question' and 'answer'.")
    answer = fields.get("answer")
    return Turn(
        _text(f"{name}.question", fields.get("question")),
        "" if answer is None else _text(f"{name}.answer", answer),
    )


def _text(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"{name} must be a string, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it."
        )
    return text
