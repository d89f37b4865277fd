"""Draws a fit with several inputs, as a grid of slices or as two maps."""

import math
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsSceneHelpEvent

from gpdesk.arrays import Indices
from gpdesk.drawing.axis import Axis
from gpdesk.drawing.categories import CategoryPicture
from gpdesk.drawing.ground import GroundPanel, arrange_ground
from gpdesk.drawing.legend import Legend
from gpdesk.drawing.lettering import Lettering, wrapped
from gpdesk.drawing.maps import ColourBar, MapPicture, map_notes
from gpdesk.drawing.panels import Panel, arrange, best_columns
from gpdesk.drawing.picture import Picture
from gpdesk.drawing.plot import y_title
from gpdesk.drawing.theme import LIGHT, Theme, translucent
from gpdesk.drawing.titles import Heading, Title
from gpdesk.drawing.triangle import TrianglePanel
from gpdesk.scene.figure_style import UNSTYLED, AxisStyle, FigureStyle
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.guides import Guide
from gpdesk.scene.frames.maps import Maps
from gpdesk.scene.view import View

_EDGE = 4  # pixels around the board
_MARK_ALPHA = 0.3  # of the colour behind the shown response's y axis
_STRIP_WIDTH = 310  # the least width of a slice that has a title, in pixels


