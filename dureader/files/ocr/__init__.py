"""Reads scans and pictures, with the `ocr` extra."""

from importlib.util import find_spec

from dureader.errors import needs_extra

OCR_ADVICE = "To read it by OCR, give it to dureader index or ask with --ocr."


def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def check_ocr(wanted: bool) -> None:
    if wanted:
        with needs_extra("ocr", "OCR"):
            import rapidocr  # noqa: F401
