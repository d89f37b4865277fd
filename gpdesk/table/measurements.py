"""A table with the roles of its columns, from which the core's `Data` is made."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, reduce, wraps
from operator import and_
from typing import Concatenate, Literal, ParamSpec, TypeVar

import numpy as np

from gpdesk.arrays import Array, Indices, Levels, Mask
from gpdesk.errors import InputError
from gpdesk.gp.coordinates import Coordinates
from gpdesk.gp.data import Data
from gpdesk.gp.prediction import deviations
from gpdesk.gp.timeline import Timeline
from gpdesk.table.cells import Cells
from gpdesk.table.coordinates import Surface, coordinates_among
from gpdesk.table.table import Column, Table, Use
from gpdesk.table.yes_no import flagged_sides, labels_in, said_yes

MAX_INPUTS, MAX_LEVELS, MAX_RESPONSES = 100, 500, 12
P = ParamSpec("P")
T = TypeVar("T")
FLAGS = "below", "above"  # the roles of columns that mark limits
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
    below: int | None = None  # Where this column says yes, y is a limit that the value lies below.
    above: int | None = None  # Likewise, for values that lie above their limits.
    surface: Surface = "auto"  # whether two of the inputs are coordinates, and of which kind

    @property
    def optional(self) -> dict[str, int]:
        """The column of each further role that is filled."""
        roles = {role: getattr(self, role) for role in ("error", "subject", "trials", *FLAGS)}
        return {role: index for role, index in roles.items() if index is not None}

    @property
    def columns(self) -> tuple[int, ...]:
        return (*self.x, self.y, *self.optional.values())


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
                labels_in(column)
            elif index in (self.roles.below, self.roles.above):
                flagged_sides(column)
            elif column.kind != "number" and index not in self.roles.x:
                holds = "text" if column.kind == "category" else "dates"
                raise InputError(f"The column “{column.name}” holds {holds}, not numbers.")
            if len(column.levels) > MAX_LEVELS:
                raise InputError(
                    f"The column “{column.name}” holds text, with {len(column.levels):,} different "
                    f"entries. As an input, it may have {MAX_LEVELS} categories."
                )
        if self.is_chance and self.roles.optional.keys() & {"error", *FLAGS}:
            raise InputError(f"“{self.y.name}” can have neither error bars nor limits.")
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
        """y as it is fitted and drawn: labels as 0 and 1, successes as shares, limits with sides.

        Edits go to the table's own column instead.
        """
        own = self.table.columns[self.roles.y]
        if self.is_chance:
            return _as_chance(own, self.trials)
        flags = [
            i if i is None else self.table.columns[i] for i in (self.roles.below, self.roles.above)
        ]
        return _with_sides(own, *flags) if any(flags) or own.cells.dtype == complex else own

    @property
    def is_chance(self) -> bool:
        """Whether the roles make y a chance: it holds labels, or successes among trials."""
        return bool(self.table.columns[self.roles.y].levels or self.trials)

    @property
    def labels(self) -> tuple[str, ...]:
        """If y holds labels: the one that counts as no, and the one that counts as yes."""
        own = self.table.columns[self.roles.y]
        return labels_in(own) if own.levels else ()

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
        """The rows that have a value in every column with a role, and have not failed.

        A flag may be left empty.
        """
        return _complete(self)

    @property
    def pending(self) -> Mask:
        """The planned runs that have all their inputs."""
        return self.runs(Use.PENDING)

    def runs(self, use: Use) -> Mask:
        """The rows in this state that have all their inputs, with a result or without."""
        planned: Mask = self.table.uses.array == use.value
        for column in self.inputs if planned.any() else ():
            planned &= np.isfinite(column.values)
        return planned

    def used_as(self, use: Use) -> Mask:
        return np.asarray(self.complete & (self.table.uses.array == use.value))

    def data(self, use: Use = Use.FITTED) -> Data:
        return _data(self, use)

    @property
    def timeline(self) -> Timeline | None:
        """Set if the fitted rows are a time series."""
        return _timeline(self)

    @property
    def coordinates(self) -> Coordinates | None:
        """Set if two of the inputs give a place on a map."""
        return _coordinates(self)

    def places(self, rows: Indices | slice) -> Array:
        """The inputs of these rows, as coordinates."""
        each = [column.values[rows] / column.scale for column in self.inputs]
        return each[0][:, None] if len(each) == 1 else np.column_stack(each)

    def inputs_at(self, x: Array) -> list[Column]:
        """The input columns, holding the coordinates x (m, d) in place of their own cells."""
        pairs = zip(self.inputs, x.T, strict=True)
        return [replace(column, cells=Cells.of(column.cells_at(own))) for column, own in pairs]

    def take(self, numbers: Indices | None) -> Data:
        """The rows with these numbers, or all rows, whose y is then not copied."""
        rows = slice(None) if numbers is None else numbers
        errors = None if (bars := self.errors) is None else bars[rows]
        dates = tuple(j for j, column in enumerate(self.inputs) if column.kind == "date")
        x, subjects = self.places(rows), self.subject.values[rows] if self.subject else None
        trials = self.trials.values[rows] if self.trials else None
        sides = None if self.y.sides is None else self.y.sides.array[rows].astype(float)
        censored = sides if sides is not None and sides.any() else None
        y = self.y.values[rows]
        if trials is not None and (wrong := (trials == 0) & (y > 0)).any():
            row, k = np.arange(len(self.table))[rows][wrong][0] + 1, y[wrong][0]
            raise InputError(f"Row {row} has more successes than trials: {k:g} of 0.")
        per_row = subjects, trials, censored
        return Data(
            x, y, errors, numbers, self.levels, dates, *per_row, coordinates=self.coordinates
        )


def cached_by_response(
    function: Callable[Concatenate[Measurements, P], T],
) -> Callable[Concatenate[Measurements, P], T]:
    """Keep the last three results for each y column.

    With one shared cache, edits to one response would evict the results of the others. Results
    cannot be stored on their `Measurements`, since the undo history keeps those alive.
    """

    @lru_cache(maxsize=MAX_RESPONSES + 1)
    def cache_of(_y: int) -> Callable[..., T]:
        return lru_cache(maxsize=3)(function)

    @wraps(function)
    def cached(measurements: Measurements, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return cache_of(measurements.roles.y)(measurements, *args, **kwargs)

    return cached


@lru_cache(maxsize=14)
def _as_chance(y: Column, trials: Column | None) -> Column:
    if trials:
        # 0 of 0 is an empty row. Any other number out of 0 stays, for `take` to refuse.
        k, n = y.values, trials.values
        with np.errstate(invalid="ignore"):
            shares = k / np.where((n == 0) & (k != 0), 1, n)
        return Column(f"{y.name} out of {trials.name}", Cells.of(shares))
    return Column(f"chance that {y.name} is {labels_in(y)[1]}", Cells.of(said_yes(y)))


@lru_cache(maxsize=14)
def _with_sides(y: Column, below: Column | None, above: Column | None) -> Column:
    """A limit that is written in y's own cell comes before the flag."""
    y = y.at_face_value()
    if not (below or above):
        return y
    under = flagged_sides(below) if below else 0
    over = np.abs(flagged_sides(above)) if above else 0
    own = y.sides.array if y.sides else 0
    return replace(y, sides=Cells.of(np.where(own, own, np.where(over, over, under)), np.int8))


