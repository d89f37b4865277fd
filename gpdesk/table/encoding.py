"""The encoding of dates and categories as numbers, and back.

A category is the index of its label. A date is seconds since 1970 in a table, and days in a model.
Both count on the local clock if the date has a zone.
"""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.arguments import as_column, as_inputs
from gpdesk.gp.coordinates import Coordinates
from gpdesk.table.cells import Cells
from gpdesk.table.coordinates import Surface, coordinates_among
from gpdesk.table.measurements import MAX_INPUTS, MAX_LEVELS
from gpdesk.table.studies import codes_groups
from gpdesk.table.table import DAY, Column
from gpdesk.table.zones import Zone

EPOCH = np.datetime64(0, "s")


def to_seconds(dates: NDArray[np.datetime64]) -> Array:
    return np.asarray((dates - EPOCH) / np.timedelta64(1, "s"))


def to_dates(seconds: Array) -> NDArray[np.datetime64]:
    whole = np.floor(seconds)  # Scaling both parts together would round away microseconds.
    ticks = whole.astype(np.int64) * 10**6 + np.rint((seconds - whole) * 1e6).astype(np.int64)
    return ticks.astype("M8[us]")


@dataclass(frozen=True)
class Encoding:
    """Converts the x that is passed in Python, with its labels and dates, to a model's inputs."""

    labels: tuple[tuple[Any, ...], ...]  # sorted, for each input; empty unless it is a category
    dates: tuple[bool, ...]  # whether each input is a date
    names: tuple[Any, ...] | None  # the column names, if x was a data frame
    zones: tuple[tzinfo | None, ...]  # for each input, the zone whose clock it follows

    @classmethod
    def of(cls, x: Any, categories: Sequence[int]) -> "Encoding":
        columns = _columns(x)
        if len(columns) > MAX_INPUTS:
            raise InputError(f"A fit may have up to {MAX_INPUTS} inputs, not {len(columns):,}.")
        if not all(isinstance(j, int | np.integer) and 1 <= j <= len(columns) for j in categories):
            raise InputError(f"categories must list inputs, counted from 1 to {len(columns)}.")
        labels = (
            _labels(column, j) if j + 1 in categories or _is_category(column, j) else ()
            for j, column in enumerate(columns)
        )
        names = tuple(x.columns) if hasattr(x, "columns") else None
        dates = tuple(map(_is_date, columns))
        zones = (_zone(c) if dated else None for c, dated in zip(columns, dates, strict=True))
        return cls(tuple(labels), dates, names, tuple(zones))

    def with_coded_groups(self, x: Any, subjects: Array) -> "Encoding":
        """Of two inputs, one whose codes such as 1 to 4 mark groups of subjects is a category."""
        if self.levels or len(self.labels) != 2 or len(inputs := self.encode(x)) != len(subjects):
            return self
        coded = [j + 1 for j in (0, 1) if codes_groups(Column("", Cells.of(inputs.T[j])), subjects)]
        return self.of(x, coded[-1:])

    @property
    def levels(self) -> tuple[int, ...]:
        return tuple(map(len, self.labels)) if any(self.labels) else ()

    def coordinates(self, x: Array, lonlat: bool | None = None) -> Coordinates | None:
        """The pair of the encoded inputs that give a place, if any."""
        numbers = [j for j, own in enumerate(self.labels) if not (own or self.dates[j])]
        names = {j: str(self.names[j]) for j in numbers} if self.names else {}
        surface: Surface = "auto" if lonlat is None else "lonlat" if lonlat else "plane"
        return coordinates_among(names, {j: x[:, j] for j in numbers}, surface)

    def encode(self, x: Any) -> Array:
        """If both x and the fitted data are data frames, their columns are matched by name."""
        present = set(self.names or ()) & set(getattr(x, "columns", ()))
        if self.names and len(present) == len(self.names):  # Every name is distinct, and in x.
            x = x[list(self.names)]
        if not any(self.labels) and not any(self.dates):
            return as_inputs(x, len(self.labels))
        if len(self.labels) > 1 and np.ndim(np.asarray(x, object)) == 1:
            x = [list(x)]
        columns = _columns(x)
        if len(columns) != len(self.labels):
            raise InputError(
                f"The fit has {len(self.labels)} inputs, but the new x has {len(columns)}."
            )
        return as_inputs(np.column_stack([self.encode_input(c, j) for j, c in enumerate(columns)]))

    def encode_input(self, values: Any, j: int) -> Array:
        if self.labels[j]:
            codes = {label: float(code) for code, label in enumerate(self.labels[j])}
            try:
                return np.array([codes[label] for label in np.asarray(values, object).tolist()])
            except KeyError as error:
                raise InputError(f"Input {j + 1} has no category {error}.") from None
        if self.dates[j]:
            try:
                values = to_seconds(_clock(values, self.zones[j] or UTC)) / DAY
            except (TypeError, ValueError):
                raise InputError(f"Input {j + 1} must hold dates.") from None
        return as_column(values, "x")

    def decode(self, x: Array) -> NDArray[Any]:
        """The array holds floats, or objects if there are dates or labels that are not numbers."""
        rows = x.astype(object)
        for j, (labels, dated) in enumerate(zip(self.labels, self.dates, strict=True)):
            if labels:
                rows[:, j] = [labels[int(code)] for code in x[:, j]]
            elif dated:
                rows[:, j] = _in_zone(to_dates(x[:, j] * DAY), self.zones[j])
        plain = all(type(label) in (int, float) for labels in self.labels for label in labels)
        return rows.astype(float) if plain and not any(self.dates) else rows


