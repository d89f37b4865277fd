"""A plot's legend: its entries, their layout in rows, and the widget that shows them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from gpdesk.drawing import strokes
from gpdesk.drawing.curves import FUNCTION_ALPHA, OBSERVED_ALPHA
from gpdesk.drawing.lettering import line_height, paint_lines, wrapped
from gpdesk.drawing.outcomes import ANSWER_SHAPES, ARROWS, PILE_ALPHA
from gpdesk.drawing.picture import LINK_ALPHA, SCORE_ALPHA, SHAPES, Picture
from gpdesk.drawing.theme import LIGHT, Theme, translucent
from gpdesk.scene.figure_style import UNSTYLED, FigureStyle
from gpdesk.scene.frames.cloud import Density, Markers
from gpdesk.scene.frames.frame import band_names
from gpdesk.table import wording
from gpdesk.table.table import Use

# These lengths are in heights of a line of text, so that a legend in a small font is compact.
_SWATCH, _INDENT, _GAP, _LEADING = 1.2, 1.5, 0.9, 0.15
_MAX_GROUPS = 24  # More entries would leave no room for the plot.
_DASHED = Qt.PenStyle.DashLine
_HIDDEN_OPACITY = 0.35


@dataclass(frozen=True)
class LegendEntry:
    key: str  # names the entry whatever its words are
    text: str
    colour: str
    mark: Literal["line", "thin", "band"] | strokes.Shape
    alpha: float = 1.0
    dashes: Qt.PenStyle = Qt.PenStyle.SolidLine
    group: int | None = None  # the code of the group whose marker and line it shows
    hidden: bool = False


def entries_of(picture: Picture) -> Iterator[LegendEntry]:
    """The entries for everything in the picture, in their automatic words."""
    theme, points = picture.theme, list(_point_entries(picture))
    yield from _group_entries(picture)
    if coloured := picture.grouping and picture.grouping.coloured:  # What they share is grey.
        theme = replace(theme, main=theme.ink, band=theme.ink, samples=(theme.muted,))
        picture = replace(picture, theme=theme)
    first = [entry for entry in points if entry.key in ("points", "no")]
    yield from (e for e in first if not (coloured and (e.text == "Measured" or picture.answers)))
    curves = {(c.role, c.label): (c, colour) for c, colour in picture.coloured_curves()}
    for curve, colour in reversed(curves.values()):
        if curve.role != "main" or not picture.frame:
            key, dashes = f"{curve.role} {curve.label}", picture.dashes_of(curve)
            yield LegendEntry(key, curve.label, colour, "line", dashes=dashes)
            continue
        subject = picture.frame.recipe.measurements.subject
        if subject and isinstance(picture.cloud, Markers) and len(picture.cloud.links[0]):
            yield LegendEntry("subjects", f"Each {subject.name}", theme.points, "thin", LINK_ALPHA)
        obvious = coloured and len(curves) == 1 and curve.label == "Fitted curve"
        true, new = band_names(subject, picture.frame.recipe.model)
        if (fit := picture.frame.fit) and fit.data.typical_trials > 1:
            new += f" out of {fit.data.typical_trials:,.0f}"
        if curve.with_mean and (subject or not obvious):
            yield LegendEntry("curve", curve.label + f" for {true}" * bool(subject), colour, "line")
        band = f"{wording.percent(picture.frame.level)} band for"
        if curve.function:
            # The swatch is darker because, on the plot, this band lies over the other one.
            yield LegendEntry(
                "function", f"{band} {true}", theme.band, "band", 1.4 * FUNCTION_ALPHA
            )
        if curve.observed:
            yield LegendEntry("observed", f"{band} {new}", theme.band, "band", OBSERVED_ALPHA)
        if len(curve.samples):
            yield LegendEntry("samples", "Possible curves", theme.samples[0], "thin")
    if len(picture.boundaries):
        yield LegendEntry("boundary", "Even chance", theme.muted, "thin", dashes=_DASHED)
    for line, colour in picture.coloured_lines():
        yield LegendEntry(f"line {line.label}", line.label, colour, "line")
    yield from (entry for entry in points if entry not in first)
    frame = picture.frame
    if picture.setting is not None and frame and len(frame.recipe.measurements.inputs) > 1:
        text = "Present mixture (as one part changes, the others make up the total)"
        text = text if frame.blends else "Value used in the other plots"
        yield LegendEntry("setting", text, theme.manual, "thin")
    if any(guide.label for guide in picture.guides):
        text = (
            f"x from y, with its {wording.percent(frame.level)} interval" if frame else "x from y"
        )
        yield LegendEntry("guides", text, theme.ink, "thin", dashes=_DASHED)
    if picture.advice:
        yield LegendEntry("run", "Suggested run", theme.manual, "thin")
        yield LegendEntry("score", "How promising a run is", theme.manual, "band", SCORE_ALPHA)


def _group_entries(picture: Picture) -> Iterator[LegendEntry]:
    """Panels have titles, so the legend lists their groups only as a way to show hidden ones."""
    if (grouping := picture.grouping) is None:
        return
    whole = grouping.lists_hidden and len(grouping.groups) <= _MAX_GROUPS
    listed = grouping.groups if whole else grouping.shown
    for group in listed if len(listed) <= _MAX_GROUPS else ():
        if (hidden := group not in grouping.shown) or not grouping.apart:
            key, look = f"group {group.label}", picture.look_of(group)
            yield LegendEntry(key, group.name, *look, group=group.code, hidden=hidden)


def _point_entries(picture: Picture) -> Iterator[LegendEntry]:
    theme, cloud = picture.theme, picture.cloud
    if cloud is None:
        return
    bars = not isinstance(cloud, Density) and cloud.errors is not None
    for use, key, text in (
        (Use.FITTED, "points", "Measured, with error bars" if bars else "Measured"),
        (Use.HELD_OUT, "held out", "Held out to test the fit"),
        (Use.MASKED, "masked", "Masked (not used)"),
    ):
        if use in cloud.uses if isinstance(cloud, Density) else (cloud.uses == use).any():
            alpha = 0.35 if picture.faint else 1.0
            if not (picture.answers and use == Use.FITTED):
                yield LegendEntry(key, text, picture.point_colour(use), SHAPES[use], alpha)
                continue
            for i, name in (1, key), (0, "no"):
                yield LegendEntry(
                    name, picture.answers[i], theme.answers[i], ANSWER_SHAPES[i], alpha
                )
    if picture.piled:
        yield LegendEntry("piles", "Bars count the points", theme.muted, "band", PILE_ALPHA)
    limits = cloud.limits if isinstance(cloud, Density) else cloud
    for side, word in (-1, "Below"), (1, "Above"):
        if limits and limits.sides is not None and side in limits.sides:
            yield LegendEntry(word.lower(), f"{word} this limit", theme.points, ARROWS[side])
    if picture.frame and any(len(main.discounted) for main in picture.frame.mains):
        yield LegendEntry("outliers", "Outlier (mostly ignored)", theme.manual, "cross")


def captioned(entries: list[LegendEntry], style: FigureStyle) -> list[LegendEntry]:
    """The entries in the user's words, without those that the user has left out."""
    worded = (replace(entry, text=style.caption(entry.key, entry.text)) for entry in entries)
    return [entry for entry in worded if entry.text and style.legend != "none"]


