"""The shapes of a slide: which of them an audience sees, and in what order it reads them."""

import math
from collections.abc import Iterator
from typing import Any

from dureader.files.layout.cards import Placed, in_reading_order

TITLES = ("title", "ctrTitle")

Box = tuple[float, float, float, float]
"""Left, top, width and height."""


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def shapes_in(parent: Any) -> Iterator[Any]:
    """python-pptx's own `shapes` would miss any text box that holds an equation."""
    for element in parent:
        if name_of(element) in ("sp", "graphicFrame"):
            yield element
        elif name_of(element) != "Fallback":
            yield from shapes_in(element)


def role_of(shape: Any) -> str | None:
    """The kind of placeholder that it is, if it is one."""
    return _placeholder(shape, "type", "obj")


class Stage:
    """What the slides of a deck share: their size and their layouts."""

    def __init__(self, deck: Any) -> None:
        self._width, self._height = deck.slide_width or math.inf, deck.slide_height or math.inf
        self._layouts: dict[Any, dict[str | None, Box | None]] = {}

    def shown(self, slide: Any, shapes: list[Any]) -> list[Any]:
        """Those of `shapes` that are neither hidden nor beside the slide, in reading order."""
        placed, titles, others = [], [], []
        for number, shape in enumerate(shapes):
            box = _box(shape) or self._inherited(slide).get(_placeholder(shape, "idx", "0"))
            if _is_hidden(shape) or (box and self._is_outside(*box)):
                continue
            if role_of(shape) in TITLES:
                titles.append(shape)
            elif box:
                placed.append(Placed(number, *box, "".join(shape.itertext("{*}t"))))
            else:
                others.append(shape)
        return titles + [shapes[one.number] for one in in_reading_order(placed)] + others

    def has_large_picture(self, slide: Any) -> bool:
        """Whether a picture fills a quarter of the slide or more, and is not its background."""
        boxes = filter(None, map(_box, slide.element.iter("{*}pic")))
        return any(0.25 < w * h / self._width / self._height < 0.9 for _, _, w, h in boxes)

    def _is_outside(self, left: float, top: float, width: float, height: float) -> bool:
        return left >= self._width or top >= self._height or min(left + width, top + height) < 0

    def _inherited(self, slide: Any) -> dict[str | None, Box | None]:
        """A placeholder that was never moved stands where its layout or its master puts it."""
        layout = slide.slide_layout
        if layout.part not in self._layouts:
            master = {role_of(one): _box(one) for one in shapes_in(layout.slide_master.element)}
            self._layouts[layout.part] = {
                key: _box(one) or master.get("body")
                for one in shapes_in(layout.element)
                if (key := _placeholder(one, "idx", "0"))
            }
        return self._layouts[layout.part]


def _placeholder(shape: Any, attribute: str, default: str) -> str | None:
    found = shape.find("*/{*}nvPr/{*}ph")
    return None if found is None else found.get(attribute, default)


def _is_hidden(shape: Any) -> bool:
    names = (_first(one).find("{*}cNvPr") for one in (shape, *shape.iterancestors("{*}grpSp")))
    return any(name is not None and name.get("hidden") in ("1", "true") for name in names)


def _first(element: Any) -> Any:
    """Its properties come first. A search among all of a group's shapes would be slow."""
    return next(iter(element), element)


def _box(shape: Any) -> Box | None:
    """Where it stands on the slide. A group moves and scales the shapes in it."""
    box = _measured(
        shape.find("{*}xfrm" if name_of(shape) == "graphicFrame" else "{*}spPr/{*}xfrm")
    )
    for group in shape.iterancestors("{*}grpSp"):
        frame = next((one.find("{*}xfrm") for one in group[1:2]), None)
        outer, inner = _measured(frame), _measured(frame, "chOff", "chExt")
        if box and outer and inner and inner[2] and inner[3]:
            x, y = outer[2] / inner[2], outer[3] / inner[3]
            left, top = outer[0] + (box[0] - inner[0]) * x, outer[1] + (box[1] - inner[1]) * y
            box = left, top, box[2] * x, box[3] * y
    return box


def _measured(frame: Any, offset: str = "off", extent: str = "ext") -> Box | None:
    try:
        corner, size = frame.find("{*}" + offset), frame.find("{*}" + extent)
        box = int(corner.get("x")), int(corner.get("y")), int(size.get("cx")), int(size.get("cy"))
    except (AttributeError, TypeError, ValueError):  # It gives no place, or not in Office's units.
        return None
    return box if max(map(abs, box)) < 2**45 else None
