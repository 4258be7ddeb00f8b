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
from dureader.files.subjects import with_names

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")
_WIDEST = 2000


def read_picture(data: bytes, limits: Limits, name: str = "") -> Document:
    builder = Builder(limits)
    pages = []
    for number, drawing in enumerate(map(recognise, _frames(data, limits)), 1):
        pages.append(read_page(drawing, number))
        builder.notes += drawing.notes
    title = with_names(name, write(pages, (), builder))
    builder.notes += [f"page {p.number}, where OCR finds no text" for p in pages if not p.items]
    return builder.document(title or None)


def _frames(data: bytes, limits: Limits) -> Iterator[np.ndarray]:
    """In RGB, the right way up and no larger than OCR needs. Only a TIFF has several pages."""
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
            picture = frame.convert("RGB")
            if frame.has_transparency_data:
                paper = Image.new("RGB", frame.size, "white")
                picture = Image.composite(picture, paper, frame.convert("RGBA").getchannel("A"))
            picture.thumbnail((_WIDEST, 100 * _WIDEST))
            yield np.asarray(picture)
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
