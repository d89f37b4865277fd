"""Small panels on shared axes: a grid of ordinary pictures that all show the same view."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from gpdesk.drawing import strokes
from gpdesk.drawing.picture import Picture
from gpdesk.drawing.theme import translucent
from gpdesk.scene.view import View

_ASPECT = 1.3  # the preferred ratio of a tile's width to its height
_ROOMY = 5  # Rows that are this many lines of text high have their titles above the pictures.


@dataclass(frozen=True)
class Tile:
    key: int  # Points find their tile by this, which is the code of their group.
    title: str
    picture: Picture


class Tiling:
    """Tiles that fill an area, each with a gap above it and to its left.

    `cells` are their rows and columns. Without them, they are in reading order and as large as can
    be. `line` is the height of a line of text.
    """

    def __init__(
        self, tiles: list[Tile], cells: list[tuple[int, int]] | None, area: QSizeF, line: float
    ) -> None:
        def size(rows: int) -> float:
            return min(area.width() / math.ceil(len(tiles) / rows) / _ASPECT, area.height() / rows)

        columns = math.ceil(len(tiles) / max(range(1, len(tiles) + 1), key=size))
        cells = cells or [divmod(i, columns) for i in range(len(tiles))]
        self.rows, self.columns = (max(side) + 1 for side in zip(*cells, strict=True))
        wide, high = area.width() / self.columns, area.height() / self.rows
        self._roomy = high > _ROOMY * line
        self.gap = QPointF(0.6, 1.4) * line if self._roomy else QPointF(3, 3)
        self.size = QSizeF(max(wide - self.gap.x(), 1), max(high - self.gap.y(), 1))
        self.tiles = tiles
        self.corners = [QPointF(column * wide, row * high) + self.gap for row, column in cells]

    def nearest(self, at: QPointF) -> int:
        """The index of the tile at a pixel, or else of the one that is closest to it."""
        at = at - QRectF(QPointF(), self.size).center()
        return min(range(len(self.tiles)), key=lambda i: (self.corners[i] - at).manhattanLength())

    def paint(self, painter: QPainter, view: View) -> None:
        font, area = painter.font(), QRectF(QPointF(), self.size)
        if not self._roomy:
            font.setPixelSize(
                round(min(max(view.height / 3.5, 6), 0.75 * painter.fontInfo().pixelSize()))
            )
        metrics = QFontMetricsF(font)
        start = QPointF(0, -metrics.descent() - 1) if self._roomy else QPointF(2, metrics.ascent())
        for tile, corner in zip(self.tiles, self.corners, strict=True):
            theme = tile.picture.theme
            painter.save()
            painter.translate(corner)
            painter.save()
            painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
            tile.picture.paint(painter, view)
            painter.restore()
            painter.setPen(strokes.pen(translucent(theme.muted, 0.5), theme.weight**2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(area)
            painter.setFont(font)
            painter.setPen(QColor(theme.ink))
            title = " ".join(tile.title[:200].split())
            painter.drawText(
                start, metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, view.width)
            )
            painter.restore()
