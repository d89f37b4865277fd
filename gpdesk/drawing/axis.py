"""An axis for numbers, dates or categories, whose labels are plain text and never overlap."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QWidget

from gpdesk.arrays import Array
from gpdesk.drawing.lettering import Lettering, category_labels, shortened, wrapped
from gpdesk.drawing.theme import Theme, translucent
from gpdesk.drawing.tick_labels import Ticks, date_ticks, linear_ticks, log_ticks
from gpdesk.scene.view import View

OVERHANG = 5  # pixels by which text may pass either end of an axis
_OFFSET = 4  # pixels between the axis and its labels, and between those and its title
_DENSITY = 1.6  # an axis as long as n lines of text has at most this many times √n steps
_FEWER, _MORE = (1, 0.75, 0.55, 0.4, 0.3, 0.2), (1.5, 2.5, 5)  # factors on that number
_GRID_ALPHA = 0.18
_TITLE_LINES = 4
_TICK = 3  # pixels
_SLACK = 10  # An axis shrinks only by more than this many pixels, so that a pan does not shake it.


@dataclass(frozen=True)
class AxisLayout:
    """Distances are in pixels from the top left end of the axis' line."""

    grid: list[float]
    labels: list[Lettering]
    title: list[str]  # its lines
    depth: float  # of the labels and the title together