class Board(pg.GraphicsWidget):
    """Lays out a frame's slices or maps as a grid of panels, under a title and a legend.

    If several responses are drawn, each has one of the `rows`, and `panels` is the shown one's.
    """

    def __init__(self, *, on_screen: bool = True) -> None:
        super().__init__()
        self.rows: list[list[Panel]] = [[]]
        self.panels, self._on_screen = self.rows[0], on_screen
        self.title, self.legend = Heading(), Legend()
        for item in self.title, self.legend:
            item.setParentItem(self)
        self._mapped = self._titled = self._triangular = self._on_ground = False
        self._home = View()  # what Zoom to fit shows on a survey's maps
        self._theme, self._style = LIGHT, UNSTYLED
        self._y_title = ""  # It is written once, beside all the rows.
        self._y_lettering = Lettering((), QPointF())
        self._arranged: object = None  # what the panels were last arranged for
        self._views: list[View] = []
        self._columns = 1

    @property
    def all_panels(self) -> list[Panel]:
        return [panel for row in self.rows for panel in row]

    def use_font(self, font: QFont) -> None:
        for item in self, self.title, self.legend:
            item.setFont(font)

    def draw(
        self,
        frame: Frame | None,
        theme: Theme,
        selection: Indices | None = None,
        style: FigureStyle = UNSTYLED,
        zooms: tuple[AxisStyle, ...] = (),
    ) -> None:
        """The maps follow the `zooms` at once, which may be newer than the frame."""
        maps, slices = (frame.maps, frame.slices) if frame else (None, ())
        titled = any(each.title for each in slices)
        frames = [other.frame for other in frame.others] if frame and slices else []
        count = len(maps.surfaces if maps else slices)
        self._make_panels(len(frames) + 1, count, maps, titled)
        self.panels = self.rows[frame.row if frame and frames else 0]
        if style != self._style:
            self.legend.use_captions(style)
        self._theme, self._style = theme, style
        if maps:
            self._draw_maps(maps, np.arange(0) if selection is None else selection, zooms)
        elif frame and slices:
            frames.insert(frame.row, frame)
            pictures = [self._draw_slices(*pair) for pair in zip(self.rows, frames, strict=True)]
            self.legend.describe(pictures[frame.row], *pictures)
        shared = self.panels and not (titled or self._triangular) and len(self.rows) == 1
        self._y_title = self.panels[0].up.title if shared else ""
        self.title.show_title(style.title if self.panels and not titled else "", theme.ink)
        self.legend.setVisible(bool(slices) and not titled)
        # A drag changes none of this, and measuring the text would slow it down.
        views = [maps.view] if maps else [each.view for own in frames for each in own.slices]
        axes = [(p, p.across.title, p.across.levels, p.up.title) for p in self.all_panels]
        arranged = axes, self.panels, style, theme, self.legend.entries, self._home
        if (arranged, views) != (self._arranged, self._views):
            self._lay_out(zoomed=arranged == self._arranged)
            self._arranged, self._views = arranged, views

    def rows_of_strips(self, width: float) -> int:
        """The number of rows needed for titled slices, which are drawn as wide, low strips."""
        return math.ceil(len(self.panels) / max(1, int(width / _STRIP_WIDTH))) or 1

    def axis_at(self, place: QPointF) -> tuple[int, Axis] | None:
        """The axis whose labels or title are at a place in the scene, and its panel's number."""
        for i, panel in enumerate([] if self._triangular else self.panels):
            for axis in self.rows[-1][i].across, panel.up:
                if axis.mapRectToScene(axis.rect()).contains(place):
                    return i, axis
        beside = self._y_title and place.x() < self.panels[0].x() and place.y() > self.panels[0].y()
        return (0, self.panels[0].up) if beside else None

    def other_at(self, place: QPointF) -> int | None:
        """The index of another response, if its row is at a place in the scene."""
        others = ((i, row) for i, row in enumerate(self.rows) if row is not self.panels)
        return next((i for i, row in others if self._area_of(row).contains(place)), None)

    def eventFilter(self, _scene: QObject, event: QEvent) -> bool:
        """Just before a tooltip is shown, makes it the whole of the label under the mouse."""
        if isinstance(event, QGraphicsSceneHelpEvent):
            found = self.axis_at(event.scenePos())
            text = found[1].text_at(event.scenePos()) if found else ""
            self.setToolTip(text and f"<qt>{escape(text)}</qt>")
        return False

    def resizeEvent(self, _event: Any) -> None:
        self._lay_out(zoomed=False)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self._on_screen and len(self.rows) > 1:
            gutter = self._area_of(self.panels)
            gutter.setRight(self.panels[0].box.scenePos().x())
            painter.fillRect(gutter, translucent(self._theme.main, _MARK_ALPHA))
        if self._y_title:
            painter.setFont(self.font())
            painter.setPen(QColor(self._theme.ink))
            self._y_lettering.paint(painter, QFontMetricsF(self.font()))

    def _area_of(self, row: list[Panel]) -> QRectF:
        """The whole width of a row, without its x axes."""
        top, box = row[0].y(), row[0].box
        bottom = box.mapRectToScene(box.rect()).bottom() + _EDGE
        return QRectF(0, top, self.size().width(), bottom - top)

    def _lay_out(self, *, zoomed: bool) -> None:
        """A zoom keeps the number of columns, so that no panel leaves the mouse."""
        area = QRectF(self.rect()).adjusted(_EDGE, _EDGE, 0, -_EDGE)
        for item in self.title, self.legend:
            if item.isVisibleTo(self):
                item.setGeometry(QRectF(2 * _EDGE, area.top(), area.width() - 2 * _EDGE, 0))
                area.setTop(area.top() + item.minimumHeight())
        if not self.panels or area.isEmpty():
            return
        metrics = QFontMetricsF(self.font())
        lines = wrapped(self._y_title, self.font(), area.height() - 2 * metrics.height())
        depth = len(lines) * metrics.height()
        area.setLeft(area.left() + (depth and depth + _EDGE))
        on_ground = [panel for panel in self.panels if isinstance(panel, GroundPanel)]
        if on_ground:
            arrange_ground(on_ground, area, self._home, snug=not self._on_screen)
        elif self._titled:
            self._columns = math.ceil(len(self.panels) / self.rows_of_strips(self.size().width()))
        elif len(self.rows) > 1:
            self._columns = len(self.panels)
        elif not zoomed:
            self._columns = best_columns(self.panels, area)
        if not on_ground:
            arrange(self.all_panels, area, self._columns, shared=not self._titled)
        first, last = self.panels[0], self.panels[-1]
        top = first.y() + first.header.minimumHeight()
        bottom = last.geometry().bottom() - last.across.minimumHeight()
        half = max(map(metrics.horizontalAdvance, lines), default=0) / 2
        middle = max((top + bottom) / 2, area.top() + half)
        self._y_lettering = Lettering(
            tuple(lines), QPointF(first.x() - _EDGE - depth / 2, middle), 90
        )
        self.update()

    def _draw_slices(self, row: list[Panel], frame: Frame) -> Picture:
        """Returns one of the pictures, for the legend."""
        measurements, theme = frame.recipe.measurements, self._theme
        stacked, lowest = len(self.rows) > 1, row is self.rows[-1]
        y = replace(measurements.y, name=y_title(frame, self._style), unit="")
        for panel, each in zip(row, frame.slices, strict=True):
            own, faint = replace(frame, curves=each.curves), not each.title
            picture = Picture(theme, own, each.points, faint=faint, setting=each.setting)
            levels = tuple(Guide(limit, math.nan, math.nan, math.nan) for limit in each.limits)
            picture = replace(picture, guides=levels)
            if self._titled:
                picture = replace(picture, plain_points=True)
                panel.header.show_title(each.title, theme.ink)
            panel.label_axes(
                each.input.column, y if stacked else measurements.y, theme, self._style
            )
            panel.across.numbered = lowest
            panel.across.set_titled(lowest and (not self._titled or len(measurements.inputs) > 1))
            panel.up.set_titled(stacked and panel is row[0])
            panel.look_at(each.view)
            panel.show_painting(CategoryPicture(picture) if each.input.category else picture)
        return picture

    def _draw_maps(self, maps: Maps, selection: Indices, zooms: tuple[AxisStyle, ...]) -> None:
        across, up = (each.column for each in maps.inputs)
        self._home = maps.home if self._on_ground else View()
        for panel, surface in zip(self.panels, maps.surfaces, strict=True):
            panel.label_axes(across, up, self._theme, self._style)
            panel.across.set_titled(not self._triangular)
            panel.up.set_titled(False)
            if isinstance(panel, GroundPanel) and (ground := maps.plane.ground):
                panel.show_ground(ground)
            panel.look_at(maps.zoomed(zooms))
            notes = map_notes(maps, surface, on_screen=self._on_screen)
            panel.header.show_surface(surface, self._theme.ink, notes)
            panel.show_painting(MapPicture(self._theme, maps, surface, selection, self._style))

    def _make_panels(self, rows: int, count: int, maps: Maps | None, titled: bool) -> None:
        mapped, triangular = maps is not None, bool(maps and maps.plane.triangle)
        kinds = mapped, titled, triangular, bool(maps and maps.plane.ground)
        before = self._mapped, self._titled, self._triangular, self._on_ground
        if (rows, count, kinds) != (len(self.rows), len(self.panels), before):
            self.scene().installEventFilter(self)
            for old in self.all_panels:
                self.scene().removeItem(old)
            header = ColourBar if mapped else Title if titled else pg.GraphicsWidget
            kind = TrianglePanel if triangular else GroundPanel if kinds[-1] else Panel
            self.rows = [[kind(header()) for _ in range(count)] for _ in range(rows)]
            for panel in self.all_panels:
                panel.setParentItem(self)
                panel.use_font(self.font())
                panel.header.setFixedHeight(0)
        self._mapped, self._titled, self._triangular, self._on_ground = kinds
