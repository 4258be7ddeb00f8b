"""The built-in encoder beside BERT-base on the same tokens, and beside sentence-transformers."""

import tempfile
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.harness import DEMO_DEV, data_option, fresh, seconds
from dureader import Reader
from dureader.cpu import cores
from dureader.data.questions import read_questions
from dureader.query.parse import parse_query
from dureader.reading.encoder.graphs import load_graphs
from dureader.reading.encoder.model import Encoder
from dureader.reading.saved import ONNX_GRAPHS, WEIGHTS, ModelInfo, model_folder
from dureader.retrieval.building import build_index
from dureader.retrieval.index import Index
from dureader.storage import write_arrays

_BERT, _CANDIDATES = "google-bert/bert-base-chinese", 20


def build_bert(folder: str) -> None:
    """Through our own export, so that both have the same operators and precision."""
    from model.encoder.graph import write_graph
    from model.encoder.saving import new_encoder, save_encoder
    from model.networks import network_settings
    from model.saving import weights_of
    from model.weights import rounded
    from preprocess.config import load_config

    settings: Any = network_settings(load_config("encoder", [f"model.pretrained={_BERT}"]))
    network, tokens = new_encoder(settings)
    save_encoder(network, tokens, "bert", Path(folder))
    write_arrays(Path(folder, WEIGHTS), rounded(weights_of(network)))
    write_graph(Path(folder), settings, "int8")


def _pages(data: str, count: int) -> list[tuple[str, Any]]:
    questions = (one for one in read_questions(Path(data, DEMO_DEV)) if len(one.documents) == 5)
    return [(one.text, one.documents) for one in islice(questions, count)]


def _timed(reader: Reader, questions: list[tuple[str, Any]]) -> float:
    """Seconds a question, after a warm-up that is none of them."""
    reader.answer("这是什么", questions[0][1])
    return float(np.mean([seconds(partial(reader.answer, *one)) for one in questions]))


def ours_on_pages(data: str, model: str, precision: str, count: int) -> float:
    return _timed(Reader.load(model, precision=precision), _pages(data, count))


def bert_on_pages(data: str, model: str, other: str, count: int) -> list[float]:
    """Seconds and tokens a question of BERT's network alone, on the rows that we read in full."""
    questions, calls, read = _pages(data, count), [], Encoder.read

    def noted(self: Encoder, question: str, rows: Any, keep: int | None = None) -> Any:
        readings = read(self, question, rows, keep)
        calls.append((question, [row for row, one in zip(rows, readings, strict=True) if one]))
        return readings

    Encoder.read = noted  # type: ignore[method-assign, assignment]
    Reader.load(model).answer_batch(questions)
    graph, lengths = load_graphs(Path(other), "int8")[0], []
    words = ModelInfo.load(Path(other)).network["sizes"]["words"]

    def network(ids: np.ndarray, segments: np.ndarray) -> Any:
        lengths.append(ids.size)
        return graph(ids % words, segments)

    encoder = Encoder(Encoder.load(model_folder(model), "int8").tokens, network, cores())
    read(encoder, *calls[0])
    lengths.clear()
    elapsed = sum(seconds(partial(read, encoder, *call)) for call in calls)
    return [elapsed / len(questions), sum(lengths) / len(questions)]


def index_cases(data: str, folder: str, count: int) -> list[tuple[str, list[str]]]:
    """Index the written examples' documents. Returns held questions with their best passages."""
    from model.recipes.corpora.written import DATA, held_collections

    guides = [Path(data, "collections", name) for name in ("linux101", "osguide")]
    build_index([DATA / "documents", *guides], folder)
    index, held = Index.load(folder), held_collections(Path(data))
    asked = [one.question for them in held if them.name != "stard" for one in them.questions]
    return [
        (question, [one.searchable for one in index.find(parse_query(question), _CANDIDATES)])
        for question in asked[:: len(asked) // count][:count]
    ]


def ours_on_index(folder: str, model: str, precision: str, questions: list[str]) -> float:
    index = Index.load(Path(folder))
    return _timed(Reader.load(model, precision=precision), [(q, index) for q in questions])


def reranker(model: str, cases: list[tuple[str, list[str]]]) -> float:
    from sentence_transformers import CrossEncoder

    name = ModelInfo.load(model_folder(model)).network["settings"]["pretrained"]
    rank = CrossEncoder(name, device="cpu").rank
    rank(*cases[0])
    return float(np.mean([seconds(partial(rank, *case)) for case in cases]))


@click.command()
@data_option
@click.option("--model", default="meaning", show_default=True, help="An exported encoder.")
@click.option("--questions", type=click.IntRange(1, 90), default=12, show_default=True)
def main(data: str, model: str, questions: int) -> None:
    """Mean times from raw text to answer. The baselines' are of their networks alone."""
    with tempfile.TemporaryDirectory() as other, tempfile.TemporaryDirectory() as scratch:
        fresh(build_bert, other)
        theirs, tokens = fresh(bert_on_pages, data, model, other, questions).value
        click.echo(f"{questions} questions over five web pages each, on {cores()} threads")
        click.echo(f"  BERT-base, int8, the same {tokens:,.0f} tokens: {1000 * theirs:,.0f} ms")
        _compare(theirs, partial(fresh, ours_on_pages, data, model), questions)
        index = str(Path(scratch, "index"))
        cases = fresh(index_cases, data, index, questions).value
        theirs = fresh(reranker, model, cases).value
        click.echo(f"{questions} questions to an index")
        click.echo(
            f"  sentence-transformers, fp32, {_CANDIDATES} passages: {1000 * theirs:,.0f} ms"
        )
        _compare(theirs, partial(fresh, ours_on_index, index, model), [q for q, _ in cases])


def _compare(theirs: float, measure: Any, questions: Any) -> None:
    for precision in ONNX_GRAPHS:
        own, peak = measure(precision, questions)
        click.echo(
            f"  {precision}: {1000 * own:,.0f} ms, {theirs / own:.2f} times; peak {peak:,.0f} MB"
        )


if __name__ == "__main__":
    main()
