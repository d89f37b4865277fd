"""The visible part of the plane."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.scene.figure_style import AxisStyle
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, ends_of

# Curves extend this share of the width beyond each side, so that a pan shows no gap.
_MARGIN = 0.15
_PIXELS_PER_STEP = 3.5  # the longest step; steps are powers of two, so one may be half as long
_GRAB = 9.0  # pixels within which the mouse is on a point
# A log axis spans at most this many decades each way, and y <= 0 is put at the bottom.
_DECADES = 95.0
SLIVER = 0.02  # A view that stops at 0 goes this share beyond, so that a point at 0 is whole.
_BEYOND = 0.045  # the share by which a view may pass a limit of y, so that markers there are whole
_AFTER = 0.05  # the margin beyond something that is brought into view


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
    # These two are derived from the data. Below `floor`, a log x axis is continued as a line, so
    # that x = 0 has the place that `Model.placed` gives it. With `from_zero`, curves start at 0.
    floor: float = field(default=0.0, compare=False)
    from_zero: bool = field(default=False, compare=False)
    until: float = field(default=math.inf, compare=False)  # In a figure, a forecast ends here.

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
        """The lowest and the highest x."""
        low, high = self.unplaced(np.array([self.left, self.right])).tolist()
        return low, high

    def placed(self, x: Array) -> Array:
        """Positions along the x axis, in the units of `left` and `right`."""
        if not (self.log_x and self.floor):
            return _on_axis(x, self.log_x)
        tangent = (np.minimum(x / self.floor, 1) - 1) / math.log(10)
        return np.asarray(np.log10(np.maximum(x, self.floor)) + tangent)

    def unplaced(self, places: Array) -> Array:
        """The inverse of `placed`."""
        if not self.log_x:
            return places
        x = 10 ** np.minimum(places, 2 * _DECADES)
        if not self.floor:
            return x
        tangent = self.floor * (1 + math.log(10) * (places - math.log10(self.floor)))
        return np.where(x < self.floor, tangent, x)

    def on(self, plane: "View") -> "View":
        """The same ranges, with the directions and the floor of another view."""
        flipped = replace(self, reversed_x=plane.reversed_x, reversed_y=plane.reversed_y)
        return replace(flipped, floor=plane.floor)

    def grid(self, fineness: int = 1) -> Array:
        """The x at which curves are computed. They lie on a lattice that a pan does not move."""
        span = self.right - self.left
        longest = span * _PIXELS_PER_STEP / max(self.width, 100)
        step = 2.0 ** math.floor(math.log2(longest)) / fineness
        first = math.floor((self.left - _MARGIN * span) / step)
        grid = (first + np.arange(math.ceil((1 + 2 * _MARGIN) * span / step) + 2.0)) * step
        x = self.unplaced(grid)
        if x[1] < self.until < x[-1]:
            x = np.append(x[x < self.until], self.until)
        if (self.from_zero or (self.log_x and self.floor)) and x[0] < 0:
            return np.append(0.0, x[x > 0] if x[-1] > 0 else x[1] - x[0])
        return x

    def across(self, x: Array) -> Array:
        """Pixels from the left."""
        pixels = (self.placed(x) - self.left) * (self.width / (self.right - self.left))
        return self.width - pixels if self.reversed_x else pixels

    def down(self, y: Array) -> Array:
        """Pixels from the top."""
        pixels = (self.top - _on_axis(y, self.log_y)) * (self.height / (self.top - self.bottom))
        return self.height - pixels if self.reversed_y else pixels

    def point_under(self, across: float, down: float, x: Array, y: Array) -> int | None:
        """The nearest of these points, if one is close to that pixel."""
        return grabbed(self.across(x) - across, self.down(y) - down)

    def at(self, across: float, down: float) -> tuple[float, float]:
        """The point under a pixel, rounded to the precision of one pixel."""
        dx, dy = (self.right - self.left) / self.width, (self.top - self.bottom) / self.height
        across = self.width - across if self.reversed_x else across
        down = self.height - down if self.reversed_y else down
        x, y = self.left + across * dx, self.top - down * dy
        y = _from_axis(y, dy, self.log_y)
        if self.log_x and self.floor and x < math.log10(self.floor):
            below = max(float(self.unplaced(np.array(x))), 0.0)
            return _from_axis(below, dx * self.floor, False), y
        return _from_axis(x, dx, self.log_x), y


def grabbed(across: Array, down: Array) -> int | None:
    """The nearest of the points that are so many pixels from the mouse, if one is close to it."""
    gaps = np.nan_to_num(np.hypot(across, down), nan=np.inf)
    return int(gaps.argmin()) if gaps.min(initial=np.inf) <= _GRAB else None


def group_input(measurements: Measurements) -> int | None:
    """The category whose levels are groups, if it stands beside just one other input."""
    categorical = list(map(bool, measurements.levels))
    return categorical.index(True) if sorted(categorical) == [False, True] else None


def input_across(measurements: Measurements) -> int:
    """The input that runs across the plot, which for a series with drivers is its time."""
    if (group := group_input(measurements)) is not None:
        return 1 - group
    timeline = measurements.timeline if len(measurements.roles.x) > 1 else None
    return timeline.input if timeline else 0


def column_across(measurements: Measurements) -> Column:
    return measurements.inputs[input_across(measurements)]


def styled(view: View, across: AxisStyle, up: AxisStyle) -> View:
    """The view with the axes' typed ends and directions."""
    left, right = _typed_ends(view.left, view.right, view.log_x, across)
    if view.log_x and view.floor:
        left, right = (
            own if end is None else float(view.placed(np.array(end)))
            for own, end in ((left, across.low), (right, across.high))
        )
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
    plane: View | None = None,
    *,
    snug: bool = False,
    hidden: tuple[str, ...] = (),
) -> View:
    """A view that holds every point that its axes can show, and the y values in `also`.

    It has the scales of `plane`. A `snug` view leaves no room for more points, and its margins do
    not cross 0 unless the values do. The `hidden` groups are left out, unless no other has rows.
    """
    plane = plane or View()
    shown, errors = measurements.complete, measurements.bars
    if hidden and (j := group_input(measurements)) is not None:
        group = measurements.inputs[j]
        codes = [code for code, label in enumerate(group.levels) if label in hidden]
        rest = shown & ~np.isin(group.values, codes)
        shown = rest if rest.any() else shown
    column = column_across(measurements)
    x, y = column.values, measurements.y.values
    for values, log in (x, plane.log_x and not plane.floor), (y, plane.log_y):
        shown = shown & (values > 0) if log else shown
    count = np.count_nonzero(shown)

    def bounds(own: Column) -> tuple[float, float]:
        """It avoids copying the column, which for a long table would stall the window."""
        if count == len(shown):
            return own.bounds
        low, high = ends_of(own.values, shown)
        return low / own.scale, high / own.scale

    least, high = bounds(measurements.y)
    low = least
    if errors is not None:
        low, high = ends_of(y - errors, shown)[0], ends_of(y + errors, shown)[1]
    ys = np.array([low, least, high, *also] if count else also)
    ys = np.log10(ys[ys > 0]) if plane.log_y else ys
    margin = 0.25 if count < 20 and not snug else 0.05
    across = (-1.0, 1.0) if plane.log_x else (View.left, View.right)
    up = (-2.0, 2.0) if plane.log_y else (View.bottom, View.top)
    if count:
        xs = plane.placed(np.array(bounds(column)))
        zero = snug and not plane.log_x and column.kind == "number"
        across = padded(xs, margin, stop_at_zero=zero)
    if len(ys):
        share = 0.5 if not count else 0.08 if also else margin + 0.07
        zero = snug and not plane.log_y
        up = padded(ys, share, stop_at_zero=zero)
        if zero and count and ys.min() < 0 <= least:  # Only a band or an error bar is negative.
            up = padded(ys, SLIVER)[0], up[1]
    return replace(plane, left=across[0], right=across[1], bottom=up[0], top=up[1])


