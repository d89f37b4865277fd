"""Paints the points and a frame's curves into a view."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from gpdesk.arrays import Array
from gpdesk.drawing import strokes
from gpdesk.drawing.outcomes import ANSWER_SHAPES, paint_arrows, paint_piles
from gpdesk.drawing.theme import Theme, blended, translucent
from gpdesk.scene.frames.cloud import SHADES, Cloud, Density, Markers, Piles
from gpdesk.scene.frames.curve import Curve
from gpdesk.scene.frames.envelope import Band
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.groups import MAX_TOGETHER, Group, Grouping
from gpdesk.scene.frames.guides import Guide
from gpdesk.scene.frames.lines import Line
from gpdesk.scene.view import View
from gpdesk.table.table import Use

if TYPE_CHECKING:
    from gpdesk.scene.answers.next_runs import Advice

SHAPES: dict[Use, strokes.Shape] = {Use.FITTED: "dot", Use.MASKED: "cross", Use.HELD_OUT: "diamond"}
_GROUP_SHAPES: tuple[strokes.Shape, ...] = (
    "dot", "triangle", "square", "wedge", "ring", "open triangle", "open square", "open wedge",
)  # fmt: skip
LINK_ALPHA = 0.3
FUNCTION_ALPHA, OBSERVED_ALPHA = 0.22, 0.11
SCORE_ALPHA = 0.3
_BEYOND = "beyond the data"
_PEN_REACH = 0.5  # how far a line spreads to either side, in pixels
_FEW = 150  # up to this many markers are drawn solid, and over the curves
_CROWD = 1000
_EVEN = 0.01  # Far from the data a chance hovers this near to a half, which marks no boundary.
_TINY = 110  # A plot that is narrower than this many pixels may have tiny markers.
# The main curve's width in pixels. It is fine where it would hide a crowd of points, which is
# when its rises and falls add up to more than _WINDING heights of the plot.
_BOLD, _FINE, _WINDING = 2.2, 1.1, 4


@dataclass(frozen=True)
class Picture:
    """Everything that is painted between the axes of a plot against one input."""

    theme: Theme
    frame: Frame | None = None
    cloud: Cloud | None = None
    selection: Cloud | None = None
    faint: bool = False  # fades the points, as in Prior mode, where they are not fitted
    shaded: bool = True  # whether to shade the ranges that lie beyond the data
    setting: float | None = None  # the value at which the other slices hold this input
    advice: "Advice | None" = None
    marks: tuple[float, ...] = ()  # the x of the vertical lines that are labelled A and B
    phase: float = 0.0  # how far the animation of the sample curves has run
    guides: tuple[Guide, ...] = ()
    shape: strokes.Shape = "dot"  # of the fitted points
    crowd: int = 0  # If given, markers look as if so many were in view, so that tiles match.
    plain_points: bool = False  # set if they are not values of y, as residuals are not

    @property
    def grouping(self) -> Grouping | None:
        return self.frame.grouping if self.frame else None

    @property
    def answers(self) -> tuple[str, ...]:
        """The names of no and yes, if the points are those."""
        return self.frame.recipe.answers if self.frame and not self.plain_points else ()

    @property
    def piled(self) -> bool:
        """Whether bars count the yes or no points."""
        if not (self.answers and self.cloud):
            return False
        return bool(self.cloud.piles) if isinstance(self.cloud, Density) else self.cloud.overlap

    @cached_property
    def boundaries(self) -> Array:
        """The x at which the chance of yes crosses a half, if the plot has just one such curve."""
        curve = self.frame.main if self.frame and not self.frame.slices else None
        if not (curve and self.answers and curve.with_mean) or curve.group or curve.envelope:
            return np.empty(0)
        lead = curve.prediction.estimate - 0.5
        x, lead = curve.x[np.abs(lead) > _EVEN], lead[np.abs(lead) > _EVEN]
        i = np.flatnonzero(lead[:-1] * lead[1:] < 0)
        return np.asarray(x[i] + (x[i + 1] - x[i]) * lead[i] / (lead[i] - lead[i + 1]))

    def look_of(self, group: Group) -> tuple[str, strokes.Shape]:
        """The colour and the marker of a group."""
        if self.grouping and not self.grouping.coloured:
            return self.theme.main, "dot"
        turn, i = divmod(group.rank, MAX_TOGETHER)
        return self.theme.groups[i], _GROUP_SHAPES[(i + turn) % MAX_TOGETHER]

    @cached_property
    def parts(self) -> list["Picture"]:
        """An ordinary picture of each group that is shown, or else just this one."""
        if not (self.frame and self.grouping and self.grouping.shown):
            return [self]
        curves: dict[Group | None, list[Curve]] = {}
        for curve in self.frame.curves:
            curves.setdefault(curve.group, []).append(curve)
        parts, count = [], len(self.cloud.x) if isinstance(self.cloud, Markers) else 0
        crowd = count // len(self.grouping.groups) if self.grouping.apart else 0
        for group in self.grouping.shown:
            colour, shape = self.look_of(group)
            pale = blended(colour, self.theme.background, 0.5)
            points = colour if self.grouping.coloured else self.theme.points
            theme = replace(self.theme, main=colour, band=colour, points=points, samples=(pale,))
            theme = replace(theme, answers=(colour, colour)) if self.grouping.coloured else theme
            frame = replace(self.frame, curves=tuple(curves.get(group, ())), grouping=None)
            cloud, selection = (_of_group(each, group) for each in (self.cloud, self.selection))
            guides = tuple(guide for guide in self.guides if guide.group in (None, group.code))
            own = replace(self, theme=theme, frame=frame, guides=guides, shape=shape)
            parts.append(replace(own, cloud=cloud, selection=selection, crowd=crowd))
        return parts

    @cached_property
    def others(self) -> list["Picture"]:
        """A picture of each other response that is drawn."""
        plain = Picture(self.theme, faint=self.faint, phase=self.phase)
        others = self.frame.others if self.frame else ()
        return [replace(plain, frame=each.frame, cloud=each.cloud) for each in others]

    def coloured_curves(self) -> Iterator[tuple[Curve, str]]:
        pins = iter(self.theme.pins)
        for curve in self.frame.curves if self.frame else ():
            fixed = {"main": self.theme.main, "manual": self.theme.manual}
            yield curve, self.theme.main if curve.group else fixed.get(curve.role) or next(pins)

    def coloured_lines(self) -> Iterator[tuple[Line, str]]:
        colours = cycle(self.theme.pins[::-1][1:])
        for line in self.frame.lines if self.frame else ():
            yield line, self.theme.ink if line.true else next(colours)

    def dashes_of(self, curve: Curve) -> Qt.PenStyle:
        """With groups, colour is taken, so pins are told apart by their dashes."""
        if not (self.frame and curve.group) or curve.role == "main":
            return Qt.PenStyle.SolidLine
        labels = list(dict.fromkeys(each.label for each in self.frame.curves))
        return Qt.PenStyle(Qt.PenStyle.DashLine.value + labels.index(curve.label) % 4)

    def band_colour(self, curve: Curve, colour: str) -> str:
        return self.theme.band if colour == self.theme.main and curve.role == "main" else colour

    def point_colour(self, use: Use) -> str:
        """A crowd of points would merge into a dark mass and swallow the curve, so it is paler."""
        colour, cloud = self.theme.of_use(use), self.cloud
        crowd = isinstance(cloud, Markers) and len(cloud.x) > _CROWD and use == Use.FITTED
        return blended(colour, self.theme.background, 0.45) if crowd else colour

    def paint(self, painter: QPainter, view: View) -> None:
        """Each layer is painted for all the groups, so that no band covers a curve or a point."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        parts = self.parts
        dotted = [self] if isinstance(self.cloud, Density) else parts
        on_top = isinstance(self.cloud, Markers) and (self.crowd or len(self.cloud.x)) <= _FEW
        on_top = on_top and view.width >= _TINY
        extents = [curve.extent for curve in self.frame.mains if curve.extent] if self.frame else []
        if extents and self.shaded:
            self._paint_beyond(painter, view, (min(min(extents)), max(map(max, extents))))
        for part in parts:
            for curve, colour in part.coloured_curves():
                part.paint_bands(painter, view, curve, part.band_colour(curve, colour))
        self._paint_rules(painter, view, self.boundaries, dashed=True, colour=self.theme.muted)
        if not on_top:
            self._paint_points(painter, view, dotted)
        crowded = bool(self.cloud) and not (on_top or self.faint)
        for part in parts:
            for curve, colour in part.coloured_curves():
                part.paint_lines(painter, view, curve, colour, crowded=crowded)
        for line, colour in self.coloured_lines():
            if line.envelope:
                _paint_envelope(painter, view, line.x, line.envelope, translucent(colour, 0.45))
                continue
            x, y = view.across(line.x), view.down(line.y).clip(-4 * view.height, 5 * view.height)
            real = np.isfinite(y[:-1] + y[1:])
            ends = x[:-1][real], y[:-1][real], x[1:][real], y[1:][real]
            strokes.segments(painter, *ends, strokes.pen(colour, 1.6 * self.theme.weight))
        if on_top:
            self._paint_points(painter, view, dotted)
        for main in self.frame.mains if self.frame else ():
            if not len(main.discounted):
                continue
            x, y = view.across(main.discounted[:, 0]), view.down(main.discounted[:, 1])
            size, seen = (17 if on_top else 11) * self.theme.weight, _inside(view, x, y)
            cross_colour = QColor(self.theme.manual)
            strokes.markers(painter, x[seen], y[seen], "cross", size, cross_colour, QColor())
        if self.setting is not None:
            self._paint_rules(painter, view, np.array([self.setting]), dashed=False)
        for name, at in zip("AB", view.across(np.array(self.marks)).clip(-99, 1e5), strict=False):
            painter.setPen(strokes.pen(self.theme.manual, 1.2, dashed=True))
            painter.drawLine(QPointF(at, 0), QPointF(at, view.height))
            painter.drawText(QPointF(at + 4, painter.fontMetrics().height()), name)
        if self.advice:
            self._paint_advice(painter, view, self.advice)
        self._paint_guides(painter, view)
        for part in [self] if isinstance(self.selection, Density) else parts:
            part.paint_selection(painter, view, 16 if on_top else 9)

    def paint_selection(self, painter: QPainter, view: View, size: float) -> None:
        warning = self.theme.warning
        if isinstance(self.selection, Density):
            _paint_density(painter, view, self.selection, (warning,) * len(Use))
        elif self.selection:
            x, y = view.across(self.selection.x), view.down(self.selection.y)
            seen = _inside(view, x, y)
            strokes.markers(painter, x[seen], y[seen], "ring", size, QColor(warning), QColor())

    def _paint_rules(
        self, painter: QPainter, view: View, x: Array, *, dashed: bool, colour: str = ""
    ) -> None:
        across = view.across(x).clip(-9, view.width + 9)
        top, bottom = np.zeros(len(x)), np.full(len(x), float(view.height))
        pen = strokes.pen(colour or self.theme.manual, 1.5 * self.theme.weight**2, dashed)
        strokes.segments(painter, across, top, across, bottom, pen)

    def _paint_guides(self, painter: QPainter, view: View) -> None:
        """Each is an L from the y axis to the x axis, with a bar for the interval at its corner."""
        weight, cap = self.theme.weight, 4 * self.theme.weight
        labelled: list[QRectF] = []
        groups = self.grouping.shown if self.grouping and self.grouping.coloured else ()
        colours: dict[int | None, str] = {group.code: self.look_of(group)[0] for group in groups}
        for guide in dict.fromkeys(guide for part in self.parts for guide in part.guides):
            y = float(view.down(np.array(guide.y)).clip(-99, view.height + 99))
            places = view.across(np.array([guide.x, guide.low, guide.high]))
            x, low, high = places.clip(-99, view.width + 99).tolist()
            ink = colours.get(guide.group, self.theme.ink)
            painter.setPen(strokes.pen(ink, weight, dashed=True))
            painter.drawLine(QLineF(0, y, view.width if np.isnan(x) else x, y))
            if not np.isnan(x):
                painter.drawLine(QLineF(x, y, x, view.height))
            if not np.isnan(low + high):
                painter.setPen(strokes.pen(ink, 1.8 * weight))
                caps = [QLineF(end, y - cap, end, y + cap) for end in (low, high)]
                painter.drawLines([QLineF(low, y, high, y), *caps])
            area = QRectF(painter.fontMetrics().boundingRect(guide.label)).adjusted(0, 0, 4, 0)
            area.moveBottomLeft(QPointF(cap, y - 1))
            while taken := next(filter(area.intersects, labelled), None):
                area.moveLeft(taken.right() + cap)
            if guide.label and area.right() < view.width:
                painter.drawText(area, guide.label)
                labelled.append(area)

    def _paint_advice(self, painter: QPainter, view: View, advice: "Advice") -> None:
        """Paints the acquisition along the bottom of the plot, and a line at each next run."""
        x, foot = view.across(advice.x).clip(-1e5, 1e5), np.full(len(advice.x), float(view.height))
        top = foot * (1 - 0.16 * advice.score)
        strokes.band(painter, x, foot, top, translucent(self.theme.manual, SCORE_ALPHA))
        self._paint_rules(painter, view, advice.runs, dashed=True)

    def _paint_beyond(self, painter: QPainter, view: View, extent: tuple[float, float]) -> None:
        """Shade where the curve extrapolates, and say so where there is room."""
        first, last = np.sort(view.across(np.array(extent))).clip(0, view.width)
        for left, right in (0, first), (last, view.width):
            area = QRectF(left, 0, right - left, view.height)
            painter.fillRect(area, translucent(self.theme.muted, 0.09))
            if area.width() > 1.3 * painter.fontMetrics().horizontalAdvance(_BEYOND):
                painter.setPen(QColor(self.theme.muted))
                place = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
                painter.drawText(area.adjusted(0, 0, 0, -4), place, _BEYOND)

    def paint_curve(self, painter: QPainter, view: View, curve: Curve, colour: str) -> None:
        self.paint_bands(painter, view, curve, colour)
        self.paint_lines(painter, view, curve, colour, crowded=False)

    def paint_bands(self, painter: QPainter, view: View, curve: Curve, colour: str) -> None:
        x, down = _in_pixels(view, curve)
        strength = 1.0 if curve.role == "main" else 0.6
        for band, alpha in (curve.observed, OBSERVED_ALPHA), (curve.function, FUNCTION_ALPHA):
            if band:
                fill = translucent(colour, alpha * strength)
                if curve.envelope:
                    _paint_envelope(painter, view, curve.x, band, fill)
                    continue
                low, high = down(band.low), down(band.high)
                strokes.band(painter, x, low, high, fill)
                rim = strokes.pen(translucent(colour, 1.5 * alpha), self.theme.weight**2)
                for edge in (low, high) if view.width >= _TINY else ():
                    strokes.line(painter, x, edge, rim)

    def paint_lines(
        self, painter: QPainter, view: View, curve: Curve, colour: str, *, crowded: bool
    ) -> None:
        """Paints the sample curves and the curve itself, through which a crowd must show."""
        (x, down), weight = _in_pixels(view, curve), self.theme.weight
        for i, sample in enumerate(curve.motion.at(self.phase) if curve.motion else curve.samples):
            shade = self.theme.samples[i % len(self.theme.samples)]
            if curve.sample_envelopes:
                envelope = curve.sample_envelopes[i]
                _paint_envelope(painter, view, curve.x, envelope, translucent(shade, 0.45))
            else:
                strokes.line(painter, x, down(sample), strokes.pen(shade, 1.3 * weight))
        if not curve.with_mean:
            return
        if curve.envelope:
            fill = translucent(colour, 0.55 if crowded else 0.85)
            _paint_envelope(painter, view, curve.x, curve.envelope, fill)
            return
        y = down(curve.prediction.estimate)
        width = _BOLD if curve.role == "main" else 1.6
        if crowded and np.abs(np.diff(y.clip(0, view.height))).sum() > _WINDING * view.height:
            width = _FINE
        width = min(width, max(view.width / 100, _FINE))  # A small panel has fine lines.
        pen = strokes.pen(colour, width * weight)
        pen.setStyle(self.dashes_of(curve))
        if curve.group and curve.extent:  # The plot's shading shows only where all groups end.
            faint = strokes.pen(translucent(colour, 0.45), _FINE * weight)
            faint.setStyle(pen.style())
            strokes.line(painter, x, y, faint)
            first, last = curve.x.searchsorted(curve.extent)
            x, y = (own[max(first - 1, 0) : last + 1] for own in (x, y))
        strokes.line(painter, x, y, pen)

    def _paint_points(self, painter: QPainter, view: View, parts: list["Picture"]) -> None:
        painter.setOpacity(0.25 if self.faint else 1)
        clouds = [(part, part.cloud) for part in parts if isinstance(part.cloud, Markers)]
        if isinstance(self.cloud, Density):
            _paint_density(painter, view, self.cloud, tuple(map(self.theme.of_use, Use)))
            clouds = [(self, self.cloud.limits)] if self.cloud.limits else []
            if self.piled and self.cloud.piles:
                paint_piles(painter, view, [(self.cloud.piles, self.theme.answers)])
        elif self.piled:
            fitted = ((own.take(own.uses == Use.FITTED), part.theme) for part, own in clouds)
            paint_piles(painter, view, [(Piles.of(view, c.x, c.y), t.answers) for c, t in fitted])
        seen = (_inside(view, view.across(c.x), view.down(c.y)).sum() for _, c in clouds)
        count = self.crowd or int(sum(seen))
        for part, cloud in clouds:
            part.paint_markers(painter, view, cloud, count)
        painter.setOpacity(1)

    def paint_markers(self, painter: QPainter, view: View, cloud: Markers, count: int) -> None:
        """`count` is the number of markers in view, of all groups."""
        x, y = view.across(cloud.x), view.down(cloud.y)
        seen = _inside(view, x, y)
        size = _marker_size(view, count) * self.theme.weight
        if cloud.subjects is not None:
            link = strokes.pen(translucent(self.theme.points, LINK_ALPHA), self.theme.weight**2)
            x0, y0, x1, y1 = (side[end].clip(-1e5, 1e5) for end in cloud.links for side in (x, y))
            strokes.segments(painter, x0, y0, x1, y1, link)
        alpha = 1.0 if count <= _FEW else 0.7 if count <= _CROWD else 0.6
        rim = translucent(self.theme.background, float(count <= _FEW and size > 3))
        for use in Use.MASKED, Use.HELD_OUT, Use.FITTED:
            if not (mine := seen & (cloud.uses == use)).any():
                continue
            colour = self.point_colour(use)
            if cloud.errors is not None:
                y_ends = cloud.y[mine] - cloud.errors[mine], cloud.y[mine] + cloud.errors[mine]
                low, high = (view.down(end).clip(-1, view.height + 1) for end in y_ends)
                bar = strokes.pen(translucent(colour, alpha**2 * 0.7), self.theme.weight)
                strokes.segments(painter, x[mine], low, x[mine], high, bar)
            ink = translucent(colour, alpha)
            shape = self.shape if use == Use.FITTED else SHAPES[use]
            if cloud.sides is not None:
                sides = cloud.sides[mine] * (-1 if view.reversed_y else 1)
                paint_arrows(painter, x[mine], y[mine], sides, max(1.5 * size, 8), ink)
                mine &= cloud.sides == 0
            if not (self.answers and use == Use.FITTED):
                strokes.markers(painter, x[mine], y[mine], shape, size, ink, rim)
                continue
            shapes = (shape, shape) if len(set(self.theme.answers)) == 1 else ANSWER_SHAPES
            for answer, own in enumerate((mine & (cloud.y < 0.5), mine & (cloud.y >= 0.5))):
                ink = translucent(self.theme.answers[answer], alpha)
                strokes.markers(painter, x[own], y[own], shapes[answer], size, ink, rim)


