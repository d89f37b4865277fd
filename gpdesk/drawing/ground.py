"""The panels of a survey's maps, which keep one scale across and up."""

from itertools import product
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF

from gpdesk.arrays import Array
from gpdesk.drawing.panels import Panel, arrange
from gpdesk.scene.frames.maps import filling
from gpdesk.scene.ground import Ground
from gpdesk.scene.view import View

_BESIDE = 8.5  # the width of a header that stands beside its map, in lines of text
_NARROWEST = 13  # A narrower map has no room for a header above it.


class GroundPanel(Panel):
    """It shows all of the view that it is given, and more along one axis to fill its box."""

    aspect = 1.0  # the length of a unit across, relative to a unit up
    _wanted = View()

    def __init__(self, header: Any) -> None:
        super().__init__(header)
        self.box.sigResized.connect(self._follow)

    def show_ground(self, ground: Ground) -> None:
        lonlat, self.aspect = ground.coordinates.lonlat, ground.aspect
        self.across.renumber = ground.longitudes if lonlat else None
        self.up.renumber = _latitudes if lonlat else None

    def look_at(self, view: View) -> None:
        self._wanted = view
        width, height = max(self.box.width(), 1), max(self.box.height(), 1)
        super().look_at(filling(view, self.aspect, width, height))

    def put_header(self, beside: float) -> None:
        if beside != self.beside:
            self.beside, grid = beside, self.layout()
            grid.removeItem(self.header)
            grid.addItem(self.header, *((2, 2) if beside else (1, 1)))
            self.header.setMinimumWidth(beside)
            self.header.setMaximumWidth(beside or 1e6)
            self.header.stand(beside=bool(beside))

    def _follow(self) -> None:
        self.look_at(self._wanted)


def _latitudes(north: Array) -> Array:
    return np.where(np.abs(north) <= 90, north, np.nan)


def arrange_ground(panels: list[GroundPanel], area: QRectF, home: View, *, snug: bool) -> None:
    """In a row or a column, with headers above or beside: whichever makes the survey largest.

    `snug` panels, which suit a figure, take the survey's shape instead of filling the area.
    """
    line, count = QFontMetricsF(panels[0].header.font()).height(), len(panels)
    wide, high = (home.right - home.left) * panels[0].aspect, home.top - home.bottom

    def scale(choice: tuple[int, float]) -> float:
        columns, beside = choice
        width = (area.width() - 4 * line) / columns - beside - line
        height = area.height() * columns / count - (3 if beside else 6) * line
        return min(width / wide, height / high)

    columns, beside = max(product((count, 1), (0, round(_BESIDE * line))), key=scale)
    for panel in panels:
        panel.put_header(beside)
    arrange([*panels], area, columns, shared=True)
    if snug:
        panels[0].layout().activate()
        width, height = panels[0].box.width(), panels[0].box.height()
        unit = min(width / wide, height / high)
        spare = max(width - max(unit * wide, 0 if beside else _NARROWEST * line), 0)
        dx, dy = spare * columns / 2, (height - unit * high) * count / columns / 2
        arrange([*panels], area.adjusted(dx, dy, -dx, -dy), columns, shared=True)