class Axis(pg.AxisItem):
    """It takes the room that its text needs, unless its owner has set that with `hold`."""

    logMode: bool  # noqa: N815

    def __init__(self, side: str) -> None:
        self.title, self.floor, self._dates, self._whole = "", 0.0, False, False
        self.levels: tuple[str, ...] = ()
        # This maps a tick's place to its number, as a longitude wraps. NaN leaves the tick out.
        self.renumber: Callable[[Array], Array] | None = None
        self.numbered = True  # False if a neighbour's labels serve for this axis too
        self.reach = 90.0  # the depth in pixels that the names of categories may take
        self.margin = float(OVERHANG)  # the free room to its left, for names that slant
        self._theme: Theme | None = None
        self._repeats, self._gap = 1, 0.0
        self._views: tuple[View | None, ...] = ()
        self._depth, self._held = 0.0, False
        super().__init__(orientation=side)
        self.enableAutoSIPrefix(False)
        self.setZValue(-1000)
        self._horizontal = side == "bottom"

    def show_title(
        self,
        title: str,
        theme: Theme,
        dates: bool = False,
        levels: tuple[str, ...] = (),
        whole: bool = False,
    ) -> None:
        """An axis of `whole` numbers, such as years, has no ticks between them."""
        new = title, dates, theme, levels, whole
        if new != (self.title, self._dates, self._theme, self.levels, self._whole):
            if self._theme is None:
                self.showLabel(True)  # pyqtgraph's label stays empty, and serves as a switch.
            self.title, self._dates, self._theme, self.levels, self._whole = new
            self._redraw()

    def set_titled(self, titled: bool) -> None:
        if self.label.isVisibleTo(self) != titled:
            self.showLabel(titled)

    def use_logs(self, logs: bool, floor: float = 0.0) -> None:
        """`floor` is that of the `View`."""
        if (logs, floor) != (self.logMode, self.floor):
            self.logMode, self.floor = logs, floor
            self._redraw()

    def repeat(self, count: int, gap: float, views: tuple[View | None, ...] = ()) -> None:
        """Repeats the ticks for `count` tiles, each with `gap` pixels above it or to its left.

        Tiles with titles and y ranges of their own give `views`. None is this axis' range.
        """
        if (count, gap, views) != (self._repeats, self._gap, self._views):
            self._repeats, self._gap, self._views = count, gap, views
            self._redraw()

    def hold(self, depth: float) -> None:
        """Fixes the depth, so that the axes of neighbouring panels line up."""
        self._held = True
        self._resize(depth)

    def laid_out(self, length: float) -> AxisLayout:
        """The text for an axis of this length."""
        metrics = QFontMetricsF(self._font)
        arrange = self._categories if self.levels else self._numbers
        pitch = length / self._repeats
        grid, labels, context = arrange(each := max(pitch - self._gap, 1), metrics)
        starts = [self._gap + i * pitch for i in range(self._repeats)]
        way = QPointF(1, 0) if self._horizontal else QPointF(0, 1)
        if self._views:
            grid, labels = [], []
            for at, view in zip(starts, self._views, strict=True):
                places, own, _ = self._numbers(each, metrics, view)
                grid += [at + place for place in places]
                labels += [replace(label, centre=label.centre + way * at) for label in own]
        elif self._gap:
            # If the labels of neighbouring panels would touch, only some panels have them.
            for stride in range(1, self._repeats + 1):
                chosen = starts[::stride] if self._horizontal else starts[::-stride]
                moved = [replace(e, centre=e.centre + way * at) for at in chosen for e in labels]
                if self._apart(moved, metrics):
                    break
            grid, labels = [at + place for at in chosen for place in grid], moved
        labels = labels if self.numbered else []
        areas = [label.area(metrics) for label in labels]
        least = metrics.height() if self._horizontal and self.numbered else 0
        deepest = max((a.bottom() if self._horizontal else -a.left() for a in areas), default=least)
        caption = ", ".join(filter(None, (self.title, context)))
        shown = self.label.isVisibleTo(self) and not self._views
        title = wrapped(caption, self._font, length + 2 * OVERHANG, _TITLE_LINES) if shown else []
        gap = _OFFSET if title and not self._horizontal else 0
        depth = _OFFSET * self.numbered + deepest + gap + len(title) * metrics.height()
        return AxisLayout(grid, labels, title, math.ceil(depth))

    def text_at(self, place: QPointF) -> str:
        """The whole name of the category that is written at a place in the scene, or the title."""
        at, length = self.mapFromScene(place) - self._origin, self._length
        layout, metrics = self.laid_out(length), QFontMetricsF(self._font)
        if not self.levels or self._title(layout).area(metrics).contains(at):
            return self.title if layout.title else ""
        along = at.x() if self._horizontal else length - at.y()
        if layout.labels and 0 < (angle := layout.labels[0].angle) < 90:
            along += (at.y() - _OFFSET) / math.tan(math.radians(angle))
        code = round(self.range[0] + (self.range[1] - self.range[0]) * along / length)
        return self.levels[min(max(code, 0), len(self.levels) - 1)]

    def boundingRect(self) -> QRectF:
        area = QRectF(self.rect()).adjusted(-self.margin, -OVERHANG, OVERHANG, OVERHANG)
        view = self.linkedView()
        return area | view.mapRectToItem(self, view.rect()) if view else area

    def paint(self, painter: QPainter, option: Any, widget: QWidget | None) -> None:
        if widget is not None:
            super().paint(painter, option, widget)
        elif specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)  # pyqtgraph's cache is wrong at an export's DPI.

    def generateDrawSpecs(self, _painter: QPainter) -> tuple[AxisLayout, Theme] | None:
        if self._theme is None:
            return None
        layout = self.laid_out(self._length)
        if not (self._held or self._depth - _SLACK <= layout.depth <= self._depth):
            self._resize(layout.depth)
        return layout, self._theme

    def drawPicture(self, painter: QPainter, layout: AxisLayout, theme: Theme) -> None:
        view, metrics = self.linkedView(), QFontMetricsF(self._font)
        painter.save()
        painter.translate(self._origin)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        # Without a grid, short ticks point outwards.
        ruled = theme.grid and view is not None and bool(self._views or not self._gap)
        reach = (view.height() if self._horizontal else view.width()) if ruled else -_TICK
        painter.setPen(
            pg.mkPen(translucent(theme.muted, _GRID_ALPHA if ruled else 1), cosmetic=False)
        )
        for at in layout.grid:
            painter.drawLine(
                QLineF(at, 0, at, -reach) if self._horizontal else QLineF(0, at, reach, at)
            )
        painter.setPen(pg.mkPen(theme.muted, cosmetic=False))
        ends = (-1, 0.5, self._length, 0.5) if self._horizontal else (-1, 0, -1, self._length)
        if not self._gap:  # Small panels have frames of their own.
            painter.drawLine(QLineF(*ends))
        painter.setFont(self._font)
        painter.setPen(pg.mkPen(theme.ink))
        self._title(layout).paint(painter, metrics)
        painter.translate(*((0, _OFFSET) if self._horizontal else (-_OFFSET, 0)))
        for label in layout.labels:
            label.paint(painter, metrics)
        painter.restore()

    @property
    def _font(self) -> QFont:
        return QFont(self.style["tickFont"] or self.label.font())

    @property
    def _length(self) -> float:
        return max(float(self.rect().width() if self._horizontal else self.rect().height()), 1.0)

    @property
    def _origin(self) -> QPointF:
        return QPointF(0 if self._horizontal else self.rect().width(), 0)

    def _title(self, layout: AxisLayout) -> Lettering:
        half = len(layout.title) * QFontMetricsF(self._font).height() / 2
        if self._horizontal:
            return Lettering(tuple(layout.title), QPointF(self._length / 2, layout.depth - half))
        # Until a new depth is laid out, ink beyond the present width would never be wiped.
        centre = QPointF(half - self.rect().width(), self._length / 2)
        return Lettering(tuple(layout.title), centre, 90)

    def _pixel(self, place: float, length: float, ends: Sequence[float]) -> float:
        share = float((place - ends[0]) / (ends[1] - ends[0]))
        return length * (share if self._horizontal else 1 - share)

    def _numbers(
        self, length: float, metrics: QFontMetricsF, up: View | None = None
    ) -> tuple[list[float], list[Lettering], str]:
        """The usual number of ticks, or fewer if they would touch, or else two of a finer set."""
        ends = (up.bottom, up.top)[:: -1 if up.reversed_y else 1] if up else self.range
        low, high = sorted(map(float, ends))
        if not low < high:
            return [], [], ""
        # Whole ticks need two whole numbers in view, or three upwards, where 0 to 1 is a share.
        whole = (
            self._whole and not up and math.floor(high) - math.ceil(low) > (not self._horizontal)
        )
        plain = date_ticks if self._dates and not up else partial(linear_ticks, whole=whole)
        logs = up.log_y if up else self.logMode
        choose = partial(log_ticks, floor=self.floor) if logs else plain
        usual = _DENSITY * math.sqrt(length / metrics.height())

        def scaled(factor: float) -> Ticks:
            ticks = choose(low, high, max(usual * factor, 1))
            return ticks.renumbered(self.renumber) if self.renumber else ticks

        best: tuple[Ticks, list[Lettering]] = Ticks([], []), []
        for ticks in chain(map(scaled, _FEWER), (scaled(more).outermost() for more in _MORE)):
            labels = self._written(ticks, length, metrics, ends)
            if len(labels) > len(best[1]) and self._apart(labels, metrics):
                best = ticks, labels
            if len(best[1]) > 1:
                break
        grid = [self._pixel(place, length, ends) for place in best[0].places]
        return grid, best[1], best[0].context

    def _written(
        self, ticks: Ticks, length: float, metrics: QFontMetricsF, ends: Sequence[float]
    ) -> list[Lettering]:
        """A label at either end is moved in, so that it is not cut off."""
        labels = []
        for place, text in zip(ticks.places, ticks.labels, strict=True):
            width = metrics.horizontalAdvance(text)
            inset = width / 2 - 2 if self._horizontal else metrics.capHeight() / 2 - OVERHANG
            at = min(max(self._pixel(place, length, ends), inset), length - inset)
            centre = (
                QPointF(at, metrics.height() / 2) if self._horizontal else QPointF(-width / 2, at)
            )
            labels.append(Lettering((text,), centre))
        return labels

    def _apart(self, labels: list[Lettering], metrics: QFontMetricsF) -> bool:
        gap = metrics.height() * (0.6 if self._horizontal else 0.1)
        areas = (label.area(metrics).adjusted(0, 0, gap, gap) for label in labels)
        return not any(one.intersects(other) for one, other in pairwise(areas))

    def _categories(
        self, length: float, metrics: QFontMetricsF
    ) -> tuple[list[float], list[Lettering], str]:
        low, high = sorted(self.range)
        codes = range(max(math.ceil(low), 0), min(math.floor(high) + 1, len(self.levels)))
        if not codes or low == high:
            return [], [], ""
        pitch = length / (high - low)
        stride = math.ceil(0.85 * metrics.height() / pitch)  # Labels that are closer would touch.
        names = {code: self.levels[code] for code in codes[::stride]}
        places = [self._pixel(code, length, self.range) for code in names]
        if self._horizontal:
            room = pitch * stride, self.reach, self.margin
            return [], category_labels(names, places, self._font, *room), ""
        labels = [
            Lettering((text,), QPointF(-metrics.horizontalAdvance(text) / 2, at))
            for text, at in zip(shortened(names, metrics, self.reach), places, strict=True)
        ]
        return [], labels, ""

    def _resize(self, depth: float) -> None:
        self._depth = depth
        (self.setHeight if self._horizontal else self.setWidth)(depth)
        self._redraw()

    def _redraw(self) -> None:
        self.picture = None
        self.update()
