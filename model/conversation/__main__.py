"""`python -m model.conversation`: fits the heads again, and measures them on the held turns."""

from pathlib import Path

import click

from dureader.console import Command
from dureader.conversation.resolve import HEADS
from dureader.logistic import save_heads
from model.conversation.fit import fit
from model.conversation.measure import measure
from model.conversation.talks import dialogue_talks, written_talks


@click.command(cls=Command)
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=True,
    help="Holds collections/, doc2bot/ and stard/.",
)
def command(data: Path) -> None:
    """Replace dureader/models/conversation.json. Run it after a change to the search."""
    talks = [*written_talks(data), *dialogue_talks(data / "doc2bot", ("insurance", "technology"))]
    heads = fit([talk for talk in talks if not talk.held])
    save_heads(HEADS, heads)
    for kind in ("followup", "switch", "dialogue"):
        held = [talk for talk in talks if talk.held and talk.kind == kind]
        click.echo("\n".join(measure(kind, held, heads)))


if __name__ == "__main__":
    command()
