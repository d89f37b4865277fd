"""Draws a fit with several inputs, as a grid of slices or as two maps side by side."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont

from gpdesk.arrays import Indices
from gpdesk.drawing.legend import Legend, Title
from gpdesk.drawing.maps import ColourBar, MapPicture
from gpdesk.drawing.picture import Picture
from gpdesk.drawing.plot import Axes
from gpdesk.drawing.theme import Theme
from gpdesk.scene.figure_style import UNSTYLED, FigureStyle
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.maps import Maps

_ASPECT = 1.15  # the preferred ratio of a slice's width to its height
_INDENT = 46  # pixels to the left of the legend
_STRIP_WIDTH = 330  # the least width of a slice that has a title, in pixels


class Board(pg.GraphicsWidget):
    """Lays out a frame's slices or maps as a grid of `Axes`."""

    def __init__(self) -> None:
        super().__init__()
        self.panels: list[Axes] = []
        self.legend = Legend()
        self.legend.setParentItem(self)
        self._mapped = self._titled = False

    def use_font(self, font: QFont) -> None:
        self.setFont(font)
        self.legend.setFont(font)

    def draw(
        self,
        frame: Frame | None,
        theme: Theme,
        selection: Indices | None = None,
        style: FigureStyle = UNSTYLED,
    ) -> None:
        maps, slices = (frame.maps, frame.slices) if frame else (None, ())
        titled = any(each.title for each in slices)
        self._make_panels(len(maps.surfaces if maps else slices), maps is not None, titled)
        if maps:
            self._draw_maps(maps, theme, np.arange(0) if selection is None else selection)
        elif frame and slices:
            y = frame.subject.measurements.y
            for panel, each in zip(self.panels, slices, strict=True):
                own, faint = replace(frame, curves=each.curves), not each.title
                picture = Picture(theme, own, each.points, faint=faint, setting=each.setting)
                if titled:
                    panel.header.show_title(each.title, theme.ink)
                panel.label_axes(each.input.column, y, theme, style)
                panel.title_x(not titled or len(frame.subject.measurements.inputs) > 1)
                panel.look_at(each.view)
                panel.show_painting(picture)
            self.legend.describe(picture)
        self.legend.setVisible(bool(slices) and not self._titled)
        self.resizeEvent(None)

    def rows_of_strips(self, width: float) -> int:
        """The number of rows needed for titled slices, which are drawn as wide, low strips."""
        return math.ceil(len(self.panels) / max(1, int(width / _STRIP_WIDTH))) or 1

    def resizeEvent(self, _event: Any) -> None:
        """Chooses the number of columns that makes slices of the preferred shape largest."""
        count, size = max(len(self.panels), 1), self.size()
        self.legend.setGeometry(QRectF(_INDENT, 8, size.width() - _INDENT, self.legend.height()))
        top = 0 if self._mapped or self._titled else self.legend.height() + 4
        width, height = size.width(), size.height() - top
        sizes = [
            min(width / c / _ASPECT, height / math.ceil(count / c)) for c in range(1, count + 1)
        ]
        columns = 1 + sizes.index(max(sizes))
        if self._titled:
            columns = math.ceil(count / self.rows_of_strips(width))
        width, height = width / columns, height / math.ceil(count / columns)
        for i, panel in enumerate(self.panels):
            row, column = divmod(i, columns)
            panel.title_y(column == 0 and not self._titled)
            panel.setGeometry(QRectF(column * width, top + row * height, width, height))

    def _draw_maps(self, maps: Maps, theme: Theme, selection: Indices) -> None:
        for panel, surface in zip(self.panels, maps.surfaces, strict=True):
            panel.label_axes(maps.inputs[0].column, maps.inputs[1].column, theme)
            panel.look_at(maps.view)
            panel.header.show_surface(surface, theme.ink)
            panel.show_painting(MapPicture(theme, maps, surface, selection))

    def _make_panels(self, count: int, mapped: bool, titled: bool) -> None:
        if (count, mapped, titled) != (len(self.panels), self._mapped, self._titled):
            for old in self.panels:
                self.scene().removeItem(old)
            header = ColourBar if mapped else Title if titled else pg.GraphicsWidget
            self.panels = [Axes(header()) for _ in range(count)]
            for panel in self.panels:
                panel.setParentItem(self)
                panel.use_font(self.font())
                panel.header.setFixedHeight(0)
                if titled:
                    panel.tighten()
        self._mapped, self._titled = mapped, titled
