"""Fetches one file over HTTP, resuming where it stopped, until its checksum holds."""

import hashlib
import re
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from ssl import SSLError
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from tqdm import tqdm

from dureader.errors import InputError
from preprocess.download.catalogue import Remote

_TIMEOUT_SECONDS = 60
_TRIES_WITHOUT_PROGRESS = 3
_BLOCK_BYTES = 1 << 20


def fetch(remote: Remote, path: Path) -> None:
    """Make `path` the published file, building on whatever it already holds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    if checksum(path, remote.algorithm) == remote.checksum:
        return
    while True:
        from_nothing = path.stat().st_size == 0
        _complete(remote, path)
        found = checksum(path, remote.algorithm)
        if found == remote.checksum:
            return
        path.write_bytes(b"")  # An earlier run's part may have been the damaged one.
        if from_nothing:
            raise InputError(
                f"{remote.url} has the {remote.algorithm} {found}, not {remote.checksum}, so it "
                "was discarded. It was damaged on the way, or the published file has changed."
            )


def checksum(path: Path, algorithm: str) -> str:
    if algorithm == "md5":
        digest = hashlib.md5(usedforsecurity=False)
    else:
        digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest()


def _complete(remote: Remote, path: Path) -> None:
    """Ask for the rest of the file until it has all come or the file stops growing."""
    furthest, failures = path.stat().st_size, 0
    while failures < _TRIES_WITHOUT_PROGRESS:
        try:
            if _request_rest(remote, path):
                return
            cause = "the connection closed early"
        except (URLError, HTTPException, ConnectionError, TimeoutError, SSLError) as error:
            cause = str(error)
        size = path.stat().st_size
        failures = 0 if size > furthest else failures + 1
        furthest = max(furthest, size)
    raise InputError(
        f"could not fetch {remote.url} ({cause}). Run the same command to resume, "
        f"or first save the file yourself as {path}"
    )


def _request_rest(remote: Remote, path: Path) -> bool:
    """Append what one request brings. Returns whether the server has nothing more to send."""
    have = path.stat().st_size
    request = Request(remote.url, headers={"Range": f"bytes={have}-"} if have else {})
    try:
        response = urlopen(request, timeout=_TIMEOUT_SECONDS)
    except HTTPError as error:
        error.close()
        if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return True
        raise
    with response, path.open("rb+") as file:
        start, total = _extent(response, have)
        _check_size(remote, total or 0)
        file.truncate(start)
        file.seek(start)
        with tqdm(
            desc=remote.name, initial=start, total=total, unit="B", unit_scale=True, disable=None
        ) as progress:
            while block := response.read1(_BLOCK_BYTES):
                _check_size(remote, file.tell() + len(block))
                progress.update(file.write(block))
        return total is None or file.tell() >= total


def _extent(response: HTTPResponse, have: int) -> tuple[int, int | None]:
    """Where in the file the body starts, and the whole file's size if the server gives it."""
    if response.status != HTTPStatus.PARTIAL_CONTENT:  # The server ignores Range.
        return 0, response.length
    header = response.headers.get("Content-Range", "")
    match = re.fullmatch(r"bytes (\d{1,18})-\d+/(?:(\d{1,18})|\*)", header.strip())
    if not match or int(match[1]) > have:
        raise HTTPException(f"asked for bytes from {have} and got the range {header!r}")
    return int(match[1]), int(match[2]) if match[2] else None


def _check_size(remote: Remote, size: int) -> None:
    if size > remote.max_bytes:
        raise InputError(
            f"{remote.url} is over {remote.max_bytes:,} bytes, so it is not the published file"
        )
