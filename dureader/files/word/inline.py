"""A paragraph's text, with its equations, its note marks and the type that it is set in."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from dureader.files.fonts import is_heavy, is_monospaced
from dureader.files.scripts import Place, Run, fraction, on_one_line, struck
from dureader.files.symbols import as_drawn
from dureader.files.word.parts import W, is_on, name_of, number, value
from dureader.files.word.styles import Settings, Styles

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PLACES = {"superscript": Place.ABOVE, "subscript": Place.BELOW}
_SCRIPTS = {"sup": Place.ABOVE, "sub": Place.BELOW, "lim": Place.BELOW}
# Tracked deletions, phonetic guides, and the second copy that a text box carries.
_UNSEEN = {"pPr", "rPr", "sdtPr", "del", "moveFrom", "rt", "Fallback"}
_UNREAD = {
    "OLEObject": "embedded objects, such as MathType's equations",
    "relIds": "SmartArt diagrams",
}
_ENCLOSED = re.compile(r"\s*eq\s*\\o\s*(?:\\a[clr])?\((.)[,，;](.{1,4})\)\s*", re.IGNORECASE)
"""The field that draws one character over another, such as a tick in a box."""
_HIDDEN_SHAPE = re.compile(r"visibility\s*:\s*hidden")
_LARGE_PICTURE = 150 * 360_000**2  # A quarter of an A4 page, in Word's units.


class Inline:
    def __init__(
        self, paragraph: Any, styles: Styles, cite: Callable[[Any], str], notes: list[str]
    ) -> None:
        """`cite` gives the mark of a note, and `notes` hears of what cannot be read."""
        self._styles, self._cite, self._notes = styles, cite, notes
        self.settings = styles.of_paragraph(paragraph)
        self.boxes: list[Any] = []
        self.charts: list[Any] = []
        self.points_to_a_heading = False
        """It holds the kind of link that Word makes for a list of contents."""
        self.bold = self.monospaced = True
        self._sizes: Counter[float] = Counter()
        self._field = ""
        self.text = self._line(paragraph, self.settings)
        self.size = max(self._sizes, key=self._sizes.__getitem__, default=0)

    def _line(self, parent: Any, settings: Settings) -> str:
        return "" if parent is None else on_one_line(self._runs(parent, settings, Place.LINE))

    def _runs(self, parent: Any, settings: Settings, place: Place) -> Iterator[Run]:
        for element in parent:
            name = name_of(element)
            if name in _UNSEEN:
                continue
            if name == "r":
                own = self._styles.of_run(element, settings)
                runs = self._runs(element, own, _PLACES.get(own.get("vertAlign", ""), place))
                if is_on(own.get("vanish")):
                    self._note_hidden(element)
                elif is_on(own.get("strike")) or is_on(own.get("dstrike")):
                    yield from (struck(*run) for run in runs)
                else:
                    yield from runs
            elif name == "t":
                self._measure(element.text or "", settings)
                yield _drawn((element.text or "").replace("\n", " "), settings), place
            elif name in _CHARACTERS:
                yield _CHARACTERS[name], Place.LINE
            elif name == "sym":
                yield _symbol(element), place
            elif name == "checkBox":
                ticked = value(element, "checked")
                yield "□☑"[is_on(value(element, "default") if ticked is None else ticked)], place
            elif name == "sdt" and (box := element.find("{*}sdtPr/{*}checkbox")) is not None:
                state = [is_on("".join(one.attrib.values())) for one in box.iterfind("{*}checked")]
                yield "□☑"[any(state)], place  # Word's own sign for a chosen box is ☒.
            elif name == "fldChar":
                if enclosed := _ENCLOSED.fullmatch(self._field):
                    yield "☑" if enclosed[2] in ("√", "✓") else f"({enclosed[2]})", place
                self._field = ""
            elif name in ("anchor", "inline", "shape", "rect", "group") and _is_hidden(element):
                self._note_hidden(element)
            elif name in ("footnoteReference", "endnoteReference"):
                yield self._cite(element), Place.NOTE
            elif name == "chart":
                self.charts.append(element)
            elif name == "txbxContent":
                self.boxes.append(element)
            elif name in ("f", "d", "rad", "nary", "m", "mr", "eqArr", "oMathPara", "func"):
                yield from self._formula(name, element, settings, place)
            elif name in _SCRIPTS and place is not Place.LINE:  # A power of a power.
                yield f"{'^' if name == 'sup' else '_'}({self._line(element, settings)})", place
            else:
                self._notice(name, element)
                yield from self._runs(element, settings, _SCRIPTS.get(name, place))

    def _formula(self, name: str, element: Any, settings: Settings, place: Place) -> Iterator[Run]:
        def part(child: str) -> str:
            return self._line(element.find("{*}" + child), settings)

        def parts(child: str) -> list[str]:
            return [self._line(one, settings) for one in element.iterfind("{*}" + child)]

        def sign(child: str, default: str) -> str:
            found = element.find(f"{{*}}{name}Pr/{{*}}{child}")
            return default if found is None else "".join(found.attrib.values())[:1]

        if name == "f":
            text, own = fraction(part("num"), part("den"))
            yield text, own if place is Place.LINE else place
        elif name == "d":
            yield sign("begChr", "(") + sign("sepChr", "|").join(parts("e")), place
            yield sign("endChr", ")"), place
        elif name == "rad":
            degree = part("deg")
            yield f"({part('e')})^(1/{degree})" if degree else f"√({part('e')})", place
        elif name == "nary":
            bounds = [(mark, part(bound)) for mark, bound in (("_", "sub"), ("^", "sup"))]
            written = "".join(f"{mark}({bound})" for mark, bound in bounds if bound)
            yield f"{sign('chr', '∫')}{written} {part('e')}", place
        elif name == "func":
            yield f"{part('fName')} {part('e')}".replace("\u2061", ""), place
        elif name == "m":
            rows = (self._formula("mr", row, settings, place) for row in element.iterfind("{*}mr"))
            yield "; ".join(text for row in rows for text, _ in row), place
        else:
            lines = parts("oMath" if name == "oMathPara" else "e")
            yield (", " if name == "mr" else "; ").join(lines), place

    def _measure(self, text: str, settings: Settings) -> None:
        if text.strip():
            self._sizes[number(settings.get("sz"), 20) / 2] += len(text)
            font = settings.get("ascii" if text.isascii() else "eastAsia", "")
            self.bold = self.bold and (is_on(settings.get("b")) or is_heavy(font))
            self.monospaced = self.monospaced and is_monospaced(settings.get("ascii", ""))

    def _note_hidden(self, element: Any) -> None:
        if any((text.text or "").strip() for text in element.iter(f"{W}t")):
            self._notes.append("hidden text")

    def _notice(self, name: str, element: Any) -> None:
        if name in _UNREAD:
            self._notes.append(_UNREAD[name])
        elif name == "extent":
            area = number(element.get("cx")) * number(element.get("cy"))
            if area > _LARGE_PICTURE and element.getparent().find(".//{*}pic") is not None:
                self._notes.append("large pictures")
        elif name in ("instrText", "hyperlink", "fldSimple"):
            target = element.text or element.get(f"{W}anchor") or element.get(f"{W}instr", "")
            self.points_to_a_heading |= "_Toc" in target
            self._field = self._field[:100] + (element.text or "")


def _symbol(element: Any) -> str:
    code = int(element.get(f"{W}char", "20")[-4:], 16)
    if 0x100 <= code < 0xD800:
        return chr(code)
    sign = as_drawn(chr(0xF000 | code & 0xFF), element.get(f"{W}font"))
    return "\ufffd" if sign >= "\uf000" else sign


def _drawn(text: str, settings: Settings) -> str:
    """Word has one font for ASCII, and another for the rest of Latin-1 and for private codes."""
    plain, other = settings.get("ascii"), settings.get("hAnsi", settings.get("ascii"))
    if plain == other or text.isascii():
        return as_drawn(text, plain)
    return "".join(as_drawn(one, plain if one.isascii() else other) for one in text)


def _is_hidden(shape: Any) -> bool:
    properties = shape.find("{*}docPr")
    if properties is None:
        return bool(_HIDDEN_SHAPE.search(shape.get("style", "")))
    return is_on(properties.get("hidden"))
