"""The frame of a triangular map: its panel, its bounds, and the scales along its three edges."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from gpdesk.arrays import Array
from gpdesk.drawing import strokes
from gpdesk.drawing.lettering import Lettering
from gpdesk.drawing.panels import Panel
from gpdesk.drawing.theme import Theme, translucent
from gpdesk.drawing.tick_labels import number_labels
from gpdesk.scene.figure_style import FigureStyle
from gpdesk.scene.frames.ticks import round_values
from gpdesk.scene.frames.triangle import CORNERS, Triangle
from gpdesk.scene.view import View

_HEIGHT = 3**0.5 / 2  # of an equilateral triangle, as a share of its side
_ABOVE, _BELOW, _BESIDE = 1.5, 3.8, 1.2  # the room for the words, in lines of text
_ROOMY = 22  # On a side of fewer lines, the lowest edge's name goes below those of its corners.
_ANGLES = 60, 0, -60  # of each component's edge, in degrees


class TrianglePanel(Panel):
    """It shows no axes, and its view keeps the triangle equilateral at any size."""

    def __init__(self, header: Any) -> None:
        super().__init__(header)
        self.across.numbered = False
        for axis in self.across, self.up:
            axis.setOpacity(0)
        self.box.sigResized.connect(self._follow)

    def look_at(self, view: View) -> None:
        line = QFontMetricsF(self.header.font()).height()
        width, height = max(self.box.width(), 1), max(self.box.height(), 1)
        side = max(
            min(width - 2 * _BESIDE * line, (height - (_ABOVE + _BELOW) * line) / _HEIGHT), 1
        )
        half, tall = width / side / 2, height / side / _HEIGHT
        bottom = (1 - tall - (_BELOW - _ABOVE) * line / side / _HEIGHT) / 2
        super().look_at(View(0.5 - half, 0.5 + half, bottom, bottom + tall))

    def _follow(self) -> None:
        self.look_at(View())


def paint_bounds(painter: QPainter, view: View, triangle: Triangle, theme: Theme) -> None:
    """Veils the blends that a plan's bounds rule out, behind a dashed line."""
    for places in triangle.barred:
        corners = list(map(QPointF, view.across(places[:, 0]), view.down(places[:, 1])))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(theme.background, 0.6))
        painter.drawPolygon(QPolygonF(corners))
        painter.setPen(strokes.pen(theme.ink, theme.weight, dashed=True))
        painter.drawLine(corners[0], corners[1])


def paint_scales(
    painter: QPainter, view: View, triangle: Triangle, theme: Theme, style: FigureStyle
) -> None:
    """Each component rises along the edge that runs anticlockwise to its corner.

    A tick continues the line across the map on which the component has that amount.
    """
    corners = np.column_stack([view.across(CORNERS[:, 0]), view.down(CORNERS[:, 1])])
    metrics, ink = QFontMetricsF(painter.font()), strokes.pen(theme.ink, theme.weight)
    side, line, middle = corners[1, 0] - corners[0, 0], metrics.height(), corners.mean(axis=0)

    crowded = side < _ROOMY * line

    def join(starts: Array, ends: Array, pen: QPen) -> None:
        strokes.segments(painter, starts[:, 0], starts[:, 1], ends[:, 0], ends[:, 1], pen)

    def write(text: str, at: Array, room: float, angle: float = 0) -> None:
        text = metrics.elidedText(" ".join(text[:200].split()), Qt.TextElideMode.ElideRight, room)
        lettering = Lettering((text,), QPointF(*at), angle)
        area = lettering.area(metrics)
        shift = max(-area.left(), 0) + min(view.width - area.right(), 0)
        painter.setPen(QColor(theme.ink))
        replace(lettering, centre=lettering.centre + QPointF(shift, 0)).paint(painter, metrics)

    for j, (each, low) in enumerate(zip(triangle.inputs, triangle.low, strict=True)):
        start, corner, far = corners[j - 1], corners[j], corners[j - 2]
        values = round_values(
            low, low + triangle.span, max(2, min(6, int(side / line / 3))), log=False
        )
        shares = (np.array(values)[:, None] - low) / triangle.span
        at, opposite = start + shares * (corner - start), far + shares * (corner - far)
        out = (start - far) / side
        join(at, opposite, strokes.pen(translucent("#808080", 0.3), 1))
        join(at, at + 0.3 * line * out, ink)
        join(start[None], corner[None], ink)
        texts = number_labels(values)
        reach = np.array([max(map(metrics.horizontalAdvance, texts), default=0), line])
        for text, place, share in zip(texts, at, shares[:, 0], strict=True):
            if 0.03 < share < 0.97:  # The corners have their own words.
                write(text, place + out * (0.5 * line + 0.6 * reach), side)
        name, edge = style.axis(each.column.name).title or each.column.label, (start + corner) / 2
        normal = (edge - middle) / np.linalg.norm(edge - middle)
        beyond = edge + normal * (1.1 * line + np.abs(normal) @ reach + line * (crowded and j == 1))
        write(
            f"{name} →" if j == 1 else f"← {name}",
            beyond,
            side / (1 if crowded or j != 1 else 2.5),
            _ANGLES[j],
        )
        most = f"{each.column.name} {each.text(low + triangle.span)} {each.column.unit}".strip()
        room = side / (1 if j == 2 else 1.8 if crowded else 3)
        beside = corner + np.array([0, -0.8 if j == 2 else 1.9]) * line
        write(most if metrics.horizontalAdvance(most) < room else each.column.name, beside, room)
