"""Fetches the public data that the built-in model learns from. A folder that is there is kept."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from dureader.console import notice
from dureader.errors import InputError
from dureader.storage import atomic_folder, read_json, write_text
from preprocess.download import DATA_SETS, download


class Repository(NamedTuple):
    """A folder of many small files. The commit's id is their checksum."""

    url: str
    commit: str
    folder: str
    terms: str


_DOC2BOT = Repository(
    "https://github.com/Doc2Bot/Doc2Bot",
    "58aff776a5e4594a55884525f95185e2d7f1da31",
    "samples",
    "Doc2Bot is under Apache-2.0",
)
_COLLECTIONS = {
    "linux101": Repository(
        "https://github.com/ustclug/Linux101-docs",
        "31bc6204179fb196ffdded94da810657278c5c96",
        "docs",
        "Linux 101 is by the USTC Linux User Group and contributors, under CC BY-SA 4.0",
    ),
    "osguide": Repository(
        "https://github.com/github/opensource.guide",
        "ebc9678e39b55ff5e5c8801d1960904692188e90",
        "_articles/zh-hans",
        "The Open Source Guides are by GitHub, Inc., contributors and translators, under CC BY 4.0",
    ),
}


def fetch_sources(data: Path) -> None:
    for name in ("cmrc2018", "drcd", "stard", "imtqa", "dureader-demo"):
        if not (data / name).is_dir():
            notice(DATA_SETS[name].terms)
            download(DATA_SETS[name], data / name)
    fetch_repository(_DOC2BOT, data / "doc2bot", join_dialogues)
    for name, repository in _COLLECTIONS.items():
        fetch_repository(repository, data / "collections" / name, _copy)


def fetch_repository(source: Repository, target: Path, take: Callable[[Path, Path], None]) -> None:
    """`take` fills a new folder from the repository's."""
    if target.is_dir():
        return
    notice(f"{source.terms}; see {source.url}.")
    with tempfile.TemporaryDirectory() as scratch:
        fetch = ["fetch", "--depth=1", source.url, source.commit]
        for step in (["init"], fetch, ["checkout", source.commit, "--", source.folder]):
            done = subprocess.run(["git", "-C", scratch, *step], capture_output=True)
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip()
                raise InputError(f"git could not fetch {source.url}: {said}")
        with atomic_folder(target) as folder:
            take(Path(scratch, source.folder), folder)


def join_dialogues(samples: Path, folder: Path) -> None:
    documents = (
        {"file": file.name, **read_json(file)}
        for file in sorted(samples.glob("*/documents/*.json"))
    )
    dialogs = (
        {"domain": file.parent.parent.name, "id": file.stem, "turns": read_json(file)}
        for file in sorted(samples.glob("*/dialogs/*.json"))
    )
    for name, records in (("documents", documents), ("dialogs", dialogs)):
        write_text(folder / f"{name}.jsonl", "".join(json.dumps(one) + "\n" for one in records))


def _copy(source: Path, folder: Path) -> None:
    shutil.copytree(source, folder, dirs_exist_ok=True)