def labels_of(y: Any, *, numbers_too: bool) -> set[Any]:
    """The labels in y, or none if it holds numbers. With `numbers_too`, any two count as labels."""
    if np.asarray(y).dtype.kind in "fiub" and not (numbers_too and len(np.unique(y)) == 2):
        return set()
    cells = np.asarray(y, object).ravel().tolist()
    labels = {cell for cell in cells if not _is_missing(cell)}
    words = all(isinstance(label, str) and not _is_number(label) for label in labels)
    if not (words or (numbers_too and len(labels) == 2)):
        return set()
    if missing := [row for row, cell in enumerate(cells, 1) if _is_missing(cell)]:
        raise InputError(f"y is missing in row {missing[0]}.")
    return labels


def subject_numbers(labels: Any) -> Array:
    """A number for each row's subject, whose labels may be of any kind."""
    cells, numbers = np.asarray(labels, object), dict[Any, int]()
    if cells.ndim == 0 or cells.size != len(cells):
        raise InputError("subject must be one column, with a label for each row.")
    for row, label in enumerate(cells.flat):
        if _is_missing(label):
            raise InputError(f"There is no subject in row {row + 1}.")
    return np.array([numbers.setdefault(label, len(numbers)) for label in cells.flat], float)


def _columns(x: Any) -> list[Any]:
    """The columns of x, each of which keeps its own dtype."""
    if hasattr(x, "iloc"):
        return [x.iloc[:, j] for j in range(x.shape[1])] if x.ndim == 2 else [x]
    if hasattr(x, "categories") or hasattr(x, "to_timestamp") or hasattr(x, "tz_convert"):
        return [x] if hasattr(x, "dtype") else [np.array([x], object)]
    try:
        table = np.atleast_1d(np.asanyarray(x))
    except ValueError:
        raise InputError("x must hold real numbers, in rows of equal length.") from None
    # NumPy turns a list of numbers and text into text, so convert it again as objects.
    if table.dtype.kind in "SU" and not isinstance(x, np.ndarray):
        table = np.atleast_1d(np.array(x, object))
    if table.ndim > 2 or table.shape[1:] == (0,):
        raise InputError(f"x must have the shape (n,) or (n, d), not {table.shape}.")
    return list(table.T) if table.ndim == 2 else [table]


