"""A surface as a coloured map with contours and points, and its colour bar."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPainterPath, QPolygonF

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.drawing import strokes
from gpdesk.drawing.legend import Title
from gpdesk.drawing.outcomes import ANSWER_SHAPES, paint_arrows
from gpdesk.drawing.theme import LIGHT, Theme, translucent
from gpdesk.drawing.tick_labels import number_labels
from gpdesk.drawing.triangle import paint_scales
from gpdesk.scene.figure_style import UNSTYLED, FigureStyle
from gpdesk.scene.frames.maps import Maps, Surface
from gpdesk.scene.frames.ticks import round_values
from gpdesk.scene.view import View
from gpdesk.table.wording import shortened

_SHADES = 32  # points get one of this many colours, since markers are drawn a colour at a time
_COARSE = 20  # a surface with at most this many rows is a preview, and is drawn unsmoothed
_BAR = 10.0  # the height of the colour bar, in pixels
_CHANCES = "#f0a848", "#f7f7f5", "#5b9fd8"  # from no to yes; pale, so that the points stand out


@dataclass(frozen=True)
class SurfacePicture:
    """Paints a surface with an optional path, ring and dots, each given as (count, 2) points."""

    theme: Theme
    surface: Surface
    path: Array | None = None
    ring: Array | None = None
    dots: Array | None = None

    def paint(self, painter: QPainter, view: View) -> None:
        def pixels(places: Array) -> tuple[Array, Array]:
            x, y = view.across(places[:, 0]), view.down(places[:, 1])
            return x.clip(-1e4, 1e4), y.clip(-1e4, 1e4)

        _paint_surface(painter, view, self.surface, smooth=len(self.surface.values) > _COARSE)
        orange, white = QColor(self.theme.manual), QColor("#ffffff")
        if self.path is not None:
            strokes.line(painter, *pixels(self.path), strokes.pen(orange, 1.5))
        if self.dots is not None:
            strokes.markers(painter, *pixels(self.dots), "diamond", 8, QColor("#1f2630"), white)
        if self.ring is not None:
            strokes.markers(painter, *pixels(self.ring), "dot", 11, orange, white)


@dataclass(frozen=True)
class MapPicture:
    """Paints one of a fit's maps, with the data's points over it."""

    theme: Theme
    maps: Maps
    surface: Surface
    selection: Indices
    style: FigureStyle = UNSTYLED

    def paint(self, painter: QPainter, view: View) -> None:
        smooth = not any(each.category for each in self.maps.inputs)
        inner, triangle = view, self.maps.plane.triangle
        painter.save()
        if (possible := possible_area(self.maps, view)) is not None:
            painter.setClipPath(possible, Qt.ClipOperation.IntersectClip)
            if triangle:
                area = possible.boundingRect()
                painter.translate(area.topLeft())
                inner = replace(view, width=round(area.width()), height=round(area.height()))
        _paint_surface(painter, inner, self.surface, smooth=smooth)
        painter.restore()
        if triangle:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_scales(painter, view, triangle, self.theme, self.style)
        self._paint_points(painter, view)

    def _paint_points(self, painter: QPainter, view: View) -> None:
        """Points are coloured by their y only if the map shows every input."""
        maps, white, dark = self.maps, QColor("#ffffff"), QColor("#1f2630")
        x, y = view.across(maps.points[:, 0]), view.down(maps.points[:, 1])
        value = maps.points[:, 2]
        size = 10.0 if len(x) <= 60 else 7.0 if len(x) <= 600 else 3.0
        spacing = (view.width * view.height / max(len(x), 1)) ** 0.5
        size = max(3.0, min(size, round(spacing / 2.5)))  # The dots must not hide a small map.
        pending, plain = np.isnan(value), maps.fitted.copy()

        def mark(rows: Mask, shape: strokes.Shape, size: float, fill: QColor) -> None:
            strokes.markers(painter, x[rows], y[rows], shape, size, fill, white)

        if maps.sides is not None:
            paint_arrows(painter, x[plain], y[plain], maps.sides[plain], max(1.3 * size, 8), white)
            plain &= maps.sides == 0
        if maps.answers:
            for answer, shape in enumerate(ANSWER_SHAPES):
                mark(plain & (value == answer), shape, 1.1 * size, QColor(LIGHT.answers[answer]))
            plain[:] = False
        elif self.surface.of_y and maps.complete:
            shades = np.rint(self.surface.shares(np.nan_to_num(value)) * _SHADES) * 255 // _SHADES
            for shade in np.unique(shades[plain]):
                colour = QColor(*_table(_scale(self.surface))[int(shade)].tolist())
                mark(plain & (shades == shade), "dot", size, colour)
            plain[:] = False
        strokes.markers(painter, x[plain], y[plain], "dot", 0.65 * size, white, dark)
        mark(~maps.fitted & ~pending, "cross", 0.7 * size, dark if self.surface.answers else white)
        mark(pending, "diamond", 10, QColor(self.theme.manual))
        mark(np.isin(maps.rows, self.selection), "ring", 17, QColor(self.theme.warning))


class ColourBar(Title):
    """A map's header: its title, with the colour scale below."""

    _surface: Surface | None = None

    def show_surface(self, surface: Surface, ink: str, sides: Array | None = None) -> None:
        """A map has no legend, so its title explains any arrows among the points' `sides`."""
        self._surface, below = surface, QFontMetricsF(self.font()).height() + _BAR + 10
        keys = {-1: "  ↓ below a limit", 1: "  ↑ above a limit"}
        key = "".join(keys[side] for side in keys if sides is not None and side in sides)
        self.show_title(surface.title + key * surface.of_y, ink, below)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if (surface := self._surface) is None:
            return
        super().paint(painter)
        metrics, width = QFontMetricsF(self.font()), self.size().width()
        line = metrics.height()
        ramp = _coloured(np.linspace(0, 1, 256)[None], surface)
        painter.drawImage(QRectF(0, line + 3, width, _BAR), ramp)
        most = max(3, int(width / line / 3.5))
        ticks, free = round_values(surface.low, surface.high, most, log=surface.log), 0.0
        texts = number_labels(ticks)
        if surface.answers:
            no, yes = (
                shortened(answer, max(4, int(width / line / 2))) for answer in surface.answers
            )
            ticks, texts = [0, 0.5, 1], [f"0  ■ {no}", "0.5", f"● {yes}  1"]
        for tick, text in zip(ticks, texts, strict=True):
            x = width * float(surface.shares(np.array(tick)))
            painter.drawLine(QPointF(x, line + _BAR + 3), QPointF(x, line + _BAR + 5))
            room = metrics.horizontalAdvance(text)
            start = min(max(x - room / 2, 0), width - room)
            if start >= free:
                painter.drawText(QPointF(start, line + _BAR + 6 + metrics.ascent()), text)
                free = start + room + line / 3


