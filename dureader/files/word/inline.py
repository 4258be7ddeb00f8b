"""A paragraph's text, with its equations, its note marks and the type that it is set in."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from dureader.files.fonts import SYMBOLS, is_heavy, is_monospaced
from dureader.files.scripts import Place, Run, fraction, on_one_line
from dureader.files.word.parts import W, is_on, name_of, number, value
from dureader.files.word.styles import Settings, Styles

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PLACES = {"superscript": Place.ABOVE, "subscript": Place.BELOW}
_SCRIPTS = {"sup": Place.ABOVE, "sub": Place.BELOW, "lim": Place.BELOW}
# Tracked deletions, phonetic guides, and the second copy that a text box carries.
_UNSEEN = {"pPr", "rPr", "sdtPr", "del", "moveFrom", "rt", "Fallback"}
_UNREAD = {
    "OLEObject": "embedded objects, such as MathType's equations",
    "chart": "charts",
    "relIds": "SmartArt diagrams",
}
_WINGDINGS_2 = {0x4F: "✗", 0x50: "✓", 0x51: "☒", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0xA3: "□"}
_LARGE_PICTURE = 150 * 360_000**2  # A quarter of an A4 page, in Word's units.


class Inline:
    def __init__(
        self, paragraph: Any, styles: Styles, cite: Callable[[Any], str], notes: list[str]
    ) -> None:
        """`cite` gives the mark of a note, and `notes` hears of what cannot be read."""
        self._styles, self._cite, self._notes = styles, cite, notes
        self.settings = styles.of_paragraph(paragraph)
        self.boxes: list[Any] = []
        self.points_to_a_heading = False
        """It holds the kind of link that Word makes for a list of contents."""
        self.bold = self.monospaced = True
        self._sizes: Counter[float] = Counter()
        self.text = self._line(paragraph, self.settings).translate(SYMBOLS)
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
                if not is_on(own.get("vanish")):
                    yield from self._runs(
                        element, own, _PLACES.get(own.get("vertAlign", ""), place)
                    )
                elif element.findtext(f"{W}t", "").strip():
                    self._notes.append("hidden text")
            elif name == "t":
                self._measure(element.text or "", settings)
                yield (element.text or "").replace("\n", " "), place
            elif name in _CHARACTERS:
                yield _CHARACTERS[name], Place.LINE
            elif name == "sym":
                yield _symbol(element), place
            elif name == "checkBox":
                ticked = value(element, "checked")
                yield "□☑"[is_on(value(element, "default") if ticked is None else ticked)], place
            elif name in ("footnoteReference", "endnoteReference"):
                yield self._cite(element), Place.NOTE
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


def _symbol(element: Any) -> str:
    code = int(element.get(f"{W}char", "20")[-4:], 16)
    if element.get(f"{W}font") == "Wingdings 2":
        return _WINGDINGS_2.get(code & 0xFF, "\ufffd")
    return SYMBOLS.get(code | 0xF000, "\ufffd") if code < 0x100 or code >= 0xD800 else chr(code)
