"""Paints a slice along a category: for each level, a point with its intervals."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gpdesk.arrays import Array
from gpdesk.drawing import strokes
from gpdesk.drawing.curves import FUNCTION_ALPHA, OBSERVED_ALPHA
from gpdesk.drawing.picture import Picture
from gpdesk.drawing.theme import translucent
from gpdesk.scene.frames.curve import Curve
from gpdesk.scene.view import View

_WIDEST = 14.0  # the most pixels for the bars of one fit
_FILLED = 0.7  # the most that the fits together take of a level's width


@dataclass(frozen=True)
class CategoryPicture:
    """The picture's curves have one x for each level. Several curves stand side by side."""

    picture: Picture

    def paint(self, painter: QPainter, view: View) -> None:
        picture, pitch = self.picture, view.width / (view.right - view.left)
        if (
            picture.setting is not None
            and picture.frame
            and len(picture.frame.recipe.measurements.inputs) > 1
        ):
            self._paint_setting(painter, view, picture.setting, pitch)
        frame = picture.frame and replace(picture.frame, curves=(), lines=())
        replace(picture, frame=frame, setting=None).paint(painter, view)
        curves = list(picture.coloured_curves())
        width = min(_WIDEST * picture.theme.weight, _FILLED * pitch / max(len(curves), 1))
        for i, (curve, colour) in enumerate(curves):
            x = view.across(curve.x) + 1.15 * width * (i - (len(curves) - 1) / 2)
            self._paint_levels(painter, view, curve, colour, x, width)

    def _paint_setting(self, painter: QPainter, view: View, setting: float, pitch: float) -> None:
        """A line would hide the interval, so the level is tinted and underlined instead."""
        colour, width = self.picture.theme.manual, min(0.9 * pitch, 6 * _WIDEST)
        left = float(view.across(np.array(setting))) - width / 2
        painter.fillRect(QRectF(left, 0, width, view.height), translucent(colour, 0.08))
        painter.fillRect(QRectF(left, view.height - 3, width, 3), QColor(colour))

    def _paint_levels(
        self, painter: QPainter, view: View, curve: Curve, colour: str, x: Array, width: float
    ) -> None:
        theme, seen = self.picture.theme, (x > -width) & (x < view.width + width)
        x, half = x[seen], width / 2

        def down(y: Array) -> Array:
            return view.down(y[seen]).clip(-99, view.height + 99)

        fill = self.picture.band_colour(curve, colour)
        for band, alpha in (curve.observed, OBSERVED_ALPHA), (curve.function, FUNCTION_ALPHA):
            if band:
                # The bars are narrow, so they need more ink than a band to look the same.
                bar = strokes.pen(translucent(fill, 1.5 * alpha), width)
                bar.setCapStyle(Qt.PenCapStyle.FlatCap)
                strokes.segments(painter, x, down(band.low), x, down(band.high), bar)
        for i, sample in enumerate(curve.samples):
            pen = strokes.pen(theme.samples[i % len(theme.samples)], 1.3 * theme.weight)
            strokes.segments(painter, x - half, down(sample), x + half, down(sample), pen)
        if band := curve.function:
            low, high = down(band.low), down(band.high)
            pen = strokes.pen(colour, min(1.4 * theme.weight, half))
            strokes.segments(painter, x, low, x, high, pen)
            for end in low, high:
                strokes.segments(painter, x - half / 2, end, x + half / 2, end, pen)
        if curve.with_mean:
            size = round(min(max(width, 4.0), 9 * theme.weight))
            y, rim = down(curve.prediction.estimate), QColor(theme.background)
            strokes.markers(painter, x, y, "dot", size, QColor(colour), rim)
