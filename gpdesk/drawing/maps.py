"""A surface as a coloured map with contours and points, and its colour bar."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPolygonF

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.drawing import strokes
from gpdesk.drawing.lettering import wrapped
from gpdesk.drawing.outcomes import ANSWER_SHAPES, paint_arrows
from gpdesk.drawing.theme import LIGHT, Theme, translucent
from gpdesk.drawing.tick_labels import number_labels
from gpdesk.drawing.titles import Title
from gpdesk.drawing.triangle import paint_bounds, paint_scales
from gpdesk.scene.figure_style import UNSTYLED, FigureStyle
from gpdesk.scene.frames.maps import Maps, Surface
from gpdesk.scene.frames.outlines import Outline
from gpdesk.scene.frames.ticks import round_values
from gpdesk.scene.view import View
from gpdesk.table.wording import shortened

_SHADES = 32  # points get one of this many colours, since markers are drawn a colour at a time
_COARSE = 20  # a surface with at most this many rows is a preview, and is drawn unsmoothed
_FEW = 60  # points
_LEAST_TICKS = 3  # on a colour bar; one number alone gives no scale
_BAR = 10.0  # the height of the colour bar, in pixels
_CHANCES = "#f0a848", "#f7f7f5", "#5b9fd8"  # from no to yes; pale, so that the points stand out
_FAINTEST = 0.07  # the opacity of a map that has faded out
_FAR, _NEAR = 1e6, 1e4  # pixels; places are clipped to these, since Qt cannot draw far off
_OUTLINES = {"boundary": LIGHT.ink, "area": "#e8590c", "section": "#d6247f"}


@dataclass(frozen=True)
class SurfacePicture:
    """Paints a surface with an optional path, ring and dots, each given as (count, 2) points."""

    theme: Theme
    surface: Surface
    path: Array | None = None
    ring: Array | None = None
    dots: Array | None = None

    def paint(self, painter: QPainter, view: View) -> None:
        pixels = partial(_pixels, view=view, far=_NEAR)
        whole, smooth = QRectF(0, 0, view.width, view.height), len(self.surface.values) > _COARSE
        _paint_surface(painter, view, whole, self.surface, smooth=smooth)
        orange, white = QColor(self.theme.manual), QColor("#ffffff")
        if self.path is not None:
            strokes.line(painter, *pixels(self.path), strokes.pen(orange, 1.5))
        if self.dots is not None:
            strokes.markers(painter, *pixels(self.dots), "diamond", 8, QColor(LIGHT.ink), white)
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
        triangle, extent = self.maps.plane.triangle, self.maps.extent
        area = _area_of(extent, view)
        painter.save()
        if (possible := possible_area(self.maps, view)) is not None:
            painter.setClipPath(possible, Qt.ClipOperation.IntersectClip)
        _paint_surface(painter, view, area, self.surface, smooth=smooth)
        painter.restore()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if triangle:
            paint_bounds(painter, view, triangle, self.theme)
            paint_scales(painter, view, triangle, self.theme, self.style)
        for outline in self.maps.outlines:
            paint_outline(painter, view, outline)
        self._paint_points(painter, view)
        _paint_labels(painter, view, area, self.surface, possible)

    def _paint_points(self, painter: QPainter, view: View) -> None:
        """Points are coloured by their y only if the map shows every input."""
        maps, white, dark = self.maps, QColor("#ffffff"), QColor(LIGHT.ink)
        (x, y), value = _pixels(maps.points, view), maps.points[:, 2]
        size = 10.0 if len(x) <= _FEW else 7.0 if len(x) <= 600 else 3.0
        seen = (np.abs(x / view.width - 0.5) < 0.55) & (np.abs(y / view.height - 0.5) < 0.55)
        room, least = float(view.width * view.height), 3.0
        if maps.plane.ground and seen.sum() > _FEW:  # A survey may take up little of its panel.
            room, size, least = (np.ptp(x[seen]) + 30) * (np.ptp(y[seen]) + 30), 8.0, 2.0
        spacing = (room / max(seen.sum(), 1)) ** 0.5
        size = max(least, min(size, round(spacing / 3)))  # The dots must not hide a small map.
        pending, plain = np.isnan(value), maps.fitted & seen & (not maps.crowded)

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
        failed = _pixels(maps.failed, view)
        strokes.markers(painter, *failed, "dot", 12, white, dark)
        strokes.markers(painter, *failed, "cross", 10, dark, dark)
        mark(np.isin(maps.rows, self.selection), "ring", 17, QColor(self.theme.warning))


class ColourBar(Title):
    """A map's header: its title, with the colour scale below."""

    _surface: Surface | None = None
    _notes: tuple[str, ...] = ()
    beside = False  # If it stands beside its map, its words go on as many lines as they need.

    def show_surface(self, surface: Surface, ink: str, notes: tuple[str, ...] = ()) -> None:
        self._surface, self._notes = surface, notes
        self._text, self._ink = "  ·  ".join((surface.title, *notes)), ink
        self.stand(beside=self.beside)

    def stand(self, *, beside: bool) -> None:
        self.beside = beside
        if beside:
            self.setMinimumHeight(0)
            self.setMaximumHeight(_FAR)
            self.update()
        else:
            self.show_title(self._text, self._ink, QFontMetricsF(self.font()).height() + _BAR + 10)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if (surface := self._surface) is None:
            return
        metrics = QFontMetricsF(self.font())
        line, width = metrics.height(), self.size().width()
        if not self.beside:
            super().paint(painter)
            self._paint_scale(painter, surface, width)
            return
        painter.save()
        painter.setFont(self.font())
        painter.setPen(QColor(self._ink))
        painter.translate(line / 2, -line)
        pairs = zip("■●", surface.answers, strict=False)
        answers = [f"{mark} {shortened(answer, 24)}" for mark, answer in pairs]
        for i, words in enumerate((surface.title, *answers, *self._notes)):
            for text in wrapped(words, self.font(), width - line / 2, 4):
                painter.translate(0, line)
                painter.drawText(QPointF(0, metrics.ascent()), text)
            if not i:
                self._paint_scale(painter, surface, width - line / 2)
            painter.translate(0, line / 2 if i else 2 * line + _BAR)
        painter.restore()

    def _paint_scale(self, painter: QPainter, surface: Surface, width: float) -> None:
        metrics = QFontMetricsF(self.font())
        line = metrics.height()
        ramp = _coloured(np.linspace(0, 1, 256)[None], surface)
        painter.drawImage(QRectF(0, line + 3, width, _BAR), ramp)
        most = max(3, int(width / line / (2 if self.beside else 3.5)))
        ends = surface.low, surface.high
        finer = (round_values(*ends, most * n, log=surface.log) for n in (1, 2, 4))
        ticks, free = max(finer, key=lambda each: min(len(each), _LEAST_TICKS)), 0.0
        texts = number_labels(ticks)
        if surface.answers and not self.beside:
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