class LegendLayout:
    """Entries set in rows no wider than `width`, or with `stacked` one below another."""

    def __init__(
        self, entries: list[LegendEntry], font: QFont, width: float, *, stacked: bool = False
    ) -> None:
        self._font, metrics = font, QFontMetricsF(font)
        line = self._line = metrics.height()
        self._cells: list[tuple[LegendEntry, QRectF, list[str]]] = []
        x = top = right = bottom = 0.0
        for entry in entries:
            lines = wrapped(entry.text, font, width - _INDENT * line)
            own = _INDENT * line + max(map(metrics.horizontalAdvance, lines), default=0)
            if x and (stacked or x + own > width):
                x, top = 0.0, bottom + _LEADING * line
            self._cells.append((entry, QRectF(x, top, own, len(lines) * line), lines))
            right, bottom = max(right, x + own), max(bottom, top + len(lines) * line)
            x += own + _GAP * line
        self.size = QSizeF(right, bottom)

    def group_at(self, at: QPointF) -> int | None:
        return next((entry.group for entry, area, _ in self._cells if area.contains(at)), None)

    def paint(self, painter: QPainter, corner: QPointF, theme: Theme) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line = self._line
        for entry, area, lines in self._cells:
            place = area.topLeft()
            painter.setOpacity(_HIDDEN_OPACITY if entry.hidden else 1)
            swatch = QRectF(0, 0.15 * line, _SWATCH * line, 0.7 * line)
            _paint_swatch(painter, entry, swatch.translated(corner + place), theme.weight)
            start = corner + place + QPointF(_INDENT * line, 0)
            paint_lines(painter, start, lines, self._font, theme.ink)
        painter.setOpacity(1)


