"""Calibration: the x at which the curve has a given y.

The value is where the median crosses y. The interval spans every x whose band holds y (Fieller's
inversion), so it is right as often as the band is. Nothing is extrapolated: an end of the interval
that reaches the end of the data is infinite.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from gpdesk.analysis.curves import BulkPaths, places, sample_curves
from gpdesk.arrays import Array, Indices, Mask
from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import central_quantiles

MISSING, SEVERAL = "No reading", "More than one answer"
UNLEVELLED = "The curve has not levelled off"
_STEPS, _SAMPLED_STEPS = 500, 100  # of the grid, both evenly and from one site to the next
_CURVES, _DRAWN_CELLS = (100, 1000), 2_000_000  # Each curve takes a number for each row.
_BLOCK = 500  # readings at a time
# A curve has levelled off if it makes less than this share of its rise over the outer tenth of the
# sites, which is half of what a straight line makes.
_LEVELLED = 0.05
# A fit's curves and bands are kept, so that typing a reading does not work them out again.
_KEPT: WeakKeyDictionary[Fit, dict[object, Array]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Inverse:
    """The x for each of m values of y."""

    y: Array
    value: Array  # NaN if the curve does not reach y, or does so in separate places
    low: Array  # An open end is infinite.
    high: Array
    remarks: NDArray[np.str_]  # empty where there is one answer, and its interval is closed
    pair: Array  # (m, 2): the answers if there are exactly two, and otherwise NaN


@dataclass(frozen=True, eq=False)
class StandardCurve:
    """One group's curve, over the range of its data."""

    fit: Fit
    sites: Array  # the distinct values of the numeric input, in order
    group: int

    @classmethod
    def of(cls, fit: Fit, group: int = 0) -> "StandardCurve":
        data, j = fit.data, fit.data.group_input
        if not data.is_series and j is None:
            raise InputError(
                "Reading x from y needs one input of numbers or dates, and at most one category."
            )
        sites = np.unique(data.x if j is None else data.x[data.x[:, j] == group, 1 - j])
        if len(sites) < 2:
            whose = "" if j is None else " in the group"
            raise InputError(f"Reading x from y needs points at two or more x{whose}.")
        return cls(fit, sites, group)

    @property
    def rises(self) -> bool:
        return bool(self._median[-1] >= self._median[0])

    def invert(
        self, y: Array, level: float, *, observed: bool = True, replicates: int = 1
    ) -> Inverse:
        """The x of one new reading each or, if not `observed`, where the true curve is at y.

        Each reading may be the mean of so many `replicates`, which averages out their own noise.
        For yes or no, y is always a level of the chance.
        """
        x = self._grid(_STEPS)
        observed = observed and self.fit.model.likelihood.outcome != "binary"

        def band(observed: bool) -> Array:
            found = self.fit.predict(self._points(x))
            return np.array([found.estimate, *found.interval(level, observed)])

        median, *ends = self._kept((level, observed), partial(band, observed))
        # Replicates share the error of their batch or subject, which their mean then keeps.
        if observed and replicates > 1 and not self.fit.model.kernel.batch_inputs:
            curve = self._kept((level, False), partial(band, False))[1:] - median
            squares = curve**2 + ((ends - median) ** 2 - curve**2) / replicates
            ends = median + np.array([[-1], [1]]) * np.sqrt(squares)
        return _inverse(x, median, ends[0], ends[1], y)

    def at_shares(self, shares: Array, level: float) -> Inverse:
        """Where the curve has made these shares of its rise or fall. 0.5 gives the EC50.

        The band is that of sample curves which each run from 0 at their own bottom to 1 at their
        own top, so it allows for the uncertainty of both. A chance has its own ends, 0 and 1.
        """
        tails = central_quantiles(level)
        if not ((shares > 0) & (shares < 1)).all():
            raise InputError("A share of the rise lies between 0% and 100%.")
        if self.fit.model.likelihood.outcome == "binary":
            return self.invert(shares, level)
        x, median = self._grid(_SAMPLED_STEPS), self._median
        bottom, rise = median.min(), np.ptp(median)
        if not rise:
            raise InputError("The curve is flat, so it has no rise.")
        low, high = bottom + rise * self._kept(level, lambda: self._share_band(x, tails))
        y = bottom + rise * (shares if self.rises else 1 - shares)
        found = _inverse(x, median, np.minimum(low, median), np.maximum(high, median), y)
        unsettled = np.isfinite(found.value) & (not self._levels_off)
        return replace(found, remarks=np.where(unsettled, UNLEVELLED, found.remarks))

    @property
    def _levels_off(self) -> bool:
        """Whether the data hold the whole rise. A curve that starts at x = 0 may start steeply."""
        x = np.quantile(self.sites, np.linspace(0, 1, 11))
        median = np.interp(x, self._grid(_SAMPLED_STEPS), self._median)
        first, last = np.abs(np.diff(median))[[0, -1]] <= _LEVELLED * np.ptp(median)
        return bool(last and (first or x[0] == 0))

    @property
    def _median(self) -> Array:
        points = self._points(self._grid(_SAMPLED_STEPS))
        return self._kept("median", lambda: self.fit.predict(points).estimate)

    def _share_band(self, x: Array, tails: tuple[float, float]) -> Array:
        if self.fit.data.is_series:
            curves = sample_curves(self.fit, self._points(x))  # It pools long data.
        else:
            count = np.clip(_DRAWN_CELLS // len(self.fit.data), *_CURVES)
            curves = self.fit.draw(self._points(x), BulkPaths(range(count)))
        curves -= curves.min(axis=1, keepdims=True)
        curves /= np.maximum(curves.max(axis=1, keepdims=True), 1e-300)
        return np.quantile(curves, tails, axis=0)

    def _kept(self, key: object, work: Callable[[], Array]) -> Array:
        if (self.group, key) not in (known := _KEPT.setdefault(self.fit, {})):
            known[self.group, key] = work()
        return known[self.group, key]

    def _grid(self, steps: int) -> Array:
        """Steps between the sites resolve a dilution series, whatever the scale of the model."""
        shares, ends = np.linspace(0, 1, steps + 1), self.sites[[0, -1]]
        return np.union1d(np.quantile(self.sites, shares), np.quantile(ends, shares))

    def _points(self, x: Array) -> Array:
        return places(self.fit.data, x, self.group)


def _inverse(x: Array, median: Array, lower: Array, upper: Array, y: Array) -> Inverse:
    """The curve and its band are taken to be straight between the points of the grid x."""
    blocks = np.array_split(y, 1 + len(y) // _BLOCK)
    found = np.hstack([_crossings(x, median, lower, upper, block) for block in blocks])
    first, middle, last, low, high, crossings, answers, pieces = found
    above, below, several = y > median.max(), y < median.min(), answers > 1
    # A reading that no band holds lies beyond an end of the data, if the curve is extreme there.
    for beyond, extreme in (above, median.max()), (below, median.min()):
        left, right = np.abs(median[[0, -1]] - extreme) <= _LEVELLED * np.ptp(median)
        if left != right:
            lost = beyond & (pieces == 0)
            low[lost], high[lost] = (-np.inf, x[0]) if left else (x[-1], np.inf)
    cases = {
        MISSING: np.isnan(y),
        "Above the curve's range": above,
        "Below the curve's range": below,
        SEVERAL: several,
        "No bound on either side": np.isinf(low) & np.isinf(high),
        "No upper bound": np.isinf(high),
        "No lower bound": np.isinf(low),
        "A separate range of x also fits": pieces > 1,
        "The curve is nearly flat here": crossings > 1,
    }
    remarks = np.select(list(cases.values()), list(cases), "")
    pair = np.where(answers == 2, [first, last], np.nan).T
    return Inverse(y, np.where(several, np.nan, middle), low, high, remarks, pair)


def _crossings(x: Array, median: Array, lower: Array, upper: Array, y: Array) -> Array:
    """For each y, the eight numbers that `_inverse` names.

    A piece is a connected range of x whose band holds y, and an answer is a piece in which the
    median crosses y.
    """
    checkpoint()
    column, last = y[:, None], len(x) - 2

    def between(bottom: Array, top: Array) -> Mask:
        """For each y and each step of the grid, whether y lies between the curves anywhere."""
        least, most = np.minimum(bottom[:-1], bottom[1:]), np.maximum(top[:-1], top[1:])
        return (least <= column) & (column <= most)

    def meeting(steps: Mask, i: Indices, curve: Array) -> Array:
        """Where y meets the curve in step i. It is NaN for a y that has none of the `steps`."""
        rise = curve[i + 1] - curve[i]
        share = np.clip((y - curve[i]) / np.where(rise, rise, np.inf), 0, 1)
        return np.where(steps.any(axis=1), x[i] + share * (x[i + 1] - x[i]), np.nan)

    held, crossed = between(lower, upper), between(median, median)
    crossed[:, 1:] &= median[1:-1] != column  # A crossing on the grid belongs to one step.
    inside = (lower <= column) & (column <= upper)
    starts = held & ~inside[:, :-1]
    starts[:, 0] = held[:, 0]
    piece, count = starts.cumsum(axis=1, dtype=np.int16), crossed.cumsum(axis=1, dtype=np.int16)
    # This is the latest piece with a crossing, so it steps up once for each answer.
    answers = np.count_nonzero(np.diff(np.maximum.accumulate(piece * crossed, 1), prepend=0), 1)
    steps = (count >= 1, 2 * count >= count[:, -1:], count == count[:, -1:])
    values = [meeting(crossed, each.argmax(axis=1), median) for each in steps]
    i, j = held.argmax(axis=1), last - held[:, ::-1].argmax(axis=1)
    low = np.where(y > upper[i], meeting(held, i, upper), meeting(held, i, lower))
    high = np.where(y > upper[j + 1], meeting(held, j, upper), meeting(held, j, lower))
    low[inside[:, 0]], high[inside[:, -1]] = -np.inf, np.inf
    return np.array([*values, low, high, count[:, -1], answers, piece[:, -1]])
