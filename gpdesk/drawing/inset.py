"""A legend inside the plot, and the choice of the corner in which it hides least."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QImage, QPainter

from gpdesk.drawing import strokes
from gpdesk.drawing.legend import LegendEntry, LegendLayout
from gpdesk.drawing.picture import Picture
from gpdesk.drawing.theme import translucent
from gpdesk.scene.figure_style import Corner, LegendPlace
from gpdesk.scene.view import View

_MARGIN, _PADDING = 5.0, 4.0  # pixels outside and inside the legend's box
_WIDEST = 0.8  # as a share of the plot's width


@dataclass(frozen=True)
class Inset:
    """A picture with its legend in a corner."""

    picture: Picture
    rows: LegendLayout
    corner: Corner

    def area(self, view: View) -> QRectF:
        size = self.rows.size + QSizeF(2 * _PADDING, 2 * _PADDING)
        left = _MARGIN if "left" in self.corner else view.width - size.width() - _MARGIN
        top = _MARGIN if "top" in self.corner else view.height - size.height() - _MARGIN
        return QRectF(left, top, size.width(), size.height())

    def paint(self, painter: QPainter, view: View) -> None:
        self.picture.paint(painter, view)
        area, theme = self.area(view), self.picture.theme
        painter.setPen(strokes.pen(translucent(theme.muted, 0.5), 0.5))
        painter.setBrush(translucent(theme.background, 0.92))
        painter.drawRect(area)
        self.rows.paint(painter, (area - QMarginsF(*[_PADDING] * 4)).topLeft(), theme)


def inset_of(
    picture: Picture, entries: list[LegendEntry], place: LegendPlace, view: View, font: QFont
) -> Inset | None:
    """The legend in its corner, or None if it belongs above the plot or is empty."""
    if place == "above" or not entries:
        return None
    rows = LegendLayout(entries, font, _WIDEST * view.width, stacked=True)
    insets = [Inset(picture, rows, corner) for corner in get_args(Corner)]
    if not QRectF(0, 0, view.width, view.height).contains(insets[0].area(view)):
        return None
    if place not in ("automatic", "emptiest"):
        return next(inset for inset in insets if inset.corner == place)
    ink = _ink(picture, view, font)

    def hidden(inset: Inset) -> int:
        area = inset.area(view).toAlignedRect().adjusted(-2, -2, 2, 2)
        return int(ink[area.top() : area.bottom() + 1, area.left() : area.right() + 1].sum())

    best = min(insets, key=hidden)
    return None if place == "automatic" and hidden(best) else best


def _ink(picture: Picture, view: View, font: QFont) -> np.ndarray:
    """The opacity of each pixel of the picture, but for the shading beyond the data."""
    image = QImage(view.width, view.height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setFont(font)
        replace(picture, shaded=False).paint(painter, view)
    return np.asarray(pg.functions.ndarray_from_qimage(image)[..., 3].copy())
