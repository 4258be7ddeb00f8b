"""The time and memory of indexing, updating and searching, at two sizes."""

import json
import random
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import bm25s
import click
import numpy as np
import psutil

from benchmarks.harness import FOLDER, data_option, fresh, seconds
from dureader.data.questions import read_questions
from dureader.query.terms import topic
from dureader.retrieval import Index, store
from dureader.retrieval.passages import PASSAGE_LENGTH
from dureader.retrieval.ranking import Ranker
from dureader.retrieval.terms import Tokens

_RECORDS = 100  # In a file.


@click.command(help=__doc__)
@data_option
@click.option("--passages", default=100_000, show_default=True, type=click.IntRange(10 * _RECORDS))
@click.option("--release", type=FOLDER, help="A checkout of an earlier release, to index with too.")
def main(data: str, passages: int, release: str | None) -> None:
    dev, *others = (
        list(read_questions(Path(data, "cmrc2018", f"{name}.json")))
        for name in ("dev", "train", "trial")
    )
    contexts = dict.fromkeys(q.documents[0].text for split in (dev, *others) for q in split)
    sentences = [s for text in contexts for s in re.findall(r"[^。\n]{5,140}。", text)]
    questions = [question.text for question in dev[::8]]
    with tempfile.TemporaryDirectory() as scratch:
        small = measure(Path(scratch, "small"), sentences, questions, passages // 10, None)
        large = measure(Path(scratch, "large"), sentences, questions, passages, release)
    ratios = (f"{name} {large[name] / small[name]:.1f}" for name in large)
    click.echo(f"Ten times the passages take so many times as long: {', '.join(ratios)}")


def measure(
    folder: Path, sentences: list[str], questions: list[str], count: int, release: str | None
) -> dict[str, float]:
    files, out = folder / "files", folder / "index"
    files.mkdir(parents=True)
    draw = random.Random(0)
    sizes = [write(files / f"{n:05}.jsonl", sentences, draw) for n in range(count // _RECORDS)]
    click.echo(f"{len(sizes):,} files of {_RECORDS} passages, of {np.mean(sizes):.0f} characters")
    full = fresh(build, str(files), str(out), None)
    click.echo(f"  index    {full.value:6.2f} s, at most {full.peak_mb:,.0f} MB")
    if release:
        old = fresh(build, str(files), str(folder / "old"), release)
        shutil.rmtree(folder / "old")
        ratio = f"ours takes {full.value / old.value:.2f} of that time"
        click.echo(f"  release  {old.value:6.2f} s, at most {old.peak_mb:,.0f} MB: {ratio}")
    write(files / f"{len(sizes) // 2:05}.jsonl", sentences, draw)
    update = fresh(build, str(files), str(out), None)
    ratio = f"{update.value / full.value:.2f} of a full build"
    click.echo(f"  one file {update.value:6.2f} s, at most {update.peak_mb:,.0f} MB: {ratio}")
    loading, memory, ours, literal, every = fresh(search, str(out), questions).value
    disk = sum(file.stat().st_size for file in out.iterdir()) / 1e6
    click.echo(f"  load     {loading:6.2f} s, adding {memory:,.0f} MB; {disk:,.0f} MB on disk")
    click.echo(f"  search   {1000 * ours:6.2f} ms, the mean of {len(questions)} for the top 5")
    for name, theirs in (("with their neighbours", every), ("alone", literal)):
        ratio = f"ours takes {ours / theirs:.2f} of that time"
        click.echo(
            f"  bm25s    {1000 * theirs:6.2f} ms, given the question's terms {name}: {ratio}"
        )
    return {"index": full.value, "one file": update.value, "search": ours}


def write(file: Path, sentences: list[str], draw: random.Random) -> float:
    """Each record is one passage of four CMRC sentences, so the terms' frequencies are real."""
    texts: list[str] = []
    while len(texts) < _RECORDS:
        if len(text := "".join(draw.choices(sentences, k=4))) <= PASSAGE_LENGTH:
            texts.append(text)
    lines = (json.dumps({"text": text}, ensure_ascii=False) for text in texts)
    file.write_text("\n".join(lines), encoding="utf-8")
    return statistics.fmean(map(len, texts))


def build(files: str, out: str, checkout: str | None) -> float:
    if checkout:
        sys.path.insert(0, checkout)
        for name in [name for name in sys.modules if name.partition(".")[0] == "dureader"]:
            del sys.modules[name]
    from dureader.retrieval import build_index

    return seconds(lambda: build_index([files], out))


def search(out: str, questions: list[str]) -> list[float]:
    """Ours starts from the question's text and returns passages. bm25s is given ids of terms."""
    before, loaded = psutil.Process().memory_info().rss, []
    loading = seconds(lambda: loaded.append(Index.load(out)))
    for question in questions:
        loaded[0].search(question)
    memory = (psutil.Process().memory_info().rss - before) / 1e6

    # It would take minutes to count the same postings, so it is handed their matrix.
    stored = store.load(Path(out))
    postings, ranker = stored.postings, Ranker(stored.postings, stored.corpus.passage, "bm25")
    counts = np.diff(postings.bounds)
    weights = ranker.by_shape[postings.shapes] * ranker.idf(counts).astype("f4").repeat(counts)
    bare = bm25s.BM25()
    bare.index([["a"]], show_progress=False)
    bare.scores = {
        "data": weights,
        "indices": postings.passages,
        "indptr": postings.bounds,
        "num_docs": len(postings.lengths),
    }

    def ids(*keys: np.ndarray) -> list[int]:
        wanted = np.unique(np.concatenate(keys))
        return postings.terms.searchsorted(wanted[postings.spans(wanted)[1] > 0]).tolist()

    literal, every = [], []
    for tokens in (Tokens(topic(question)) for question in questions):
        own = [tokens.grams(1).keys, tokens.grams(2).keys, tokens.codes().keys]
        literal.append(ids(*own))
        every.append(ids(*own, ranker.neighbours(tokens)[1]))
    bare.unique_token_ids_set = {number for row in every for number in row}
    passes = (
        lambda: [loaded[0].search(question, 5) for question in questions],
        lambda: [bare.retrieve([row], k=5, show_progress=False) for row in literal],
        lambda: [bare.retrieve([row], k=5, show_progress=False) for row in every],
    )
    # In turns, so that all meet the same machine, and none finds another's postings in the cache.
    times = np.median([[seconds(one) for one in passes] for _ in range(5)], axis=0)
    return [loading, memory, *(times / len(questions))]


if __name__ == "__main__":
    main()