def _of_group(cloud: Cloud | None, group: Group) -> Markers | None:
    if isinstance(cloud, Markers) and cloud.groups is not None:
        return cloud.take(cloud.groups == group.code)
    return None


def _in_pixels(view: View, curve: Curve) -> tuple[Array, Callable[[Array], Array]]:
    """The x of the curve's visible part, and a function that maps any y along it likewise."""
    x = view.across(curve.x)
    first, last = np.searchsorted(view.width - x if view.reversed_x else x, [0, view.width])
    part = slice(max(first - 1, 0), last + 1)

    def down(y: Array) -> Array:
        return view.down(y[part]).clip(-4 * view.height, 5 * view.height)

    return x[part].clip(-1e5, 1e5), down


def _paint_envelope(painter: QPainter, view: View, x: Array, band: Band, colour: QColor) -> None:
    """Draws detail finer than a pixel by filling each pixel column from its lowest to highest y."""
    across = replace(view, reversed_x=False).across(x)
    first, last = np.clip(across[[0, -1]], 0, view.width)
    pixels = np.arange(np.floor(first), np.ceil(last) + 1) + 0.5
    # Each column takes the points within the pen's reach, and at least one on either side.
    starts = (across.searchsorted(pixels - _PEN_REACH) - 1).clip(0, len(x) - 1)
    stops = (across.searchsorted(pixels + _PEN_REACH) + 1).clip(starts + 1, len(x))
    spans = np.column_stack([starts, stops]).ravel()
    low, high = (
        view.down(extreme.reduceat(np.append(edge, 0), spans)[::2]).clip(-9, view.height + 9)
        for extreme, edge in ((np.minimum, band.low), (np.maximum, band.high))
    )
    low, high = np.maximum(low, high), np.minimum(low, high)  # The y axis may be reversed.
    pixels = view.width - pixels if view.reversed_x else pixels
    strokes.columns(painter, pixels, low[:-1] + 0.8, high[:-1] - 0.8, colour)