def possible_area(maps: Maps, view: View) -> QPainterPath | None:
    """The pixels that stand for possible blends, or None if no mixture is on the map."""
    if (outline := maps.plane.outline) is None:
        return None
    pixels = np.column_stack([view.across(outline[:, 0]), view.down(outline[:, 1])])
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(*at) for at in pixels.clip(-1e4, 1e4).tolist()]))
    return path


def _paint_surface(painter: QPainter, view: View, surface: Surface, *, smooth: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    across, down = -1 if view.reversed_x else 1, 1 if view.reversed_y else -1
    image = _coloured(surface.shares(surface.values[::down, ::across]), surface)
    painter.drawImage(QRectF(0, 0, view.width, view.height), image)
    ends = ((surface.contours - 0.5) * [across, down] + 0.5) * [view.width, view.height]
    x0, y0, x1, y1 = ends.reshape(-1, 4).T
    look = (LIGHT.ink, 1.6) if surface.answers else (translucent("#ffffff", 0.45), 1)
    strokes.segments(painter, x0, y0, x1, y1, strokes.pen(*look))


def _scale(surface: Surface) -> str:
    """The colour map: viridis for y, blue to red for a signed quantity, and otherwise magma."""
    if surface.answers:
        return "chances"
    return "viridis" if surface.of_y else "CET-D1" if surface.low == -surface.high else "magma"


@cache
def _table(scale: str) -> NDArray[np.uint8]:
    colours = pg.ColorMap(None, _CHANCES) if scale == "chances" else pg.colormap.get(scale)
    return np.asarray(colours.getLookupTable(0.02, 0.98, 256, alpha=False))


def _coloured(shares: Array, surface: Surface) -> QImage:
    pixels = np.ascontiguousarray(_table(_scale(surface))[np.rint(255 * shares).astype(np.intp)])
    height, width, _ = pixels.shape
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
