"""Paints a `Scatter` under its legend, in the window and as a figure."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from gpdesk.drawing import strokes
from gpdesk.drawing.legend import LegendEntry
from gpdesk.drawing.plot import Axes
from gpdesk.drawing.theme import Theme
from gpdesk.scene.frames.scatter import Role, Scatter
from gpdesk.scene.view import View

# Each role's shape, size, and colour in the theme
_LOOKS: dict[Role, tuple[strokes.Shape, float, str]] = {
    "run": ("dot", 6, "muted"),
    "outside": ("cross", 7, "muted"),
    "best": ("dot", 8, "points"),
    "predicted": ("dot", 5, "main"),
    "suggested": ("open triangle", 10, "manual"),
    "recommended": ("diamond", 11, "held_out"),
    "chosen": ("ring", 18, "ink"),
}


@dataclass(frozen=True, eq=False)
class ScatterPainting:
    scatter: Scatter
    theme: Theme

    def show_on(self, axes: Axes) -> None:
        """Shows it on axes whose header is a `Legend`."""
        entries = []
        for marks in (each for each in self.scatter.marks if each.name and len(each.x)):
            shape, _, colour = _LOOKS[marks.role]
            ink = getattr(self.theme, colour)
            entries.append(
                LegendEntry(marks.role, marks.name, ink, "line" if marks.line else shape)
            )
        if any(map(len, self.scatter.limits)):
            dashes = Qt.PenStyle.DashLine
            entries.append(LegendEntry("limit", "Limit", self.theme.warning, "line", dashes=dashes))
        axes.header.show_entries(entries, self.theme)
        axes.label_axes(self.scatter.across, self.scatter.up, self.theme)
        axes.look_at(self.scatter.view)
        axes.show_painting(self)

    def paint(self, painter: QPainter, view: View) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        x, y = view.across(self.scatter.limits[0]), view.down(self.scatter.limits[1])
        dashes = strokes.pen(self.theme.warning, 1.2, dashed=True)
        strokes.segments(painter, x, 0 * x, x, 0 * x + view.height, dashes)
        strokes.segments(painter, 0 * y, y, 0 * y + view.width, y, dashes)
        for marks in self.scatter.marks:
            shape, size, colour = _LOOKS[marks.role]
            ink, known = QColor(getattr(self.theme, colour)), np.isfinite(marks.x + marks.y)
            x, y = view.across(marks.x[known]), view.down(marks.y[known])
            if marks.line:
                strokes.line(painter, x, y, strokes.pen(ink, 1.8))
            else:
                strokes.markers(painter, x, y, shape, size * self.theme.weight, ink, ink)