def _marker_size(view: View, count: int) -> float:
    """The diameter: a twelfth of the points' mean spacing, rounded to half a pixel."""
    side = (view.width * view.height / max(count, 1)) ** 0.5
    least = 2.0 if view.width < _TINY else 5.0 if count <= _FEW else 3.5
    return min(max(round(side / 6) / 2, least), 9.0)


def _inside(view: View, x: Array, y: Array) -> np.ndarray:
    return (x > -10) & (x < view.width + 10) & (y > -10) & (y < view.height + 10)


def _paint_density(painter: QPainter, view: View, cloud: Density, colours: tuple[str, ...]) -> None:
    """Paints the density image. One made for an earlier view is stretched to fit this view."""
    own = cloud.view
    if (own.log_x, own.log_y) != (view.log_x, view.log_y):
        return
    plain = replace(view, log_x=False, log_y=False)  # The ends are logarithms already.
    left, right = plain.across(np.array([own.left, own.right]))[:: -1 if own.reversed_x else 1]
    top, bottom = plain.down(np.array([own.top, own.bottom]))[:: -1 if own.reversed_y else 1]
    if left < right and top < bottom:  # An image for the other direction is about to be replaced.
        target = QRectF(QPointF(left, top), QPointF(right, bottom))
        painter.drawImage(target, _image(cloud, colours), QRectF(0, 0, own.width, own.height))


@lru_cache(maxsize=2)
def _image(cloud: Density, colours: tuple[str, ...]) -> QImage:
    height, width = cloud.pixels.shape
    image = QImage(cloud.pixels.data, width, height, width, QImage.Format.Format_Indexed8)
    alphas = [0.0, *np.linspace(0.3, 0.75, SHADES - 1)]
    image.setColorTable([translucent(c, alpha).rgba() for c in colours for alpha in alphas])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
