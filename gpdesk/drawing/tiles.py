"""Ordinary pictures as panels: a grid on shared axes, or a stack that shares only the x axis."""

import math
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPixmap

from gpdesk.drawing import strokes
from gpdesk.drawing.picture import Picture
from gpdesk.drawing.theme import blended, translucent
from gpdesk.scene.view import View

_ASPECT = 1.3  # the preferred ratio of a tile's width to its height
_ROOMY = 5  # Rows that are this many lines of text high have their titles above the pictures.


@dataclass(frozen=True)
class Tile:
    key: int  # the code of its group, or the index of its response
    title: str
    picture: Picture
    up: View | None = None  # if given, the tile has this view's y axis

    def seen_in(self, view: View) -> View:
        up = self.up or view
        return replace(view, bottom=up.bottom, top=up.top, log_y=up.log_y, reversed_y=up.reversed_y)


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
        self._roomy, self.gap = self._spacing(high, line)
        self.size = QSizeF(max(wide - self.gap.x(), 1), max(high - self.gap.y(), 1))
        self.tiles = tiles
        self.sliding = False  # If set, a tile is painted once, and follows a pan as an image.
        self._images: dict[int, tuple[View, QPixmap]] = {}
        self.corners = [QPointF(column * wide, row * high) + self.gap for row, column in cells]

    def _spacing(self, high: float, line: float) -> tuple[bool, QPointF]:
        roomy = high > _ROOMY * line
        return roomy, QPointF(0.6, 1.4) * line if roomy else QPointF(3, 3)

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
            if self.sliding:
                self._slide(painter, tile, tile.seen_in(view))
            else:
                tile.picture.paint(painter, tile.seen_in(view))
            painter.restore()
            painter.setPen(strokes.pen(translucent(theme.muted, 0.5), theme.weight**2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(area)
            painter.setFont(font)
            painter.setPen(QColor(theme.ink))
            title = " ".join(tile.title[:200].split())
            title = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, view.width)
            self._paint_title(painter, tile, start, title)
            painter.restore()

    def _slide(self, painter: QPainter, tile: Tile, view: View) -> None:
        if tile.key not in self._images:
            ratio = painter.deviceTransform().m11()
            image = QPixmap((self.size * ratio).toSize())
            image.setDevicePixelRatio(ratio)
            image.fill(QColor(tile.picture.theme.background))
            with QPainter(image) as own:
                own.setFont(painter.font())
                tile.picture.paint(own, view)
            self._images[tile.key] = view, image
        old, image = self._images[tile.key]
        right = (old.left - view.left) / (view.right - view.left) * (-1) ** view.reversed_x
        down = (view.top - old.top) / (view.top - view.bottom) * (-1) ** view.reversed_y
        painter.drawPixmap(QPointF(right * view.width, down * view.height), image)

    def _paint_title(self, painter: QPainter, _tile: Tile, start: QPointF, title: str) -> None:
        painter.drawText(start, title)


class Stack(Tiling):
    """A row for each response, under a strip that holds its title. `marked` is a tile's key."""

    def __init__(self, tiles: list[Tile], area: QSizeF, line: float, marked: int | None) -> None:
        super().__init__(tiles, [(i, 0) for i in range(len(tiles))], area, line)
        self._marked, self._line = marked, line

    def _spacing(self, _high: float, line: float) -> tuple[bool, QPointF]:
        return True, QPointF(0, 1.35 * line)

    def _paint_title(self, painter: QPainter, tile: Tile, _start: QPointF, title: str) -> None:
        theme, marked = tile.picture.theme, tile.key == self._marked
        gap = QRectF(0, -self.gap.y(), self.size.width(), self.gap.y())
        strip = gap.adjusted(0, self.gap.y() - 1.1 * self._line, 0, 0)
        painter.fillRect(gap, QColor(theme.background))  # It covers the grid lines.
        plain = blended(theme.background, theme.muted, 0.2)
        painter.fillRect(strip, QColor(theme.main if marked else plain))
        painter.setPen(QColor(theme.background if marked else theme.ink))
        painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, title)
