"""The report's figures. They draw the numbers that they are given, and compute none."""

import logging
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from dureader.scoring import Difference

_CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei"),
    *("Hiragino Sans GB", "SimHei", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei"),
    "Noto Sans CJK JP",  # Older matplotlib sees only this, the first face of Noto's collection.
)
_PALETTE = matplotlib.colormaps["tab20"]
_LABEL_WIDTH = 24


class Score(NamedTuple):
    value: float
    low: float
    high: float


def chinese_font() -> str | None:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return next((name for name in _CHINESE_FONTS if name in installed), None)


@contextmanager
def style(font: str | None) -> Iterator[None]:
    settings: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *([font] if font else [])],
        "font.size": 9,
        "text.parse_math": False,  # A run may have $ in its name.
        "text.usetex": False,
        "svg.fonttype": "path",  # Outlines, so that a reader needs no font.
        "svg.hashsalt": "dureader",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "axes.axisbelow": True,
        "grid.color": "0.9",
        "legend.frameon": False,
    }
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # Paddle lowers the root's level.
    with matplotlib.rc_context(settings):
        yield


def curves(
    histories: Mapping[str, Sequence[Sequence[dict[str, Any]]]],
    panels: Mapping[str, str],
    order: Sequence[str],
) -> Figure:
    """A panel for each key of the metrics, with a line for each run of each system."""
    figure = Figure(_size(3.6 * len(panels), 3, histories), layout="constrained")
    for axes, (key, title) in zip(_panels(figure, len(panels)), panels.items(), strict=True):
        for name, runs in histories.items():
            for history in runs:
                epochs, values = ([line.get(k, np.nan) for line in history] for k in ("epoch", key))
                axes.plot(epochs, values, "o-", color=_colour(name, order), ms=3, lw=1.2)
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid()
    _legend(figure, {name: Line2D([], [], color=_colour(name, order)) for name in histories})
    return figure


def bars(panels: Mapping[str, Mapping[str, Mapping[str, Score]]], order: Sequence[str]) -> Figure:
    """Scores by metric, group and system, each with its interval."""
    first = next(iter(panels.values()))
    names = list(next(iter(first.values())))
    width = max(3.6, len(first) * max(1.2, 0.16 * len(names)))
    figure = Figure(_size(width * len(panels), 3.2, names), layout="constrained")
    for axes, (title, groups) in zip(_panels(figure, len(panels)), panels.items(), strict=True):
        step = 0.8 / len(names)
        for i, name in enumerate(names):
            value, low, high = np.array([scores[name] for scores in groups.values()]).T
            places = np.arange(len(groups)) - 0.4 + (i + 0.5) * step
            axes.bar(places, value, step, color=_colour(name, order))
            axes.vlines(places, low, high, color="0.15", lw=1)
        axes.set_xticks(range(len(groups)), list(groups))
        axes.set(title=title, ylim=(0, None))
        axes.grid(axis="y")
    _legend(figure, {name: Patch(color=_colour(name, order)) for name in names})
    return figure


def heat_maps(
    panels: Mapping[str, Mapping[str, Mapping[str, Difference | None]]], less: str | None = None
) -> Figure:
    """By metric, row and column: each row's system less the system `less`, or else the column's.

    Bold type marks an interval that leaves out 0.
    """
    slanted, subtracted = less is None, less or "column"
    first = next(iter(panels.values()))
    rows, columns = list(first), list(next(iter(first.values())))
    lines = max(_lines([*rows, *columns] if slanted else [*rows, subtracted]))
    width = max(2.2, (1.15 + 0.25 * slanted * (lines - 1)) * len(columns)) * len(panels)
    height = 1.04 + 0.16 * lines + 0.9 * slanted + max(0.48, 0.18 * lines) * len(rows)
    figure = Figure((3 + width, height), layout="constrained")
    cells = [cell for table in panels.values() for row in table.values() for cell in row.values()]
    reach = max(1.0, *(abs(cell.gain) for cell in cells if cell))
    all_axes = _panels(figure, len(panels), sharey=True)
    for axes, (title, table) in zip(all_axes, panels.items(), strict=True):
        gains = [[cell.gain if cell else np.nan for cell in row.values()] for row in table.values()]
        mesh = axes.pcolormesh(gains, cmap="RdBu", vmin=-reach, vmax=reach, ec="white", lw=1)
        for y, row in enumerate(table.values()):
            for x, cell in enumerate(row.values()):
                if cell:
                    _annotate(axes, x + 0.5, y + 0.5, cell, abs(cell.gain) > 0.6 * reach)
        slant = {"rotation": 25, "ha": "right"} if slanted else {}
        labels = [_wrapped(column) for column in columns] if slanted else columns
        axes.set_xticks(np.arange(len(columns)) + 0.5, labels, **slant)
        axes.set_yticks(np.arange(len(rows)) + 0.5, list(map(_wrapped, rows)))
        axes.set_title(f"{title}: row −\n{_wrapped(subtracted)}")
        axes.set(ylim=(len(rows), 0), frame_on=False)
        axes.tick_params(length=0)
    figure.colorbar(mesh, ax=all_axes, label="Points", aspect=6 + 3 * len(rows))
    return figure


def _annotate(axes: Any, x: float, y: float, cell: Difference, dark: bool) -> None:
    common = {"ha": "center", "va": "center", "color": "white" if dark else "black"}
    weight = "bold" if cell.low > 0 or cell.high < 0 else "normal"
    axes.text(x, y - 0.17, f"{cell.gain:+z.1f}", weight=weight, **common)
    axes.text(x, y + 0.22, f"{cell.low:+z.1f} to {cell.high:+z.1f}", size=7, **common)


def _panels(figure: Figure, count: int, sharey: bool = False) -> list[Any]:
    return list(figure.subplots(1, count, squeeze=False, sharey=sharey)[0])


def _colour(name: str, order: Sequence[str]) -> tuple[float, float, float, float]:
    """A system keeps its colour in every figure. The strong shades go first."""
    place = order.index(name) % 20
    return _PALETTE(2 * (place % 10) + place // 10)


def _legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    # The space keeps matplotlib from hiding a name that starts with an underscore.
    labels = [textwrap.indent(_wrapped(name), " ") for name in handles]
    figure.legend(list(handles.values()), labels, loc="outside right center", handletextpad=0.3)


def _wrapped(name: str) -> str:
    """Whole, because names may differ anywhere. A Chinese character is twice as wide."""
    width = _LABEL_WIDTH if name.isascii() else _LABEL_WIDTH * 2 // 3
    return "\n".join(textwrap.wrap(name, width))


def _lines(names: Iterable[str]) -> list[int]:
    return [_wrapped(name).count("\n") + 1 for name in names]


def _size(width: float, height: float, legend: Iterable[str]) -> tuple[float, float]:
    """In inches, with room for the legend beside the panels."""
    return width + 2.4, max(height, sum(0.1 + 0.16 * lines for lines in _lines(legend)))
