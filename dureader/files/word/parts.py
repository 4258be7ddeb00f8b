"""Finds the parts of a Word file. Links that lead nowhere are never followed."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


class Parts:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        main = self._links("")["officeDocument"]
        self._related = self._links(main)
        self._parsed: dict[str | None, Any] = {}
        self._by_id = self._links(main, "Id")
        self.body = self._parse(main).find(f"{W}body")
        if self.body is None:
            raise ValueError("no body")

    def related(self, kind: str) -> Any:
        """The root of the styles, the numbering or the like. An empty one if the file has none."""
        name = self._related.get(kind)
        return self._parse(name) if name in self._names else etree.Element(kind)

    def linked(self, reference: Any) -> Any:
        """The root of the part that an element names by its id, or an empty one."""
        key = next((text for name, text in reference.items() if name.endswith("}id")), "")
        name = self._by_id.get(key)
        if name in self._names and name not in self._parsed:
            self._parsed[name] = self._parse(name)
        return self._parsed.get(name, etree.Element("missing"))

    def _links(self, source: str, by: str = "Type") -> dict[str, str]:
        folder, name = posixpath.split(source)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            link.get(by, "").rpartition("/")[2]: posixpath.normpath(
                posixpath.join("/", folder, link.get("Target", "").lower())
            ).lstrip("/")
            for link in (self._parse(listing) if listing in self._names else ())
        }

    def _parse(self, name: Any) -> Any:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self._archive.read(self._names[name]), parser)


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def value(element: Any, *path: str) -> str | None:
    """The `val` of the element down this path: "" if it has none, and None if it is missing."""
    for name in path:
        element = None if element is None else next(element.iterchildren(W + name), None)
    return None if element is None else element.get(f"{W}val", "")


def number(text: str | None, default: int = 0) -> int:
    return int(text) if text and len(text) < 10 and text.isdecimal() else default


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def within(parent: Any, *names: str) -> Iterator[Any]:
    """The nearest descendants with these names, through controls and tracked insertions."""
    for element in parent:
        name = name_of(element)
        if name in names:
            yield element
        elif name not in ("del", "moveFrom", "Fallback"):
            yield from within(element, *names)
