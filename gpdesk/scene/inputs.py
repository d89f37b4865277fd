"""The inputs of a scene as axes: their ranges, their usual values and the chosen setting."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from gpdesk.analysis.blends import balanced
from gpdesk.arrays import Array
from gpdesk.gp.sampling import thinned
from gpdesk.scene.axes import log_floor
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View, padded
from gpdesk.table import wording
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import PLANNED, Column, Use

_MARGIN = 0.04
_TRACE = 1e-6  # of an input's lowest value


@dataclass(frozen=True)
class Input:
    """One input column as an axis. Its numbers are coordinates, so dates are in days."""

    column: Column
    log: bool
    low: float
    high: float
    usual: float  # the median, or the commonest category
    floor: float = 0.0  # the `View.floor` of an input on a log scale that has blanks
    daily: bool = False  # whether it holds dates that have no time of day
    window: tuple[float, float] | None = None  # ends that replace the automatic ones

    @property
    def category(self) -> bool:
        return self.column.kind == "category"

    @property
    def from_zero(self) -> bool:
        """Whether it is an amount that is never negative, so that nothing is drawn below 0."""
        return self.column.kind == "number" and self.low >= 0

    @property
    def ends(self) -> tuple[float, float]:
        """The ends of its axis on a map. On a log axis they are logarithms, as in `View`."""
        if self.window:
            return self.window
        if self.category:
            return self.low - 0.5, self.high + 0.5
        ends = np.array([self.low, self.high])
        stop = self.from_zero and not self.log
        return padded(np.log10(ends) if self.log else ends, _MARGIN, stop_at_zero=stop)

    @property
    def view(self) -> View:
        """A view with this input along its x axis, which unlike a map's can show blanks."""
        if not self.floor:
            return View(*self.ends, log_x=self.log)
        plane = View(log_x=True, floor=self.floor)
        left, right = padded(plane.placed(np.array([self.low, self.high])), _MARGIN)
        return replace(plane, left=left, right=right)

    def grid(self, count: int, within: Array | float = 0.5) -> Array:
        """One point in each of `count` equal cells of its axis, a fraction `within` across it."""
        low, high = self.ends
        places = low + (high - low) * (np.arange(count) + within) / count
        return 10**places if self.log else places

    def nearest(self, value: Array | float) -> Array:
        """The closest value that the input can take."""
        return np.clip(np.rint(value), self.low, self.high) if self.category else np.asarray(value)

    def text(self, value: float, *, measured: bool = False) -> str:
        """Format a value as precisely as the range needs. A `measured` date is not rounded."""
        column = self.column
        if column.kind == "date" and not measured:
            return wording.position(value, column, (self.high - self.low) / 1000)
        digits = wording.digits_between(self.low, self.high)
        return wording.cell(float(column.cells_at(np.asarray(value))), column, digits)


def inputs_of(scene: Scene) -> tuple[Input, ...]:
    canvas = scene.source is None and not scene.blends
    return inputs_for(scene.measurements, scene.model.log_inputs, canvas)


def setting_of(scene: Scene) -> Array:
    """The value at which each input is held in the slices and maps that do not vary it."""
    inputs, chosen = inputs_of(scene), scene.display.setting
    if len(chosen) != len(inputs):
        x = np.array([each.usual for each in inputs])
        for blend in scene.blends:
            x[list(blend.inputs)] = blend.total * np.array(blend.centre)
        return x
    pairs = zip(inputs, chosen, strict=True)
    x = np.array([i.usual if i.log and value <= 0 else i.nearest(value) for i, value in pairs])
    return reachable(inputs, balanced(scene.blends, x))


def reachable(inputs: tuple[Input, ...], x: Array) -> Array:
    """x, with a trace of each input on a log scale that a mixture has left at 0."""
    return np.where((x <= 0) & [each.log for each in inputs], [_TRACE * i.low for i in inputs], x)


@lru_cache(maxsize=4)
def inputs_for(
    measurements: Measurements, logs: tuple[int, ...], canvas: bool
) -> tuple[Input, ...]:
    """The inputs as axes. With `canvas`, they span the default view, so clicks do not rescale them.

    An input on a log scale that has zeros is not `log`, since it may be 0, but has a `floor`.
    """
    found, uses = [], measurements.table.uses.array
    measured, unmasked = ~np.isin(uses, PLANNED), uses != Use.MASKED
    for j, column in enumerate(measurements.inputs):
        values = column.coordinates
        log = j in logs and not (values[unmasked] == 0).any()
        valid = unmasked & np.isfinite(values) & (values > (0 if log else -np.inf))
        # Planned runs widen the axes, but adding them must not move the setting.
        values, known = values[valid], values[valid & measured]
        if column.kind == "category":
            commonest = np.bincount(known.astype(np.intp), minlength=1).argmax()
            found.append(Input(column, False, 0, max(len(column.levels), 1) - 1, float(commonest)))
            continue
        known = known if len(known) else values
        if canvas or not len(known):
            blank = (0.1, 1, 10) if log else (View.left, 0, View.right)
            values, known = np.append(values, blank), np.append(known, blank)
        usual = np.quantile(thinned(known, 5000), 0.5, method="lower")
        floor = log_floor(measurements, j) if j in logs and not log else 0.0
        low, high = float(values.min()), float(values.max())
        daily = column.kind == "date" and bool((values == np.rint(values)).all())
        found.append(Input(column, log, low, high, float(usual), floor, daily))
    return tuple(found)
