"""Paints a curve, its bands and its samples. Detail finer than a pixel becomes an envelope."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from gpdesk.arrays import Array
from gpdesk.drawing import strokes
from gpdesk.drawing.theme import Theme, translucent
from gpdesk.scene.frames.curve import Curve
from gpdesk.scene.frames.envelope import Band
from gpdesk.scene.frames.lines import Line
from gpdesk.scene.view import View

FUNCTION_ALPHA, OBSERVED_ALPHA = 0.22, 0.11
TINY = 110  # A plot that is narrower than this many pixels has tiny markers, and no rims on bands.
_PEN_REACH = 0.5  # how far a line spreads to either side, in pixels
# The main curve's width in pixels. It is fine where it would hide a crowd of points, which is
# when its rises and falls add up to more than _WINDING heights of the plot.
_BOLD, _FINE, _WINDING = 2.2, 1.1, 4


def paint_bands(painter: QPainter, view: View, theme: Theme, curve: Curve, colour: str) -> None:
    x, down = _in_pixels(view, curve)
    strength = 1.0 if curve.role == "main" else 0.6
    for band, alpha in (curve.observed, OBSERVED_ALPHA), (curve.function, FUNCTION_ALPHA):
        fill = translucent(colour, alpha * strength)
        if band and curve.envelope:
            _paint_envelope(painter, view, curve.x, band, fill)
        elif band:
            low, high = down(band.low), down(band.high)
            strokes.band(painter, x, low, high, fill)
            rim = strokes.pen(translucent(colour, 1.5 * alpha), theme.weight**2)
            for edge in (low, high) if view.width >= TINY else ():
                strokes.line(painter, x, edge, rim)


def paint_samples(painter: QPainter, view: View, theme: Theme, curve: Curve, phase: float) -> None:
    x, down = _in_pixels(view, curve)
    for i, sample in enumerate(curve.motion.at(phase) if curve.motion else curve.samples):
        colour = theme.samples[i % len(theme.samples)]
        if curve.sample_envelopes:
            envelope = curve.sample_envelopes[i]
            _paint_envelope(painter, view, curve.x, envelope, translucent(colour, 0.45))
        else:
            strokes.line(painter, x, down(sample), strokes.pen(colour, 1.3 * theme.weight))


def paint_estimate(
    painter: QPainter,
    view: View,
    theme: Theme,
    curve: Curve,
    colour: str,
    dashes: Qt.PenStyle = Qt.PenStyle.SolidLine,
    *,
    crowded: bool = False,
) -> None:
    """If the plot is `crowded`, the points must show through the curve."""
    if curve.envelope:
        fill = translucent(colour, 0.55 if crowded else 0.85)
        _paint_envelope(painter, view, curve.x, curve.envelope, fill)
        return
    x, down = _in_pixels(view, curve)
    y = down(curve.prediction.estimate)
    width = _BOLD if curve.role == "main" else 1.6
    if crowded and np.abs(np.diff(y.clip(0, view.height))).sum() > _WINDING * view.height:
        width = _FINE
    width = min(width, max(view.width / 100, _FINE))  # A small panel has fine lines.
    pen = strokes.pen(colour, width * theme.weight)
    pen.setStyle(dashes)
    if curve.group and curve.extent:  # The plot's shading shows only where all groups end.
        faint = strokes.pen(translucent(colour, 0.45), _FINE * theme.weight)
        faint.setStyle(dashes)
        strokes.line(painter, x, y, faint)
        first, last = np.sort(view.across(np.array(curve.extent)))
        within = (x >= first - 1) & (x <= last + 1)
        if not within.any():
            return
        x, y = x[within], y[within]
    strokes.line(painter, x, y, pen)


def paint_line(painter: QPainter, view: View, theme: Theme, line: Line, colour: str) -> None:
    """A true function or a polynomial, which has gaps where it is not finite."""
    if line.envelope:
        _paint_envelope(painter, view, line.x, line.envelope, translucent(colour, 0.45))
        return
    x, y = view.across(line.x), _down(view, line.y)
    real = np.isfinite(y[:-1] + y[1:])
    ends = x[:-1][real], y[:-1][real], x[1:][real], y[1:][real]
    strokes.segments(painter, *ends, strokes.pen(colour, 1.6 * theme.weight))


def _down(view: View, y: Array) -> Array:
    """The pixels of y, kept near enough to the view for Qt to draw them."""
    return view.down(y).clip(-4 * view.height, 5 * view.height)


def _in_pixels(view: View, curve: Curve) -> tuple[Array, Callable[[Array], Array]]:
    """The x of the curve's visible part, and a function that maps any y along it likewise."""
    x = view.across(curve.x)
    first, last = np.searchsorted(view.width - x if view.reversed_x else x, [0, view.width])
    part = slice(max(first - 1, 0), last + 1)
    return x[part].clip(-1e5, 1e5), lambda y: _down(view, y[part])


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
