"""Opens the zip archives that Office's formats are, within the limits."""

import io
import re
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
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_STRICT = re.compile(rb'(?<=["\'])http://purl\.oclc\.org/ooxml/(\w+)/')


def is_old_format(data: bytes) -> bool:
    """Whether it is in one of the binary formats that Office used until 2007."""
    return data.startswith(OLE_SIGNATURE) and _ENCRYPTED not in data


@contextmanager
def office_archive(
    data: bytes, limits: Limits, program: str, suffix: str
) -> Iterator[zipfile.ZipFile]:
    """Checks the archive. Inside the block, a part that is missing or out of place is damage.

    A Strict Open XML file comes rewritten as an ordinary one, so read `archive.fp`, not `data`.
    """
    if data.startswith(OLE_SIGNATURE):
        raise InputError(
            f"the {program} file is encrypted. Save it as {suffix} without a password."
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield _transitional(archive) if _measure(archive, limits) else archive
    except InputError:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
        *(LookupError, ValueError, AttributeError, TypeError, ArithmeticError),
    ) as error:
        raise InputError(f"the file is damaged, or is no {program} document") from error


def _measure(archive: zipfile.ZipFile, limits: Limits) -> bool:
    """Returns whether it is Strict. It streams, so a member that hides its size fails early."""
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    tags, is_strict = 0, False
    for member in archive.infolist():
        with archive.open(member) as stream:
            chunk = stream.read(_CHUNK)
            is_xml = chunk.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
            is_strict |= is_xml and b"//purl.oclc.org/ooxml/" in chunk
            while chunk:
                tags += chunk.count(b"<") if is_xml else 0
                limits.check_text(blocks=tags // _TAGS_A_BLOCK)
                chunk = stream.read(_CHUNK)
    return is_strict


def _transitional(archive: zipfile.ZipFile) -> zipfile.ZipFile:
    """A copy with the namespaces that the libraries know."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            usual = rb"http://schemas.openxmlformats.org/\1/2006/"
            copy.writestr(name, _STRICT.sub(usual, archive.read(name)))
    return zipfile.ZipFile(stream)
