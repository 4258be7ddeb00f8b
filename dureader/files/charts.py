"""The figures that an Office chart keeps beside its drawing, as a table."""

import math
from collections.abc import Iterator
from typing import Any

from dureader.files.builder import Cell
from dureader.files.number_formats import shown

_DEEPEST_AXIS = 8


def chart_cells(chart: Any) -> Iterator[Cell]:
    """A row for each category, and a column for each series that the chart draws."""
    rows: dict[tuple[int, str], int] = {}
    for column, series in enumerate(chart.iterfind(".//{*}plotArea/*/{*}ser"), 1):
        if column == 1:
            yield Cell("", 0, 0, label=True)
        yield Cell(series.findtext("{*}tx//{*}v", ""), 0, column, label=True)
        names = _categories(_cache(series, "cat", "xVal"))
        for index, value in _points(_cache(series, "val", "yVal"), _label_format(series)).items():
            key = index, names.get(index, "")
            if key not in rows:
                rows[key] = len(rows) + 1
                yield Cell(key[1], rows[key], 0)
            yield Cell(value, rows[key], column)


def has_hidden_series(chart: Any) -> bool:
    """Office moves a series that the chart's filter hides into an extension."""
    return chart.find(".//{*}extLst//{*}ser") is not None


def _cache(series: Any, *axes: str) -> Any:
    """The element that holds the points of the first of these axes, if there is one."""
    found = (
        element
        for axis in axes
        for path in (f"{{*}}{axis}/*", f"{{*}}{axis}/*/*")
        for element in series.iterfind(path)
        if str(element.tag).endswith(("Cache", "Lit"))
    )
    return next(found, None)


def _label_format(series: Any) -> str | None:
    """The format in which the chart prints the values, if it is not that of their cells."""
    for holder in (series, series.getparent()):
        if (found := holder.find("{*}dLbls/{*}numFmt")) is not None:
            return None if found.get("sourceLinked") in ("1", "true") else found.get("formatCode")
    return None


def _categories(cache: Any) -> dict[int, str]:
    """Each category under its outer ones, such as its year, which name only their first point."""
    levels = [] if cache is None else cache.findall("{*}lvl")[:_DEEPEST_AXIS]
    inner, *outer = [_points(level) for level in levels or [cache]]
    names, current = {}, [""] * len(outer)
    for index in sorted({*inner}.union(*outer)):
        current = [level.get(index, name) for level, name in zip(outer, current, strict=True)]
        names[index] = " ".join([*reversed(current), inner.get(index, "")]).strip()
    return names


def _points(cache: Any, code: str | None = None) -> dict[int, str]:
    if cache is None:
        return {}
    is_numeric = "}num" in cache.tag
    usual = cache.findtext("{*}formatCode") or "General"
    points = {}
    for point in cache.iterfind("{*}pt"):
        text = point.findtext("{*}v", "")
        own = code or point.get("formatCode") or usual
        points[int(point.get("idx", 0))] = _formatted(text, own) if is_numeric else text
    return points


def _formatted(text: str, code: str) -> str:
    try:
        value = float(text)
    except ValueError:  # Such as #N/A.
        return text
    return shown(value, code) if math.isfinite(value) else text
