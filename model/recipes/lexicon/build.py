"""`python -m model.recipes`: build the lexicon. It needs PyTorch and Transformers."""

from contextlib import suppress
from pathlib import Path

import click
from safetensors import SafetensorError, safe_open

from dureader.console import Command
from dureader.query.terms import topic
from dureader.retrieval.lexicon import LEXICON
from dureader.storage import check_replaceable, write_arrays
from dureader.text.clean import fold
from model.recipes.lexicon.fit import fit, tabulate
from model.recipes.lexicon.marking import marked_collections
from model.recipes.lexicon.neighbours import Space
from model.recipes.lexicon.words import MODEL, choose_words, embed

_KIND = "dureader lexicon"


@click.command(cls=Command)
@click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that holds stard/ and collections/.",
)
@click.option("--out", type=click.Path(path_type=Path), default=LEXICON, help="Default: in place.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs/search",
    show_default=True,
    help="A folder that keeps the words' vectors.",
)
def main(data: Path, out: Path, cache: Path) -> None:
    """Find each word's neighbours in meaning, and learn their weights from questions."""
    check_replaceable(out, "a lexicon", _is_lexicon)
    lessons, _ = marked_collections(data)
    questions = [topic(text) for one in lessons for text in one.questions]
    words = choose_words(questions, (fold(p.searchable) for one in lessons for p in one.passages))
    space = Space(words, embed(words.texts, cache / "dureader-word-vectors.npz"))
    table = tabulate(fit(space, lessons))
    write_arrays(out, vars(table), {"format": _KIND, "vectors": MODEL})
    click.echo(
        f"{out}: {len(table.words):,} words with {len(table.neighbours):,} neighbours, "
        f"fitted to {len(questions):,} questions"
    )


def _is_lexicon(path: Path) -> bool:
    with suppress(SafetensorError), safe_open(path, "np") as file:
        return (file.metadata() or {}).get("format") == _KIND
    return False


if __name__ == "__main__":
    main()
