"""Opens the zip archives that Office's formats are, within the limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from dureader.errors import InputError
from dureader.files.limits import Limits

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
"""Starts Office's old formats, and its new ones when they are encrypted."""
_CHUNK = 1 << 20
_TAGS_A_BLOCK = 10


@contextmanager
def office_archive(
    data: bytes, limits: Limits, program: str, suffix: str
) -> Iterator[zipfile.ZipFile]:
    """Checks the archive. Inside the block, a part that is missing or out of place is damage."""
    if data.startswith(OLE_SIGNATURE):
        raise InputError(
            f"the {program} file is encrypted or in the old {suffix[:-1]} format. "
            f"Save it as {suffix} without a password."
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _measure(archive, limits)
            yield archive
    except InputError:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
        *(LookupError, ValueError, AttributeError, TypeError, ArithmeticError),
    ) as error:
        raise InputError(f"the file is damaged, or is no {program} document") from error


def _measure(archive: zipfile.ZipFile, limits: Limits) -> None:
    """This streams, so a member that understates its size fails before it fills memory."""
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    tags = 0
    for member in archive.infolist():
        with archive.open(member) as stream:
            chunk = stream.read(_CHUNK)
            is_xml = chunk.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
            while chunk:
                tags += chunk.count(b"<") if is_xml else 0
                limits.check_text(blocks=tags // _TAGS_A_BLOCK)
                chunk = stream.read(_CHUNK)
