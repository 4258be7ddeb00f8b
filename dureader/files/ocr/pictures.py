"""Reads picture files: photographs, screenshots and scans."""

import io
import struct
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.builder import Builder
from dureader.files.layout.document import read_page, write
from dureader.files.limits import Limits
from dureader.files.ocr.recognition import recognise

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")
_WIDEST = 2000


def read_picture(data: bytes, limits: Limits) -> Document:
    builder = Builder(limits)
    pages = [read_page(recognise(one), n) for n, one in enumerate(_frames(data, limits), 1)]
    write(pages, (), builder)
    builder.notes += [f"page {p.number}, where OCR finds no text" for p in pages if not p.items]
    return builder.document()


def _frames(data: bytes, limits: Limits) -> Iterator[np.ndarray]:
    """In grey, the right way up and no larger than OCR needs. Only a TIFF has several pages."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):
            image: Any = Image.open(io.BytesIO(data), formats=_FORMATS)
        count = image.n_frames if image.format == "TIFF" else 1
        limits.check_pages(count)
        for number in range(count):
            image.seek(number)
            limits.check_pixels(*image.size)
            frame = ImageOps.exif_transpose(image)
            if frame.mode.startswith("I;16"):
                frame = frame.point(lambda value: value / 256)
            grey = frame.convert("L")
            if frame.has_transparency_data:
                paper = Image.new("L", frame.size, 255)
                grey = Image.composite(grey, paper, frame.convert("LA").getchannel("A"))
            grey.thumbnail((_WIDEST, 100 * _WIDEST))
            yield np.asarray(grey)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"it is over the limit of {limits.pixels:,} pixels") from error
    except (
        OSError,
        SyntaxError,
        ValueError,
        EOFError,
        LookupError,
        TypeError,
        struct.error,
    ) as error:
        raise InputError("the file is damaged, or is not a picture") from error
