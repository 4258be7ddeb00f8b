"""The most that one request may hold. Characters are code points."""

from dureader.files.limits import Limits

QUESTION_CHARACTERS = 2_000
CORRECTION_CHARACTERS = 10_000
DOCUMENTS = 200
CHARACTERS = 1_000_000
NAME_CHARACTERS = 1_000
ANSWERS = 100
BATCH_QUESTIONS = 64
BLOCKS = 250_000
"""Lines, cells and tags, as `check_cost` counts them. Each costs as much as a sentence."""
JSON_CONTAINERS = 200_000
JSON_VALUES = 1_500_000
WORK_SECONDS = 300

MIB = 1 << 20
# A character takes up to 12 bytes of JSON, as two \u escapes. With every title and id at its
# limit too, a request comes to 16.1 MiB.
BODY_BYTES = 20 * MIB
UPLOAD_BYTES = 32 * MIB
UNPACKED_BYTES = 128 * MIB
UPLOAD_PAGES = 1_000
ANALYSIS_BYTES = 256 * MIB
WAITING_BYTES = 128 * MIB
"""Of all the large JSON bodies that the server holds at once."""

FILES = Limits(UPLOAD_BYTES, UNPACKED_BYTES, UPLOAD_PAGES, CHARACTERS, BLOCKS)
QUICK = Limits(characters=50_000, blocks=1_500)
"""A question with more text, or more lines or sentences, than this is long work."""

_FORM_BYTES = 1 << 16  # Boundaries, file names and the other fields.
_FORMS = {"/page/extract": UPLOAD_BYTES, "/page/analysis": ANALYSIS_BYTES}


def body_bytes(path: str) -> int:
    return _FORMS[path] + _FORM_BYTES if path in _FORMS else BODY_BYTES


def body_too_large(path: str) -> str:
    return f"the request's body is over the limit of {body_bytes(path) // MIB} MiB"
