"""Turns a file's bytes into text."""

import codecs
from contextlib import suppress
from functools import partial

from dureader.errors import InputError

# Any bytes pass for a Western encoding, so one would win where Chinese starts late in a file.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["gb18030", "big5"]
_ADVICE = "Save it as UTF-8, or name its encoding, as in --encoding shift_jis."
_GBK_EURO, _BIG5_EURO = b"\x80", b"\xa3\xe1"
"""Windows writes these for €, and neither chardet nor Python's GBK and Big5 know them."""


def check_encoding(encoding: str | None) -> None:
    try:
        "text".encode("utf-8" if encoding is None else encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"unknown encoding {encoding!r}; try utf-8, gb18030 or big5") from error


def decode(data: bytes, encoding: str | None) -> str:
    """The text, with plain line ends and no byte-order mark. None detects the encoding."""
    encoding = encoding or _detect(data)
    codec = "cp950" if codecs.lookup(encoding).name.startswith("big5") else encoding
    try:
        text = data.decode(codec, __name__)
    except UnicodeError as error:
        raise InputError(f"not {encoding.upper()} text, or cut short. {_ADVICE}") from error
    if "\0" in text:
        raise InputError(f"it holds a NUL character, so is not {encoding.upper()} text. {_ADVICE}")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _detect(data: bytes) -> str:
    import chardet

    detect = partial(
        chardet.detect, max_bytes=len(data), include_encodings=_ENCODINGS, no_match_encoding=None
    )
    data = data.replace(_BIG5_EURO, b"\xa4\xe1")  # Valid wherever the € was, and in Big5 too.
    if encoding := detect(data)["encoding"]:
        return encoding
    found = detect(data.replace(_GBK_EURO, b"E"))
    if found["encoding"] == "GB18030" and found["confidence"] > 0.1:
        return "gb18030"
    raise InputError(f"not text in UTF-8, UTF-16, GBK or Big5. {_ADVICE}")


def _extended(error: UnicodeError) -> tuple[str, int]:
    """Reads what Windows adds to GBK, and Hong Kong to Big5."""
    if isinstance(error, UnicodeDecodeError):
        pair = error.object[error.start : error.start + 2]
        if error.encoding.startswith("gb") and pair.startswith(_GBK_EURO):
            return "€", error.start + 1
        if error.encoding == "cp950":
            with suppress(UnicodeError):
                return pair.decode("big5hkscs"), error.start + 2
    raise error


codecs.register_error(__name__, _extended)
