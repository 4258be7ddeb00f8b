"""Recall and end-to-end F1 on CMRC 2018, and the cost of indexing and searching at scale."""

import argparse
import json
import random
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import bm25s

from dureader.data.questions import read_questions
from dureader.records import Question, Result
from dureader.retrieval import Index, build_index
from dureader.retrieval.ranking import RETRIEVERS
from dureader.retrieval.terms import Tokens
from dureader.scoring.squad import squad_f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", type=Path, help="default: the built-in model")
    parser.add_argument("--questions", type=int, default=300, help="for F1; 0 skips it")
    parser.add_argument("--passages", type=int, default=100_000, help="for timing; 0 skips it")
    arguments = parser.parse_args()
    splits = {
        name: list(read_questions(arguments.data / "cmrc2018" / f"{name}.json"))
        for name in ("train", "trial", "dev")
    }
    contexts = list(dict.fromkeys(q.documents[0].text for qs in splits.values() for q in qs))
    dev = splits["dev"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        collection = write_collection(folder / "cmrc.jsonl", contexts)
        for retriever in RETRIEVERS:
            build_index([collection], folder / retriever, retriever)
        indexes = {retriever: Index.load(folder / retriever) for retriever in RETRIEVERS}
        recall(indexes, contexts, dev)
        if arguments.questions:
            sample = random.Random(0).sample(dev, min(arguments.questions, len(dev)))
            end_to_end(indexes, sample, arguments.model)
        if arguments.passages:
            scale(folder, contexts, [question.text for question in dev[::6]], arguments.passages)


def write_collection(path: Path, texts: Iterable[str]) -> Path:
    """Records with no title, whose id is their position."""
    lines = (
        json.dumps({"id": n, "text": text}, ensure_ascii=False) for n, text in enumerate(texts)
    )
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def recall(indexes: dict[str, Index], contexts: list[str], questions: list[Question]) -> None:
    ids = {text: n for n, text in enumerate(contexts)}
    print(f"Recall of the question's own passage: {len(questions):,} dev questions, ", end="")
    print(f"{len(contexts):,} CMRC 2018 passages")
    for name, index in indexes.items():
        found = dict.fromkeys((1, 5, 20), 0)
        for question in questions:
            hits = [hit.id for hit in index.search(question.text, max(found))]
            for k in found:
                found[k] += ids[question.documents[0].text] in hits[:k]
        print(f"  {name:6}", *(f"  at {k}: {n / len(questions):.1%}" for k, n in found.items()))


def end_to_end(indexes: dict[str, Index], questions: list[Question], model: Path | None) -> None:
    from dureader import Reader

    reader = Reader.load(model)

    def report(name: str, results: Iterable[Result]) -> None:
        scores = [
            squad_f1(result.answers[0].display_text if result.answers else "", question.answers)
            for question, result in zip(questions, results, strict=True)
        ]
        print(f"  {name:18} {100 * statistics.fmean(scores):.1f}")

    print(f"CMRC F1 of {reader.name} on {len(questions):,} dev questions drawn with seed 0")
    report("given the passage", (reader.answer(q.text, q.documents, 1) for q in questions))
    for name, index in indexes.items():
        report(f"from {name}", (index.answer(reader, q.text, 1) for q in questions))


def scale(folder: Path, contexts: list[str], questions: list[str], count: int) -> None:
    """Each passage is four CMRC sentences drawn at random, so word frequencies are real."""
    sentences = [s for text in contexts for s in re.findall(r"[^。]{5,140}。", text)]
    draw = random.Random(0)
    texts = ["".join(draw.choices(sentences, k=4)) for _ in range(count)]
    small = write_collection(folder / "small.jsonl", texts[: count // 10])
    large = write_collection(folder / "large.jsonl", texts)
    tenth = statistics.median(seconds(build_index, [small], folder / f"s{n}") for n in range(3))
    whole = seconds(build_index, [large], folder / "large")
    print(f"Indexing passages of {statistics.fmean(map(len, texts)):.0f} characters with bm25")
    print(
        f"  {count // 10:,}: {tenth:.1f} s   {count:,}: {whole:.1f} s   ratio {whole / tenth:.1f}"
    )

    index = Index.load(folder / "large")
    vocabulary: dict[str, int] = {}
    rows = [[vocabulary.setdefault(w, len(vocabulary)) for w in words(text)] for text in texts]
    bare = bm25s.BM25()
    bare.index((rows, vocabulary), show_progress=False)

    def bare_search(tokens: list[str]) -> None:
        bare.retrieve([tokens], k=5, show_progress=False)

    ours = theirs = 0.0
    for question in questions:  # In turns, so that both meet the same machine.
        ours += seconds(index.search, question, 5)
        theirs += seconds(bare_search, words(question))
    to_ms = 1000 / len(questions)
    print(f"Mean of {len(questions)} searches for the top 5. Only ours includes segmenting.")
    print(
        f"  ours {ours * to_ms:.2f} ms   bm25s {theirs * to_ms:.2f} ms   ratio {ours / theirs:.2f}"
    )


def words(text: str) -> list[str]:
    tokens = Tokens(text)
    return [str(key) for kind in (tokens.singles(), tokens.pairs()) for key in kind.keys]


def seconds(function: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