def _is_date(column: Any) -> bool:
    """True for NumPy's and pandas' dates, for `date` and `datetime` objects, and for periods."""
    if column.dtype.kind != "O" or hasattr(column.dtype, "categories"):
        return bool(column.dtype.kind == "M")
    first = next((cell for cell in column if not _is_missing(cell)), None)
    return isinstance(first, date | np.datetime64) or hasattr(first, "start_time")


def _zone(column: Any) -> tzinfo | None:
    """The zone of a column of dates. Fixed offsets that change are matched to a zone's rules."""
    if column.dtype.kind == "M":
        return getattr(column.dtype, "tz", None)
    aware = [cell for cell in column if getattr(cell, "tzinfo", None)]
    offsets = np.array([cell.utcoffset().total_seconds() for cell in aware])
    if not aware or not np.ptp(offsets) or len({str(cell.tzinfo) for cell in aware}) == 1:
        return aware[0].tzinfo if aware else None
    return Zone.of(np.array([cell.timestamp() for cell in aware]), offsets).rules or UTC


def _clock(values: Any, zone: tzinfo) -> NDArray[np.datetime64]:
    """The dates on this zone's clock. Those with no zone are on it already."""
    if getattr(getattr(values, "dtype", None), "tz", None):
        values = getattr(values, "array", values).tz_convert(zone).tz_localize(None)
    elif np.asarray(values).dtype.kind in "OU":
        values = [_on_clock(cell, zone) for cell in np.asarray(values, object)]
    return np.asarray(values, "datetime64[us]")


def _on_clock(cell: Any, zone: tzinfo) -> Any:
    """A period stands for its start."""
    if isinstance(cell, str):
        with suppress(ValueError):  # NumPy reads further forms, such as 2024-03.
            cell = datetime.fromisoformat(cell)
    if getattr(cell, "tzinfo", None):
        return cell.astimezone(zone).replace(tzinfo=None)
    return None if _is_missing(cell) else getattr(cell, "start_time", cell)


def _in_zone(clock: NDArray[np.datetime64], zone: tzinfo | None) -> list[Any]:
    """A time in the repeated hour is its first passing. One in the skipped hour moves past it."""
    if zone is None:
        return list(clock)
    import pandas as pd

    first = np.ones(len(clock), bool)
    return list(pd.DatetimeIndex(clock).tz_localize(zone, first, "shift_forward"))


def _is_category(column: Any, j: int) -> bool:
    """True for a pandas categorical and for words, but not for numbers stored as text."""
    if hasattr(column, "categories") or hasattr(column, "cat"):
        return True
    if column.dtype.kind not in "OUT":
        return False
    cells = [cell for cell in np.asarray(column, object).tolist() if not _is_missing(cell)]
    if not (cells and all(isinstance(cell, str) for cell in cells)):
        return False
    words = set(cells)
    if any(map(_is_number, words)):
        return False
    if 1 < len(words) == len(cells):  # These are probably names or time stamps.
        problem = (
            f"Input {j + 1} is text that differs in every row, such as {cells[0]!r}. "
            f"If each row is meant to be a category of its own, pass categories=[{j + 1}]."
        )
        if not hasattr(column, "iloc"):
            raise InputError(f"x must hold real numbers, dates or labels that repeat. {problem}")
        warnings.warn(problem, stacklevel=5)
    return True


def _is_missing(cell: Any) -> bool:
    """Whether the cell is None, NaN or pandas' NA, which is neither equal nor unequal to itself."""
    same = cell == cell
    return cell is None or not (same is True or same is np.True_)


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _labels(column: Any, j: int) -> tuple[Any, ...]:
    """Includes a pandas categorical's unused labels, so they can be predicted and suggested."""
    values = np.asarray(column, object).tolist()
    for row, label in enumerate(values):
        if _is_missing(label):
            raise InputError(f"Input {j + 1} has no category in row {row + 1}.")
    labels = {*values, *getattr(column.dtype, "categories", ())}
    if len(labels) > MAX_LEVELS:
        raise InputError(f"Input {j + 1} may have {MAX_LEVELS} categories, not {len(labels):,}.")
    return tuple(sorted(labels, key=lambda label: (isinstance(label, str), label)))
