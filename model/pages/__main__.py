"""`python -m model.pages`: fits an encoder's `ranker.safetensors`, and prints its figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from dureader.console import Command, notice
from dureader.cpu import cores
from dureader.data.predictions import best_text, predict
from dureader.errors import InputError
from dureader.extractors.heads import Heads
from dureader.extractors.models import encoder_extractor
from dureader.reader import Reader
from dureader.reading.encoder.graphs import Graph, load_graph
from dureader.reading.encoder.model import Encoder
from dureader.reading.encoder.tokens import Tokens
from dureader.reading.saved import ONNX_GRAPHS, ModelInfo, model_folder
from dureader.records import Length, Question
from dureader.scoring import rouge_l
from model.confidence.figures import calibration_error
from model.fast.lessons import demo_questions, model_labelled
from model.pages.fit import FOLDS, RIGHT, SETTINGS, fit_page_rankers, page_cases
from model.pages.lessons import page_lessons, pasted_lessons
from model.ranking.figures import Answered, absence, by_type, quintiles, rouge, swapped
from model.recipes.sources import fetch_sources

_PLACE = click.Path(file_okay=False, path_type=Path)


@click.command(cls=Command)
@click.argument("model")
@click.option("--data", type=_PLACE, default="data", help="Where the data sets are, or go.")
def command(model: str, data: Path) -> None:
    """Give MODEL, an encoder that never trained on the DuReader demo, a ranker for web pages."""
    folder = model_folder(model)
    fetch_sources(data)
    for line in fit_and_assess(folder, data):
        click.echo(line)


def fit_and_assess(folder: Path, data: Path) -> Iterator[str]:
    """Write the folder's ranker, then yield its cross-validated figures."""
    if (info := ModelInfo.load(folder)).kind != "encoder":
        raise InputError(f"{folder} is not an encoder, and has no use for this ranker")
    graph = load_graph(folder, "int8" if (folder / ONNX_GRAPHS["int8"]).exists() else "fp32")
    encoder = Encoder(Tokens.load(folder, info.positions or 0), _remembering(graph), cores())
    demo = demo_questions(data)
    web = [*demo, *model_labelled(data)]
    lessons = [*page_lessons(web), *pasted_lessons(data, len(web))]
    cases = list(page_cases(encoder, tqdm(lessons, "Reading", leave=False, disable=None)))
    notice("Training the ranker.")
    ranker, held_out = fit_page_rankers(cases, SETTINGS)
    ranker.save(folder)
    replace(info, ranker=True).save(folder)
    heads = Heads.load(folder)
    readers = [Reader(info.name, encoder_extractor(encoder, heads, one)) for one in held_out]
    pasted = [case.lesson for case in cases if case.lesson.group >= len(web)]
    yield from assess(readers, demo, {one.group: one.question for one in pasted})


def assess(
    readers: Sequence[Reader], demo: Sequence[Question], pasted: dict[int, Question]
) -> Iterator[str]:
    """Each question goes to the reader that was fitted without its group."""

    def answers(questions: dict[int, Question], length: Length) -> Answered:
        asked = ((readers[group % FOLDS], one) for group, one in questions.items())
        return [pair for reader, one in asked for pair in predict(reader, [one], length)]

    pages = dict(enumerate(demo))
    long = answers(pages, "long")
    yield f"DuReader Search, {FOLDS}-fold: {rouge(long)}"
    yield from by_type(long)
    yield f"  ROUGE-L by quintile of score: {quintiles(long)}"
    scores = [result.answers[0].score if result.answers else 0 for _, result in long]
    right = [rouge_l(best_text(*pair), pair[0].answers) >= RIGHT for pair in long]
    yield f"  {np.mean(right):.1%} right, calibration error {calibration_error(scores, right):.3f}"
    auto = answers(pages, "auto")
    yield f"  with length auto: {rouge(auto)}"
    wrong = answers(dict(enumerate(swapped(demo[2::3]))), "auto")
    yield f"  then, with another question's pages: {absence(auto, wrong)}"
    given = answers(pasted, "auto")
    can, cannot = ([p for p in given if bool(p[0].answers) == side] for side in (True, False))
    yield f"A few pasted passages on the question's topic: {absence(can, cannot)}"


def _remembering(graph: Graph) -> Graph:
    """Fitting and measuring read the same rows."""
    seen: dict[bytes, Sequence[np.ndarray]] = {}

    def run(ids: np.ndarray, segments: np.ndarray) -> Sequence[np.ndarray]:
        if (key := ids.tobytes() + segments.tobytes()) not in seen:
            tokens, row, states = graph(ids, segments)
            seen[key] = tokens, row, states.astype(np.float16)
        return seen[key]

    return run


if __name__ == "__main__":
    command()