def map_notes(maps: Maps, surface: Surface, *, on_screen: bool) -> tuple[str, ...]:
    """A map has no legend, so its header explains any arrows, and the first map's the rest."""
    arrows, first = {-1: "↓ below a limit", 1: "↑ above a limit"}, surface is maps.surfaces[0]
    sides = maps.sides if maps.sides is not None and surface.of_y else ()
    notes = [text for side, text in arrows.items() if side in sides]
    notes += ["⊗ failed"] * (first and len(maps.failed) > 0)
    triangle = maps.plane.triangle
    notes += ["Pale: out of bounds"] * bool(first and triangle and triangle.barred)
    faded = surface.opacity is not None and bool((surface.opacity < 0.5).mean() > 0.01)
    notes += ["Faded: too far from the data"] * (first and faded)
    return (*notes, *["Zoom in to see the points"] * (on_screen and maps.crowded and not first))


def possible_area(maps: Maps, view: View) -> QPainterPath | None:
    """The pixels inside the boundary, or else the plane's outline. None stands for all."""
    if boundary := next((each for each in maps.outlines if each.kind == "boundary"), None):
        return _path(boundary, view)
    if (outline := maps.plane.outline) is None:
        return None
    path = QPainterPath()
    path.addPolygon(QPolygonF(list(map(QPointF, *_pixels(outline, view, _NEAR)))))
    return path


def paint_outline(painter: QPainter, view: View, outline: Outline) -> None:
    """A white rim shows it on any colour. A section has a dot at its start."""
    (x, y), joined = _pixels(outline.corners, view), outline.joined[:-1]
    ends = x[:-1][joined], y[:-1][joined], x[1:][joined], y[1:][joined]
    colour = _OUTLINES[outline.kind]
    width, white = 1.0 if outline.kind == "boundary" else 2.0, QColor("#ffffff")
    for pen in strokes.pen(white, width + 1.5), strokes.pen(colour, width):
        strokes.segments(painter, *ends, pen)
    if outline.kind == "section":
        strokes.markers(painter, x[:1], y[:1], "dot", 9, QColor(colour), white)


