"""Real collections of rules, guides, help centres and manuals, which come with no questions."""

from collections.abc import Iterator
from pathlib import Path

from dureader.files import extract
from model.encoder.questions import Collection
from model.recipes.sources import LIBRARY


def library(data: Path) -> Iterator[Collection]:
    """Each collection that `data` holds. A document's id is its path in its repository."""
    for name, source in LIBRARY.items():
        if (folder := data / "library" / name).is_dir():
            files = (path for path in source.paths if (folder / path).is_file())
            found = (extract(path, (folder / path).read_bytes()) for path in files)
            yield Collection(name, [document for some in found for document in some])
