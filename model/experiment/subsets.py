"""Seeded subsets of the public sets, cut to a budget. No dev passage is ever trained on."""

import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from pydantic import NonNegativeInt, PositiveInt

from dureader.data.questions import read_questions
from dureader.errors import InputError
from dureader.extractors.spans.settings import Settings
from dureader.storage import atomic_folder, sha256_of, write_json
from model.recipes.fast.ablation import held_questions, training_questions
from model.recipes.fast.examples import FAST_SOURCES
from model.recipes.fast.wikipedia import Distractors, among, write_questions
from model.recipes.sources import fetch_sources
from preprocess.cache import digest, turn_to_write
from preprocess.choice.c3 import read_c3_records
from preprocess.choice.cloze import Cloze, read_cloze, write_cloze
from preprocess.choice.question import BLANK

Item = TypeVar("Item")
_VERSION = 1
_LABELLED = (
    *("cmrc2018/train.json", "cmrc2018/dev.json", "drcd/dev.json", "stard/queries.json"),
    *("imtqa/train_questions.json", "doc2bot/dialogs.jsonl"),
)
_SHARED_SENTENCE = 12
"""Two stories are one if they have a sentence in common of this many letters."""


class Subset(Settings):
    name: Literal["labelled", "cmrc2018", "cloze", "c3"]
    train: PositiveInt
    dev: PositiveInt
    """The most questions that each split takes."""
    distractors: NonNegativeInt = 2
    """For span questions: passages of the same split that match well and lack the answer."""


class _Recipe(NamedTuple):
    folder: str
    files: tuple[str, ...]
    suffix: str
    write: Callable[[Subset, list[Path], Path, Path], None]
    fetched: tuple[str, ...] = ()
    """The sources that are downloaded into the data's folder if it lacks them."""


def make_subset(subset: Subset, data: Path | None, out: Path) -> tuple[Path, Path]:
    """The train and the dev file, written under `out` unless they are there already."""
    recipe = _RECIPES[subset.name]
    if data:
        fetch_sources(data, recipe.fetched)
    sources = [(data or Path("DATA")) / recipe.folder / name for name in recipe.files]
    for file in sources:
        if data is None or not file.is_file():
            raise InputError(f"{file} is missing. docs/score.md lists what --data must hold.")
    key = digest([_VERSION, subset.model_dump(), list(map(sha256_of, sources))])
    folder = out / f"{subset.name}-{key}"
    train, dev = (f"{subset.name}.{split}{recipe.suffix}" for split in ("train", "dev"))
    with turn_to_write(folder):
        if not folder.exists():
            with atomic_folder(folder) as scratch:
                recipe.write(subset, sources, scratch / train, scratch / dev)
    return folder / train, folder / dev


def split_stories(
    pool: Sequence[Cloze], extra: Sequence[Cloze], dev_size: int
) -> tuple[list[Cloze], list[Cloze]]:
    """Dev is whole stories of `pool`. Train is the rest and `extra`, less any retelling of dev."""
    stories: dict[tuple[str, ...], list[Cloze]] = {}
    for cloze in pool:
        stories.setdefault(tuple(_sentences(cloze)), []).append(cloze)
    dev = [cloze for story in _shuffled(stories.values()) for cloze in story][:dev_size]
    seen = {sentence for cloze in dev for sentence in _sentences(cloze)}
    return [x for x in _shuffled([*pool, *extra]) if seen.isdisjoint(_sentences(x))], dev


def _sentences(cloze: Cloze) -> list[str]:
    """The story's long sentences and its whole text, filled in, however they were segmented."""
    texts = [
        "".join(filter(str.isalnum, "".join(words).replace(BLANK, cloze.answer)))
        for words in cloze.sentences
    ]
    return [*(text for text in texts if len(text) >= _SHARED_SENTENCE), "".join(texts)]


def _cloze(subset: Subset, sources: list[Path], train_file: Path, dev_file: Path) -> None:
    cmrc, _, fairy_tales = sources
    train, dev = split_stories(list(read_cloze(cmrc)), list(read_cloze(fairy_tales)), subset.dev)
    write_cloze(train_file, train[: subset.train])
    write_cloze(dev_file, dev)


def _cmrc(subset: Subset, sources: list[Path], train_file: Path, dev_file: Path) -> None:
    sizes, files = (subset.train, subset.dev), (train_file, dev_file)
    for source, size, file in zip(sources, sizes, files, strict=True):
        questions = [one for one in read_questions(source) if one.answer_offsets]
        generator, distractors = random.Random(0), Distractors(questions)
        made = (
            among(question, distractors.similar(question, subset.distractors), generator)
            for question in _shuffled(questions)[:size]
        )
        write_questions(file, made)


def _labelled(subset: Subset, sources: list[Path], train_file: Path, dev_file: Path) -> None:
    data, count = sources[0].parent.parent, subset.distractors
    write_questions(train_file, _shuffled(training_questions(data, count))[: subset.train])
    write_questions(dev_file, _shuffled(held_questions(data, count))[: subset.dev])


def _c3(subset: Subset, sources: list[Path], train_file: Path, dev_file: Path) -> None:
    train, dev = (
        _shuffled([text, [item]] for text, items in read_c3_records(source) for item in items)
        for source in sources
    )
    seen = {tuple(text) for text, _ in dev[: subset.dev]}
    write_json(train_file, [one for one in train if tuple(one[0]) not in seen][: subset.train])
    write_json(dev_file, dev[: subset.dev])


def _shuffled(items: Iterable[Item]) -> list[Item]:
    found = list(items)
    random.Random(0).shuffle(found)
    return found


_RECIPES = {
    "labelled": _Recipe("", _LABELLED, ".jsonl", _labelled, FAST_SOURCES),
    "cmrc2018": _Recipe("cmrc2018", ("train.json", "dev.json"), ".jsonl", _cmrc),
    "cloze": _Recipe(
        "cloze", ("cloze.valid.doc_query", "cloze.valid.answer", "cft.test.human"), ".txt", _cloze
    ),
    "c3": _Recipe("c3", ("c3-m-train.json", "c3-m-dev.json"), ".json", _c3),
}
