"""A forecast summed or averaged by day, week, month, quarter or year, or by so many steps."""

from dataclasses import astuple, replace

import numpy as np

from gpdesk.analysis.totals import Totals, starts_of, totals
from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.horizon import Horizon
from gpdesk.scene.answers.labels import column_of_texts
from gpdesk.scene.answers.predictions import Predictions, resolutions
from gpdesk.scene.answers.steps import MONDAY
from gpdesk.scene.answers.where import places_of, shortfall
from gpdesk.scene.requests import Where
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, Table

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_DAYS = {"day": 1.0, "week": 7.0} | {name: n * wording.MONTH for name, n in _MONTHS.items()}
_USUAL_STEPS, _USUAL_PERIODS = 5, 14  # By default, periods are the shortest that are this few.
_NOTICED = 0.005  # A reader who adds up the forecasts would notice a total that is this far off.
_SKEWED = (
    "{}s are of expected values, so they do not quite match the single forecasts. Each of those is "
    "a middle value, and an outcome can lie further from it on one side than on the other."
)


def periods(measurements: Measurements) -> list[str]:
    """The calendar's periods that hold several steps. With none, steps are counted instead."""
    horizon, line = Horizon.of(measurements), measurements.timeline
    if line is None or not (horizon.dated or horizon.counts_years):
        return []
    names = _DAYS if horizon.dated else _MONTHS
    return [name for name in names if _DAYS[name] >= 1.9 * line.step * (horizon.days or 1)]


def period_of(where: Where, measurements: Measurements, end: float | None) -> str:
    """The period that is asked for, or else one that suits a forecast up to `end`."""
    if not (offered := periods(measurements)):
        counted = where.period.isdecimal() and len(where.period) < 9 and int(where.period)
        return str(counted or _USUAL_STEPS)
    if where.period in offered:
        return where.period
    horizon = Horizon.of(measurements)
    days = 0 if end is None else (end - horizon.times[-1]) * (horizon.days or 1)
    if "year" in offered and days > 1.9 * _DAYS["year"]:
        return "year"
    return next((name for name in offered if days <= _USUAL_PERIODS * _DAYS[name]), offered[-1])


def by_period(
    where: Where, measurements: Measurements, fit: Fit, level: float, x: Array | None = None
) -> Predictions:
    """A row for each period, and one for the whole forecast, always at the data's own step."""
    x = places_of(replace(where, step=""), measurements) if x is None else x
    horizon, y = Horizon.of(measurements), measurements.y
    if where.summed == "total" and fit.data.typical_trials > 1:
        raise InputError("Shares have no total, as the trials to come are unknown. Show averages.")
    period = period_of(where, measurements, float(x[-1, horizon.input]))
    values, unsure = _begun(x[:1, horizon.input], period, horizon, measurements.data())
    x = np.vstack([unsure, x])
    times = x[:, horizon.input]
    numbers = _numbers(times, period, horizon)
    found, starts = totals(fit, x, numbers, level), starts_of(numbers)
    if len(unsure):  # The whole forecast holds only what is still to come.
        ahead = totals(fit, x[len(unsure) :], None, level)
        pairs = zip(astuple(found), astuple(ahead), strict=True)
        found = Totals(*(np.append(each[:-1], whole[-1]) for each, whole in pairs))
    ends = np.append(starts[1:], len(x)) - 1
    forecast = np.append(ends - starts + 1, len(x) - len(unsure))
    measured, known = np.zeros((2, len(forecast)))
    measured[0], known[0] = len(values), values.sum()
    if period in _DAYS:
        names = [_name(number, period) for number in numbers[starts].tolist()]
    else:
        names = [_between(times[a], times[b], horizon) for a, b in zip(starts, ends, strict=True)]
    whole = [*(_steps_in(number, period, horizon) for number in numbers[starts].tolist()), 0]
    made_of = [_made_of(*each, period) for each in zip(forecast, measured, whole, strict=True)]
    divisor = forecast + measured if where.summed == "average" else 1
    value, low, high = ((known + each) / divisor for each in (found.value, found.low, found.high))
    percent, what = wording.percent(level), where.summed
    results = {what: value, f"{what} {percent} low": low, f"{what} {percent} high": high}
    heading = period.capitalize() if period in _DAYS else "Period"
    unit = f" ({y.unit})" * bool(y.unit)
    table = Table.of(
        column_of_texts(heading, [*names, "Whole forecast"]),
        *(Column(f"{y.name}: {name}", Cells.of(each), y.unit) for name, each in results.items()),
        column_of_texts("made of", made_of),
        Column("forecast values", Cells.of(forecast.astype(float))),
        Column("measured values", Cells.of(measured)),
    )
    headers = (
        (heading, ""),
        (what.capitalize(), y.label),
        *((what.capitalize(), f"{percent} {end}{unit}") for end in ("low", "high")),
        ("Made of", ""),
    )
    sizes, remark = resolutions((high - low) / 2), shortfall(where, measurements, x)
    medians = fit.predict(x[len(unsure) :]).estimate.sum()
    if abs(found.value[-1] - medians) > _NOTICED * abs(medians):
        remark = f"{remark} {_SKEWED.format(what.capitalize())}".strip()
    return Predictions(table, 1, headers, (0,), (sizes,) * 4, (what.capitalize(),), remark)


