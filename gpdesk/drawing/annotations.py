"""Paints what is not data or a curve: upright lines, guides, and the shading beyond the data."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from gpdesk.arrays import Array
from gpdesk.drawing import strokes
from gpdesk.drawing.theme import Theme, translucent
from gpdesk.scene.frames.curve import Curve
from gpdesk.scene.frames.guides import Guide
from gpdesk.scene.view import View

_BEYOND = "beyond the data"


def paint_uprights(painter: QPainter, view: View, x: Array, pen: QPen) -> None:
    across = view.across(x).clip(-9, view.width + 9)
    top, bottom = np.zeros(len(x)), np.full(len(x), float(view.height))
    strokes.segments(painter, across, top, across, bottom, pen)


def paint_marks(painter: QPainter, view: View, theme: Theme, x: Sequence[float]) -> None:
    """Upright lines that are labelled A and B."""
    for name, at in zip("AB", view.across(np.array(x)).clip(-99, 1e5), strict=False):
        painter.setPen(strokes.pen(theme.manual, 1.2, dashed=True))
        painter.drawLine(QPointF(at, 0), QPointF(at, view.height))
        painter.drawText(QPointF(at + 4, painter.fontMetrics().height()), name)


def paint_guides(painter: QPainter, view: View, theme: Theme, colours: dict[Guide, str]) -> None:
    """Each is an L from the y axis to the x axis, with a bar for the interval at its corner.

    Its label stands at the y axis, or beside any label that it would cover.
    """
    weight, cap, metrics = theme.weight, 4 * theme.weight, QFontMetricsF(painter.font())
    taken: list[QRectF] = []
    for guide, colour in colours.items():
        y = float(view.down(np.array(guide.y)).clip(-99, view.height + 99))
        places = view.across(np.array([guide.x, guide.low, guide.high]))
        x, low, high = places.clip(-99, view.width + 99).tolist()
        painter.setPen(strokes.pen(colour, weight, dashed=True))
        painter.drawLine(QLineF(0, y, view.width if np.isnan(x) else x, y))
        if not np.isnan(x):
            painter.drawLine(QLineF(x, y, x, view.height))
        if not np.isnan(low + high):
            painter.setPen(strokes.pen(colour, 1.8 * weight))
            caps = [QLineF(end, y - cap, end, y + cap) for end in (low, high)]
            painter.drawLines([QLineF(low, y, high, y), *caps])
        area = metrics.boundingRect(guide.label).adjusted(0, 0, 4, 0)
        area.moveBottomLeft(QPointF(cap, y - 1))
        while other := next(filter(area.intersects, taken), None):
            area.moveLeft(other.right() + cap)
        if guide.label and area.right() < view.width:
            painter.drawText(area, guide.label)
            taken.append(area)


def paint_beyond(painter: QPainter, view: View, theme: Theme, curves: Sequence[Curve]) -> None:
    """Shade where the curves extrapolate, and say so where the words cover no band."""
    if not (ends := [end for curve in curves for end in curve.extent or ()]):
        return
    first, last = np.sort(view.across(np.array([min(ends), max(ends)]))).clip(0, view.width)
    words = QRectF(painter.fontMetrics().boundingRect(_BEYOND))
    for left, right in (0, first), (last, view.width):
        painter.fillRect(QRectF(left, 0, right - left, view.height), translucent(theme.muted, 0.09))
        # At the top, they keep below the handle of a forecast.
        heights = view.height - 0.7 * words.height(), 2 * words.height()
        for y in heights if right - left > 1.3 * words.width() else ():
            words.moveCenter(QPointF((left + right) / 2, y))
            if not any(_reaches(view, curve, words) for curve in curves):
                painter.setPen(QColor(theme.muted))
                painter.drawText(words, Qt.TextFlag.TextDontClip, _BEYOND)
                break


def _reaches(view: View, curve: Curve, area: QRectF) -> bool:
    """Whether the curve or its widest band enters an area of pixels."""
    x, band = view.across(curve.x), curve.observed or curve.function
    own = (x >= area.left()) & (x <= area.right())
    edges = np.array([band.low, band.high] if band else [curve.prediction.estimate])
    y = view.down(edges[:, own])
    return bool(((y.min(axis=0) < area.bottom()) & (y.max(axis=0) > area.top())).any())
