"""`dureader index`: build the index of a collection, or bring it up to date."""

from pathlib import Path

import click

from dureader.console import Command, echo, notice
from dureader.retrieval import build_index
from dureader.retrieval.ranking import RETRIEVERS
from serve.commands.collection import encoding_option, ocr_option


@click.command(cls=Command)
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The index's folder.")
@click.option(
    "--retriever",
    type=click.Choice(RETRIEVERS, case_sensitive=False),
    help="How passages are ranked. Default: as the index already does, or bm25.",
)
@encoding_option
@ocr_option
@click.option("--prune", is_flag=True, help="Also drop the files that are only unavailable.")
def command(
    paths: tuple[Path, ...],
    out: Path,
    retriever: str | None,
    encoding: str | None,
    ocr: bool,
    prune: bool,
) -> None:
    """Index the documents under PATHS.

    Run it again to read the files that changed and drop those that were deleted.
    """
    update = build_index(paths, out, retriever, encoding, notice, prune=prune, ocr=ocr)
    kept = f", {len(update.kept):,} unavailable and kept" if update.kept else ""
    echo(
        f"{out}: {update.documents:,} documents in {update.passages:,} passages. "
        f"Files: {update.read:,} read, {update.unchanged:,} unchanged, "
        f"{update.removed:,} removed, {len(update.skipped):,} skipped{kept}."
    )
