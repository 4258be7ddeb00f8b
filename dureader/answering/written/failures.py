"""Why there is no written answer."""

from typing import Literal

Code = Literal[
    "not_configured",
    "no_passages",
    "busy",
    "unreachable",
    "timeout",
    "rate_limited",
    "refused",
    "malformed",
    "no_answer",
    "quote_not_found",
    "number_not_quoted",
]


class NotWritten(Exception):
    """Its text is `code: cause`. It never holds the key, the address or the endpoint's error."""

    def __init__(self, code: Code, cause: str) -> None:
        super().__init__(f"{code}: {cause}")
        self.code = code
