"""The folded cycle in the user's terms: months, weekdays, hours of the day, or the unit of x."""

from dataclasses import dataclass, replace

import numpy as np

from gpdesk.analysis.cycles import ModelCycle, cycles_of, same_period
from gpdesk.analysis.description import Quantity
from gpdesk.analysis.folding import folded, shape_of
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import deviations
from gpdesk.gp.timeline import DAY, WEEK, YEAR
from gpdesk.scene.answers.horizon import Horizon
from gpdesk.scene.answers.steps import MONDAY
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.traces import Trace, Traces
from gpdesk.scene.view import View, padded
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column

_MONTHS = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"
_WEEKDAYS = "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"
_HOURS = tuple(str(hour) if hour % 3 == 0 else "" for hour in range(25))
_CALENDAR = {"day": DAY, "week": WEEK, "year": YEAR}
_SNAP = 1e-4  # A year of 365.25 days is the calendar's.
_LEAST_ROWS = 4
_DRIFTS = "The model lets the cycle change over time, which can spread the points."


@dataclass(frozen=True, eq=False)
class CycleAnswer:
    traces: Traces
    sentences: tuple[str, ...]
    choices: tuple[str, ...]  # a name for each of the model's cycles
    chosen: int


@dataclass(frozen=True, eq=False)
class _Phases:
    """Places along the axis of one period, which runs from `start` for `length`."""

    places: Array
    title: str
    length: float
    start: float = 0.0
    labels: tuple[str, ...] = ()


def offered_cycles(frame: Frame) -> list[ModelCycle]:
    """Those of a series, or of a curve with one input."""
    fit, time = frame.fit, frame.recipe.measurements.timeline
    if fit is None or len(fit.data) < _LEAST_ROWS or not (time or fit.data.is_series):
        return []
    return cycles_of(fit.model, time.input if time else 0)


def cycle_answer(frame: Frame, fit: Fit, asked: tuple[int, str]) -> CycleAnswer:
    """`asked` is the index of one of the model's cycles, and any period that is typed instead."""
    chosen, typed = asked
    measurements, cycles = frame.recipe.measurements, offered_cycles(frame)
    if not cycles:
        raise InputError("This model has no cycle.")
    axis, chosen = Horizon.of(measurements), min(chosen, len(cycles) - 1)
    period = axis.length(typed) if typed else cycles[chosen].period
    if not 1e-9 < period / np.ptp(axis.times) < 1e3:
        raise InputError(f"A period of “{typed}” is far too short or too long for these data.")
    unit = _calendar_unit(axis, period)
    period = _CALENDAR[unit] if axis.dated and unit else period
    step = axis.timeline.step if axis.timeline and period > 1.5 * axis.timeline.step else 0
    rows = folded(fit, axis.input, period, step)
    phases, traces = _phases(axis, rows.x, period, unit, step), []
    ends = rows.weekend
    groups = (
        {"": np.ones(len(rows.x), bool)} if ends is None else {"weekdays": ~ends, "weekends": ends}
    )
    for name, own in groups.items():
        if own.any():
            x, y, size = phases.places[own], rows.y[own], phases.length
            shape = shape_of(x / size, y, rows.steps, frame.level, phases.start / size)
            traces.append(
                Trace(name, x, y, size * shape.phase, shape.median, shape.low, shape.high)
            )
    logs, measured = fit.model.likelihood.transform == "log", measurements.y
    up = Column(f"{measured.name} less the rest", Cells.of([]), "%" if logs else measured.unit)
    across = Column(phases.title, Cells.of([]), levels=phases.labels)
    heights = np.concatenate([v for t in traces for v in (t.y, t.low, t.high)])
    view = View(phases.start, phases.start + phases.length, *padded(heights, 0.05))
    outliers = ", and no outliers" if len(fit.outliers) else ""
    sentences = (
        f"Folded on {_length(axis, period)}, as typed."
        if typed
        else _period_sentence(fit, axis, cycles[chosen], frame.level),
        f"Each point is a measurement less the rest of the curve{', in percent' * logs}. The line "
        f"is the average cycle, and its band holds {wording.percent(frame.level)} of the points.",
        *[_DRIFTS] * (not typed and _drifts(fit, cycles[chosen])),
        *[f"{len(rows.x):,} of the {len(fit.data):,} rows are shown{outliers}."]
        * (len(rows.x) < len(fit.data)),
    )
    names = tuple(_length(axis, cycle.period) for cycle in cycles)
    return CycleAnswer(Traces(across, up, view, tuple(traces)), sentences, names, chosen)


def _drifts(fit: Fit, cycle: ModelCycle) -> bool:
    terms = fit.model.kernel.terms
    return any(f.family.kind == "wander" for t in cycle.terms for f in terms[t].factors)


def _calendar_unit(axis: Horizon, period: float) -> str:
    """The unit of the calendar that the period is, if x says where each of them begins."""
    if axis.counts_years:
        return "year" if same_period(period, 1, 10 * _SNAP) else ""
    units = _CALENDAR.items() if axis.dated else ()
    return next((unit for unit, days in units if same_period(period, days, _SNAP)), "")


def _length(axis: Horizon, period: float) -> str:
    unit = _calendar_unit(axis, period)
    return f"1 {unit}" if unit else Quantity.of(axis.column).distance(period)


def _period_sentence(fit: Fit, axis: Horizon, cycle: ModelCycle, level: float) -> str:
    if cycle.learned is None:
        exact = f"The period is exactly {_length(axis, cycle.period)}"
        if _calendar_unit(axis, cycle.period):
            return f"{exact}, by the calendar."
        return f"{exact}, {'a usual length for such data' if fit.model.automatic else 'as set'}."
    reach = deviations(level) * fit.standard_errors[cycle.learned]
    factors = np.exp([0, -reach, reach] if 0 < reach < 1 else [0])
    return f"The period is {Quantity.of(axis.column).length(cycle.period * factors)}."


def _phases(axis: Horizon, x: Array, period: float, unit: str, step: float) -> _Phases:
    """A month or a weekday is labelled at its middle, where a row for all of it goes."""
    if unit == "day":
        return _Phases(24 * ((x + 1e-9) % 1), "hour of the day", 24, labels=_HOURS)
    if unit == "week":
        days = (x - MONDAY + 1e-9) % 7
        whole = step > 0.9 * DAY
        return _Phases(
            np.floor(days) if whole else days - 0.5, "day of the week", 7, -0.5, _WEEKDAYS
        )
    if unit == "year":
        months = _Phases(12 * (x / period % 1) - 0.5, "month", 12, -0.5, _MONTHS)
        if step < 0.9 * period / 12:
            return months
        if axis.dated:
            return replace(months, places=x.astype("M8[D]").astype("M8[M]").astype(float) % 12)
        return replace(months, places=np.floor(12 * x + 0.25) % 12)
    first, own = float(axis.times[0]), Quantity.of(axis.column)
    size, _, name = own.distance(period).partition(" ")
    scale = float(size) / period if axis.dated else 1.0
    name = f"{name.removesuffix('s')}s" if axis.dated else own.unit or own.time_unit or own.name
    start = wording.position(first, axis.column, period / 100).removesuffix(".0")
    title = f"{name} into the cycle, counted from {start}"
    return _Phases(scale * ((x - first + 1e-9 * period) % period), title, scale * period)
