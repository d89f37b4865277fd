"""The plot: axes, legend and picture. The window and exported figures both use it."""

from dataclasses import replace
from typing import Any, Protocol

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from gpdesk.arrays import Array
from gpdesk.drawing.axis import Axis
from gpdesk.drawing.legend import Legend
from gpdesk.drawing.picture import Picture
from gpdesk.drawing.theme import LIGHT, Theme
from gpdesk.drawing.tiles import Stack, Tile, Tiling
from gpdesk.drawing.titles import Heading
from gpdesk.scene.figure_style import UNSTYLED, FigureStyle
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.view import View, column_across
from gpdesk.table.measurements import MAX_LEVELS, Measurements
from gpdesk.table.table import Column


class Painting(Protocol):
    """Anything that `Axes` can show."""

    def paint(self, painter: QPainter, view: View) -> None: ...


class Axes(pg.GraphicsWidget):
    """A painting between two axes, under a header."""

    def __init__(self, header: Any = None) -> None:
        super().__init__()
        if header is None:
            header = pg.GraphicsWidget()
            header.setFixedHeight(0)
        self.header = header
        self.painting: Painting | None = None
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.across, self.up = Axis("bottom"), Axis("left")
        self._canvas = _Canvas(self)
        grid = pg.QtWidgets.QGraphicsGridLayout(self)
        grid.setContentsMargins(8, 8, 14, 6)
        grid.setSpacing(0)
        grid.addItem(header, 1, 1)  # The first row is for a title.
        grid.addItem(self.up, 2, 0)
        grid.addItem(self.box, 2, 1)
        grid.addItem(self.across, 3, 1)
        grid.setColumnStretchFactor(1, 1)
        grid.setRowStretchFactor(2, 1)
        for axis in self.across, self.up:
            axis.linkToView(self.box)
        self.look_at(View())

    @property
    def visible(self) -> View:
        (left, right), (bottom, top) = self.box.viewRange()
        width, height = (max(1, round(side)) for side in (self.box.width(), self.box.height()))
        logs = self.across.logMode, self.up.logMode
        flips = self.box.xInverted(), self.box.yInverted()
        return View(left, right, bottom, top, width, height, *logs, *flips, self.across.floor)

    def pixels(self, x: Array, y: Array, _groups: Array | None = None) -> tuple[Array, Array]:
        """Where points are in the box."""
        return self.visible.across(x), self.visible.down(y)

    def look_at(self, view: View) -> None:
        self.across.use_logs(view.log_x, view.floor)
        self.up.use_logs(view.log_y)
        self.box.invertX(view.reversed_x)
        self.box.invertY(view.reversed_y)
        if self.box.viewRange() != [[view.left, view.right], [view.bottom, view.top]]:
            across, up = (view.left, view.right), (view.bottom, view.top)
            self.box.setRange(xRange=across, yRange=up, padding=0)
        self._canvas.update()

    def use_font(self, font: QFont) -> None:
        self.header.setFont(font)
        for axis in self.across, self.up:
            axis.setTickFont(font)
            axis.label.setFont(font)

    def tighten(self) -> None:
        """Narrows the margins, which would otherwise take up most of a small plot."""
        self.layout().setContentsMargins(2, 4, 8, 0)

    def label_axes(
        self, across: Column, up: Column, theme: Theme, style: FigureStyle = UNSTYLED
    ) -> None:
        for axis, column in (self.across, across), (self.up, up):
            title = style.axis(column.name).title or column.label
            axis.show_title(title, theme, column.kind == "date", column.levels, column.whole)

    def show_painting(self, painting: Painting) -> None:
        self.painting = painting
        self._canvas.update()


