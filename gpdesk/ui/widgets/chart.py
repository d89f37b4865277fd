"""The small pictures of the lower tabs: a plot, curves with bands, and a heat map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from gpdesk.arrays import Array
from gpdesk.drawing import strokes
from gpdesk.drawing.axis import Axis
from gpdesk.drawing.legend import Legend
from gpdesk.drawing.maps import ColourBar
from gpdesk.drawing.plot import Axes
from gpdesk.drawing.scatter import ScatterPainting
from gpdesk.drawing.theme import Theme, translucent
from gpdesk.scene.frames.scatter import Scatter
from gpdesk.scene.frames.traces import Trace, Traces
from gpdesk.scene.view import View
from gpdesk.ui.widgets.looks import small_font
from gpdesk.ui.widgets.stage import Stage

_FEW_POINTS = 300
_REACH = 14  # pixels within which a click is on a mark


class Chart(Stage):
    """A plot that cannot be panned or zoomed."""

    def __init__(self, name: str) -> None:
        plot = pg.PlotItem(axisItems={side: Axis(side) for side in ("left", "bottom")})
        super().__init__(name, plot)
        self.plotItem = plot
        self.setAntialiasing(True)
        self.plotItem.setMenuEnabled(False)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.setContentsMargins(6, 8, 12, 4)

    def tighten(self) -> None:
        """Shrink the margins and fonts, for a chart that stands beside several others."""
        self.plotItem.setContentsMargins(0, 6, 8, 0)
        for side in "left", "bottom":
            self.plotItem.getAxis(side).setTickFont(small_font())
            self.plotItem.getAxis(side).label.setFont(small_font())

    def label(
        self, x: str, y: str, dates: bool = False, *, log_x: bool = False, whole: bool = False
    ) -> None:
        """With `log_x`, items are placed by the logarithm of x. `whole` is that of its column."""
        self.plotItem.getAxis("bottom").use_logs(log_x)
        self.plotItem.getAxis("bottom").show_title(x, self.theme, dates, whole=whole)
        self.plotItem.getAxis("left").show_title(y, self.theme)


class TraceChart(Stage):
    """Points under curves with bands. It is blank while it has no `traces`."""

    def __init__(self, name: str) -> None:
        axes = Axes(pg.GraphicsWidget())
        super().__init__(name, axes)
        self._axes = axes
        axes.header.setFixedHeight(0)
        axes.tighten()
        self.colours: Callable[[Theme], Sequence[str]] = lambda theme: (theme.main, theme.manual)
        self.restyled.connect(lambda: self.draw(self.traces))
        self.draw(None)

    def draw(self, traces: Traces | None) -> None:
        self.traces: Traces | None = traces
        self._axes.setVisible(traces is not None)
        if traces:
            self._axes.label_axes(traces.across, traces.up, self.theme)
            self._axes.look_at(traces.view)
            self._axes.show_painting(_TracePainting(traces, self.theme, self.colours(self.theme)))


@dataclass(frozen=True, eq=False)
class _TracePainting:
    """The traces take the colours in turn. The points of a trace with a name share its colour."""

    traces: Traces
    theme: Theme
    colours: Sequence[str]

    def paint(self, painter: QPainter, view: View) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        theme, each, key = self.theme, self.traces.each, []
        size, alpha = (5, 0.9) if sum(len(t.x) for t in each) < _FEW_POINTS else (3, 0.5)
        pairs = list(zip(each, cycle(self.colours)))
        for trace, colour in pairs:
            x, fill = view.across(trace.along), translucent(colour, min(0.18, 0.5 / len(each)))
            strokes.band(painter, x, view.down(trace.low), view.down(trace.high), fill)
            if trace.start is not None:
                upright = view.across(np.full(2, trace.start)), np.array([0.0, view.height])
                strokes.line(painter, *upright, strokes.pen(colour, 1))
            if trace.rival is not None:
                dashes = strokes.pen(theme.muted, 1, dashed=True)
                strokes.line(painter, x, view.down(trace.rival), dashes)
            ink = translucent(colour if trace.name else theme.points, alpha)
            strokes.markers(
                painter, view.across(trace.x), view.down(trace.y), "dot", size, ink, ink
            )
        for trace, colour in pairs:
            x, y = view.across(trace.along), view.down(trace.median)
            strokes.line(painter, x, y, strokes.pen(colour, 1.8 if len(each) < 10 else 1))
            if len(x) == 1:  # A forecast of one step has no line and no band to fill.
                ends = x, view.down(trace.low), x, view.down(trace.high)
                strokes.segments(painter, *ends, strokes.pen(translucent(colour, 0.3), 6))
                strokes.markers(painter, x, y, "diamond", 7, QColor(colour), QColor(colour))
            key += [(f"— {trace.name}", colour)] if trace.name else []
        key += [(f"- - {self.traces.rival}", theme.muted)] if self.traces.rival else []
        self._label_points(painter, view, pairs)
        left, metrics = 8, painter.fontMetrics()
        for words, colour in key:
            area = metrics.boundingRect(words).translated(left, metrics.height())
            painter.fillRect(area.adjusted(-2, 0, 4, 0), translucent(theme.background, 0.8))
            painter.setPen(QColor(colour))
            painter.drawText(left, metrics.height(), words)
            left += area.width() + 16

    def _label_points(self, painter: QPainter, view: View, pairs: list[tuple[Trace, str]]) -> None:
        """A label that would cover another is left out."""
        taken: list[QRect] = []
        painter.save()
        painter.setFont(small_font())
        for trace, colour in pairs:
            painter.setPen(QColor(colour if trace.name else self.theme.muted))
            for words, x, y in zip(
                trace.labels, view.across(trace.x), view.down(trace.y), strict=False
            ):
                area = painter.fontMetrics().boundingRect(words).adjusted(-2, 0, 2, 0)
                area.moveCenter(QPoint(max(round(x), area.width() // 2), round(y) - 11))
                if not any(map(area.intersects, taken)):
                    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, words)
                    taken.append(area)
        painter.restore()


class ScatterChart(Stage):
    """Marks under a legend. It is blank while it has no `scatter`."""

    clicked = Signal(float, float)  # in the pixels that `nearest` takes
    stepped = Signal(int)  # -1 or 1, for the left and the right arrow key

    def __init__(self, name: str) -> None:
        axes = Axes(Legend())
        super().__init__(name, axes, focus=True)
        self.axes = axes
        axes.header.setFont(small_font())
        axes.tighten()
        self.restyled.connect(lambda: self.draw(self.scatter))
        self.draw(None)

    def draw(self, scatter: Scatter | None) -> None:
        self.scatter: Scatter | None = scatter
        self.axes.setVisible(scatter is not None)
        if scatter:
            ScatterPainting(scatter, self.theme).show_on(self.axes)

    def nearest(self, x: Array, y: Array, left: float, top: float) -> int | None:
        """Which of the points is at a pixel, if any."""
        across, down = self.axes.pixels(x, y)
        gaps = np.nan_to_num(np.hypot(across - left, down - top), nan=np.inf)
        return int(gaps.argmin()) if gaps.min() <= _REACH else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self.place(event) - self.axes.box.scenePos()
        self.clicked.emit(at.x(), at.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.stepped.emit(1 if event.key() == Qt.Key.Key_Right else -1)
        else:
            event.ignore()


class Pane(Stage):
    """A heat map with a colour bar, whose signals give the mouse position in data units."""

    pointed = Signal(float, float)
    pressed = Signal()
    dragged = Signal(float, float)  # It is also emitted for the press itself.
    released = Signal()

    def __init__(self, name: str) -> None:
        axes = Axes(ColourBar())
        super().__init__(name, axes)
        self.axes, self._held = axes, False
        self.axes.use_font(small_font())
        self.axes.tighten()
        self.setMinimumSize(120, 140)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        inside = self.axes.box.sceneBoundingRect().contains(self.place(event))
        drawn = self.axes.isVisible() and self.axes.painting
        if inside and drawn and event.button() == Qt.MouseButton.LeftButton:
            self._held = True
            self.pressed.emit()
            self.mouseMoveEvent(event)

    mouseDoubleClickEvent = mousePressEvent  # noqa: N815

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        view, at = self.axes.visible, QPointF(self.place(event) - self.axes.box.scenePos())
        place = view.at(min(max(at.x(), 0), view.width), min(max(at.y(), 0), view.height))
        if self.axes.painting:
            (self.dragged if self._held else self.pointed).emit(*place)

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        if self._held:
            self._held = False
            self.released.emit()
