"""GloVe's corpus words a second beside gensim's skip-gram, and some of its neighbours."""

import statistics
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.harness import DEMO_DEV, DEMO_TRAIN, data_option, fresh, seconds
from dureader.cpu import cores
from dureader.data.questions import read_questions
from dureader.extractors.spans.vocabulary import PADDING, RESERVED, Vocabulary
from dureader.text.segment import segment
from preprocess.config import VectorSettings

_FILES = DEMO_TRAIN, DEMO_DEV, "dureader-demo/testset/search.test.json", "cmrc2018/train.json"
_SHOWN = "北京", "法国", "手机", "红色", "大学", "父亲", "治疗", "1998"


def _write_corpus(data: str, texts: int | None, folder: Path) -> int:
    """The demo's documents and CMRC's training passages, as ids. Returns the number of words."""
    questions = (one for name in _FILES for one in read_questions(Path(data, name)))
    distinct = dict.fromkeys(document.text for one in questions for document in one.documents)
    cut = [segment(text).words for text in islice(distinct, texts)]
    counts = Counter(word for words in cut for word in words)
    least = VectorSettings().min_count
    vocabulary = Vocabulary([word for word, count in counts.most_common() if count >= least])
    vocabulary.save(folder)
    ids = [np.append(vocabulary.word_ids(words), PADDING) for words in cut]
    np.save(folder / "corpus.npy", np.concatenate(ids).astype(np.int32))
    return counts.total()


def ours(folder: str, epochs: int) -> dict[str, Any]:
    from preprocess.vectors.cooccurrence import count_pairs
    from preprocess.vectors.glove import initial_state, train_epoch

    corpus, words = np.load(Path(folder, "corpus.npy")), Vocabulary.load(Path(folder)).words
    settings = VectorSettings()

    def count(ids: np.ndarray, name: str) -> list[Path]:
        return count_pairs(ids, settings.window, settings.memory_mb, Path(folder, name))

    train_epoch(initial_state(RESERVED + len(words), settings), count(corpus[:100], "warm-up"))
    counting = seconds(lambda: count(corpus, "pairs"))
    state, parts = initial_state(RESERVED + len(words), settings), count(corpus, "pairs")
    times = [seconds(lambda: train_epoch(state, parts)) for _ in range(epochs)]
    vectors = state["vectors"].sum(axis=0)[RESERVED:]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    neighbours = {
        word: [words[i] for i in np.argsort(-(vectors @ vectors[words.index(word)]))[1:7]]
        for word in _SHOWN
        if word in words
    }
    return {"counting": counting, "epoch": statistics.median(times), "neighbours": neighbours}


def skip_gram(folder: str) -> float:
    """One epoch with gensim's defaults, on sentences that are already in memory."""
    from gensim.models import Word2Vec

    from preprocess.vectors.tables import Sentences

    corpus, words = np.load(Path(folder, "corpus.npy")), Vocabulary.load(Path(folder)).words
    sentences, settings = list(Sentences(corpus, words)), VectorSettings()
    model = Word2Vec(
        sg=1, vector_size=settings.size, window=settings.window, min_count=1, workers=cores()
    )
    model.build_vocab(sentences)
    return seconds(lambda: model.train(sentences, total_examples=len(sentences), epochs=1))


@click.command()
@data_option
@click.option("--epochs", type=click.IntRange(1), default=VectorSettings().epochs)
@click.option("--texts", type=click.IntRange(1), help="Use only the first so many texts.")
def main(data: str, epochs: int, texts: int | None) -> None:
    settings = VectorSettings()
    with tempfile.TemporaryDirectory() as folder:
        words = _write_corpus(data, texts, Path(folder))
        click.echo(
            f"{words:,} words, size {settings.size}, window {settings.window}, {cores()} threads"
        )
        baseline = fresh(skip_gram, folder).value
        click.echo(f"  skip-gram {words / baseline:11,.0f} words/s an epoch")
        own = fresh(ours, folder, epochs).value
    click.echo(
        f"  GloVe     {words / own['epoch']:11,.0f} words/s an epoch (median of {epochs}), "
        f"{baseline / own['epoch']:.1f} times; counting, once, takes {own['counting']:.1f} s"
    )
    for word, nearest in own["neighbours"].items():
        click.echo(f"  {word}: {' '.join(nearest)}")


if __name__ == "__main__":
    main()
