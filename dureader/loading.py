"""Puts a saved model's parts together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dureader import migrations
from dureader.answering.evidence import Evidence, read
from dureader.answering.runs.ranker import RunRanker
from dureader.answering.scorer import Scorer
from dureader.extractors.baselines import BASELINES, Baseline
from dureader.extractors.spans.extractor import Extractor, SpanExtractor
from dureader.extractors.spans.passages import PassageNetwork
from dureader.query.parse import Query
from dureader.reading.encoder.model import Encoder
from dureader.reading.readings import Network
from dureader.reading.saved import FAST, MEANING, ONNX_GRAPHS, ModelInfo, model_folder
from dureader.retrieval.passages import Passage


@dataclass(frozen=True)
class Model:
    """A network with the fitted parts that make it a full reader, as the built-in ones are."""

    network: Network
    scorer: Scorer = field(default_factory=Scorer)
    ranker: RunRanker | None = None
    """Proposes runs of sentences when a long answer is asked for."""
    rounds: tuple[int, int, int] = (4, 4, 6)
    """How many passages it reads: at first; more, if none of those plainly answers; and more, for a
    long answer."""

    def read(self, query: Query, passages: Sequence[Passage]) -> list[Evidence]:
        first, more, for_long = self.rounds
        more = for_long if query.length == "long" else more
        return read(self.network, query, passages, first, more)


def load_model(
    path: Path | str | None, precision: str | None, threads: int | None
) -> tuple[str, Model | Extractor]:
    """A model's name, and the model. An exported encoder runs in int8 unless told otherwise."""
    if (name := str(path)) in BASELINES and not Path(name).exists():
        return name, Baseline(BASELINES[name])
    folder = model_folder(path)
    info = ModelInfo.load(folder)
    if info.kind == "encoder":
        precision = precision or ("int8" if (folder / ONNX_GRAPHS["int8"]).exists() else "fp32")
        return info.name, encoder_model(Encoder.load(folder, precision, threads), folder)
    spans = SpanExtractor.load(folder, precision or "fp32", threads)
    return info.name, span_model(spans, *fitted_parts(folder, FAST))


def encoder_model(encoder: Encoder, folder: Path | None) -> Model:
    """With the scorer and the ranker that `folder` has, if any."""
    scorer, ranker = fitted_parts(folder, MEANING)
    return Model(encoder, scorer or Scorer(), ranker)


def span_model(
    spans: SpanExtractor, scorer: Scorer | None, ranker: RunRanker | None
) -> Model | Extractor:
    """Without a scorer, a network answers alone, so that its scores are its own."""
    return Model(PassageNetwork(spans), scorer, ranker, (8, 0, 12)) if scorer else spans


def fitted_parts(folder: Path | None, built_in: Path) -> tuple[Scorer | None, RunRanker | None]:
    """`built_in` is the model of the same kind, whose parts replace those of older formats."""
    scorer, ranker = migrations.fitted_files(folder, built_in) if folder else (None, None)
    return Scorer.load(scorer) if scorer else None, RunRanker.load(ranker) if ranker else None
