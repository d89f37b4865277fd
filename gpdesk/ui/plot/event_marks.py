"""Rings around a series' spikes, and lines at its steps. They are not part of the picture."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from gpdesk.drawing import strokes
from gpdesk.drawing.plot import Overlay, Plot
from gpdesk.scene.answers.cleaning import EventList

_RADIUS = 7.0
_MOST = 300  # More marks than this would hide the data, and slow every repaint.


class EventMarks(Overlay):
    def __init__(self, plot: Plot) -> None:
        super().__init__(plot, z=1)
        self._plot, self._colour = plot, ""
        self.events: EventList | None = None

    def mark(self, events: EventList | None, colour: str) -> None:
        self.events, self._colour = events, colour
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        if (events := self.events) is None:
            return
        view = self._plot.visible
        across, down = self._plot.pixels(events.times, events.readings)
        top = self._plot.origin.y()
        seen = np.flatnonzero((across >= 0) & (across <= view.width))
        largest = seen[np.argsort(-np.abs(events.table.columns[2].values[seen]))[:_MOST]]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for i in largest.tolist():
            painter.setPen(strokes.pen(self._colour, 1.5, dashed=bool(events.steps[i])))
            if events.steps[i]:
                painter.drawLine(QPointF(across[i], top), QPointF(across[i], top + view.height))
            elif 0 <= down[i] - top <= view.height:
                painter.drawEllipse(QPointF(across[i], down[i]), _RADIUS, _RADIUS)
