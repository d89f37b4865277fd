"""Lines, bands and markers in pixel coordinates: fast on a screen, and true vectors in a file.

Arrays are mapped to pixels before Qt sees them, because its vector writers keep only six digits,
which would collapse a date axis to one value.
"""

from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPen, QPixmap, QPolygonF

from gpdesk.arrays import Array

Shape = Literal[
    "dot", "ring", "cross", "diamond", "triangle", "square", "wedge",
    "open triangle", "open square", "open wedge", "arrow down", "arrow up",
]  # fmt: skip
# The corners of each polygon, in radii. They all look about as large as the dot.
_CORNERS = {
    "diamond": ((1.25, 0), (0, 1.25), (-1.25, 0), (0, -1.25)),
    "triangle": ((0, -1.3), (1.2, 0.85), (-1.2, 0.85)),
    "wedge": ((0, 1.3), (1.2, -0.85), (-1.2, -0.85)),
    "square": ((0.9, 0.9), (0.9, -0.9), (-0.9, -0.9), (-0.9, 0.9)),
}
_STRIP = 64  # Bands are filled this many points at a time, since Qt's cost is worse than linear.


def line(painter: QPainter, x: Array, y: Array, pen: QPen) -> None:
    if _is_raster(painter) and pen.style() == Qt.PenStyle.SolidLine:
        segments(painter, x[:-1], y[:-1], x[1:], y[1:], pen)  # far faster than one joined stroke
    else:
        painter.setPen(pen)
        painter.drawPolyline(_polygon(x, y))


def segments(painter: QPainter, x0: Array, y0: Array, x1: Array, y1: Array, pen: QPen) -> None:
    if len(x0):
        painter.setPen(pen)
        lines = _primitives(QLineF, np.column_stack([x0, y0, x1, y1]))
        painter.drawLines(*lines.drawargs())


def band(painter: QPainter, x: Array, low: Array, high: Array, colour: QColor) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    size = _STRIP if _is_raster(painter) else max(len(x), 1)
    for start in range(0, len(x) - 1, size):
        part = slice(start, start + size + 1)
        outline = np.append(x[part], x[part][::-1]), np.append(low[part], high[part][::-1])
        painter.drawPolygon(_polygon(*outline))
    painter.restore()


def columns(painter: QPainter, x: Array, low: Array, high: Array, colour: QColor) -> None:
    """Fills a rectangle around each x but the last: far faster than a jagged polygon."""
    edges = np.append(x[0], (x[1:] + x[:-1]) / 2)
    lefts = np.minimum(edges[:-1], edges[1:])
    rectangles = np.column_stack([lefts, high, np.abs(np.diff(edges)), low - high])
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    if len(rectangles):
        primitives = _primitives(QRectF, rectangles)
        painter.drawRects(*primitives.drawargs())
    painter.restore()


def markers(
    painter: QPainter, x: Array, y: Array, shape: Shape, size: float, colour: QColor, rim: QColor
) -> None:
    if not _is_raster(painter):
        for centre in map(QPointF, x.tolist(), y.tolist()):
            _marker(painter, centre, shape, size, colour, rim)
    elif len(x):
        zoom = painter.deviceTransform().m11()
        stamp = _stamp(shape, size, colour.rgba(), rim.rgba(), zoom)
        fragments = np.empty((len(x), 10))
        fragments[:] = 0, 0, 0, 0, stamp.width(), stamp.height(), 1 / zoom, 1 / zoom, 0, 1
        fragments[:, 0], fragments[:, 1] = x, y
        stamps = _primitives(QPainter.PixmapFragment, fragments)
        painter.drawPixmapFragments(*stamps.drawargs(), stamp)  # type: ignore[call-arg]


def pen(colour: QColor | str, width: float, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.SquareCap)


def _marker(
    painter: QPainter, centre: QPointF, shape: Shape, size: float, colour: QColor, rim: QColor
) -> None:
    r = size / 2
    solid = shape == "dot" or shape in _CORNERS
    painter.setPen(pen(rim, size / 8) if solid else pen(colour, min(1.5, size / 4)))
    painter.setBrush(colour if solid else Qt.BrushStyle.NoBrush)
    if shape == "cross":
        for arm in QPointF(r, r) * 0.7, QPointF(r, -r) * 0.7:
            painter.drawLine(centre - arm, centre + arm)
    elif shape.startswith("arrow"):  # Its tail has a bar, which marks the limit.
        way, side = QPointF(0, r if shape == "arrow down" else -r), QPointF(0.45 * r, 0)
        tail, tip, barbs = centre - way, centre + way, centre + way * 0.3
        painter.drawLines([QLineF(tail - side, tail + side), QLineF(tail, tip - way * 0.2)])
        painter.drawPolyline([barbs - side, tip, barbs + side])
    elif corners := _CORNERS.get(shape.removeprefix("open ")):
        r *= 1 if solid else 0.8  # An outline spreads beyond the corners.
        painter.drawPolygon(QPolygonF([centre + QPointF(*corner) * r for corner in corners]))
    else:
        painter.drawEllipse(centre, r, r)


@lru_cache(maxsize=256)
def _stamp(shape: Shape, size: float, colour: int, rim: int, zoom: float) -> QPixmap:
    side = int((1.25 * size + 4) * zoom)
    stamp = QPixmap(side, side)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(QRectF(stamp.rect()).center())
        painter.scale(zoom, zoom)
        _marker(painter, QPointF(), shape, size, QColor.fromRgba(colour), QColor.fromRgba(rim))
    return stamp


def _polygon(x: Array, y: Array) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(x))
    corners = pg.functions.ndarray_from_qpolygonf(polygon)
    corners[:, 0], corners[:, 1] = x, y
    return polygon


def _primitives(kind: type, rows: Array) -> Any:
    """An array of Qt's own structures, filled without a Python object for each."""
    primitives = pg.Qt.internals.PrimitiveArray(kind, rows.shape[1])
    primitives.resize(len(rows))
    primitives.ndarray()[:] = rows
    return primitives


def _is_raster(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.Raster
