"""Cleans a log: the list of its spikes and steps, and the series with its gaps filled."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.gp.events import events_of
from gpdesk.gp.fit import Fit
from gpdesk.gp.timeline import Timeline
from gpdesk.scene.answers.places import MAX_POINTS
from gpdesk.scene.answers.steps import Steps
from gpdesk.scene.frames.drivers import interpolated
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.cells import Cells, sided
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, Table, Use
from gpdesk.table.zones import Zone

_KEPT = "measured", "step", "held out"
_PREDICTED = "spike", "masked", "filled", "filled, other inputs estimated", "beyond the data"
FLAGS = *_KEPT, *_PREDICTED


@dataclass(frozen=True, eq=False)
class EventList:
    table: Table  # the time, the kind, the size, the ends of its interval, and the readings
    rows: tuple[Indices, ...]  # of each event, in the user's table
    times: Array  # as coordinates
    readings: Array  # each event's first y
    steps: np.ndarray  # whether each is a step

    @property
    def sentence(self) -> str:
        counts = (int((~self.steps).sum()), "spike"), (int(self.steps.sum()), "step")
        found = " and ".join(wording.count(*each) for each in counts if each[0])
        return f"Found {found or 'no spikes or steps'}."


def event_table(scene: Scene, fit: Fit) -> Table:
    """The spikes and steps. Raises `InputError` unless the data are a series."""
    return event_list(scene.measurements, fit, scene.display.level).table


def cleaned_table(scene: Scene, fit: Fit) -> Table:
    """The cleaned series. Raises `InputError` unless the data are a series."""
    return cleaned(scene.measurements, fit, scene.display.level)


def event_list(measurements: Measurements, fit: Fit, level: float) -> EventList:
    time, y = measurements.inputs[_timeline(measurements).input], measurements.y
    events, percent = events_of(fit), wording.percent(level)
    rows = tuple(_in_table(fit, event.rows) for event in events)
    first = np.array([own[0] for own in rows], np.intp)
    steps = np.array([event.is_step for event in events], bool)
    sizes = np.reshape([event.sizes(fit.transform, level) for event in events], (-1, 3))
    names = "size", f"size {percent} low", f"size {percent} high"
    table = Table.of(
        _holding(time, time.values[first]),
        Column("event", Cells.of(steps), kind="category", levels=("spike", "step")),
        *(_result(y, name, values) for name, values in zip(names, sizes.T, strict=True)),
        Column("bad readings", Cells.of(np.where(steps, np.nan, [len(own) for own in rows]))),
    )
    return EventList(table, rows, time.coordinates[first], y.values[first], steps)


def cleaned(measurements: Measurements, fit: Fit, level: float) -> Table:
    """A row for each time of the table and of its gaps. The interval is that of a good reading."""
    timeline, y, inputs = _timeline(measurements), measurements.y, measurements.inputs
    time, events = inputs[timeline.input], events_of(fit)
    added = _missing_times(time, timeline)

    def extended(column: Column) -> Array:
        return np.append(column.values, added if column is time else np.full(len(added), np.nan))

    order = np.argsort(times := extended(time), kind="stable")[: np.isfinite(times).sum()]
    columns = [_holding(column, extended(column)[order]) for column in inputs]
    x = np.column_stack([column.coordinates for column in columns])
    along, estimated = x[:, timeline.input], np.isnan(x).any(axis=1)
    for column, values in zip(columns, x.T, strict=True):
        empty, held = np.isnan(values), column.kind == "category"
        values[empty] = interpolated(along[empty], along[~empty], values[~empty], held)

    flags = np.zeros(len(times))
    for event in events:
        flags[_in_table(fit, event.rows)] = FLAGS.index("step" if event.is_step else "spike")
    for use, flag in (Use.HELD_OUT, "held out"), (Use.MASKED, "masked"):
        flags[np.flatnonzero(measurements.table.uses.array == use)] = FLAGS.index(flag)
    flags, measured = flags[order], extended(y)[order]
    empty, beyond = np.isnan(measured), (along < timeline.first) | (along > timeline.last)
    flags[empty] = np.where(
        beyond, FLAGS.index("beyond the data"), FLAGS.index("filled") + estimated
    )[empty]

    spikes = [event.rows for event in events if not event.is_step]
    prediction = _without(fit, np.concatenate(spikes)).predict(x) if spikes else fit.predict(x)
    predicted, values = np.flatnonzero(flags >= len(_KEPT)), measured.copy()
    values[predicted] = prediction.part(predicted).estimate
    low, high = prediction.interval(level, observed=True)
    percent = wording.percent(level)
    sides = np.append(y.sides.array, np.zeros(len(added)))[order] if y.sides else 0
    return Table.of(
        *columns,
        _result(y, "measured", sided(measured, sides)),
        _result(y, "cleaned", sided(values, sides * (flags < len(_KEPT)))),
        _result(y, f"expected {percent} low", low),
        _result(y, f"expected {percent} high", high),
        Column(f"{y.name}: flag", Cells.of(flags), kind="category", levels=FLAGS),
    )


def _timeline(measurements: Measurements) -> Timeline:
    if (timeline := measurements.timeline) is None:
        raise InputError("Spikes and steps are sought only along dates or evenly spaced numbers.")
    return timeline


def _missing_times(time: Column, timeline: Timeline) -> Array:
    """The cells that the regular grid has and the column lacks."""
    if timeline.span > MAX_POINTS * timeline.step:
        raise InputError(f"With its gaps filled, the series would have over {MAX_POINTS:,} rows.")
    own = np.unique(time.coordinates[np.isfinite(time.values)])
    with suppress(InputError):  # There may be no gap.
        cells = time.cells_at(Steps.of(own, None, dates=timeline.dated).in_gaps())
        if time.zone:  # The hour that summer time skips is no gap.
            zone = Zone.parse(time.zone)
            cells = cells[np.abs(zone.clock(zone.instants(cells)) - cells) < 1]
        return cells
    return np.zeros(0)


def _without(fit: Fit, rows: Indices) -> Fit:
    rest = np.delete(np.arange(len(fit.data)), rows)
    return Fit.of(fit.model, fit.data.take(rest)) if fit.model.others else fit.restricted(rest)


def _in_table(fit: Fit, positions: Indices) -> Indices:
    return positions if fit.data.rows is None else fit.data.rows[positions]


def _holding(column: Column, values: Array) -> Column:
    return replace(column, cells=Cells.of(values), formula="")


def _result(y: Column, what: str, values: Array) -> Column:
    return Column(f"{y.name}: {what}", Cells.of(values), y.unit)
