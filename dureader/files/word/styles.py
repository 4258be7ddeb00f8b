"""A paragraph's or a run's settings: its own, over those that its styles hand down."""

import re
from typing import Any

from dureader.files.word.parts import W, name_of, number, value

Settings = dict[str, str]
"""By the name of Word's element, such as `b`, `sz` or `numId`. `name` is the style's."""

_KEPT = {"b", "sz", "vanish", "strike", "dstrike", "vertAlign", "outlineLvl", "numId", "ilvl"}
_HEADING = re.compile(r"(?:heading|[标標][题題]) ?([1-9])|([一二三四五六])[级級][标標][题題]")
_LONGEST_CHAIN = 20


class Styles:
    def __init__(self, root: Any) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root.iterfind(f"{W}style")}
        self._known: dict[str | None, Settings] = {}
        self._base = {"sz": "20"} | _own(root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        usual = root.find(f"{W}style[@{W}type='paragraph'][@{W}default='1']")
        self._usual = None if usual is None else usual.get(f"{W}styleId")

    def of_paragraph(self, paragraph: Any) -> Settings:
        own = next(paragraph.iterchildren(f"{W}pPr"), None)
        return self._base | self.named(value(own, "pStyle") or self._usual) | _own(own)

    def of_run(self, run: Any, paragraph: Settings) -> Settings:
        own = next(run.iterchildren(f"{W}rPr"), None)
        if own is None:
            return paragraph
        return paragraph | self.named(value(own, "rStyle")) | _own(own)

    def named(self, key: str | None) -> Settings:
        if key not in self._known:
            chain: list[Any] = []
            style = self._styles.get(key) if key else None
            while style is not None and len(chain) < _LONGEST_CHAIN:
                chain.append(style)
                style = self._styles.get(value(style, "basedOn") or "")
            settings = self._known[key] = {}
            for style in reversed(chain):
                settings["name"] = (value(style, "name") or "")[:100].lower()
                if found := _HEADING.fullmatch(settings["name"]):
                    depth = number(found[1]) or "一二三四五六".index(found[2]) + 1
                    settings["outlineLvl"] = str(depth - 1)
                settings |= _own(style.find(f"{W}pPr")) | _own(style.find(f"{W}rPr"))
                settings["id"] = key or ""
        return self._known[key]


def _own(properties: Any) -> Settings:
    settings: Settings = {}
    for element in () if properties is None else properties:
        name = name_of(element)
        if name in _KEPT:
            settings[name] = element.get(f"{W}val", "")
        elif name == "numPr":
            settings |= _own(element)
        elif name == "rFonts":
            for script in ("ascii", "hAnsi", "eastAsia"):
                if font := element.get(W + script) or element.get(f"{W}{script}Theme"):
                    settings[script] = font[:100]
    return settings
