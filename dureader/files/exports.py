"""What web systems export under the names .xls and .doc: web pages, Office's XML or plain text."""

import email
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree

from dureader.documents import Document
from dureader.errors import InputError
from dureader.files.builder import Builder
from dureader.files.decoding import decode
from dureader.files.delimited import read_delimited
from dureader.files.html import read_html
from dureader.files.libreoffice import convert
from dureader.files.limits import Limits
from dureader.files.word import read_word
from dureader.files.xml_workbooks import read_xml_workbook

_HEAD = 20_000
_MIME = re.compile(rb"(?:\xef\xbb\xbf)?\s*(mime-version:)", re.IGNORECASE)
_HTML = re.compile(r"<(?:!doctype html|html|body|table|div|p|h\d)[\s>]", re.IGNORECASE)


def read_export(data: bytes, encoding: str | None, limits: Limits, is_sheet: bool) -> Document:
    """Reads a file that is text by what it holds, since its name says only who should open it."""
    if archive := _MIME.match(data):
        return read_html(_pages(data[archive.start(1) :], encoding), limits, menus=False)
    text = decode(data, encoding)
    head = text[:_HEAD].lstrip()
    if head.startswith("<"):
        if re.search(r"<(?:\w+:)?Workbook\s", head):
            return read_xml_workbook(_parsed(text, limits), Builder(limits))
        if "<pkg:package" in head:
            return read_word(_zipped(_parsed(text, limits)), limits)
        if "<w:wordDocument" in head:
            return read_word(convert(data, "wordml", limits), limits)
    if head.startswith("<") or _HTML.search(head.partition("\n")[0]):
        return read_html(text, limits, menus=False)
    return read_delimited(text, limits, "\t") if is_sheet else Document(text)


def _pages(data: bytes, encoding: str | None) -> str:
    """The HTML in a web archive (MHTML), which has a page for each sheet."""
    parts = email.message_from_bytes(data).walk()
    pages = (one.get_payload(decode=True) for one in parts if one.get_content_subtype() == "html")
    return "".join(decode(page, encoding) for page in pages if isinstance(page, bytes) and page)


def _parsed(text: str, limits: Limits) -> Any:
    limits.check_text(blocks=text.count("<") // 8)
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True)
    try:
        return etree.fromstring(text.lstrip().encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"the file is damaged: {error.msg}") from error


def _zipped(package: Any) -> bytes:
    """The .docx that holds the parts of a Word XML Document."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in dict(_parts(package)).items():
            archive.writestr(name, content)
    return stream.getvalue()


def _parts(package: Any) -> Iterator[tuple[str, bytes]]:
    for part in package.iterchildren("{*}part"):
        name = part.get(part.tag.removesuffix("part") + "name", "").strip("/")
        if name and (root := part.find("{*}xmlData/*")) is not None:
            yield name, etree.tostring(root)
