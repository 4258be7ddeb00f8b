"""What `history` gains and costs on Doc2Bot's health dialogues, on which nothing was fitted."""

import time
from pathlib import Path

import click

from benchmarks.harness import data_option
from dureader import Reader
from dureader.rewriting.followups.resolve import fitted_heads, searcher, standalone
from model.recipes.followups.build import measure
from model.recipes.followups.talks import dialogue_talks


@click.command()
@data_option
@click.option("--model", help="The model whose time the history's is set against.")
@click.option("--timed", type=click.IntRange(1), default=40, help="Turns to time.")
def main(data: str, model: str | None, timed: int) -> None:
    """All the health documents are searched at once. Times are CPU time on one thread."""
    talks, heads = list(dialogue_talks(Path(data, "doc2bot"), ["health"])), fitted_heads()
    click.echo("\n".join(measure("Doc2Bot, health", talks, heads)))
    reader, resolving, answering = Reader.load(model, threads=1), 0.0, 0.0
    reader.answer(talks[0].typed, talks[0].index)
    sample = talks[:: max(len(talks) // timed, 1)]
    for talk in sample:
        started = time.process_time()
        question = standalone(talk.typed, talk.history, searcher(talk.index), heads)[0]
        resolved = time.process_time()
        reader.answer(question, talk.index)
        resolving += resolved - started
        answering += time.process_time() - resolved
    click.echo(
        f"History takes {1000 * resolving / len(sample):.1f} ms a turn, so that an answer from "
        f"{reader.name} costs {1 + resolving / answering:.2f} times as much."
    )


if __name__ == "__main__":
    main()
