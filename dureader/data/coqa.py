"""CoQA's format (Reddy et al. 2019): stories, each with a conversation about it."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from dureader.documents import whole_number, without_point

YES, NO, UNKNOWN = "yes", "no", "unknown"
PREDICTION_FIELDS = ["id", "turn_id", "answer"]
HISTORY_TURNS = 2

_QUOTED = 30  # Characters of an earlier answer that are added to the question.
_LONGEST_MATCH = 1000  # Characters. Matching costs the product of two lengths.
_CLOSED = {
    word: answer
    for answer, words in (
        (YES, "yes 是 是的 对 对的"),
        (NO, "no 否 不 不是 不是的 不对"),
        (UNKNOWN, "unknown 未知 不知道 无法回答"),
    )
    for word in words.split()
}


def closed_answer(text: str) -> str | None:
    """`YES`, `NO` or `UNKNOWN` if that is all that the text says, in English or in Chinese."""
    return _CLOSED.get(text.lower().strip().rstrip(".!。！"))


def turn_key(story: object, turn: object) -> str:
    """The question id of a turn: `story#turn`."""
    return f"{without_point(story)}#{without_point(turn)}"


def turn_records(story: dict[str, Any], number: int) -> Iterator[dict[str, Any]]:
    """A flat record for each turn. Its question holds earlier turns' answers, and never its own."""
    text, story_id = _text(story["story"]), without_point(story.get("id", number))
    groups = [story.get("answers") or [], *(story.get("additional_answers") or {}).values()]
    replies = [dict(_by_turn(group)) for group in groups]
    history: list[str] = []
    for turn, question in _by_turn(story["questions"]):
        asked = _text(question["input_text"]).strip()
        asked += "" if asked.endswith(("?", "？")) else "？"
        answers = [_text(group[turn]["input_text"]) for group in replies if turn in group]
        first = replies[0].get(turn)
        yield {
            "question_id": turn_key(story_id, turn),
            "question": " ".join([asked, *history]),
            "documents": [text],
            "answers": answers,
            "answer_offsets": _offsets(text, first) if first else [],
            "yesno_answers": [one for one in map(closed_answer, answers[:1]) if one in (YES, NO)],
            "source": story.get("source"),
            "turn": [story_id, turn],
        }
        said = f"{answers[0].strip()[:_QUOTED].rstrip('。.')}。" if first else ""
        history = [asked + said, *history][:HISTORY_TURNS]


def _by_turn(items: Sequence[dict[str, Any]]) -> list[tuple[int, dict[str, Any]]]:
    turns: dict[int, dict[str, Any]] = {}
    for position, item in enumerate(items, 1):
        turn = whole_number(item.get("turn_id", position))
        if not isinstance(turn, int) or turn in turns:
            raise TypeError(f"each 'turn_id' must be a whole number of its own, not {turn!r}")
        turns[turn] = item
    return sorted(turns.items())


def _text(value: object) -> str:
    if type(value) not in (str, int, float):
        raise TypeError(f"expected text, not {type(value).__name__}")
    return str(value)


def _offsets(story: str, reply: dict[str, Any]) -> list[list[int]]:
    """The span to train on: the answer inside its rationale, or the rationale for yes or no."""
    answer = _text(reply["input_text"]).strip().rstrip("。.")
    closed = closed_answer(answer)
    start, end = _rationale(story, reply) or (0, 0 if closed else len(story))
    rationale = story[start:end]
    if closed == UNKNOWN or not rationale.strip():
        return []
    if not closed and (at := rationale.find(answer)) >= 0:
        start, end = start + at, start + at + len(answer)
    elif not closed and max(len(answer), len(rationale)) <= _LONGEST_MATCH:
        blocks = SequenceMatcher(None, rationale, answer, autojunk=False).get_matching_blocks()
        if shared := [block for block in blocks if block.size > 1]:
            start, end = start + shared[0].a, start + shared[-1].a + shared[-1].size
    return [[0, start, end]] if start < end and (closed or end - start < len(story)) else []


def _rationale(story: str, reply: dict[str, Any]) -> tuple[int, int] | None:
    """The rationale's offsets. If the stated ones do not hold `span_text`, it is searched for."""
    start, end = (whole_number(reply.get(name)) for name in ("span_start", "span_end"))
    stated = _text(reply.get("span_text") or "").strip()
    placed = isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= len(story)
    if placed and stated in story[start:end]:
        return start, end
    at = story.find(stated) if stated else -1
    return (at, at + len(stated)) if at >= 0 else None