class Plot(Axes):
    """The main plot of a fit with one input: a `Picture` under its title and legend.

    If its groups are apart, the box holds a grid of tiles, and `visible` has the size of one.
    If other responses are drawn, it holds a stack, and `visible` is the shown one's tile.
    """

    reshaped = Signal()  # The size of `visible` has changed.
    tiling: Tiling | None = None

    def __init__(self, *, on_screen: bool = True) -> None:
        legend = Legend()
        super().__init__(legend)
        self._on_screen, self._style = on_screen, UNSTYLED
        self.legend, self.picture = legend, Picture(LIGHT)
        self.title = Heading()
        self.layout().addItem(self.title, 0, 1)
        self.box.sigResized.connect(self._resize_tiles)

    @property
    def visible(self) -> View:
        if self.tiling is None:
            return super().visible
        size = self.tiling.size.toSize()
        return replace(super().visible, width=size.width(), height=size.height())

    @property
    def origin(self) -> QPointF:
        """The pixel of the box at which the shown response starts."""
        frame, tiling = self.picture.frame, self.tiling
        return tiling.corners[frame.row] if frame and isinstance(tiling, Stack) else QPointF()

    def pixels(self, x: Array, y: Array, groups: Array | None = None) -> tuple[Array, Array]:
        """A point is at NaN if its group is hidden, or if it lies outside its tile."""
        (across, down), grouping, view = super().pixels(x, y), self.picture.grouping, self.visible
        inside = (across >= 0) & (across <= view.width) & (down >= 0) & (down <= view.height)
        if grouping is None or groups is None:
            return across, np.where(inside, down + self.origin.y(), np.nan) if self.tiling else down
        corners = np.full((MAX_LEVELS + 1, 2), np.nan)  # The last is for rows with no group.
        starts = self.tiling.corners if self.tiling and grouping.apart else [self.origin]
        corners[[group.code for group in grouping.shown]] = [start.toTuple() for start in starts]
        left, top = corners[np.where(inside & np.isfinite(groups), groups, -1).astype(np.intp)].T
        return across + left, down + top

    def within(self, at: QPointF) -> tuple[QPointF, int | None]:
        """A pixel of the box as one of `visible`, and the code of the group whose tile it is in."""
        if self.tiling is None or isinstance(self.tiling, Stack):
            return at - self.origin, None
        i = self.tiling.nearest(at)
        return at - self.tiling.corners[i], self.tiling.tiles[i].key

    def other_at(self, at: QPointF) -> Tile | None:
        """The tile of another response, if it or its title or its y axis is at a pixel."""
        if not (isinstance(self.tiling, Stack) and 0 <= at.y() < self.box.height()):
            return None
        tile = self.tiling.tiles[int(at.y() / self.box.height() * self.tiling.rows)]
        return tile if tile.up else None

    def use_font(self, font: QFont) -> None:
        super().use_font(font)
        self.title.setFont(font)

    def label(self, measurements: Measurements, style: FigureStyle = UNSTYLED) -> None:
        self.label_axes(column_across(measurements), measurements.y, self.picture.theme, style)
        self.title.show_title(style.title, self.picture.theme.ink)
        if style != self._style:
            self._style = style
            self._tile()

    def draw(self, **changes: Any) -> None:
        """Change some fields of the picture."""
        self.picture = replace(self.picture, **changes)
        self.legend.describe(self.picture, *self.picture.others)
        before = self.visible
        self._tile()
        if self.visible != before:
            self.reshaped.emit()

    def _resize_tiles(self) -> None:
        if self.tiling:
            self._tile()
        self.reshaped.emit()

    def _tile(self) -> None:
        frame, grouping = self.picture.frame, self.picture.grouping
        tiling: Tiling | None = None
        line, views = QFontMetricsF(self.title.font()).height(), tuple[View | None, ...]()
        if frame and frame.others and not frame.slices:
            pairs = zip(frame.others, self.picture.others, strict=True)
            tiles = [Tile(o.index, y_title(o.frame, self._style), own, o.view) for o, own in pairs]
            tiles.insert(frame.row, Tile(frame.row, y_title(frame, self._style), self.picture))
            tiling = Stack(tiles, self.box.size(), line, frame.row if self._on_screen else None)
            views = tuple(tile.up for tile in tiles)
        elif grouping and grouping.apart:
            parts = zip(grouping.shown, self.picture.parts, strict=True)
            tiles = [Tile(group.code, group.name, part) for group, part in parts]
            tiling = Tiling(tiles, grouping.wells, self.box.size(), line)
        self.tiling = tiling
        self.across.repeat(*((tiling.columns, tiling.gap.x()) if tiling else (1, 0)))
        self.up.repeat(*((tiling.rows, tiling.gap.y(), views) if tiling else (1, 0)))
        self.show_painting(tiling or self.picture)


def y_title(frame: Frame, style: FigureStyle) -> str:
    """The title of one response among several."""
    y = frame.recipe.measurements.y
    return (style.axis(y.name).title or y.label) + ": could not be fitted" * frame.failed


class Overlay(pg.QtWidgets.QGraphicsItem):
    """A graphics item that covers the box of some axes, and paints in its pixels."""

    def __init__(self, axes: Axes, z: float = 0) -> None:
        super().__init__(axes.box)
        self.axes, self.area = axes, axes.box.rect()
        self.setZValue(z)
        axes.box.sigResized.connect(self._follow)

    def boundingRect(self) -> QRectF:
        return QRectF(self.area)

    def _follow(self) -> None:
        self.prepareGeometryChange()
        self.area = self.axes.box.rect()


class _Canvas(Overlay):
    def paint(self, painter: QPainter, *_: Any) -> None:
        if self.axes.painting:
            painter.setFont(self.axes.header.font())
            self.axes.painting.paint(painter, self.axes.visible)
