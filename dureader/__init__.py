"""Chinese multi-document reading comprehension."""

import os
from typing import TYPE_CHECKING, Any

from dureader.errors import InputError
from dureader.records import Answer, Explanation, Result

if TYPE_CHECKING:
    from dureader.reader import Reader

# ONNX Runtime reports its use to Microsoft, and stores a device id, unless this is set before it
# is imported. Its `disable_telemetry_events()` comes too late.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = ["Answer", "Explanation", "InputError", "Reader", "Result"]


def __getattr__(name: str) -> Any:
    # Importing the reader loads jieba's dictionary, which scoring and downloading never need.
    if name == "Reader":
        from dureader.reader import Reader

        return Reader
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
