"""Unpacks a zip into plain files inside one folder, or refuses before writing anything."""

import shutil
import stat
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from tqdm import tqdm

from dureader.errors import InputError

MAX_BYTES = 100 * 10**9
MAX_MEMBERS = 1000
_BLOCK_BYTES = 1 << 20


def unpack(archive: Path, root: str, folder: Path) -> None:
    """Write the archive's files into `folder`, without the top folder `root`."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = zipped.infolist()
            # zipfile never yields more than a member's declared size, so this sum is a bound.
            size = sum(member.file_size for member in members)
            _check_room(archive, len(members), size, folder)
            files = [
                (member, folder / _place(archive, member, root))
                for member in members
                if not member.is_dir() and not member.filename.startswith("__MACOSX/")
            ]
            with tqdm(desc="unpacking", total=size, unit="B", unit_scale=True, disable=None) as bar:
                for member, path in files:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with zipped.open(member) as source, path.open("xb") as target:
                        while block := source.read(_BLOCK_BYTES):
                            bar.update(target.write(block))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{archive} cannot be unpacked: {error}") from error


def _check_room(archive: Path, members: int, size: int, folder: Path) -> None:
    if members > MAX_MEMBERS or size > MAX_BYTES:
        raise InputError(
            f"{archive} holds {size:,} bytes in {members:,} members; "
            f"the limits are {MAX_BYTES:,} and {MAX_MEMBERS:,}"
        )
    if size > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"{archive} unpacks to {size:,} bytes and the disk has {free:,} free. "
            "Make room and run the same command; the archive is kept."
        )


def _place(archive: Path, member: zipfile.ZipInfo, root: str) -> Path:
    name = PureWindowsPath(member.filename)  # Sees both separators, and drives.
    if name.anchor or any(":" in part or not part.strip(". ") for part in name.parts):
        raise InputError(f"{archive}: {member.filename!r} would land outside the folder")
    if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
        raise InputError(f"{archive}: {member.filename!r} is a link or a device, not a file")
    return Path(*(name.parts[1:] if name.parts[:1] == (root,) else name.parts))