def _pixels(places: Array, view: View, far: float = _FAR) -> tuple[Array, Array]:
    return view.across(places[:, 0]).clip(-far, far), view.down(places[:, 1]).clip(-far, far)


def _path(outline: Outline, view: View) -> QPainterPath:
    path: QPainterPath = pg.arrayToQPath(
        *_pixels(outline.corners, view), outline.joined.astype(np.int32)
    )
    path.setFillRule(Qt.FillRule.WindingFill if outline.oriented else Qt.FillRule.OddEvenFill)
    return path


def _area_of(extent: View, view: View) -> QRectF:
    """The pixels of a view that another one covers."""
    plain = replace(view, log_x=False, log_y=False)
    x = np.sort(plain.across(np.array([extent.left, extent.right]))).clip(-_FAR, _FAR)
    y = np.sort(plain.down(np.array([extent.bottom, extent.top]))).clip(-_FAR, _FAR)
    return QRectF(x[0], y[0], x[1] - x[0], y[1] - y[0])


def _placed(shares: Array, view: View, area: QRectF) -> Array:
    """The pixels of places on a surface that is drawn in this area."""
    ways = np.array([-1 if view.reversed_x else 1, 1 if view.reversed_y else -1])
    return np.asarray((shares - 0.5) * ways * area.size().toTuple() + area.center().toTuple())


def _paint_labels(
    painter: QPainter, view: View, area: QRectF, surface: Surface, possible: QPainterPath | None
) -> None:
    """Each contour's label goes to the first of its places that is far from other labels."""
    font, taken = QFont(painter.font()), list[QRectF]()
    font.setPixelSize(round(0.65 * QFontMetricsF(font).height()))
    metrics, whole = QFontMetricsF(font), QRectF(0, 0, view.width, view.height)
    gap, texts = 1.5 * metrics.height(), number_labels([each.level for each in surface.labels])
    painter.save()
    painter.setFont(font)
    for label, text in zip(surface.labels, texts, strict=True):
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 4, metrics.capHeight() + 4)
        for x, y in _placed(label.places, view, area).tolist():
            box.moveCenter(QPointF(x, y))
            inside = whole.contains(box) and (possible is None or possible.contains(box.center()))
            if inside and not any(map(box.intersects, taken)):
                taken.append(box.adjusted(-gap, -gap, gap, gap))
                painter.fillRect(box, translucent("#ffffff", 0.75))
                painter.setPen(QColor(LIGHT.ink))
                painter.drawText(box.bottomLeft() + QPointF(2, -2), text)
                break
    painter.restore()


def _paint_surface(
    painter: QPainter, view: View, area: QRectF, surface: Surface, *, smooth: bool
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(area, _image(surface, view.reversed_x, view.reversed_y))
    ends = _placed(surface.contours, view, area)
    x0, y0, x1, y1 = ends.reshape(-1, 4).T
    look = (LIGHT.ink, 1.6) if surface.answers else (translucent("#ffffff", 0.45), 1)
    look = (translucent(LIGHT.ink, 0.45), 1) if surface.chance else look
    strokes.segments(painter, x0, y0, x1, y1, strokes.pen(*look))


@lru_cache(maxsize=4)
def _image(surface: Surface, reversed_x: bool, reversed_y: bool) -> QImage:
    order = np.s_[:: 1 if reversed_y else -1, :: -1 if reversed_x else 1]
    opacity = (
        1.0 if surface.opacity is None else _FAINTEST + (1 - _FAINTEST) * surface.opacity[order]
    )
    return _coloured(surface.shares(surface.values[order]), surface, opacity)


def _scale(surface: Surface) -> str:
    """The colour map: viridis for y, blue to red for a signed quantity, and otherwise magma."""
    if surface.answers:
        return "chances"
    if surface.chance:
        return "CET-D1"
    return "viridis" if surface.of_y else "CET-D1" if surface.low == -surface.high else "magma"


@cache
def _table(scale: str) -> NDArray[np.uint8]:
    colours = pg.ColorMap(None, _CHANCES) if scale == "chances" else pg.colormap.get(scale)
    return np.asarray(colours.getLookupTable(0.02, 0.98, 256, alpha=False))


def _coloured(shares: Array, surface: Surface, opacity: Array | float = 1.0) -> QImage:
    height, width = shares.shape
    pixels = np.empty((height, width, 4), np.uint8)
    pixels[..., :3] = _table(_scale(surface))[np.rint(255 * shares).astype(np.intp)]
    pixels[..., 3] = np.rint(255 * opacity)
    image = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
