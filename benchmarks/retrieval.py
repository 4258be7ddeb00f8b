"""How often search finds the right passage: on CMRC 2018, and on questions in users' own words."""

import json
import random
import statistics
import tempfile
from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np

from benchmarks.harness import data_option
from dureader.data.questions import read_questions
from dureader.query.parse import parse_query
from dureader.query.terms import topic
from dureader.records import Question, Result
from dureader.retrieval import Index, build_index
from dureader.retrieval.postings import Postings
from dureader.retrieval.ranking import RETRIEVERS, Ranker
from dureader.retrieval.terms import Tokens
from dureader.scoring.squad import squad_f1
from model.recipes.lexicon.marking import Marked, marked_collections


@click.command(help=__doc__)
@data_option
@click.option("--model", help="For F1. Default: the built-in model.")
@click.option("--questions", default=100, show_default=True, help="For F1; 0 skips it.")
def main(data: str, model: str | None, questions: int) -> None:
    held_out(marked_collections(Path(data))[1])
    splits = {
        name: list(read_questions(Path(data, "cmrc2018", f"{name}.json")))
        for name in ("train", "trial", "dev")
    }
    contexts = list(dict.fromkeys(q.documents[0].text for qs in splits.values() for q in qs))
    dev = splits["dev"]
    with tempfile.TemporaryDirectory() as scratch:
        collection, indexes = write_collection(Path(scratch, "cmrc.jsonl"), contexts), {}
        for retriever in RETRIEVERS:
            build_index([collection], Path(scratch, "index"), retriever)
            indexes[retriever] = Index.load(Path(scratch, "index"))
    recall(indexes, contexts, dev)
    if questions:
        end_to_end(indexes, random.Random(0).sample(dev, min(questions, len(dev))), model)


def held_out(collections: list[Marked]) -> None:
    ranks: dict[str, list[int]] = {}
    for marked in collections:
        postings = Postings.of(marked.passages)
        bm25, tfidf = (Ranker(postings, marked.passages.__getitem__, one) for one in RETRIEVERS)
        queries = list(map(parse_query, marked.questions))
        for name, scores in (
            ("bm25", list(map(bm25.scores, queries))),
            ("no lexicon", [unweighted(bm25, question) for question in marked.questions]),
            ("tfidf", list(map(tfidf.scores, queries))),
        ):
            ranks.setdefault(name, []).extend(marked.ranks(np.stack(scores)))
    kinds = np.concatenate([marked.kinds for marked in collections])
    sizes = " and ".join(f"{len(marked.passages):,}" for marked in collections)
    print(f"Recall of a passage with the evidence, on held-out documents, among {sizes} passages")
    for label, chosen in (
        ("model-written paraphrases", kinds == "paraphrase"),
        ("other model-written questions", ~np.isin(kinds, ["paraphrase", "real"])),
        ("real questions of STARD", kinds == "real"),
    ):
        print(f" {chosen.sum():,} {label}")
        for name, found in ranks.items():
            shares = (f"  at {k}: {np.mean(np.array(found)[chosen] <= k):.1%}" for k in (1, 5, 20))
            print(f"  {name:10}", *shares)


def unweighted(ranker: Ranker, question: str) -> np.ndarray:
    """Plain BM25 over the same characters and pairs."""
    tokens = Tokens(topic(question))
    keys = np.union1d(tokens.grams(1).keys, tokens.grams(2).keys)
    return ranker.literal(keys, np.ones(len(keys)))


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


def end_to_end(indexes: dict[str, Index], questions: list[Question], model: str | None) -> None:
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


if __name__ == "__main__":
    main()
