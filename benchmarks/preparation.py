"""Preparing examples on all cores, labels included, beside jieba alone on one core."""

import json
import logging
import random
import tempfile
from itertools import cycle, islice
from pathlib import Path

import click

from benchmarks.harness import DEMO_DEV, DEMO_TRAIN, data_option, fresh, seconds
from dureader.cpu import cores
from dureader.data.entries import read_entries
from dureader.data.questions import read_questions


def write_varied(data: str, questions: int, file: Path) -> str:
    """The demo's raw records over and over, with random Chinese characters put into every text.

    No text comes twice, so nothing can be cached, and the vocabulary keeps growing.
    """
    draw = random.Random(0)

    def vary(text: str) -> str:
        place = draw.randint(0, len(text))
        return text[:place] + chr(draw.randint(0x4E00, 0x9FA5)) + text[place:]

    files = (Path(data, name) for name in (DEMO_TRAIN, DEMO_DEV))
    demo = [entry.fields() for one in files for entry in read_entries(one)]
    with file.open("w", encoding="utf-8") as out:
        for number, record in enumerate(islice(cycle(demo), questions)):
            varied = {
                "question_id": number,
                "question": vary(record["question"]),
                "answers": list(map(vary, record["answers"])),
                "documents": [
                    {"title": vary(one["title"]), "paragraphs": list(map(vary, one["paragraphs"]))}
                    for one in record["documents"]
                ],
            }
            out.write(json.dumps(varied, ensure_ascii=False) + "\n")
    return str(file)


def ours(file: str) -> dict[str, float]:
    """From the raw file to the finished cache, with the workers' start but without imports."""
    from preprocess.config import load_config
    from preprocess.pipeline import prepare

    config = load_config("hierarchical").replace("data", train=[Path(file)])
    with tempfile.TemporaryDirectory() as out:
        elapsed = seconds(lambda: prepare(config, Path(out)))
        disk = sum(one.stat().st_size for one in Path(out).rglob("*"))
    return {"seconds": elapsed, "disk_mb": disk / 1e6}


def jieba_alone(file: str) -> float:
    """Cutting only: the dictionary is loaded and the file is parsed beforehand."""
    import jieba

    jieba.setLogLevel(logging.WARNING)
    jieba.initialize()
    texts = [
        text
        for one in read_questions(Path(file))
        for text in (one.text, *one.answers, *(document.text for document in one.documents))
    ]
    return seconds(lambda: sum(len(jieba.lcut(text)) for text in texts))


def warm_up(data: str, scratch: str) -> None:
    """Numba compiles the locator once for an installation, which is no part of any timing."""
    fresh(ours, write_varied(data, 1, Path(scratch, "one.json")))


@click.command()
@data_option
@click.option("--questions", type=click.IntRange(1), default=800, show_default=True)
def main(data: str, questions: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        warm_up(data, scratch)
        file = write_varied(data, questions, Path(scratch, "train.json"))
        own = fresh(ours, file).value["seconds"]
        click.echo(f"{questions:,} varied demo questions\n  ours, {cores()} cores   {own:5.1f} s")
        baseline = fresh(jieba_alone, file).value
        click.echo(f"  jieba, 1 core   {baseline:5.1f} s; ours takes {own / baseline:.2f} of that")


if __name__ == "__main__":
    main()
