"""The body of a Word document in reading order, with its tables and list numbers."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from lxml import etree

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.limits import Limits

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_TEXT = {qn("w:t"), qn("m:t")}
# Settings, tracked deletions, phonetic guides, and the second copy that a text box carries.
_UNSEEN = {
    *map(qn, ("w:pPr", "w:del", "w:moveFrom", "w:rt")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_PARAGRAPH, _ROW, _CELL, _BOX, _VALUE = map(qn, ("w:p", "w:tr", "w:tc", "w:txbxContent", "w:val"))


def read_word(data: bytes, limits: Limits) -> Document:
    if data.startswith(_OLE_SIGNATURE):
        raise InputError(
            "the Word file is encrypted or in the old .doc format. "
            "Save it as .docx without a password."
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
            # This streams, so a member that understates its size fails before it fills memory.
            if (member := archive.testzip()) is not None:
                raise zipfile.BadZipFile(f"{member} fails its checksum")
        document = docx.Document(io.BytesIO(data))
        lines = "\n".join(_blocks(document.element.body, _Numbering(document))).split("\n")
    except InputError:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, etree.LxmlError),
        *(LookupError, ValueError, AttributeError, TypeError),  # Parts missing or out of place.
    ) as error:
        raise InputError("the file is damaged, or is not a Word document") from error
    return Document("\n".join(line.strip() for line in lines if line.strip()))


def _blocks(parent: Any, numbering: "_Numbering") -> Iterator[str]:
    """python-docx's own `paragraphs` would miss tracked insertions, controls and text boxes."""
    for element in parent:
        if element.tag == _PARAGRAPH:
            boxes: list[Any] = []
            text = "".join(_inline(element, boxes))
            if text.strip():
                yield numbering.label(element) + text
            yield from _blocks(boxes, numbering)
        elif element.tag == _ROW:
            yield " ".join(filter(None, _blocks(element, numbering)))
        elif element.tag == _CELL:
            yield "\n".join(_blocks(element, numbering)).strip()
        elif element.tag not in _UNSEEN:
            yield from _blocks(element, numbering)


def _inline(parent: Any, boxes: list[Any]) -> Iterator[str]:
    for element in parent:
        if element.tag in _TEXT:
            yield element.text or ""
        elif element.tag in _CHARACTERS:
            yield _CHARACTERS[element.tag]
        elif element.tag == _BOX:
            boxes.append(element)
        elif element.tag not in _UNSEEN:
            yield from _inline(element, boxes)


def _value(element: Any, *path: str) -> str | None:
    found = element.find("/".join(qn(f"w:{name}") for name in path))
    return None if found is None else found.get(_VALUE)


class _Numbering:
    """Word stores no list numbers, only the rules from which it counts them."""

    def __init__(self, document: Any) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in document.styles.element}
        self._levels: dict[str, dict[int, Any]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        try:
            rules = document.part.part_related_by(RELATIONSHIP_TYPE.NUMBERING).element
        except KeyError:
            return
        schemes = {
            scheme.get(qn("w:abstractNumId")): {
                int(level.get(qn("w:ilvl"))): level for level in scheme.iterfind(qn("w:lvl"))
            }
            for scheme in rules.iterfind(qn("w:abstractNum"))
        }
        for rule in rules.iterfind(qn("w:num")):
            self._levels[rule.get(qn("w:numId"))] = schemes.get(_value(rule, "abstractNumId"), {})

    def label(self, paragraph: Any) -> str:
        """The number before the next paragraph, such as "2. " or "（三）". A bullet gives none."""
        holder = paragraph
        if _value(holder, "pPr", "numPr", "numId") is None:
            holder = self._styles.get(_value(paragraph, "pPr", "pStyle") or "", paragraph)
        name = _value(holder, "pPr", "numPr", "numId") or ""
        depth = int(_value(holder, "pPr", "numPr", "ilvl") or 0)
        levels = self._levels.get(name, {})
        if depth not in levels or _value(levels[depth], "numFmt") in ("bullet", "none"):
            return ""
        counts = {level: n for level, n in self._counts.get(name, {}).items() if level <= depth}
        counts[depth] = counts.get(depth, 0) + 1
        self._counts[name] = counts

        def number(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            level = levels.get(index, levels[depth])
            count = int(_value(level, "start") or 1) + counts.get(index, 1) - 1
            return _spell(count, _value(level, "numFmt") or "")

        label = re.sub(r"%([1-9])", number, (_value(levels[depth], "lvlText") or "")[:50])
        return label if _value(levels[depth], "suff") == "nothing" else label + " "


def _spell(number: int, style: str) -> str:
    if style.endswith("Letter") and 1 <= number <= 26:
        return chr(ord("a" if style == "lowerLetter" else "A") + number - 1)
    if "Counting" in style and 1 <= number <= 99:
        digits = ["", *"一二三四五六七八九"]
        tens, units = divmod(number, 10)
        return (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[units]
    return str(number)
