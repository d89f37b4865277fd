"""Forecasts from past dates, held against what happened and against repeating the last season.

This is evaluation on a rolling origin (Tashman, 2000). Whatever was learned from all rows has seen
the future, so as much is learned again from the past alone as the length of the series allows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gpdesk.analysis.checks.scores import holds, misses, of_rows
from gpdesk.analysis.cycles import cycles_of
from gpdesk.arrays import Array, Indices
from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError, NumericalError
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import subsample
from gpdesk.gp.selection import learn
from gpdesk.gp.timeline import Timeline

# What is learned again at each date: the whole choice of model, its values, or nothing.
Relearned = Literal["model", "values", "nothing"]

_LEAST_ROWS = 16
_FEWEST, _MOST = 3, 5  # forecasts; they overlap only if fewer would fit side by side
_PAST, _LONGEST = 1 / 2, 1 / 3  # of the span: the shortest past, and the longest horizon
_CHOSEN_ROWS, _LEARNED_ROWS = 200, 500  # the most rows for each kind of learning
_SEASONS_TO_CHOOSE = 3  # From a past with fewer, the search could not find the cycle again.
_GIVEN_ROWS = 3000  # of a longer past: its latest rows, and as many from all before them
_SCORED_ROWS = 1000  # of one forecast
_USUAL_STEPS = 4, 7, 12, 24, 52  # the seasons that plain numbers often have
_CLEAR_SEASON = 0.7  # Changes over a season must be below this share of those over part of one.
_EARLIER_SEASONS = 3  # A row that the last season lacks is sought this many seasons further back.


@dataclass(frozen=True, eq=False)
class PastForecast:
    origin: float  # the time of the last row that it knew
    times: Array
    y: Array
    median: Array
    low: Array  # of the band for a new measurement
    high: Array
    repeated: Array  # the last season or, with none, the last value
    sides: Array | None = None  # as `Data.censored`
    # Absolute errors would favour a guess of 0 or 1 over a true chance, so counts have 2 here.
    power: int = 1

    def _error_of(self, guess: Array) -> float:
        sizes = np.abs(misses(guess, self.y, self.sides))
        return float(np.mean(sizes**self.power) ** (1 / self.power))

    @property
    def error(self) -> float:
        return self._error_of(self.median)

    @property
    def naive_error(self) -> float:
        return self._error_of(self.repeated)

    @property
    def inside(self) -> float:
        slack = 1e-9 * np.abs(self.y)  # Exact data get a band that is narrower than rounding.
        return float(holds(self.low - slack, self.high + slack, self.y, self.sides).mean())


@dataclass(frozen=True, eq=False)
class Backtest:
    """Errors are mean absolute ones, or root mean squares if counted. Forecasts count alike."""

    time: Timeline
    level: float
    forecasts: tuple[PastForecast, ...]  # the earliest first
    horizon: float
    shortened: bool  # whether the data are too short for the horizon that was asked for
    season: float | None  # the period that the naive forecast repeats
    relearned: Relearned
    sampled: bool  # whether a forecast was given only some of its past

    @property
    def error(self) -> float:
        return float(np.mean([each.error for each in self.forecasts]))

    @property
    def naive_error(self) -> float:
        return float(np.mean([each.naive_error for each in self.forecasts]))

    @property
    def inside(self) -> float:
        return float(np.mean([each.inside for each in self.forecasts]))


def backtest(
    fit: Fit, time: Timeline, horizon: float | None = None, level: float = 0.95
) -> Backtest | None:
    """None if the series is too short, or if the model cannot be fitted to its earlier part."""
    if len(fit.data) < _LEAST_ROWS:
        return None
    order = fit.data.order_along(time.input)
    data = fit.data if isinstance(order, slice) else fit.data.take(order)
    times, y = data.x[:, time.input], data.y
    asked = max(horizon or time.span / 10, time.step)
    horizon = min(asked, max(1, int(_LONGEST * time.span / time.step + 0.5)) * time.step)
    if len(windows := _windows(times, horizon, time)) < 2:
        return None
    shortest = times[windows[0][0] - 1] - time.first + time.step
    seasons = [s for s in _seasons(fit, time, times, y) if s is None or s <= shortest] or [None]

    def naive(season: float | None) -> list[Array]:
        return [y[_repeated(times[:n], times[rows], season, time.step)] for n, rows in windows]

    # Of several seasons, the one that is hardest to beat is the fair comparison.
    happened = np.concatenate([y[rows] for _, rows in windows])
    season = min(seasons, key=lambda s: np.abs(np.concatenate(naive(s)) - happened).mean())
    relearned = _affordable(fit, shortest / (season or time.step), windows[0][0])
    forecasts = []
    for (known, rows), repeated in zip(windows, naive(season), strict=True):
        checkpoint()
        future = data.take(rows)
        try:
            then = _refitted(fit, data.take(_given(known)), relearned)
            said = of_rows(then.predict(future.x, future.error), future)
        except (InputError, NumericalError):
            return None
        curves = said.estimate, *said.interval(level, observed=True), repeated
        origin, scoring = float(times[known - 1]), (future.censored, 2 if said.outcome else 1)
        forecasts.append(PastForecast(origin, times[rows], y[rows], *curves, *scoring))
    shortened, sampled = asked - horizon > time.step / 2, windows[-1][0] > _GIVEN_ROWS
    return Backtest(time, level, tuple(forecasts), horizon, shortened, season, relearned, sampled)


def _windows(times: Array, horizon: float, time: Timeline) -> list[tuple[int, Indices]]:
    """For each forecast, how many of the sorted rows it knows, and those that it is scored on."""
    room = (1 - _PAST) * (time.span + time.step)
    count = int(np.clip(room / horizon + 0.01, _FEWEST, _MOST))
    origins = time.last - horizon - min(horizon, (room - horizon) / (count - 1)) * np.arange(count)
    # Half a step of slack allows for months of different lengths.
    starts = np.unique(times.searchsorted(origins + time.step / 2))
    starts = starts[starts >= _LEAST_ROWS / 2]
    ends = times.searchsorted(times[starts - 1] + horizon + time.step / 2)
    pairs = zip(starts.tolist(), ends.tolist(), strict=True)
    return [(n, n + subsample(end - n, _SCORED_ROWS)) for n, end in pairs if end > n]


def _seasons(fit: Fit, time: Timeline, times: Array, y: Array) -> Sequence[float | None]:
    """The model's periods, and any usual one that the data clearly have and the model may lack."""

    def change(lag: float) -> float:
        lag = max(1, round(lag / time.step)) * time.step
        first = int(times.searchsorted(time.first + lag))
        later = first + subsample(len(y) - first, _SCORED_ROWS)
        changes = y[later] - y[_nearest(times, times[later] - lag)]
        return float(np.abs(changes - np.median(changes)).mean())

    usual = time.calendar if time.dated else [steps * time.step for steps in _USUAL_STEPS]
    clear = [
        period
        for period in usual
        if period < _PAST * time.span
        if change(period) < _CLEAR_SEASON * np.mean([change(s * period) for s in (0.3, 0.5, 0.7)])
    ]
    own = [cycle.period for cycle in cycles_of(fit.model, time.input)]
    return [period for period in (*own, *clear) if period > 1.5 * time.step]


