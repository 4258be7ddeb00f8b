"""Reads a request's JSON, at a cost in proportion to its size."""

import json
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import IO, Any, TypeVar

import numpy as np
from flask import Response, after_this_request, request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from serve.web import limits
from serve.web.lanes import Lane, busy

_Value = TypeVar("_Value")

LARGE_BODIES = Lane("bodies", 1)
"""A parsed body is several times its size, so large ones stay on disk until their turn."""
_LARGE_BYTES = 1 << 19
_SIZES: list[int] = []
_COUNTING = threading.Lock()


def read_json(convert: Callable[[Any], _Value]) -> _Value:
    """What `convert` makes of the current request's body."""
    read = partial(_read, request.stream, convert)
    if (size := request.content_length or 0) <= _LARGE_BYTES:
        return read()
    _count_until_replied(size)
    return LARGE_BODIES.run(partial(_at_half_speed, read))


def _at_half_speed(work: Callable[[], _Value]) -> _Value:
    """The parser never hands over the interpreter's lock, so one body after another would stop
    every other thread."""
    started = time.thread_time()
    try:
        return work()
    finally:
        time.sleep(time.thread_time() - started)


def _count_until_replied(size: int) -> None:
    with _COUNTING:
        if sum(_SIZES) + size > limits.WAITING_BYTES:
            raise busy()
        _SIZES.append(size)

    @after_this_request
    def release(response: Response) -> Response:
        with _COUNTING:
            _SIZES.remove(size)
        return response


def _read(stream: IO[bytes], convert: Callable[[Any], _Value]) -> _Value:
    try:
        value = json.loads(_counted(stream.read()))
    except UnicodeDecodeError as error:
        raise BadRequest("the request's body is not UTF-8 text") from error
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"the request's body is not valid JSON ({error})") from error
    return convert(value)


def _counted(body: bytes) -> bytes:
    """The body in UTF-8, unless it has too many parts. Each `{}` would take 70 bytes."""
    if not (encoding := json.detect_encoding(body)).startswith("utf-8"):
        body = body.decode(encoding, "surrogatepass").encode(errors="surrogatepass")
    if len(body) <= limits.JSON_CONTAINERS:
        return body
    plain = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    counts, in_string = np.zeros(256, np.int64), False
    for start in range(0, len(plain), _LARGE_BYTES):
        chunk = np.frombuffer(plain[start : start + _LARGE_BYTES], np.uint8)
        quoted = np.logical_xor.accumulate(chunk == ord('"')) ^ in_string
        counts += np.bincount(chunk[~quoted], minlength=256)
        in_string = quoted[-1]
        for marks, limit, name in (
            (b"{[:", limits.JSON_CONTAINERS, "objects, arrays and keys"),
            (b",", limits.JSON_VALUES, "values"),
        ):
            if counts[list(marks)].sum() > limit:
                cause = f"the request's body is over the limit of {limit:,} {name}"
                raise RequestEntityTooLarge(cause)
    return body
