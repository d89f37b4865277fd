"""Whether data are a time series and, if so, its input for time, its step and its calendar."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.sampling import subsample

DAY, WEEK, YEAR = 1.0, 7.0, 365.2425  # Dates are counted in days.
_LEAST_ROWS = 12
_DISTINCT = 0.9  # With fewer distinct times for each row, the rows are replicates or groups.
_GAPS = 20_000  # Only this many are looked at, since the window asks after every edit.
_JITTER = 0.1  # of a step; a decimal year such as 1960.08 is rounded by 4% of a month
_YEARS = 1500, 2100  # Plain numbers in this range may be years.
_EVEN = 0.7  # the least share of the gaps that are one step long


@dataclass(frozen=True)
class Timeline:
    input: int  # counted from 0
    dated: bool
    first: float
    last: float
    step: float  # the usual gap
    counts: bool  # whether plain numbers count periods, as 1, 2, 3 or 1960, 1960.25 do
    has_drivers: bool  # whether there are other inputs

    @classmethod
    def of(cls, data: Data) -> "Timeline | None":
        numbers = np.flatnonzero(~data.categorical).tolist()
        return cls.among({j: data.x[:, j] for j in data.dates or numbers}, data)

    @classmethod
    def among(cls, inputs: Mapping[int, Array], like: Data) -> "Timeline | None":
        """The first of these inputs that is time, in data that are laid out `like` the given ones.

        Dates are a series, and so are evenly spaced numbers, with at most a few gaps. Beside other
        inputs, numbers must also be in order, or a Latin hypercube would pass.
        """
        dated, driven = bool(like.dates), like.dimensions > 1
        for j, x in inputs.items() if like.subjects is None and not like.coordinates else ():
            ordered = (x[1:] >= x[:-1]).all()
            if len(x) < _LEAST_ROWS or (driven and not (dated or ordered)):
                continue
            times, some = x if ordered else np.sort(x), subsample(len(x) - 1, _GAPS)
            gaps = times[some + 1] - times[some]
            if np.count_nonzero(gaps) + 1 < _DISTINCT * (len(gaps) + 1):
                continue
            step, even = _spacing(gaps[gaps > 0])
            if dated or even:
                counts = not dated and _counts_periods(step, float(times[0]))
                return cls(j, dated, float(times[0]), float(times[-1]), step, counts, driven)
        return None

    @property
    def span(self) -> float:
        return self.last - self.first

    @property
    def in_years(self) -> bool:
        """Whether plain numbers are years, such as 1960, 1961 or 1960, 1960.25."""
        return self.counts and _YEARS[0] < self.first < self.last < _YEARS[1]

    @property
    def calendar(self) -> list[float]:
        """The calendar's periods that the rows are fine enough and long enough to show."""
        periods = (DAY, WEEK, YEAR) if self.dated else ()
        return [p for p in periods if 1.9 * self.step <= p <= (self.span + self.step) / 1.3]


def _spacing(gaps: Array) -> tuple[float, bool]:
    """The usual gap, and whether nearly all gaps are whole numbers of it."""
    steps = gaps / (usual := np.median(gaps))
    single = np.abs(steps - 1) < 2 * _JITTER
    whole = np.mean(np.abs(steps - np.rint(steps)) < 2 * _JITTER * np.sqrt(steps))
    step = float(gaps[single].mean() if single.any() else usual)
    return step, bool(single.mean() >= _EVEN and whole > 0.95)


def _counts_periods(step: float, first: float) -> bool:
    """Whole steps of one, or months and quarters written as parts of a year."""
    whole = abs(step - 1) < 1e-6 and first == round(first)
    return whole or abs(12 * step - 1) < 0.002 or (first > 1000 and abs(4 * step - 1) < 0.002)
