"""`dureader cloze`: make cloze questions from any text."""

from pathlib import Path

import click

from dureader.console import Command, notice
from dureader.errors import InputError
from dureader.files.folders import read_paths
from dureader.storage import real_path
from preprocess.choice.anonymise import make_cloze
from preprocess.choice.cloze import MADE_CLOZE, write_cloze
from serve.commands.collection import encoding_option


@click.command(cls=Command)
@click.argument(
    "paths", metavar="TEXT...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "-o",
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.",
)
@click.option("--nouns", is_flag=True, help="Take common nouns for entities too, not only names.")
@click.option("--seed", default=0, show_default=True, help="Decides the blanks and the markers.")
@encoding_option
def command(
    paths: tuple[Path, ...], out: Path, nouns: bool, seed: int, encoding: str | None
) -> None:
    """Replace the entities of files or folders by markers, and blank one out of each sentence."""
    MADE_CLOZE.check(out, paths)
    if out.suffix.lower() == ".json":
        raise InputError(f"{out} would be read back as multiple choice; name it {out.stem}.cloze")
    sources = read_paths(paths, encoding, notice, ignored=[real_path(out)])
    questions = list(make_cloze((source.text for source in sources), nouns, seed))
    if not questions:
        raise InputError(
            "No question could be made: a passage needs two entities, one of them named in two "
            "sentences." + ("" if nouns else " Try --nouns.")
        )
    with MADE_CLOZE.replacing(out) as scratch:
        write_cloze(scratch, questions)
    notice(f"{out}: {len(questions):,} questions from {len(sources):,} texts.")
