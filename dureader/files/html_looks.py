"""What a web page's styles say of its text: hidden, struck out or in a symbol font."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_STRUCK = ("s", "del", "strike")
_SHEET = re.compile(r"<style\b[^<>]*+>([^<]*+(?:<!--[^<]*+)?)", re.IGNORECASE)
_NO_RULE = re.compile(r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|<!--|-->")
_NAME = re.compile(r"[.#][\w-]++")
_SIMPLE = re.compile(rf"[a-z]*+{_NAME.pattern}")
_HIDING = {"display": "none", "visibility": "hidden"}
_SAYS_HIDDEN = re.compile("hid|none|invisible", re.IGNORECASE)
_SCRIPT = re.compile(r"<script|\sonclick=", re.IGNORECASE)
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
    """Reads `style` attributes, and the page's own rules for a single class or id.

    Tabs and folded answers are hidden only until a click. So a rule that hides is not followed if
    another rule may undo it, or if the page has a script and the name does not say "hidden".
    """

    def __init__(self, html: str) -> None:
        self._rules: dict[str, dict[str, str]] = {}
        revealed: set[str] = set()
        for sheet in _SHEET.finditer(html):
            depth = 0
            for rule in _NO_RULE.sub("", sheet[1]).split("}"):
                selectors, _, body = rule.rpartition("{")
                found = _declarations(body)
                if any(found.get(key, hiding) != hiding for key, hiding in _HIDING.items()):
                    revealed.update(_NAME.findall(selectors))
                for selector in map(str.strip, selectors.split(",")):
                    if found and not depth and "{" not in selectors and _SIMPLE.fullmatch(selector):
                        self._rules.setdefault(selector, {}).update(found)
                depth = max(depth + rule.count("{") - 1, 0)  # Inside @media and the like.
        has_script = self._rules and _SCRIPT.search(html)
        for selector, style in self._rules.items():
            is_switched = has_script and not _SAYS_HIDDEN.search(selector)
            if is_switched or not revealed.isdisjoint(_NAME.findall(selector)):
                self._rules[selector] = {k: v for k, v in style.items() if k not in _HIDING}

    def of(self, tag: str, attributes: Mapping[str, str], outer: Look) -> Look | None:
        """None for an element that is hidden with all that it holds."""
        if not attributes:
            return outer._replace(struck=True) if tag in _STRUCK else outer
        style: dict[str, str] = {}
        if self._rules:
            classes = (f".{name}" for name in attributes.get("class", "").split())
            for name in (*classes, f"#{attributes.get('id')}"):
                style |= self._rules.get(name, {}) | self._rules.get(tag + name, {})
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
