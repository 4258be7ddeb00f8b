"""A run's answer to every dev question, its size and its latency. Measured once, then kept."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import paddle

from dureader.console import notice
from dureader.data.predictions import best_text
from dureader.data.questions import read_questions
from dureader.errors import InputError
from dureader.extractors.baselines import BASELINES
from dureader.predicting import predict
from dureader.query.kinds import question_type
from dureader.reader import Reader
from dureader.reading.saved import CHOICES, WEIGHTS
from dureader.records import Question
from dureader.scoring import read_references
from dureader.scoring.answers import UNKNOWN
from dureader.storage import (
    check_replaceable,
    manifest_of,
    read_manifest,
    settled,
    sha256_of,
    write_manifest,
)
from model.choice.picker import Picker, read_split
from model.saving import load_network
from model.training.folder import CONFIG
from model.training.tasks.choice import read_choices
from preprocess.cache import digest
from preprocess.config import Config, load_config

ASSESSMENT = "assessment.json"
_KIND, _VERSION = "dureader assessment", 1
_TIMED_QUESTIONS = 30


@dataclass(frozen=True)
class Outcome:
    question: str
    prediction: str
    references: list[str]
    source: str
    type: str = UNKNOWN
    squad: bool = False
    coqa: bool = False


@dataclass(frozen=True)
class Assessment:
    task: str
    """`span`, `cloze` or `choice`."""
    parameters: int
    """Those that training changes."""
    latency_ms: float
    outcomes: list[Outcome]


def check_assessment_replaceable(run: Path) -> None:
    check_replaceable(run / ASSESSMENT, "an assessment", lambda file: manifest_of(file, _KIND))


def assess(run: Path) -> Assessment:
    """What is kept holds until the best model or a dev file changes. Dev files may go missing."""
    config, best = load_config(run / CONFIG), settled(run / "best")
    name = config.model.get("name")
    if name not in BASELINES and not (best / WEIGHTS).is_file():
        raise InputError(f"{run} has not finished an epoch, so there is nothing to report yet")
    if not config.data.dev:
        raise InputError(f"{run} was trained without a dev set, so there is nothing to report")
    model = name if name in BASELINES else sha256_of(best / WEIGHTS)
    missing = [file for file in config.data.dev if not file.is_file()]
    dev = None if missing else digest(list(map(sha256_of, config.data.dev)))
    check_assessment_replaceable(run)
    if (run / ASSESSMENT).is_file():
        kept = read_manifest(run / ASSESSMENT, _KIND, _VERSION)
        if kept.get("model") == [model, _choices(best)] and dev in (None, kept.get("dev")):
            return _parse(kept, run)
    if missing:
        raise InputError(f"{missing[0]} is missing. If it has moved, change it in {run / CONFIG}.")
    notice(f"Measuring {run} on its dev set.")
    found = _choice(config, best) if (best / CHOICES).is_file() else _trained_span(config, best)
    fields = {"model": [model, _choices(best)], "dev": dev, **asdict(found)}
    write_manifest(run / ASSESSMENT, _KIND, _VERSION, fields)
    return found


def _choices(best: Path) -> str | None:
    """A reader without weights changes in this file alone."""
    return sha256_of(best / CHOICES) if (best / CHOICES).is_file() else None


def _parse(fields: dict[str, Any], run: Path) -> Assessment:
    try:
        outcomes = [Outcome(**outcome) for outcome in fields["outcomes"]]
        return Assessment(fields["task"], fields["parameters"], fields["latency_ms"], outcomes)
    except (KeyError, TypeError) as error:
        raise InputError(f"{run / ASSESSMENT} is damaged ({error}). Delete it.") from error


def _trained_span(config: Config, best: Path) -> Assessment:
    if (name := config.model.get("name")) in BASELINES:
        return assess_reader(name, config.data.dev)
    return assess_reader(best, config.data.dev, _trained(load_network(best)))


def assess_reader(model: str | Path, dev: Sequence[Path], parameters: int = 0) -> Assessment:
    """Answers the questions of the `dev` files with anything that `Reader.load` takes."""
    reader = Reader.load(model, threads=1)
    outcomes: list[Outcome] = []
    timed: list[Question] = []
    for file in dev:
        references = read_references(file)
        for question, result in predict(reader, read_questions(file)):
            source = references[str(question.id)].source
            outcomes.append(
                Outcome(
                    question.text,
                    best_text(question, result),
                    list(question.answers),
                    file.name if source == UNKNOWN else source,
                    question.type or question_type(question.text),
                    question.squad,
                    bool(question.turn),
                )
            )
            if len(timed) < _TIMED_QUESTIONS:
                timed.append(question)
    latency = _median_ms(lambda one: reader.answer(one.text, one.documents), timed)
    return Assessment("span", parameters, latency, outcomes)


def _choice(config: Config, best: Path) -> Assessment:
    paddle.base.core.set_num_threads(1)
    picker, choices = Picker.load(best), read_choices(best)
    items = [
        (file, item) for file in config.data.dev for item in read_split([file], picker.reading)
    ]
    if ["".join(item.answer) for _, item in items] != [choice["answer"] for choice in choices]:
        raise InputError(f"The dev files of {best.parent} have changed since it was trained")
    outcomes = [
        Outcome("".join(item.question), choice["picked"], [choice["answer"]], file.name)
        for (file, item), choice in zip(items, choices, strict=True)
    ]
    latency = _median_ms(lambda one: picker.scores([one[1]]), items[:_TIMED_QUESTIONS])
    task = "cloze" if items[0][1].cloze else "choice"
    return Assessment(task, _trained(picker.network), latency, outcomes)


def _trained(network: paddle.nn.Layer) -> int:
    return sum(int(weight.size) for weight in network.parameters() if weight.trainable)


def _median_ms(answer: Callable[[Any], object], questions: Sequence[Any]) -> float:
    seconds = []
    for question in questions:
        began = time.perf_counter()
        answer(question)
        seconds.append(time.perf_counter() - began)
    return 1000 * statistics.median(seconds)
