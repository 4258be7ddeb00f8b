"""`dureader supervise`: turn bare question-answer pairs and an index into a training file."""

from pathlib import Path

import click

from dureader.console import Command, notice
from dureader.retrieval import Index
from preprocess.distant import DROP_REASONS, supervise
from serve.commands.collection import index_option


@click.command(cls=Command)
@click.argument("pairs", type=click.Path(path_type=Path))
@index_option
@click.option(
    "-o", "--out", required=True, type=click.Path(path_type=Path), help="The file to write."
)
@click.option(
    "--top-k", type=click.IntRange(1), default=5, show_default=True, help="Passages to retrieve."
)
def command(pairs: Path, index: Path, out: Path, top_k: int) -> None:
    """Find the answers of PAIRS, JSON lines with `question` and `answers`, in an index."""
    counts = supervise(pairs, Index.load(index), out, top_k)
    notice(f"{out}: kept {counts['kept']:,} of {counts.total():,} pairs.")
    for reason, meaning in DROP_REASONS.items():
        if counts[reason]:
            notice(f"Dropped {counts[reason]:,} ({reason}): {meaning}")