def _repeated(past: Array, times: Array, season: float | None, step: float) -> Indices:
    """For each time, the latest row of the past that lies at the same place in the season."""
    if season is None:
        return np.full(len(times), len(past) - 1)
    back = np.ceil((times - past[-1] - step / 2) / season) + np.c_[: _EARLIER_SEASONS + 1]
    wanted = times - back * season
    rows = _nearest(past, wanted)
    misses = np.maximum(np.abs(past[rows] - wanted), 0.51 * step)
    return np.asarray(rows[misses.argmin(axis=0), np.arange(len(times))])


def _nearest(times: Array, wanted: Array) -> Indices:
    after = times.searchsorted(wanted).clip(1, len(times) - 1)
    return np.asarray(after - (wanted - times[after - 1] < times[after] - wanted))


def _given(known: int) -> Indices:
    older = max(0, known - _GIVEN_ROWS // 2)
    return np.append(subsample(older, _GIVEN_ROWS // 2), np.arange(older, known))


def _affordable(fit: Fit, seasons: float, known: int) -> Relearned:
    """What to learn again, given how many seasons and rows the shortest past has."""
    model, rows = fit.model, len(fit.data)
    if rows > _LEARNED_ROWS or all(value.held for value in model.hyperparameters):
        return "nothing"
    quick = model.training == "series" and "kernel" in model.automatic and not model.thorough
    quick &= fit.modelled.is_gaussian  # Expectation propagation makes each search far slower.
    enough = seasons >= _SEASONS_TO_CHOOSE and known >= _LEAST_ROWS
    return "model" if quick and enough and rows <= _CHOSEN_ROWS else "values"


def _refitted(fit: Fit, past: Data, relearned: Relearned) -> Fit:
    if relearned == "nothing":
        return Fit.of(fit.model, past)
    return learn(fit.model, past, near=None if relearned == "model" else fit.model)
