"""A table with the roles of its columns, from which the core's `Data` is made."""

from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from operator import and_
from typing import Literal

import numpy as np

from gpdesk.arrays import Array, Indices, Levels, Mask
from gpdesk.errors import InputError
from gpdesk.gp.data import Data
from gpdesk.gp.prediction import deviations
from gpdesk.gp.timeline import Timeline
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column, Table, Use
from gpdesk.table.yes_no import no_and_yes

MAX_INPUTS, MAX_LEVELS, MAX_RESPONSES = 100, 500, 12
_CACHED = MAX_RESPONSES + 1  # With less room, each response would push out the next one's rows.
ErrorKind = Literal["sd", "se", "95"]
ERROR_KINDS: dict[ErrorKind, str] = {
    "sd": "standard deviation",
    "se": "standard error",
    "95": "95% half-width",
}


@dataclass(frozen=True)
class Roles:
    """The indices of the columns that are the inputs, y, y's error bars, and the like."""

    x: tuple[int, ...] = (0,)
    y: int = 1
    error: int | None = None
    error_kind: ErrorKind = "sd"
    subject: int | None = None  # Rows with the same entry in this column are not independent.
    trials: int | None = None  # y counts the successes among this many.

    @property
    def columns(self) -> tuple[int, ...]:
        optional = self.error, self.subject, self.trials
        return (*self.x, self.y, *(i for i in optional if i is not None))


@dataclass(frozen=True)
class Measurements:
    """A table and its roles. Tables compare by identity, so comparing and hashing are cheap."""

    table: Table
    roles: Roles

    def __post_init__(self) -> None:
        if not self.roles.x or min(self.roles.columns) < 0:
            raise ValueError("Roles need an x, and count columns from 0.")
        if self.roles.subject in (*self.roles.x, self.roles.y):
            name = self.table.columns[self.roles.subject].name
            raise InputError(f"“{name}” cannot both mark the subjects and be fitted.")
        for index in self.roles.columns:
            column = self.table.columns[index]
            if index == self.roles.subject:
                continue
            if column.unparsed:
                raise InputError(
                    f"The column “{column.name}” could not be read with certainty. "
                    "Open the file again to settle this."
                )
            if index == self.roles.y and column.levels and self.roles.trials is None:
                no_and_yes(column.levels, f"The column “{column.name}”")
            elif column.kind != "number" and index not in self.roles.x:
                holds = "text" if column.kind == "category" else "dates"
                raise InputError(f"The column “{column.name}” holds {holds}, not numbers.")
            if len(column.levels) > MAX_LEVELS:
                raise InputError(
                    f"The column “{column.name}” holds text, with {len(column.levels):,} different "
                    f"entries. As an input, it may have {MAX_LEVELS} categories."
                )
        if len(self.roles.x) > MAX_INPUTS:
            raise InputError(f"A fit may have up to {MAX_INPUTS} inputs.")

    @property
    def inputs(self) -> list[Column]:
        return [self.table.columns[i] for i in self.roles.x]

    @property
    def levels(self) -> Levels:
        """Each input's number of categories, or 0 for numbers. Empty if none is categorical."""
        counts = tuple(max(len(c.levels), 1) if c.kind == "category" else 0 for c in self.inputs)
        return counts if any(counts) else ()

    @property
    def x(self) -> Column:
        return self.table.columns[self.roles.x[0]]

    @property
    def y(self) -> Column:
        """y as it is fitted and drawn: labels become 0 and 1, and successes become shares."""
        own = self.table.columns[self.roles.y]
        return _as_chance(own, self.trials) if own.levels or self.trials else own

    @property
    def labels(self) -> tuple[str, ...]:
        """If y holds labels: the one that counts as no, and the one that counts as yes."""
        own = self.table.columns[self.roles.y]
        return no_and_yes(own.levels, own.name) if own.levels else ()

    @property
    def trials(self) -> Column | None:
        return None if self.roles.trials is None else self.table.columns[self.roles.trials]

    @property
    def subject(self) -> Column | None:
        return None if self.roles.subject is None else self.table.columns[self.roles.subject]

    @property
    def bars(self) -> Array | None:
        """The error bars in y's present units: their own scaling is undone, and y's applied."""
        if self.roles.error is None:
            return None
        column = self.table.columns[self.roles.error]
        own = column.scaling
        given = column.values / own.factor + own.shift
        # Rounding could otherwise make a zero negative.
        given[np.abs(given) < 1e-14 * abs(own.shift)] = 0
        return given * self.y.scaling.factor

    @property
    def errors(self) -> Array | None:
        """The error bars as standard deviations. A standard error is used as it is."""
        bars = self.bars
        intervals = self.roles.error_kind == "95"
        return bars / deviations(0.95) if bars is not None and intervals else bars

    @property
    def complete(self) -> Mask:
        """The rows that have a value in every column with a role."""
        return _complete(self)

    @property
    def pending(self) -> Mask:
        """The planned runs that have all their inputs."""
        planned: Mask = self.table.uses.array == Use.PENDING
        if planned.any():
            planned &= np.isfinite([column.values for column in self.inputs]).all(axis=0)
        return planned

    def used_as(self, use: Use) -> Mask:
        return np.asarray(self.complete & (self.table.uses.array == use))

    def data(self, use: Use = Use.FITTED) -> Data:
        return _data(self, use)

    @property
    def timeline(self) -> Timeline | None:
        """Set if the fitted rows are a time series."""
        return _timeline(self)

    def places(self, rows: Indices | slice) -> Array:
        """The inputs of these rows, as coordinates."""
        return np.column_stack([column.values[rows] / column.scale for column in self.inputs])

    def inputs_at(self, x: Array) -> list[Column]:
        """The input columns, holding the coordinates x (m, d) in place of their own cells."""
        pairs = zip(self.inputs, x.T, strict=True)
        return [replace(column, cells=Cells.of(column.cells_at(own))) for column, own in pairs]

    def take(self, rows: Indices) -> Data:
        errors = None if (bars := self.errors) is None else bars[rows]
        dates = tuple(j for j, column in enumerate(self.inputs) if column.kind == "date")
        x, subjects = self.places(rows), self.subject.values[rows] if self.subject else None
        trials = self.trials.values[rows] if self.trials else None
        sides = None if self.y.sides is None else self.y.sides.array[rows].astype(float)
        censored = sides if sides is not None and sides.any() else None
        y = self.y.values[rows]
        return Data(x, y, errors, rows, self.levels, dates, subjects, trials, censored)


