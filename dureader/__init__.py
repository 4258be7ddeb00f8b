"""Chinese multi-document reading comprehension."""

from typing import TYPE_CHECKING, Any

from dureader.errors import InputError
from dureader.records import Answer, Explanation, Result

if TYPE_CHECKING:
    from dureader.reader import Reader

__all__ = ["Answer", "Explanation", "InputError", "Reader", "Result"]


def __getattr__(name: str) -> Any:
    # Importing the reader loads jieba's dictionary, which scoring and downloading never need.
    if name == "Reader":
        from dureader.reader import Reader

        return Reader
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
