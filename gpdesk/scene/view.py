"""The visible part of the plane."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.scene.figure_style import AxisStyle
from gpdesk.table.measurements import Measurements

# Curves extend this share of the width beyond each side, so that a pan shows no gap.
_MARGIN = 0.15
_PIXELS_PER_STEP = 3.5  # the longest step; steps are powers of two, so one may be half as long
_GRAB = 9.0  # pixels within which the mouse is on a point
# A log axis spans at most this many decades each way, and y <= 0 is put at the bottom.
_DECADES = 95.0


@dataclass(frozen=True)
class View:
    """The plot's ranges and pixel size. The ends of a log axis are logarithms to base 10."""

    left: float = -5.0
    right: float = 5.0
    bottom: float = -4.0
    top: float = 4.0
    width: int = 1000  # in pixels
    height: int = 700
    log_x: bool = False
    log_y: bool = False
    reversed_x: bool = False  # if so, `left` is drawn at the right; it stays the lower end
    reversed_y: bool = False

    @property
    def resolvable(self) -> bool:
        """Whether the ranges are within the precision and the range of a double."""
        sides = (self.left, self.right, self.log_x), (self.bottom, self.top, self.log_y)
        return all(
            max(1e-12 * abs(low), 1e-11 if log else 1e-90) < high - low < 1e95
            and not (log and max(-low, high) > _DECADES / 1.5)
            for low, high, log in sides
        )

    @property
    def ends(self) -> tuple[float, float]:
        """The x at the left and at the right."""
        return (10**self.left, 10**self.right) if self.log_x else (self.left, self.right)

    def grid(self, fineness: int = 1) -> Array:
        """The x at which curves are computed. They lie on a lattice that a pan does not move."""
        span = self.right - self.left
        longest = span * _PIXELS_PER_STEP / max(self.width, 100)
        step = 2.0 ** math.floor(math.log2(longest)) / fineness
        first = math.floor((self.left - _MARGIN * span) / step)
        grid = (first + np.arange(math.ceil((1 + 2 * _MARGIN) * span / step) + 2.0)) * step
        return 10**grid if self.log_x else grid

    def across(self, x: Array) -> Array:
        """Pixels from the left."""
        pixels = (_on_axis(x, self.log_x) - self.left) * (self.width / (self.right - self.left))
        return self.width - pixels if self.reversed_x else pixels

    def down(self, y: Array) -> Array:
        """Pixels from the top."""
        pixels = (self.top - _on_axis(y, self.log_y)) * (self.height / (self.top - self.bottom))
        return self.height - pixels if self.reversed_y else pixels

    def point_under(self, across: float, down: float, x: Array, y: Array) -> int | None:
        """The nearest of these points, if one is close to that pixel."""
        gaps = np.hypot(self.across(x) - across, self.down(y) - down)
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= _GRAB else None

    def at(self, across: float, down: float) -> tuple[float, float]:
        """The point under a pixel, rounded to the precision of one pixel."""
        dx, dy = (self.right - self.left) / self.width, (self.top - self.bottom) / self.height
        across = self.width - across if self.reversed_x else across
        down = self.height - down if self.reversed_y else down
        x, y = self.left + across * dx, self.top - down * dy
        return _from_axis(x, dx, self.log_x), _from_axis(y, dy, self.log_y)


def styled(view: View, across: AxisStyle, up: AxisStyle) -> View:
    """The view with the axes' typed ends and directions."""
    left, right = _typed_ends(view.left, view.right, view.log_x, across)
    bottom, top = _typed_ends(view.bottom, view.top, view.log_y, up)
    typed = replace(view, left=left, right=right, bottom=bottom, top=top)
    view = typed if typed.resolvable else view
    return replace(view, reversed_x=across.reversed, reversed_y=up.reversed)


def _typed_ends(low: float, high: float, log: bool, style: AxisStyle) -> tuple[float, float]:
    low, high = (
        own if end is None or (log and end <= 0) else math.log10(end) if log else end
        for own, end in ((low, style.low), (high, style.high))
    )
    return low, high


def around(
    measurements: Measurements,
    also: tuple[float, ...] = (),
    *,
    log_x: bool = False,
    log_y: bool = False,
) -> View:
    """A view that holds every point that its axes can show, and the y values in `also`."""
    shown, errors = measurements.complete, measurements.bars
    x, y = measurements.x.coordinates, measurements.y.values
    for values, log in (x, log_x), (y, log_y):
        shown = shown & (values > 0) if log else shown
    x, y, reach = x[shown], y[shown], 0 if errors is None else errors[shown]
    ys = np.array([(y - reach).min(), y.min(), (y + reach).max(), *also] if len(y) else also)
    ys = np.log10(ys[ys > 0]) if log_y else ys
    margin = 0.25 if len(x) < 20 else 0.05
    across = (-1.0, 1.0) if log_x else (View.left, View.right)
    up = (-2.0, 2.0) if log_y else (View.bottom, View.top)
    if len(x):
        across = padded(_on_axis(np.array([x.min(), x.max()]), log_x), margin)
    if len(ys):
        up = padded(ys, 0.5 if not len(x) else 0.08 if also else margin + 0.07)
    return View(*across, *up, log_x=log_x, log_y=log_y)


def _on_axis(values: Array, log: bool) -> Array:
    return np.log10(np.maximum(values, 10**-_DECADES)) if log else values


def _from_axis(place: float, step: float, log: bool) -> float:
    if log:
        place = 10 ** min(max(place, -_DECADES), _DECADES)
        step *= place
    return round(place, -math.floor(math.log10(step)))


def padded(values: Array, share: float) -> tuple[float, float]:
    low, high = np.clip([values.min(), values.max()], -1e90, 1e90).tolist()
    size = max(abs(low), abs(high))
    pad = share * (high - low) if high - low > 1e-12 * size else size or 1.0
    return low - pad, high + pad
