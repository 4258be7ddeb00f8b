"""Assembles a data set's folder, which appears whole or not at all."""

import shutil
from contextlib import suppress
from pathlib import Path

from dureader.errors import InputError
from dureader.storage import OutputFolder, read_manifest, write_manifest
from preprocess.download.catalogue import DataSet
from preprocess.download.fetch import fetch
from preprocess.download.unpack import unpack

_MANIFEST, _KIND, _VERSION = "download.json", "downloaded data set", 1


def download(data_set: DataSet, folder: Path) -> bool:
    """Put the data set in `folder`, a new or empty one. False if it is already there.

    Until then the fetched files wait in a hidden folder beside it, where a later call finds them.
    """
    folder = folder.resolve()
    if _holds(folder, data_set):
        return False
    output = OutputFolder(f"the data set {data_set.name}")
    output.check(folder)
    waiting = folder.with_name(f".{folder.name}.download")
    for remote in data_set.files:
        fetch(remote, waiting / remote.name)
    with output.writing(folder) as scratch:
        for remote in data_set.files:
            if remote.root is None:
                (scratch / remote.name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(waiting / remote.name, scratch / remote.name)
            else:
                unpack(waiting / remote.name, remote.root, scratch)
        sizes = {
            file.relative_to(scratch).as_posix(): file.stat().st_size
            for file in sorted(scratch.rglob("*"))
            if file.is_file()
        }
        fields = {"name": data_set.name, "terms": data_set.terms, "sizes": sizes}
        write_manifest(scratch / _MANIFEST, _KIND, _VERSION, fields)
    for remote in data_set.files:
        (waiting / remote.name).unlink()
        with suppress(OSError):  # Not empty yet, or the user has put something else there.
            for parent in Path(remote.name).parents:
                (waiting / parent).rmdir()
    return True


def _holds(folder: Path, data_set: DataSet) -> bool:
    if not (folder / _MANIFEST).is_file():
        return False
    manifest = read_manifest(folder / _MANIFEST, _KIND, _VERSION)
    if manifest.get("name") != data_set.name or not isinstance(manifest.get("sizes"), dict):
        return False
    for name, size in manifest["sizes"].items():
        if not (folder / name).is_file() or (folder / name).stat().st_size != size:
            raise InputError(
                f"{folder / name} is missing or changed. To download {data_set.name} again, "
                f"move {folder} away or choose another --out."
            )
    return True
