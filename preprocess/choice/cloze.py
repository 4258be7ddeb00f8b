"""The cloze files of CMRC 2017 and Children's Fairy Tale (Cui et al. 2016, 2018).

A line is `NUMBER ||| words`. A question ends with `NUMBER ||| query ||| answer`, or with
`<qid_N> ||| query`, whose answer is in the file beside it that ends in `.answer`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import rjieba

from dureader.console import notice
from dureader.data.entries import text_lines
from dureader.errors import InputError
from dureader.storage import OutputFile, write_text
from dureader.text.clean import fold
from preprocess.choice.question import BLANK, ChoiceQuestion

MARKER = "@entity"
_QUESTION_ID = re.compile(r"<qid_\d+>")
MADE_CLOZE = OutputFile("a file of cloze questions")
_NOUNS = ("n", "s", "t")  # jieba's classes of nouns and names, places and times.


@dataclass(frozen=True)
class Cloze:
    sentences: list[list[str]]
    query: list[str]
    answer: str

    def question(self) -> ChoiceQuestion:
        """Add candidates, which the files lack: the passage's entity markers, or else its nouns."""
        passage = [word for sentence in self.sentences for word in sentence]
        words = [word for word in dict.fromkeys(passage) if word != BLANK]
        markers = [word for word in words if word.startswith(MARKER)]
        candidates = [[word] for word in markers or filter(_may_be_noun, words)]
        return ChoiceQuestion(passage, self.query, candidates, [self.answer], cloze=True)


def read_cloze(path: Path) -> Iterator[Cloze]:
    sentences: list[list[str]] = []
    answers = None
    for place, (tag, text, *given) in _rows(path, "NUMBER ||| words"):
        if _QUESTION_ID.fullmatch(tag):
            answers = answers or _read_answers(path)
            if not given and tag not in answers:
                raise InputError(f"{place}: {_answer_file(path).name} has no line for {tag}")
            given = given or [answers[tag]]
        elif not tag.isdecimal():
            raise InputError(f"{place}: a line must start with its number, not {tag[:20]!r}")
        elif tag == "1" and sentences:
            raise InputError(f"{place}: a new passage starts, but the one before has no query")
        words = text.replace(BLANK, f" {BLANK} ").split()  # The published files have "XXXXX！".
        if not given:
            sentences.append(words)
            continue
        if not words:  # Children's Fairy Tale has one.
            notice(f"Skipped {place}: the query is empty")
            sentences = []
            continue
        if not any(sentences):
            raise InputError(f"{place}: the query has no passage before it")
        if words.count(BLANK) != 1:
            raise InputError(f"{place}: the query needs one blank, written {BLANK.upper()}")
        if len(given[0].split()) != 1:
            raise InputError(f"{place}: the answer must be one word, not {given[0]!r}")
        yield Cloze(sentences, words, given[0])
        sentences = []
    if sentences:
        raise InputError(f"{path}: the last passage has no query. Was the file cut short?")


def write_cloze(path: Path, questions: Iterable[Cloze]) -> None:
    def shown(words: list[str]) -> str:
        return " ".join(BLANK.upper() if word == BLANK else word for word in words)

    lines = []
    for cloze in questions:
        texts = [*map(shown, cloze.sentences), f"{shown(cloze.query)} ||| {cloze.answer}"]
        lines += [f"{number} ||| {text}\n" for number, text in enumerate(texts, 1)]
    write_text(path, "".join(lines))


def _rows(path: Path, form: str) -> Iterator[tuple[str, list[str]]]:
    for number, line in text_lines(path.open("rb"), str(path)):
        fields = [field.strip() for field in fold(line).split("|||")]
        if len(fields) in (2, 3):
            yield f"{path}, line {number}", fields
        elif any(fields):
            raise InputError(
                f"{path}, line {number}: expected '{form}'. Only a file named *.json is read as "
                "multiple choice; `dureader cloze` makes cloze questions from plain text."
            )


def _answer_file(path: Path) -> Path:
    return path.with_suffix(".answer")


def _read_answers(path: Path) -> dict[str, str]:
    if not (file := _answer_file(path)).is_file():
        raise InputError(f"{path} keeps its answers in {file}, which is missing")
    return {fields[0]: fields[1] for _, fields in _rows(file, "<qid_N> ||| answer")}


@lru_cache(maxsize=100_000)
def _may_be_noun(word: str) -> bool:
    """A word that jieba does not know is most often a name or a compound noun."""
    pieces = rjieba.tag(word)
    tag = pieces[-1][1]
    return word.isalpha() and (len(pieces) > 1 or tag.startswith(_NOUNS) or tag in ("x", "eng"))
