"""The errors that a user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral


class InputError(ValueError):
    """A mistake in a file, setting or argument. The message names the thing and the fix."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into a message that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra ({error.name} is missing). "
            f"In the project's folder, run: pip install '.[{extra}]'"
        ) from error


def check_top_k(top_k: int) -> None:
    if isinstance(top_k, bool) or not isinstance(top_k, Integral) or top_k < 1:
        raise InputError(f"'top_k' must be a whole number of at least 1, not {top_k!r}")
