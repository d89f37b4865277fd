"""A table of measurements: named columns, and what each row is used for."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.errors import InputError
from gpdesk.table.cells import Cells, sided
from gpdesk.table.expression import Expression, spellings
from gpdesk.table.zones import Zone

Kind = Literal["number", "date", "category"]
Numbers = TypeVar("Numbers", float, Array)
DAY = 86_400.0  # seconds
_FIRST_ROWS = 1000  # this many dates are inspected for a time of day
_EXACT_PLACES = 22  # the highest power of ten that a double holds exactly


class Use(IntEnum):
    """The state of a row. Projects store these numbers.

    A long column is compared with a `value`, since NumPy would widen it to compare with a member.
    """

    FITTED = 0
    MASKED = 1
    HELD_OUT = 2
    PENDING = 3  # a run that is planned and has no result yet
    FAILED = 4  # a run that gave no result
    CANDIDATE = 5  # a run that could be made; if there are any, only these are suggested


PLANNED = Use.PENDING, Use.FAILED, Use.CANDIDATE  # the states of runs without a result


def ends_of(values: Array, among: Mask | bool = True) -> tuple[float, float]:
    """The lowest and highest value that is not missing; with none, inf and -inf."""
    low = np.fmin.reduce(values, initial=np.inf, where=among)
    return float(low), float(np.fmax.reduce(values, initial=-np.inf, where=among))


@dataclass(frozen=True)
class Scaling:
    """The map (value - shift) * factor, from a file's units to a column's present ones."""

    shift: float = 0.0
    factor: float = 1.0

    def __call__(self, values: Numbers) -> Numbers:
        return (values - self.shift) * self.factor

    def of_cells(self, cells: Cells) -> Cells:
        if cells.dtype != complex:
            return Cells.of(self(cells.array))
        return Cells.of(sided(self(cells.array.real), np.sign(self.factor) * cells.array.imag))

    def then(self, other: "Scaling") -> "Scaling":
        return Scaling(self.shift + other.shift / self.factor, self.factor * other.factor)


@dataclass(frozen=True)
class Counting:
    """How rows are numbered where a file has no column for x."""

    start: float = 1.0
    step: float = 1.0

    def __post_init__(self) -> None:
        if not (math.isfinite(self.start) and math.isfinite(self.step) and self.step):
            raise InputError("The start and the step must be numbers, and the step cannot be 0.")

    def __call__(self, rows: Array) -> Array:
        """The x of rows that are counted from 0. Three steps of 0.1 make exactly 0.3."""
        values = self.start + self.step * rows
        places = max(-int(Decimal(str(v)).as_tuple().exponent) for v in (self.start, self.step))
        return np.round(values, places) + 0.0 if places <= _EXACT_PLACES else values


@dataclass(frozen=True, eq=False)
class Column:
    """Every kind is stored as float64, with NaN for a missing cell.

    A date is seconds since 1970-01-01 00:00 on the local clock, as it was written, so that a daily
    cycle survives the change to summer time. A category is an index into `levels`. Numbers may
    include limits (see `Cells`), which are missing from `values`, so that none passes for a value.
    """

    name: str
    cells: Cells
    unit: str = ""
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    scaling: Scaling = Scaling()
    unparsed: bool = False  # numbers or dates that could not be read, and are kept as their text
    date_part: bool = False  # a year, a month or the like, which another column joins into a date
    counting: Counting | None = None  # set if the column numbers the rows and is not in the file
    formula: str = ""  # set if the column is computed from others, which it names as [name]
    zone: str = ""  # the text of its dates' `Zone`, if the file gave one
    date_order: Literal["dmy", "mdy"] | None = None  # set if the file had dates such as 03/04/2021
    # Only a column `at_face_value` has these: -1 for "<0.5", 1 for ">100", and otherwise 0.
    sides: Cells | None = field(default=None, compare=False)

    @classmethod
    def of_row_numbers(cls, rows: int, counting: Counting) -> "Column":
        return cls("row", Cells.of(counting(np.arange(rows, dtype=float))), counting=counting)

    @property
    def values(self) -> Array:
        return _exact(self.cells) if self.cells.dtype == complex else self.cells.array

    @property
    def entries(self) -> NDArray[Any]:
        """The cells with their limits, for copying to another column."""
        return self.cells.array

    @property
    def limit_count(self) -> int:
        return int(np.count_nonzero(self.entries.imag)) if self.cells.dtype == complex else 0

    def at_face_value(self) -> "Column":
        """The column with its limits among its `values`, and marked in `sides`."""
        if self.cells.dtype != complex:
            return self
        sides = Cells.of(self.entries.imag, np.int8) if self.limit_count else None
        return replace(self, cells=Cells.of(self.entries.real), sides=sides)

    @property
    def scale(self) -> float:
        """Divide a cell by this to get its coordinate: models and plots count dates in days."""
        return DAY if self.kind == "date" else 1.0

    @property
    def coordinates(self) -> Array:
        return self.values / DAY if self.kind == "date" else self.values

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The lowest and highest coordinate."""
        low, high = ends_of(self.values)
        return low / self.scale, high / self.scale

    def by_level(self, entries: Sequence[Any], missing: Any = np.nan) -> NDArray[Any]:
        """For each row of a category, the entry for its level, or `missing` if it has none."""
        return np.array([*entries, missing])[np.nan_to_num(self.values, nan=-1).astype(np.intp)]

    def can_continue_with(self, other: "Column") -> bool:
        """Whether the other has the same kind, or has numbers where this uses them as labels."""
        relabelled = (self.kind, other.kind) == ("category", "number") and not self.unparsed
        return self.kind == other.kind or relabelled

    def cells_at(self, coordinates: Array) -> Array:
        """Convert coordinates to cells. Dates are rounded to drop the error of the round trip."""
        return np.round(coordinates * DAY, 5) if self.kind == "date" else coordinates

    def on_clock_of(self, other: "Column") -> "Column":
        """The same instants in the other column's zone. Dates with no zone stay as they are.

        If the other has no zone it counts as UTC, in which gpdesk 0.1.0 kept all times with one.
        """
        if self.zone in ("", other.zone):
            return self
        instants = Zone.parse(self.zone).instants(self.values)
        zone = Zone.parse(other.zone).holding(instants)
        return replace(self, cells=Cells.of(zone.clock(instants)), zone=other.zone and zone.text)

    def as_lived(self, x: Array) -> Array:
        """Steps of an hour or less skip the lost hour of spring, and repeat that of autumn."""
        if not self.zone or len(x) < 2 or np.diff(x).min() > 1.001 / 24:
            return x
        return np.repeat(x, Zone.parse(self.zone).occurrences(self.cells_at(x)))

    @cached_property
    def has_times(self) -> bool:
        """Whether its dates have times of day, going by the first few."""
        return bool((self.values[:_FIRST_ROWS] % DAY > 0).any())

    @cached_property
    def whole(self) -> bool:
        """Whether it holds whole numbers, such as years, going by the first few."""
        fractions = self.values[:_FIRST_ROWS] % 1
        return bool((fractions == 0).any() and not (fractions > 0).any())

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    uses: Cells  # a `Use` for each row

    def __post_init__(self) -> None:
        if any(len(column.cells) != len(self.uses) for column in self.columns):
            raise ValueError("The columns of a table must be equally long.")

    @classmethod
    def of(cls, *columns: Column) -> "Table":
        return cls(columns, Cells.of(np.zeros(len(columns[0].cells), np.int8), np.int8))

    def __len__(self) -> int:
        return len(self.uses)

    @property
    def row_number(self) -> int:
        """The column that numbers the rows, or one past the last column if there is none yet."""
        return next((i for i, c in enumerate(self.columns) if c.counting), len(self.columns))

    @property
    def date_order(self) -> Literal["dmy", "mdy"] | None:
        """Whether its file wrote the day or the month first, if that is known."""
        return next((column.date_order for column in self.columns if column.date_order), None)

    @property
    def in_formulas(self) -> set[int]:
        """The columns that any formula names."""
        return set().union(*map(self.sources, range(len(self.columns))))

    def named(self, text: str) -> list[int]:
        """The columns with this label or name. Case is ignored only if none matches exactly."""
        spellings = [(column.label, column.name) for column in self.columns]
        exact = [i for i, own in enumerate(spellings) if text in own]
        folded = text.casefold()
        return exact or [i for i, own in enumerate(spellings) if folded in map(str.casefold, own)]

    def with_column(self, index: int, column: Column) -> "Table":
        return replace(self, columns=(*self.columns[:index], column, *self.columns[index + 1 :]))

    def with_cells(self, rows: Indices, values: Mapping[int, ArrayLike]) -> "Table":
        """`values` maps a column's index to its new cells in the (sorted) rows. Formulas follow."""
        table = self
        for i, new in values.items():
            if (column := self.columns[i]).formula:
                raise InputError(
                    f"“{column.name}” is computed as {column.formula}. Change those cells instead."
                )
            table = table.with_column(i, replace(column, cells=column.cells.with_values(rows, new)))
        return _following(table, values, rows)

    def with_use(self, rows: Indices, use: Use) -> "Table":
        return replace(self, uses=self.uses.with_values(rows, use))

    def extended(self, count: int, values: Mapping[int, ArrayLike]) -> "Table":
        """Append `count` rows. Their cells are missing in the columns that `values` leaves out.

        A formula fills its own cells. Where it has no result, a given value, such as the input of
        a planned run, stands in.
        """
        columns = tuple(
            replace(c, cells=c.cells.extended(np.broadcast_to(values.get(i, np.nan), count)))
            for i, c in enumerate(self.columns)
        )
        table = Table(columns, self.uses.extended(np.zeros(count, np.int8)))
        rows = len(self) + np.arange(count)
        for i in (i for i, column in enumerate(columns) if column.formula):
            results = _results(table, i, rows)
            known = np.isfinite(results)
            cells = columns[i].cells.with_values(rows[known], results[known])
            table = table.with_column(i, replace(columns[i], cells=cells))
        return table

    def without(self, rows: Indices) -> "Table":
        columns = tuple(replace(c, cells=c.cells.without(rows)) for c in self.columns)
        return Table(columns, self.uses.without(rows))

    def only(self, rows: Indices) -> "Table":
        """These rows, in the order given."""
        columns = tuple(replace(c, cells=Cells.of(c.entries[rows])) for c in self.columns)
        return Table(columns, Cells.of(self.uses.array[rows], np.int8))

    def parse(self, formula: str) -> Expression:
        """A formula whose variables are the indices of columns. A name may stand in [brackets]."""
        return Expression.parse(formula, self._spellings, "[mass] / [volume]", dates=True)

    def spelling(self, index: int) -> str:
        """How a formula names the column: with its unit only if another has the same name."""
        column = self.columns[index]
        for text in f"[{column.name}]", f"[{column.label}]":
            if self._spellings.get(text) == index:
                return text
        raise InputError(f"Two columns would be called “{column.label}” in a formula. Rename one.")

    def sources(self, index: int) -> set[int]:
        """The columns that this one's formula names."""
        formula = self.columns[index].formula
        return self.parse(formula).variables if formula else set()

    def respelled(self, columns: tuple[Column, ...]) -> "Table":
        """The table with renamed or further columns. Each formula still means the same columns."""
        new = replace(self, columns=columns)
        spelled = (
            replace(c, formula=self.parse(c.formula).spelled(new.spelling)) if c.formula else c
            for c in columns
        )
        return replace(new, columns=tuple(spelled))

    def recomputed(self, index: int) -> "Table":
        """Bring every formula up to date with a column that has changed as a whole."""
        return _following(self, [index], slice(None))

    @cached_property
    def _spellings(self) -> dict[str, int]:
        """Every way to name just one column."""
        labels = Counter(column.label for column in self.columns)
        names = Counter(column.name for column in self.columns)
        unique = {c.name: i for i, c in enumerate(self.columns) if names[c.name] == 1}
        unique |= {c.label: i for i, c in enumerate(self.columns) if labels[c.label] == 1}
        return spellings(unique)


@lru_cache(maxsize=8)
def _exact(cells: Cells) -> Array:
    return Cells.of(np.where(cells.array.imag, np.nan, cells.array.real)).array


def _following(table: Table, changed: Collection[int], rows: Indices | slice) -> Table:
    """Recompute these rows. A formula uses only the formulas to its left, so one pass is enough."""
    stale = set(changed)
    for i, column in enumerate(table.columns):
        if column.formula and stale & {i, *table.sources(i)}:
            new = _results(table, i, rows)
            cells = (
                Cells.of(new) if isinstance(rows, slice) else column.cells.with_values(rows, new)
            )
            table = table.with_column(i, replace(column, cells=cells))
            stale.add(i)
    return table


def _results(table: Table, index: int, rows: Indices | slice) -> Array:
    column, columns = table.columns[index], table.columns
    expression = table.parse(column.formula)
    count = len(table) if isinstance(rows, slice) else len(rows)
    results = column.cells_at(
        expression(lambda i: columns[i].values[rows] / columns[i].scale, count)
    )
    return results if column.scaling == Scaling() else column.scaling(results)