def _begun(start: Array, period: str, horizon: Horizon, data: Data) -> tuple[Array, Array]:
    """What the first period holds before `start`: its exact y, and the places of its limits.

    A limit is not the value itself, so that value is predicted along with the forecast.
    """
    past = data.x[:, horizon.input]  # Another response's forecast may start before its end.
    if period not in _DAYS:
        return data.y[:0], data.x[:0]
    own = (_numbers(past, period, horizon) == _numbers(start, period, horizon)) & (past < start)
    exact = own if data.censored is None else own & (data.censored == 0)
    return data.y[exact], data.x[own & ~exact]


def _numbers(times: Array, period: str, horizon: Horizon) -> Indices:
    """Number the periods in which the times lie. Those of the calendar count from 1970."""
    if period not in _DAYS:
        return np.arange(len(times)) // int(period)
    if not horizon.dated:  # A decimal year may be rounded down a little.
        return np.floor(12 * (times - 1970) + 0.1).astype(np.intp) // _MONTHS[period]
    days = np.floor(times + 1e-9).astype(np.intp)
    if period in _MONTHS:
        return days.astype("M8[D]").astype("M8[M]").astype(np.intp) // _MONTHS[period]
    return days if period == "day" else (days - MONDAY) // 7


def _first_day(number: int, period: str) -> np.datetime64:
    if period in _MONTHS:
        return np.datetime64(str(np.datetime64(number * _MONTHS[period], "M")), "D")
    return np.datetime64(number if period == "day" else 7 * number + MONDAY, "D")


def _name(number: int, period: str) -> str:
    day = str(_first_day(number, period))
    names = {"year": day[:-6], "quarter": f"{day[:-6]} Q{number % 4 + 1}", "month": day[:-3]}
    return names.get(period, f"from {day}" if period == "week" else day)


def _between(first: float, last: float, horizon: Horizon) -> str:
    ends = horizon.column.cells_at(np.unique([first, last])).tolist()
    return " to ".join(wording.cell(end, horizon.column, 7) for end in ends)


def _steps_in(number: int, period: str, horizon: Horizon) -> int:
    """How many steps a whole period holds at least."""
    if period not in _DAYS:
        return int(period)
    first, after = _first_day(number, period), _first_day(number + 1, period)
    if (steps := horizon.steps()).week is not None:
        return int(np.busday_count(first, after, steps.week))
    days = (after - first).astype(float)
    return int(days / (steps.step * steps.unit * (horizon.days or 1)) + 0.1)


def _made_of(forecast: int, measured: float, whole: int, period: str) -> str:
    parts = f"{measured:,.0f} measured + " * bool(measured) + f"{forecast:,} forecast"
    if forecast + measured >= whole:
        return parts
    return f"{parts}, of {whole:,}" + f" in the {period}" * (period in _DAYS)