def widened(view: View, x: float) -> View:
    """The view, widened if need be to hold x with a margin after it."""
    place = float(view.placed(np.array(x)))
    return replace(view, right=max(view.right, place + _AFTER * (place - view.left)))


def holding(view: View, y: tuple[float, ...]) -> View:
    """The view, heightened if need be to hold these y with a margin."""
    shown = np.array([value for value in y if value > 0 or not view.log_y])
    places = _on_axis(shown, view.log_y)
    low, high = padded(np.append(places, [view.bottom, view.top]), _AFTER)
    bottom = low if (places < view.bottom).any() else view.bottom
    return replace(view, bottom=bottom, top=high if (places > view.top).any() else view.top)


def confined(view: View, low: float, high: float) -> View:
    """The view, moved and if need be lowered so that it stays within these limits of y."""
    height = min(view.top - view.bottom, (high - low) / (1 - 2 * _BEYOND))
    least, most = low - _BEYOND * height, high + _BEYOND * height
    slack = 1e-9 * height  # A view that was confined before must come back unchanged.
    if view.log_y or (least - slack <= view.bottom and view.top <= most + slack):
        return view
    bottom = min(max(view.bottom, least), most - height)
    return replace(view, bottom=bottom, top=bottom + height)


def _on_axis(values: Array, log: bool) -> Array:
    return np.log10(np.maximum(values, 10**-_DECADES)) if log else values


def _from_axis(place: float, step: float, log: bool) -> float:
    if log:
        place = 10 ** min(max(place, -_DECADES), _DECADES)
        step *= place
    return round(place, -math.floor(math.log10(step)))


def padded(values: Array, share: float, *, stop_at_zero: bool = False) -> tuple[float, float]:
    low, high = np.clip([values.min(), values.max()], -1e90, 1e90).tolist()
    size = max(abs(low), abs(high))
    pad = share * (high - low) if high - low > 1e-12 * size else size or 1.0
    if stop_at_zero and 0 <= low < pad:
        return min(0.0, low - SLIVER * (high + pad)), high + pad
    return low - pad, high + pad
