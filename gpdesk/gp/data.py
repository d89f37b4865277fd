"""The measurements that a model is fitted to, and the scales that they suggest."""

import functools
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from gpdesk.arrays import Array, Indices, Levels, Mask
from gpdesk.errors import InputError
from gpdesk.gp import binning
from gpdesk.gp.coordinates import Coordinates
from gpdesk.gp.parallel import row_blocks
from gpdesk.gp.sampling import subsample

_ROUNDING = 1e-13  # a spread this small, relative to the values, is only their rounding
_PER_ROW = "x", "y", "error", "subjects", "trials", "censored", "events", "bins"
_EXTREME = 1e90  # the limit on values; it leaves training a few decades of room either side


T = TypeVar("T")


class cached_property(functools.cached_property[T]):  # noqa: N801 - It stands in for that one.
    """Python 3.11 locks one for all instances, so a worker's long sort would block the window."""

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self.lock = nullcontext()


@dataclass(frozen=True, eq=False)
class Data:
    x: Array  # (n, d)
    y: Array  # (n,)
    error: Array | None = None  # (n,), each row's own standard deviation
    rows: Indices | None = None  # where each row stands in the user's table, if not in order
    levels: Levels = ()  # a category is coded 0, 1, ...
    dates: tuple[int, ...] = ()  # the inputs that are dates, in days since 1970 on the local clock
    subjects: Array | None = None  # (n,); rows with the same number here are not independent
    trials: Array | None = None  # (n,); if given, y is the share of them that succeeded
    censored: Array | None = None  # (n,): -1 where the value lies below y, 1 above it, and else 0
    events: Array | None = None  # (n,), only in modelled data: the counts from which y is estimated
    coordinates: Coordinates | None = None  # set if two inputs are known to give a place
    bins: Indices | None = None  # (n,), rising with x: the rows of a bin count as one site

    def __post_init__(self) -> None:
        columns = {"x": self.x, "y": self.y, "error": self.error, "subject": self.subjects}
        columns |= {"trials": self.trials, "below or above": self.censored}
        for name, values in columns.items():
            if values is None:
                continue
            if len(values) != len(self.y):
                raise InputError(f"{name} has {len(values)} rows, but y has {len(self.y)}.")
            size = max(values.max(initial=0), -values.min(initial=0))
            if not size < _EXTREME:
                row = self.row_number(np.argwhere(~(np.abs(values) < _EXTREME))[0, 0])
                raise InputError(f"{name} is missing, infinite or too large in row {row}.")
            if 0 < size < 1 / _EXTREME:
                raise InputError(f"The values of {name} are too small. Choose a smaller unit.")
        if self.error is not None and (self.error < 0).any():
            row = self.row_number(int(np.argmax(self.error < 0)))
            raise InputError(f"The error bar in row {row} is negative.")
        if self.trials is not None and self.events is None:
            self._require_shares(self.trials)
        if self.coordinates and self.coordinates.lonlat:
            self._require_degrees(self.coordinates.places(self.x))

    def _require_degrees(self, places: Array) -> None:
        for name, values, most in ("latitude", places[:, 1], 90), ("longitude", places[:, 0], 360):
            if (wrong := np.abs(values) > most).any():
                row = int(wrong.argmax())
                raise InputError(
                    f"The {name} in row {self.row_number(row)} is {values[row]:g}, which is beyond "
                    f"{most} degrees. Check the row, and that the two columns are not swapped."
                )

    def _require_shares(self, n: Array) -> None:
        k = self.y * n
        for wrong, problem in (
            ((n < 1) | (n != np.rint(n)), "needs a whole number of trials, 1 or more"),
            ((k < 0) | (np.abs(k - np.rint(k)) > 1e-6), "needs a whole number of successes"),
            (self.y > 1, "has more successes than trials"),
        ):
            if wrong.any():
                row = int(wrong.argmax())
                raise InputError(f"Row {self.row_number(row)} {problem}: {k[row]:g} of {n[row]:g}.")

    def __len__(self) -> int:
        return len(self.y)

    @property
    def dimensions(self) -> int:
        return int(self.x.shape[1])

    @property
    def is_series(self) -> bool:
        """Whether there is one input, of numbers or dates."""
        return self.dimensions == 1 and not self.levels

    @property
    def along(self) -> int:
        """The input along which curves run: the first that is not a category."""
        return int(self.categorical.argmin())

    @property
    def group_input(self) -> int | None:
        """The category whose levels are groups: it stands beside just one input of numbers."""
        grouped = self.dimensions == 2 and self.categorical.sum() == 1
        return int(self.categorical.argmax()) if grouped else None

    @property
    def categorical(self) -> Mask:
        """Whether each input is a category."""
        return np.array(self.levels or [0] * self.dimensions) > 0

    @property
    def free_numbers(self) -> list[int]:
        """The inputs that are neither categories nor coordinates."""
        pair = self.coordinates.pair if self.coordinates else ()
        return [j for j in np.flatnonzero(~self.categorical).tolist() if j not in pair]

    def row_number(self, index: int) -> int:
        """The number by which the user knows a row."""
        return int(index if self.rows is None else self.rows[index]) + 1

    @property
    def is_gaussian(self) -> bool:
        """Whether each y of modelled data is simply a value of the function, plus noise."""
        return self.censored is None and self.events is None

    def order_along(self, j: int) -> Indices | slice:
        """The rows by rising input j. If they are in order already, nothing needs to be copied."""
        if j not in self._orders:
            x = self.x[:, j]
            self._orders[j] = slice(None) if (x[1:] >= x[:-1]).all() else x.argsort(kind="stable")
        return self._orders[j]

    @cached_property
    def _orders(self) -> dict[int, Indices | slice]:
        return {}

    def take(self, rows: Indices) -> "Data":
        each = {name: getattr(self, name) for name in _PER_ROW}
        taken = {name: values[rows] for name, values in each.items() if values is not None}
        return replace(self, rows=rows if self.rows is None else self.rows[rows], **taken)

    def with_y(self, y: Array, error: Array | None, **changes: Any) -> "Data":
        """Other measurements at the same x, which need not be sorted again."""
        other = replace(self, y=y, error=error, **changes)
        vars(other)["sites"] = self.sites
        return other

    @cached_property
    def sites(self) -> "Sites":
        if self.bins is not None:
            return Sites.of_bins(self.x[:, 0], self.bins)
        if self.dimensions == 1 and (self.x[1:] > self.x[:-1]).all():
            return Sites(self.x, np.arange(len(self)), self.subjects)
        keys = self.x if self.subjects is None else np.column_stack([self.x, self.subjects])
        order = np.argsort(keys[:, 0]) if keys.shape[1] == 1 else np.lexsort(keys.T[::-1])
        keys = keys[order]
        first = np.ones(len(keys), dtype=bool)
        first[1:] = (keys[1:] != keys[:-1]).any(axis=1)
        of_row = np.empty_like(order)
        of_row[order] = np.cumsum(first) - 1
        if self.subjects is None:
            return Sites(keys[first], of_row)
        return Sites(keys[first, :-1], of_row, keys[first, -1])

    @property
    def repeats(self) -> int:
        """How many rows repeat an earlier row's x. In bins, replicates are like any neighbours."""
        return len(self) - len(self.sites) if self.bins is None else 0

    @property
    def binned(self) -> "Data":
        """The same rows, in bins if they are a very long series that loses nothing by it."""
        return self._binned or self

    @cached_property
    def _binned(self) -> "Data | None":
        plain = all(getattr(self, name) is None for name in _PER_ROW[2:])
        if not (plain and self.is_series and len(self.sites) >= binning.LEAST_ROWS):
            return None
        order, gap = self.order_along(0), float(self.gaps[1, 0])
        if (bins := binning.bins_along(self.x[order, 0], self.y[order], gap)) is None:
            return None
        if isinstance(order, np.ndarray):
            bins[order] = bins.copy()
        binned = replace(self, bins=bins)
        vars(binned)["_orders"] = self._orders
        return binned

    @cached_property
    def without_copies(self) -> "Data":
        """The data with only the first of any rows that agree in both x and y."""
        if not self.repeats:
            return self
        site = self.sites.of_row
        order = np.flatnonzero((self.sites.counts > 1)[site])
        order = order[np.lexsort((self.y[order], site[order]))]
        copy = np.append(False, (np.diff(site[order]) == 0) & (np.diff(self.y[order]) == 0))
        return self.take(np.delete(np.arange(len(self)), order[copy])) if copy.any() else self

    @cached_property
    def centre(self) -> Array:
        """The middle of each input's range."""
        return np.asarray(self._bounds.mean(axis=0))

    @cached_property
    def span(self) -> Array:
        """Each input's range; where it has none, the size of its values, or 1."""
        low, high = self._bounds
        return np.where(high > low, high - low, np.where(high != 0, np.abs(high), 1.0))

    @cached_property
    def _bounds(self) -> Array:
        if not len(self):
            return np.zeros((2, self.dimensions))
        return np.array([[column.min(), column.max()] for column in self.x.T]).T

    @cached_property
    def gaps(self) -> Array:
        """For each input, the short (5%) and the median gap between distinct values: (2, d)."""
        gaps, distinct = [], self.dimensions == 1 and self.subjects is None
        for column, span in zip(self.sites.x.T, self.span, strict=True):
            values = column if distinct else np.unique(column)
            some = subsample(len(values) - 1, 10_000)
            steps = np.sort(values[some + 1] - values[some]) if len(some) else [span]
            gaps.append([steps[len(steps) // 20], steps[len(steps) // 2]])
        return np.array(gaps).T

    @cached_property
    def typical_error(self) -> float:
        return 0.0 if self.error is None or not len(self) else float(np.median(self.error))

    @cached_property
    def typical_trials(self) -> float:
        return 1.0 if self.trials is None or not len(self) else float(np.median(self.trials) // 1)

    @cached_property
    def size(self) -> float:
        """The root mean square of y."""
        return float(np.sqrt(self.y @ self.y / max(len(self), 1)))

    @cached_property
    def spread(self) -> float:
        """The standard deviation of y; where it has none, the size of its values, or 1."""
        return self.spread_about(self.y.sum() / max(len(self), 1)) or self.size or 1.0

    def spread_about(self, centre: Array | float) -> float:
        """The root mean square of y - centre, or 0 if that is only rounding."""
        centre = np.broadcast_to(centre, len(self))
        residuals = (self.y[rows] - centre[rows] for rows in row_blocks(len(self)))
        spread = float(np.sqrt(sum(each @ each for each in residuals) / max(len(self), 1)))
        return spread if spread > _ROUNDING * self.size else 0.0


@dataclass(frozen=True, eq=False)
class Sites:
    """The distinct x of some data, in sorted order. Each subject has sites of its own."""

    x: Array  # (sites, d)
    of_row: Indices  # (rows,)
    subjects: Array | None = None  # (sites,)

    @classmethod
    def of_bins(cls, x: Array, bins: Indices) -> "Sites":
        """Each at the mean x of its rows."""
        origin = x[0] if len(x) else 0.0
        counts, sums = np.bincount(bins), np.bincount(bins, x - origin)
        filled = counts > 0
        of_row = bins if filled.all() else (filled.cumsum() - 1)[bins]
        return cls(origin + (sums[filled] / counts[filled])[:, None], of_row)

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def counts(self) -> Indices:
        """The number of rows at each site."""
        if len(self) == len(self.of_row):
            return np.broadcast_to(1, len(self))
        return np.bincount(self.of_row)

    def total(self, per_row: Array) -> Array:
        """The sum over the rows at each site."""
        return np.bincount(self.of_row, per_row, len(self)).astype(float, copy=False)
