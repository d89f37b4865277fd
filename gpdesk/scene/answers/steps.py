"""Continues a series at its usual spacing, beyond its end or through its gaps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array, Mask
from gpdesk.errors import InputError
from gpdesk.scene.answers.places import MAX_POINTS
from gpdesk.table.table import DAY, Column
from gpdesk.table.wording import MONTH

_GAP = 1.5  # an interval is a gap if it is this many times the upper quartile of the intervals
_SLACK = 1e-6  # rounding error is allowed for up to this fraction of a step
_SHORTEST_MONTH = 28
_WEEKS = 3  # A day of the week is left out on purpose if this many weeks all lack it.
MONDAY = 4  # Dates count days from the first of January 1970, which was a Thursday.


@dataclass(frozen=True, eq=False)
class Steps:
    """A series' spacing, counted in units of x or, for dates, maybe in months or working days."""

    counts: Array  # the series' distinct x in those units, sorted
    step: float
    unit: float = 1.0  # the usual distance along x for one of those units
    place: Callable[[Array], Array] = np.asarray  # converts counts to x
    week: Mask | None = None  # the working days from Monday on, if only those are counted

    @classmethod
    def of(cls, x: Array, step: float | None, *, dates: bool) -> "Steps":
        """`step` defaults to the median distance between neighbouring x."""
        if dates and (step is None or step >= _SHORTEST_MONTH) and (monthly := _monthly(x, step)):
            return monthly
        own = float(np.median(np.diff(x)))
        if dates and (step or own) == 1 and (working := _working_days(x)):
            return working
        if dates and not ((x % 1).any() or (step or 0) % 1):
            return cls(x, step or round(own), place=np.rint)  # Whole days stay whole.
        # A step in time is rounded to a millisecond, or its error would add up over many steps.
        return cls(x, step or (dates and round(own * DAY, 3) / DAY) or own)

    def ahead(self, nth: Array) -> Array:
        """The x that lie so many steps beyond the series' end."""
        return self.place(self.counts[-1] + self.step * nth)

    def count_in(self, reach: float) -> int:
        """The steps that continue the series for a distance `reach`, and at least one."""
        return _limited(max(1, np.floor(reach / self.unit / self.step + _SLACK)))

    def count_to(self, end: float) -> int:
        """The steps up to an x, and at least one. They may be uneven, so a few are tried."""
        near = self.count_in(end - self.ahead(np.zeros(1))[0]) + np.arange(-3.0, 4)
        return int(near[self.ahead(near) <= end + _SLACK * min(self.step, 0.1)].max(initial=1))

    def in_gaps(self) -> Array:
        """The x that cut each gap into equal parts of about one step."""
        widths = np.diff(self.counts)
        gaps = np.flatnonzero(widths > _GAP * np.quantile(widths, 0.75, method="lower"))
        parts = np.maximum(np.rint(widths[gaps] / self.step), 1)
        if not (count := _limited((parts - 1).sum())):
            raise InputError("These points have no gap that is longer than their usual step.")
        owner = np.repeat(np.arange(len(gaps)), parts.astype(np.intp) - 1)
        nth = np.arange(count) - owner.searchsorted(owner) + 1
        return self.place(self.counts[gaps][owner] + nth * (widths[gaps] / parts)[owner])


def on_calendar(x: Array, column: Column) -> Array:
    """Move a grid along dates without times to whole days, or to the data's own months or years."""
    if column.kind != "date" or column.has_times or (x[[0, -1]] % 1).any():
        return x
    days = np.unique(column.coordinates[np.isfinite(column.values)])
    snapped: Array = np.rint(x)
    if len(days) > 2 and (steps := _monthly(days, None)):
        size = np.gcd.reduce(np.diff(steps.counts).astype(int))
        months = steps.counts[0] + size * np.rint((x - days[0]) / MONTH / size)
        if (steps.place(months[[0, -1]]) == x[[0, -1]]).all():  # Typed ends stay as they are.
            snapped = steps.place(months)
    return snapped[np.flatnonzero(np.diff(snapped, prepend=np.nan))]


def _monthly(days: Array, step: float | None) -> Steps | None:
    """Steps in months, if all dates lie equally far from the start, or the end, of their month."""
    if np.diff(days).min() < _SHORTEST_MONTH - _SLACK:
        return None
    months = np.floor(days).astype("M8[D]").astype("M8[M]").astype(float)
    if np.ptp(days - _first_day(months)) > _SLACK:
        months += 1
    if np.ptp(offsets := days - _first_day(months)) > _SLACK:
        return None
    size = round(step / MONTH if step else float(np.median(np.diff(months))))
    return Steps(months, size, MONTH, lambda counts: _first_day(counts) + offsets[0])


def _working_days(days: Array) -> Steps | None:
    """Steps over the days of the week that a daily series has, if it lacks some."""
    if np.ptp(days) < 7 * _WEEKS or np.ptp(days % 1) > _SLACK or np.median(np.diff(days)) > 1.5:
        return None
    dates = np.floor(days).astype("M8[D]")
    week = np.bincount((dates.astype(int) - MONDAY) % 7, minlength=7) > 0
    if week.all() or len(days) < _WEEKS * week.sum():
        return None

    def place(counts: Array) -> Array:
        found = np.busday_offset(dates[0], np.rint(counts).astype(int), weekmask=week)
        return np.asarray(found.astype(float) + days[0] % 1)

    counts = np.busday_count(dates[0], dates, week).astype(float)
    return Steps(counts, 1, 7 / week.sum(), place, week)


def _first_day(months: Array) -> Array:
    return np.rint(months).astype("M8[M]").astype("M8[D]").astype(float)


def _limited(count: float) -> int:
    if not count <= MAX_POINTS:
        raise InputError(f"That is more than {MAX_POINTS:,} points. Take a longer step.")
    return int(count)