@lru_cache(maxsize=14)
def _as_chance(y: Column, trials: Column | None) -> Column:
    if trials:
        shares = y.values / np.where(trials.values == 0, 1, trials.values)
        return Column(f"{y.name} out of {trials.name}", Cells.of(shares))
    yes = no_and_yes(y.levels, y.name)[1]
    said = np.array([*(label == yes for label in y.levels)], float)
    known = np.isfinite(y.values)
    values = np.where(known, said[np.where(known, y.values, 0).astype(int)], np.nan)
    return Column(f"{y.name}: {yes}", Cells.of(values))


@lru_cache(maxsize=_CACHED)
def _complete(measurements: Measurements) -> Mask:
    columns = (measurements.table.columns[i] for i in measurements.roles.columns)
    complete: Mask = reduce(and_, (np.isfinite(column.values) for column in columns))
    complete.flags.writeable = False
    return complete


# Training, drawing and checking share one `Data`, so its rows are sorted only once.
@lru_cache(maxsize=_CACHED)
def _data(measurements: Measurements, use: Use) -> Data:
    return measurements.take(np.flatnonzero(measurements.used_as(use)))


@lru_cache(maxsize=_CACHED)
def _timeline(measurements: Measurements) -> Timeline | None:
    """It reads the columns where they are. Gathering a long table's rows would stall the window."""
    fitted, like = measurements.used_as(Use.FITTED), measurements.take(np.arange(0))
    rows, inputs = slice(None) if fitted.all() else fitted, measurements.inputs
    wanted = like.dates or np.flatnonzero(~like.categorical).tolist()
    return Timeline.among({j: inputs[j].coordinates[rows] for j in wanted}, like)
