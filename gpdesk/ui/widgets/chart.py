"""The small pictures of the lower tabs: a plot, curves with bands, and a heat map."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from gpdesk.arrays import Array
from gpdesk.drawing.axis import Axis
from gpdesk.drawing.legend import Legend
from gpdesk.drawing.maps import ColourBar
from gpdesk.drawing.plot import Axes
from gpdesk.drawing.scatter import ScatterPainting
from gpdesk.drawing.traces import TracePainting
from gpdesk.scene.frames.scatter import Scatter
from gpdesk.scene.frames.traces import Traces
from gpdesk.ui.widgets.looks import small_font
from gpdesk.ui.widgets.stage import Stage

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
        """With `log_x`, items are placed by the logarithm of x. `whole` keeps ticks whole."""
        self.plotItem.getAxis("bottom").use_logs(log_x)
        self.plotItem.getAxis("bottom").show_title(x, self.theme, dates, whole=whole)
        self.plotItem.getAxis("left").show_title(y, self.theme)


class TraceChart(Stage):
    """Points under curves with bands. It is blank while it has no `traces`."""

    def __init__(self, name: str) -> None:
        axes = Axes()
        super().__init__(name, axes)
        self._axes = axes
        axes.tighten()
        self.restyled.connect(lambda: self.draw(self.traces))
        self.draw(None)

    def draw(self, traces: Traces | None) -> None:
        self.traces: Traces | None = traces
        self._axes.setVisible(traces is not None)
        if traces:
            TracePainting(traces, self.theme).show_on(self._axes)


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


class HeatMap(Stage):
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