@cached_by_response
def _complete(measurements: Measurements) -> Mask:
    roles, table = measurements.roles, measurements.table
    others = (i for role, i in roles.optional.items() if role not in FLAGS)
    columns = measurements.y, *(table.columns[i] for i in (*roles.x, *others))
    complete: Mask = reduce(and_, (np.isfinite(column.values) for column in columns))
    complete &= table.uses.array != Use.FAILED
    complete.flags.writeable = False
    return complete


# Training, drawing and checking share one `Data`, so its rows are sorted only once.
@cached_by_response
def _data(measurements: Measurements, use: Use) -> Data:
    used = measurements.used_as(use)
    return measurements.take(None if used.all() else np.flatnonzero(used))


@cached_by_response
def _coordinates(measurements: Measurements) -> Coordinates | None:
    numbers = {j: c for j, c in enumerate(measurements.inputs) if c.kind == "number"}
    if len(numbers) < 2:
        return None
    names, values = ({j: getattr(c, own) for j, c in numbers.items()} for own in ("name", "values"))
    return coordinates_among(names, values, measurements.roles.surface)


@cached_by_response
def _timeline(measurements: Measurements) -> Timeline | None:
    """It reads the columns where they are. Gathering a long table's rows would stall the window."""
    fitted, like = measurements.used_as(Use.FITTED), measurements.take(np.arange(0))
    rows, inputs = slice(None) if fitted.all() else fitted, measurements.inputs
    wanted = like.dates or np.flatnonzero(~like.categorical).tolist()
    return Timeline.among({j: inputs[j].coordinates[rows] for j in wanted}, like)
