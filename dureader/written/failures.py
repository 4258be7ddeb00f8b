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
    "cut_off",
    "malformed",
    "no_answer",
    "quote_not_found",
    "number_not_quoted",
]
ENDPOINT_FAULTS = ("unreachable", "timeout", "rate_limited", "refused", "cut_off", "malformed")
"""The codes that an operator may be able to mend."""


class NotWritten(Exception):
    """Its text is `code: cause`. It never holds the key, the address or the endpoint's error."""

    def __init__(self, code: Code, cause: str) -> None:
        super().__init__(f"{code}: {cause}")
        self.code, self.cause = code, cause
