"""Arranges small plots in rows, so that their axes line up and the plots are as large as can be."""

import math
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF

from gpdesk.drawing.axis import OVERHANG
from gpdesk.drawing.plot import Axes

_ASPECT = 1.1  # the preferred ratio of a plot's width to its height
_ABOVE = 6  # pixels above each panel
_BETWEEN = 2 * OVERHANG + 2  # pixels to the right of each panel
_LEVELS = 7  # A category with this many levels is as wide as an input of numbers.
_MEASURED = 16  # For more panels, measuring the text of several arrangements would stall.
_NAMES = 0.33  # the share of a row's height that the names of categories may take


class Panel(Axes):
    """One of a board's plots. The board decides how much room its axes get."""

    beside = 0.0  # the width of its header, if that is to its right and not above it

    def __init__(self, header: Any) -> None:
        super().__init__(header)
        self.layout().setContentsMargins(0, _ABOVE, _BETWEEN, 0)
        for item in self, self.box:
            item.setMinimumSize(1, 1)

    @property
    def weight(self) -> float:
        """Its share of a row's width, which is greater if it has many names to show."""
        return min(max(len(self.across.levels) / _LEVELS, 1), 3.5)


@dataclass(frozen=True)
class PanelRow:
    """Sizes in pixels."""

    panels: list[Panel]
    gutters: list[float]  # the width of each y axis
    widths: list[float]  # of each plot
    above: float  # the height of the headers
    below: float  # and of the x axes


def best_columns(panels: list[Panel], area: QRectF) -> int:
    """The number of columns that makes the smallest plot largest, if rows share their y labels."""
    count = len(panels)

    def roughly(columns: int) -> float:
        return _size(area.width() / columns, area.height() / math.ceil(count / columns))

    def measured(columns: int) -> float:
        rows = _rows(panels, area, columns, shared=True)
        pairs = (pair for row in rows for pair in zip(row.widths, row.panels, strict=True))
        return _size(min(width / panel.weight for width, panel in pairs), _height(rows, area))

    choices = sorted({math.ceil(count / rows) for rows in range(1, count + 1)}, key=roughly)
    return choices[-1] if count > _MEASURED else max(choices[-3:], key=measured)


def arrange(panels: list[Panel], area: QRectF, columns: int, *, shared: bool) -> None:
    """With `shared`, only the first panel of each row has y labels."""
    rows = _rows(panels, area, columns, shared=shared)
    top, height = area.top(), max(_height(rows, area), 1)
    for row in rows:
        left, tall = area.left(), row.above + height + row.below
        for panel, gutter, width in zip(row.panels, row.gutters, row.widths, strict=True):
            panel.up.hold(gutter)
            panel.across.hold(row.below)
            panel.layout().activate()
            whole = gutter + width + panel.beside + _BETWEEN
            panel.setGeometry(QRectF(left, top, whole, tall))
            left += whole
        top += tall


def _size(width: float, height: float) -> float:
    return min(width / _ASPECT, height)


def _height(rows: list[PanelRow], area: QRectF) -> float:
    return (area.height() - sum(row.above + row.below for row in rows)) / len(rows)


def _rows(panels: list[Panel], area: QRectF, columns: int, *, shared: bool) -> list[PanelRow]:
    """Measures the text of every axis, as it would be with this many columns."""
    groups = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    tall, line = area.height() / len(groups), QFontMetricsF(panels[0].header.font()).height()
    for i, panel in enumerate(panels):
        panel.up.numbered = not (shared and i % columns)
        panel.up.reach = min(area.width() / columns / 4, 12 * line)
        panel.across.reach = min(max(_NAMES * tall, 3.5 * line), 12 * line)
    rows: list[PanelRow] = []
    # The y labels depend on the height, which is known only once the x axes have been measured.
    for _ in range(2):
        height = _height(rows, area) if rows else tall - 3 * line
        gutter = max(panel.up.laid_out(height).depth for panel in panels if panel.up.numbered)
        if not rows or gutter != rows[0].gutters[0]:
            rows = [_row(group, area.width(), columns, gutter) for group in groups]
    return rows


def _row(panels: list[Panel], width: float, columns: int, gutter: float) -> PanelRow:
    gutters = [gutter if panel.up.numbered else 1 for panel in panels]
    missing = columns - len(panels)  # A short last row keeps the widths of the others.
    free = width - sum(gutters) - missing * gutters[-1] * (len(panels) > 1) - columns * _BETWEEN
    free -= sum(panel.beside for panel in panels)
    unit = free / max(sum(panel.weight for panel in panels), columns)
    widths, below = [max(unit * panel.weight, 1) for panel in panels], 0.0
    for panel, own, left in zip(panels, widths, gutters, strict=True):
        panel.across.margin = left + OVERHANG
        below = max(below, panel.across.laid_out(own).depth)
    above = _ABOVE + max(panel.header.minimumHeight() for panel in panels)
    return PanelRow(panels, gutters, widths, above, below)
