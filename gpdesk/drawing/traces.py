"""Paints `Traces`, in the window and in a report."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QApplication

from gpdesk.drawing import strokes
from gpdesk.drawing.plot import Axes
from gpdesk.drawing.theme import Theme, translucent
from gpdesk.scene.frames.traces import Trace, Traces
from gpdesk.scene.view import View

_FEW_POINTS = 300
_LABEL_SIZE = 0.85  # of the usual font


@dataclass(frozen=True, eq=False)
class TracePainting:
    """The traces take the colours in turn. The points of a trace with a name share its colour."""

    traces: Traces
    theme: Theme

    def show_on(self, axes: Axes) -> None:
        axes.label_axes(self.traces.across, self.traces.up, self.theme)
        axes.look_at(self.traces.view)
        axes.show_painting(self)

    def paint(self, painter: QPainter, view: View) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        theme, each, key = self.theme, self.traces.each, []
        size, alpha = (5, 0.9) if sum(len(t.x) for t in each) < _FEW_POINTS else (3, 0.5)
        of_groups = [theme.groups[rank % len(theme.groups)] for rank in self.traces.ranks]
        pairs = list(zip(each, cycle(of_groups or (theme.main, theme.manual))))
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
        font = QApplication.font()
        font.setPointSizeF(_LABEL_SIZE * font.pointSizeF())
        painter.setFont(font)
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
