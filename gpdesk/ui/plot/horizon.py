"""The line and the labelled handle at the end of a forecast. They are not exported."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPolygonF

from gpdesk.drawing import strokes
from gpdesk.drawing.plot import Overlay, Plot

_GRAB = 5.0  # pixels within which the mouse is on the line
_ARROWS = 13.0  # half the width of the part that holds the two arrows
_PADDING = 8.0


class HorizonHandle(Overlay):
    def __init__(self, plot: Plot) -> None:
        super().__init__(plot, z=2)
        self._plot = plot
        self.horizon: float | None = None
        self.label = ""

    def place(self, horizon: float | None, label: str) -> None:
        if (horizon, label) != (self.horizon, self.label):
            self.horizon, self.label = horizon, label
            self.update()

    @property
    def across(self) -> float | None:
        """The line's pixel, if it is in view."""
        if self.horizon is None:
            return None
        pixel = float(self._plot.visible.across(np.array(self.horizon)))
        return pixel if 0 <= pixel <= self.area.width() else None

    def is_under(self, at: QPointF, *, line: bool) -> bool:
        """Whether the pixel is on the label or, with `line`, on the line too."""
        if (across := self.across) is None or not self.area.contains(at):
            return False
        return self._tab(across).contains(at) or (line and abs(at.x() - across) <= _GRAB)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if (across := self.across) is None:
            return
        theme, tab = self._plot.picture.theme, self._tab(across)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(strokes.pen(theme.main, 1.2, dashed=True))
        foot = self.area.height() - tab.height()  # The words "beyond the data" lie below this.
        painter.drawLine(QPointF(across, tab.bottom()), QPointF(across, foot))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.main))
        painter.drawRoundedRect(tab, 4, 4)
        painter.setBrush(QColor(theme.background))
        middle = QPointF(across, tab.center().y())
        for side in -1, 1:
            corners = (2 * side, -4), (2 * side, 4), (7 * side, 0)
            painter.drawPolygon(QPolygonF([middle + QPointF(*corner) for corner in corners]))
        before = tab.center().x() < across
        words = tab.adjusted(2 * _ARROWS * (not before), 0, -2 * _ARROWS * before, 0)
        painter.setPen(QColor(theme.background))
        painter.setFont(self._plot.header.font())
        painter.drawText(words, Qt.AlignmentFlag.AlignCenter, self.label)

    def _tab(self, across: float) -> QRectF:
        """Its arrows are over the line, and its words are to the left if they have room there."""
        metrics = QFontMetricsF(self._plot.header.font())
        words = metrics.horizontalAdvance(self.label) + _PADDING
        left = across - _ARROWS - words * (across > words + _ARROWS)
        return QRectF(left, 1, words + 2 * _ARROWS, metrics.height() + 4)
