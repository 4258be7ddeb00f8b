"""The most that one request may hold. Characters are code points."""

QUESTION_CHARACTERS = 2_000
DOCUMENTS = 200
CHARACTERS = 1_000_000
NAME_CHARACTERS = 1_000
ANSWERS = 100
BATCH_QUESTIONS = 64
TURNS = 200
HISTORY_CHARACTERS = 200_000

MIB = 1 << 20
# A character takes up to 12 bytes of JSON, as two \u escapes. With every title and id at its
# limit too, a request comes to 16.1 MiB, and with its history to 18.4.
BODY_BYTES = 20 * MIB
UPLOAD_BYTES = 32 * MIB
UNPACKED_BYTES = 128 * MIB
UPLOAD_PAGES = 1_000
ANALYSIS_BYTES = 256 * MIB

_FORM_BYTES = 1 << 16  # Boundaries, file names and the other fields.
_FORMS = {"/page/extract": UPLOAD_BYTES, "/page/analysis": ANALYSIS_BYTES}


def body_bytes(path: str) -> int:
    return _FORMS[path] + _FORM_BYTES if path in _FORMS else BODY_BYTES


def body_too_large(path: str) -> str:
    return f"the request's body is over the limit of {body_bytes(path) // MIB} MiB"
