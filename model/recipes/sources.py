"""Fetches the public data that the built-in model learns from. A folder that is there is kept."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from dureader.console import notice
from dureader.errors import InputError
from dureader.storage import atomic_folder, read_json, write_text
from preprocess.download import DATA_SETS, download


class Repository(NamedTuple):
    """Many small files on GitHub. The commit's id is their checksum."""

    url: str
    commit: str
    paths: Sequence[str]
    """The files and folders that are wanted."""
    terms: str


def _github(
    repository: str, commit: str, paths: list[str], authors: str, licence: str
) -> Repository:
    url = f"https://github.com/{repository}"
    return Repository(url, commit, paths, f"{repository} is by {authors} ({licence})")


DATA = Path(__file__).parent / "data"
LIBRARY = {name: _github(**fields) for name, fields in read_json(DATA / "library.json").items()}
"""Real collections with no questions of their own. Each lies in library/NAME."""
_DOC2BOT = _github(
    "Doc2Bot/Doc2Bot",
    "58aff776a5e4594a55884525f95185e2d7f1da31",
    ["samples"],
    "the authors of Doc2Bot",
    "Apache-2.0",
)
_COLLECTIONS = {
    "linux101": _github(
        "ustclug/Linux101-docs",
        "31bc6204179fb196ffdded94da810657278c5c96",
        ["docs"],
        "the USTC Linux User Group and contributors",
        "CC BY-SA 4.0",
    ),
    "osguide": _github(
        "github/opensource.guide",
        "ebc9678e39b55ff5e5c8801d1960904692188e90",
        ["_articles/zh-hans"],
        "GitHub, Inc., contributors and translators",
        "CC BY 4.0",
    ),
}
_SINGLE_FILES = {
    "lecoqa": _github(
        "oneal2000/LeCoQA",
        "538b29936f988ee063fb789ad5d3aef3bf217932",
        ["data/queries.json"],
        "Weihang Su et al.",
        "MIT",
    ),
    "chase": _github(
        "xjtu-intsoft/chase",
        "305d91cb4478e86ec5687b058742e8d2f436f5db",
        ["data/Chase.zip"],
        "Guo et al. (2021)",
        "MIT",
    ),
}
_DOWNLOADS = ("cmrc2018", "drcd", "stard", "imtqa", "dureader-demo")
SOURCES = (*_DOWNLOADS, *_SINGLE_FILES, "doc2bot", "collections", "library")
"""The folders of the data, by which a step names what it reads."""


def fetch_sources(data: Path, names: Iterable[str] = SOURCES) -> None:
    """Fill `data` with each of the `SOURCES` that is named and missing."""
    for name in names:
        if name in _SINGLE_FILES:
            fetch_repository(_SINGLE_FILES[name], data / name, _copier("data"))
        elif name == "doc2bot":
            fetch_repository(_DOC2BOT, data / name, join_dialogues)
        elif name == "collections":
            for key, source in _COLLECTIONS.items():
                fetch_repository(source, data / name / key, _copier(source.paths[0]))
        elif name == "library":
            for key, source in LIBRARY.items():
                fetch_repository(source, data / name / key, _copier("."))
        elif not (data / name).is_dir():
            notice(DATA_SETS[name].terms)
            download(DATA_SETS[name], data / name)


def fetch_repository(source: Repository, target: Path, take: Callable[[Path, Path], None]) -> None:
    """`take` fills a new folder from a checkout of the source's paths."""
    if target.is_dir():
        return
    notice(f"{source.terms}; see {source.url}.")
    with tempfile.TemporaryDirectory() as scratch:
        # A partial clone fetches only the files that are checked out. Some repositories are huge.
        steps = (
            ["init"],
            ["remote", "add", "origin", source.url],
            ["fetch", "--depth=1", "--filter=blob:none", "origin", source.commit],
            ["-c", "core.autocrlf=false", "checkout", source.commit, "--", *source.paths],
        )
        for step in steps:
            command = ["git", "--literal-pathspecs", "-C", scratch, *step]
            if (done := subprocess.run(command, capture_output=True)).returncode:
                said = done.stderr.decode(errors="replace").strip()
                raise InputError(f"git could not fetch {source.url}: {said}")
        with atomic_folder(target) as folder:
            take(Path(scratch), folder)


def join_dialogues(checkout: Path, folder: Path) -> None:
    documents = (
        {"file": file.name, **read_json(file)}
        for file in sorted(checkout.glob("samples/*/documents/*.json"))
    )
    dialogs = (
        {"domain": file.parent.parent.name, "id": file.stem, "turns": read_json(file)}
        for file in sorted(checkout.glob("samples/*/dialogs/*.json"))
    )
    for name, records in (("documents", documents), ("dialogs", dialogs)):
        write_text(folder / f"{name}.jsonl", "".join(json.dumps(one) + "\n" for one in records))


def _copier(inner: str) -> Callable[[Path, Path], None]:
    def copy(checkout: Path, folder: Path) -> None:
        skipped = shutil.ignore_patterns(".git")
        shutil.copytree(checkout / inner, folder, ignore=skipped, dirs_exist_ok=True)

    return copy
