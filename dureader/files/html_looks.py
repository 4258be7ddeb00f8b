"""What a web page's styles say of its text: hidden, struck out or in a symbol font."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_STRUCK = ("s", "del", "strike")
_SHEET = re.compile(r"<style\b[^<>]*+>([^<]*+(?:<!--[^<]*+)?)", re.IGNORECASE)
_NO_RULE = re.compile(r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|<!--|-->")
_CLASS = re.compile(r"[a-z]*+\.[\w-]++")
_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|text-decoration|font-family)(?:-line)?\s*+:\s*+([^;!]*+)"
)


class Look(NamedTuple):
    """What an element hands down to those inside it."""

    visible: bool = True
    struck: bool = False
    font: str | None = None


PLAIN = Look()


class Looks:
    """Reads `style` attributes, and the page's own rules that strike out a class or set its font.

    A class that hides is not followed, since tabs and folded answers are hidden by one.
    """

    def __init__(self, html: str) -> None:
        self._classes: dict[str, dict[str, str]] = {}
        for sheet in _SHEET.finditer(html):
            depth = 0
            for rule in _NO_RULE.sub("", sheet[1]).split("}"):
                selectors, _, body = rule.partition("{")
                if not depth and "{" not in body and (found := _declarations(body)):
                    found = {k: v for k, v in found.items() if k not in ("display", "visibility")}
                    for selector in map(str.strip, selectors.split(",")):
                        if _CLASS.fullmatch(selector):
                            self._classes.setdefault(selector, {}).update(found)
                depth = max(depth + rule.count("{") - 1, 0)  # Inside @media and the like.

    def of(self, tag: str, attributes: Mapping[str, str], outer: Look) -> Look | None:
        """None for an element that is hidden with all that it holds."""
        if not attributes:
            return outer._replace(struck=True) if tag in _STRUCK else outer
        style: dict[str, str] = {}
        for name in attributes.get("class", "").split() if self._classes else ():
            style |= self._classes.get(f".{name}", {}) | self._classes.get(f"{tag}.{name}", {})
        if "style" in attributes:
            style |= _declarations(attributes["style"])
        if style.get("display") == "none" or attributes.get("hidden") not in (None, "until-found"):
            return None
        if not style and tag not in _STRUCK and tag != "font":
            return outer
        visibility = style.get("visibility")
        font = style.get("font-family") or attributes.get("face")
        return Look(
            visibility == "visible" or (outer.visible and visibility not in ("hidden", "collapse")),
            outer.struck or tag in _STRUCK or "line-through" in style.get("text-decoration", ""),
            font.partition(",")[0][:100] if font else outer.font,
        )


def _declarations(style: str) -> dict[str, str]:
    return {name: value.strip() for name, value in _DECLARATION.findall(style.lower())}