def _paint_swatch(painter: QPainter, entry: LegendEntry, area: QRectF, weight: float) -> None:
    colour, middle = translucent(entry.colour, entry.alpha), area.center()
    if entry.mark in ("line", "thin") or entry.group is not None:
        bold = entry.mark == "line" and entry.dashes == Qt.PenStyle.SolidLine
        pen = strokes.pen(colour, (2.2 if bold else 1.2) * weight)
        pen.setStyle(entry.dashes)
        painter.setPen(pen)
        painter.drawLine(QPointF(area.left() + 1, middle.y()), QPointF(area.right(), middle.y()))
    if entry.mark == "band":
        painter.fillRect(area, colour)
    elif entry.mark != "line" and entry.mark != "thin":
        centre, size = (np.array([middle.x()]), np.array([middle.y()])), 7 * weight
        size *= 1.5 if entry.mark in ARROWS.values() else 1
        strokes.markers(painter, *centre, entry.mark, size, colour, QColor(0, 0, 0, 0))


class Legend(pg.GraphicsWidget):
    """A legend above a plot, where it hides no data. It is as tall as its rows need."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[LegendEntry] = []  # in their automatic words
        self._theme, self._style = LIGHT, UNSTYLED
        self._rows = LegendLayout([], self.font(), 0)

    def describe(self, picture: Picture, *others: Picture) -> None:
        """`others` add the kinds of point, and the limits, that the first picture lacks."""
        new = list(entries_of(picture))
        more = {entry.key: entry for each in others for entry in _point_entries(each)}
        new += [e for key, e in more.items() if key not in ("points", *(own.key for own in new))]
        if any(each.frame and each.frame.slices and each.guides for each in others):
            new.append(LegendEntry("limit", "Limit", picture.theme.ink, "thin", dashes=_DASHED))
        self.show_entries(new, picture.theme)

    def show_entries(self, entries: list[LegendEntry], theme: Theme) -> None:
        if (entries, theme) != (self.entries, self._theme):
            self.entries, self._theme = entries, theme
            self.resizeEvent(None)

    def group_at(self, place: QPointF) -> int | None:
        """The code of the group whose entry is at a place in the scene."""
        return self._rows.group_at(self.mapFromScene(place))

    def use_captions(self, style: FigureStyle) -> None:
        self._style = style
        self.resizeEvent(None)

    def resizeEvent(self, _event: Any) -> None:
        entries = captioned(self.entries, self._style)
        self._rows = LegendLayout(entries, self.font(), self.size().width())
        # A legend that awaits its first frame keeps a row, so that the plot does not jump.
        height = self._rows.size.height() or (0 if self.entries else line_height(self.font()))
        self.setFixedHeight(height and 0.4 * line_height(self.font()) + height)
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        self._rows.paint(painter, QPointF(), self._theme)
