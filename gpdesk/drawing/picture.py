"""Paints the points and a frame's curves into a view."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from gpdesk.arrays import Array
from gpdesk.drawing import annotations, curves, strokes
from gpdesk.drawing.outcomes import ANSWER_SHAPES, paint_arrows, paint_piles
from gpdesk.drawing.theme import Theme, blended, translucent
from gpdesk.scene.frames.cloud import SHADES, Cloud, Density, Markers, Piles
from gpdesk.scene.frames.curve import Curve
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
SCORE_ALPHA = 0.3
_FEW = 150  # up to this many markers are drawn solid, and over the curves
_CROWD = 1000
_EVEN = 0.01  # Far from the data a chance stays this close to 0.5, and its crossings mean nothing.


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
        grouped: dict[Group | None, list[Curve]] = {}
        for curve in self.frame.curves:
            grouped.setdefault(curve.group, []).append(curve)
        parts, count = [], len(self.cloud.x) if isinstance(self.cloud, Markers) else 0
        crowd = count // len(self.grouping.groups) if self.grouping.apart else 0
        for group in self.grouping.shown:
            colour, shape = self.look_of(group)
            pale = blended(colour, self.theme.background, 0.5)
            points = colour if self.grouping.coloured else self.theme.points
            theme = replace(self.theme, main=colour, band=colour, points=points, samples=(pale,))
            theme = replace(theme, answers=(colour, colour)) if self.grouping.coloured else theme
            frame = replace(self.frame, curves=tuple(grouped.get(group, ())), grouping=None)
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
        on_top = on_top and view.width >= curves.TINY
        theme, mains = self.theme, self.frame.mains if self.frame else []
        if self.shaded:
            annotations.paint_beyond(painter, view, theme, mains)
        drawn = [(part, *pair) for part in parts for pair in part.coloured_curves()]
        for part, curve, colour in drawn:
            curves.paint_bands(painter, view, theme, curve, part.band_colour(curve, colour))
        self._paint_uprights(painter, view, self.boundaries, theme.muted, dashed=True)
        if not on_top:
            self._paint_points(painter, view, dotted)
        crowded = bool(self.cloud) and not (on_top or self.faint)
        for part, curve, colour in drawn:
            curves.paint_samples(painter, view, part.theme, curve, self.phase)
            if curve.with_mean:
                dashes = part.dashes_of(curve)
                curves.paint_estimate(painter, view, theme, curve, colour, dashes, crowded=crowded)
        for line, colour in self.coloured_lines():
            curves.paint_line(painter, view, theme, line, colour)
        if on_top:
            self._paint_points(painter, view, dotted)
        for outliers in (main.discounted for main in mains if len(main.discounted)):
            size = (17 if on_top else 11) * theme.weight
            _paint_seen(painter, view, outliers[:, 0], outliers[:, 1], "cross", size, theme.manual)
        self._paint_annotations(painter, view)
        for part in [self] if isinstance(self.selection, Density) else parts:
            part.paint_selection(painter, view, 16 if on_top else 9)

    def paint_selection(self, painter: QPainter, view: View, size: float) -> None:
        warning = self.theme.warning
        if isinstance(self.selection, Density):
            _paint_density(painter, view, self.selection, (warning,) * len(Use))
        elif self.selection:
            _paint_seen(painter, view, self.selection.x, self.selection.y, "ring", size, warning)

    def _paint_annotations(self, painter: QPainter, view: View) -> None:
        theme = self.theme
        if self.setting is not None:
            self._paint_uprights(painter, view, np.array([self.setting]), theme.manual)
        annotations.paint_marks(painter, view, theme, self.marks)
        if advice := self.advice:  # The acquisition function runs along the foot of the plot.
            x = view.across(advice.x).clip(-1e5, 1e5)
            foot, fill = np.full(len(x), float(view.height)), translucent(theme.manual, SCORE_ALPHA)
            strokes.band(painter, x, foot, foot * (1 - 0.16 * advice.score), fill)
            self._paint_uprights(painter, view, advice.runs, theme.manual, dashed=True)
        colours = {
            guide: theme.ink if guide.group is None else part.theme.points
            for part in self.parts
            for guide in part.guides
        }
        annotations.paint_guides(painter, view, theme, colours)

    def _paint_uprights(
        self, painter: QPainter, view: View, x: Array, colour: str, *, dashed: bool = False
    ) -> None:
        pen = strokes.pen(colour, 1.5 * self.theme.weight**2, dashed)
        annotations.paint_uprights(painter, view, x, pen)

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


def _marker_size(view: View, count: int) -> float:
    """The diameter: a twelfth of the points' mean spacing, rounded to half a pixel."""
    side = (view.width * view.height / max(count, 1)) ** 0.5
    least = 2.0 if view.width < curves.TINY else 5.0 if count <= _FEW else 3.5
    return min(max(round(side / 6) / 2, least), 9.0)


def _inside(view: View, x: Array, y: Array) -> np.ndarray:
    return (x > -10) & (x < view.width + 10) & (y > -10) & (y < view.height + 10)


def _paint_seen(
    painter: QPainter, view: View, x: Array, y: Array, shape: strokes.Shape, size: float, ink: str
) -> None:
    x, y = view.across(x), view.down(y)
    seen = _inside(view, x, y)
    strokes.markers(painter, x[seen], y[seen], shape, size, QColor(ink), QColor())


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
