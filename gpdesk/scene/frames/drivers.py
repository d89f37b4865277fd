"""The values of a series' other inputs at any time, so that its curve can be drawn against time."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.model import Model
from gpdesk.scene.answers.places import places_in
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import input_across
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Table


@dataclass(frozen=True, eq=False)
class Course:
    """The path that the inputs take through time, over the stretch where all of them are known."""

    input: int  # the one that is time
    times: Array  # those of the rows, sorted and distinct
    rows: Array  # (len(times), d)
    held: tuple[bool, ...]  # for each input, whether it is a category or a flag of 0 and 1

    def reached_by(self, model: Model) -> "Course":
        """A value of 0 or less on a log scale is no better than a missing one."""
        kept = model.reaches(self.rows)
        if kept.all() or not kept.any():
            return self
        return replace(self, times=self.times[kept], rows=self.rows[kept])

    def at(self, times: Array) -> Array:
        """The inputs (m, d) at times within the stretch."""
        columns = zip(self.rows.T, self.held, strict=True)
        return np.column_stack([interpolated(times, self.times, *column) for column in columns])


def course_of(scene: Scene) -> Course | None:
    """It is None unless the scene is a series with drivers, plotted against time."""
    file = scene.where.file if scene.where else None
    return _course(scene.measurements, file) if scene.against_time else None


@lru_cache(maxsize=2)
def _course(measurements: Measurements, file: Table | None) -> Course:
    j, rows = input_across(measurements), measurements.places(slice(None))
    if file is not None:
        with suppress(InputError):  # The Predict tab says what is wrong with the file.
            rows = _with_file(rows, places_in(file, measurements), measurements)
    rows = rows[np.isfinite(rows[:, j])]
    times = np.unique(rows[:, j])
    known, held = [], []
    for column, values in zip(measurements.inputs, rows.T, strict=True):
        given = np.isfinite(values)
        own, first = np.unique(rows[given, j], return_index=True)
        known.append((own, values[given][first]))
        held.append(column.kind == "category" or bool(np.isin(values[given], (0, 1)).all()))
    times = times[(times >= max(t[0] for t, _ in known)) & (times <= min(t[-1] for t, _ in known))]
    filled = [interpolated(times, *own, stays) for own, stays in zip(known, held, strict=True)]
    return Course(j, times, np.array(filled).T, tuple(held))


def _with_file(rows: Array, file: Array, measurements: Measurements) -> Array:
    """Over its own stretch of time, a file takes the place of the table's rows that have no y.

    The measured rows come first, since of several rows at one time the first counts.
    """
    j = input_across(measurements)
    first, last = file[:, j].min(initial=np.inf), file[:, j].max(initial=-np.inf)
    kept = np.isfinite(measurements.y.values) | (rows[:, j] < first) | (rows[:, j] > last)
    return np.vstack([rows[kept], file])


def interpolated(times: Array, known: Array, values: Array, held: bool) -> Array:
    """A held input keeps its value until the next row, and any other moves in a straight line."""
    if held:
        return np.asarray(values[(known.searchsorted(times, "right") - 1).clip(0)])
    return np.asarray(np.interp(times, known, values))
