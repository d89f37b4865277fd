"""Turns the user's choices in the Predict tab into the points to predict at."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gpdesk.analysis.blends import Blend
from gpdesk.analysis.spatial.ground import on_earth
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.scene.answers.horizon import Horizon
from gpdesk.scene.answers.places import MAX_POINTS, grid, places_in, spaced
from gpdesk.scene.answers.steps import on_calendar
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import column_across, group_input
from gpdesk.table import wording
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, Table
from gpdesk.text import in_words

_CURVE_POINTS, _FACTOR_POINTS = 101, 5  # a grid's usual points, along one input or each of several
_MAP_POINTS = 41  # along each side of a map
_USUAL_ROWS = 10_000  # the most rows in a grid whose size the user has not chosen


def ways(scene: Scene) -> dict[str, str]:
    """The ways to choose places that suit these data, in the user's words."""
    name = wording.shortened(column_across(scene.measurements).name, 40)
    ahead = "the future" if runs_in_time(scene) else f"beyond the last {name}"
    one_curve = scene.is_series or not scene.several
    return {
        "grid": "on a grid",
        **({"ahead": ahead} if one_curve or scene.grouped else {}),
        **({"gaps": "in the gaps"} if one_curve else {}),
        "typed": "at typed values",
        "rows": "at the table's rows",
        "file": "at a file's rows",
    }


def runs_in_time(scene: Scene) -> bool:
    """Whether the data are a series along dates or counted periods, which invites a forecast."""
    timeline = scene.measurements.timeline if scene.of_opened_data else None
    return timeline is not None and (timeline.dated or timeline.counts)


def asked(scene: Scene) -> Where:
    """The scene's request. With several inputs a grid is huge, so the default is the rows."""
    usual = "ahead" if runs_in_time(scene) else "rows" if scene.several else "grid"
    where = scene.where or Where(usual)
    return where if where.way in ways(scene) else replace(where, way=usual)


def horizon_of(scene: Scene) -> float | None:
    """The last x of the forecast, or None if no forecast is asked for or possible.

    If what was typed cannot be read, this is the end of the default forecast.
    """
    where, measurements = asked(scene), scene.measurements
    for each in (where, Where("ahead")) if where.way == "ahead" else ():
        with suppress(InputError):
            horizon = Horizon.of(measurements)
            if horizon.has_drivers:
                return float(_driven(each, measurements)[-1, horizon.input])
            return _last(each, horizon)
    return None


def is_summed(where: Where, measurements: Measurements) -> bool:
    """Whether it asks for totals or averages, which only the forecast of a series has."""
    return bool(where.summed and where.way == "ahead" and measurements.timeline)


def reaching(scene: Scene, x: float) -> Scene:
    """The scene with a forecast that ends at the step nearest to x."""
    reach = Horizon.of(scene.measurements).text_for(x)
    return replace(scene, where=replace(asked(scene), way="ahead", reach=reach))


def grid_count(where: Where, measurements: Measurements) -> int:
    inputs = len(measurements.inputs)
    if inputs == 1:
        return where.count or _CURVE_POINTS
    if inputs == 2 and measurements.coordinates:
        return where.count or _MAP_POINTS
    return where.count or max(2, min(_FACTOR_POINTS, int(_USUAL_ROWS ** (1 / inputs))))


def example(measurements: Measurements) -> str:
    """How to type places: the names of several inputs in order, or else two values of the one."""
    inputs, rows = measurements.inputs, len(measurements.table)
    if len(inputs) > 1:
        return ", ".join(column.name for column in inputs) + "; …"
    x = inputs[0]
    cells = [wording.cell(x.cells[row], x, 4) for row in ((rows // 2, rows - 1) if rows else ())]
    return f"such as {'; '.join(filter(None, cells)) or '1.5; 2; 10'}"


def places_of(
    where: Where,
    measurements: Measurements,
    logs: tuple[int, ...] = (),
    blends: Sequence[Blend] = (),
) -> Array:
    """The points (m, d) to predict at. `logs` are the inputs on a log scale."""
    inputs = measurements.inputs
    several = len(inputs) > 1 or measurements.levels
    match where.way:
        case "file" if where.file:
            return places_in(where.file, measurements)
        case "file":
            return np.zeros((0, len(inputs)))
        case "rows":
            rows = measurements.places(slice(None))
            return rows[np.isfinite(rows).all(axis=1)]
        case "typed" if several:
            return on_earth(_points(where.typed, inputs), measurements.coordinates)
        case "typed":
            return _values(where.typed, inputs[0])
        case "grid" if several:
            count = grid_count(where, measurements)
            return grid(measurements, count, logs=logs, snap=on_calendar, blends=blends)
        case "grid":
            return _between(where, measurements, bool(logs))
    horizon = Horizon.of(measurements)
    if horizon.has_drivers:
        return _driven(where, measurements)
    steps = horizon.steps(where.step)
    if where.way == "gaps":
        return _for_each_group(steps.in_gaps(), measurements)
    x = steps.ahead(np.arange(1.0, horizon.count(where.reach, where.step) + 1))
    return _for_each_group(horizon.column.as_lived(x), measurements)


def _for_each_group(x: Array, measurements: Measurements) -> Array:
    """Places at these x: once or, if there are groups, for each that has rows."""
    if (j := group_input(measurements)) is None:
        return x[:, None]
    codes = np.unique(measurements.data().x[:, j])
    if len(x) * len(codes) > MAX_POINTS:
        raise InputError(f"That is more than {MAX_POINTS:,} points. Take a longer step.")
    return np.insert(np.tile(x, len(codes))[:, None], j, codes.repeat(len(x)), axis=1)


def shortfall(where: Where, measurements: Measurements, x: Array) -> str:
    """A sentence if the forecast at x stops early, for want of the other inputs' values."""
    if where.way != "ahead" or not where.reach.strip():
        return ""
    if not (horizon := Horizon.of(measurements)).has_drivers:
        return ""
    if x[-1, horizon.input] > _last(replace(where, step=""), horizon) - horizon.steps().step / 2:
        return ""
    return f"The forecast stops early, where the values of {_drivers(measurements)} end."


def _drivers(measurements: Measurements) -> str:
    time = Horizon.of(measurements).input
    return in_words([column.name for j, column in enumerate(measurements.inputs) if j != time])


def _last(where: Where, horizon: Horizon) -> float:
    count = horizon.count(where.reach, where.step)
    return float(horizon.steps(where.step).ahead(np.array([count]))[0])


def _driven(where: Where, measurements: Measurements) -> Array:
    """The rows of a forecast, or of gaps, for which the other inputs are known."""
    horizon, ahead = Horizon.of(measurements), where.way == "ahead"
    rows = _unmeasured(measurements, where.file, ahead)
    times = rows[:, horizon.input]
    if not len(rows):
        raise InputError(
            f"{'A forecast needs future' if ahead else 'Filling gaps needs their'} values of "
            f"{_drivers(measurements)}, but no {'later' if ahead else 'such'} row has them without "
            f"{measurements.y.name}. Add such rows to the table, or choose a file of them."
        )
    if not (ahead and where.reach.strip()):
        return rows
    end = _last(replace(where, step=""), horizon) + horizon.steps().step / 2
    return rows[: max(1, int(times.searchsorted(end)))]


@lru_cache(maxsize=2)
def _unmeasured(measurements: Measurements, file: Table | None, ahead: bool) -> Array:
    """The file's rows after the data, or between them, in order; without one, the table's own."""
    horizon = Horizon.of(measurements)
    if file is None:
        rows = measurements.places(np.flatnonzero(np.isnan(measurements.y.values)))
        rows = rows[np.isfinite(rows).all(axis=1)]
    else:
        rows = places_in(file, measurements)
    times, known = rows[:, horizon.input], horizon.times
    later = times > known[-1]
    rows = rows[later if ahead else ~later & (times > known[0]) & ~np.isin(times, known)]
    if file is not None and not len(rows):
        place = "after the last" if ahead else "in a gap in"
        raise InputError(f"The file has no row {place} {horizon.column.name} of the data.")
    return np.asarray(rows[rows[:, horizon.input].argsort(kind="stable")])


def _between(where: Where, measurements: Measurements, log: bool) -> Array:
    ends = zip((where.first, where.last), grid(measurements, 2)[:, 0], strict=True)
    x = measurements.x
    low, high = (wording.read_position(text, x) if text.strip() else end for text, end in ends)
    count = grid_count(where, measurements)
    if not 0 < count <= MAX_POINTS:
        raise InputError(f"A grid may have from 1 to {MAX_POINTS:,} points.")
    return on_calendar(spaced(low, high, count, x, log=log), x)[:, None]


def _values(text: str, column: Column) -> Array:
    """Parse a typed list. `1,5` is one number, but `1, 5` and `1,5,7` are lists.

    Dates are not split at spaces, since they may contain some.
    """
    marks = r"[;,\t\n]" if column.kind == "date" else r"[;\s]+|,\s"
    words = [word.strip(" ,") for word in re.split(marks, text)]
    words = [part for w in words for part in (w.split(",") if _is_list(w) else [w]) if part]
    return np.array([wording.read_position(word, column) for word in words]).reshape(-1, 1)


def _is_list(word: str) -> bool:
    return word.count(",") > 1 or "." in word


def _points(text: str, inputs: list[Column]) -> Array:
    points = [point.split(",") for point in text.split(";") if point.strip()]
    if any(len(point) != len(inputs) for point in points):
        names = ", ".join(column.name for column in inputs)
        raise InputError(f"Give each point as {names}. Put a semicolon between points.")
    values = [list(map(wording.read_position, point, inputs)) for point in points]
    return np.array(values).reshape(-1, len(inputs))


def horizon_to_check(scene: Scene) -> float | None:
    """How far ahead the user forecasts. It is 0 if there is no series, and None if not yet said."""
    if not (scene.is_series and (time := scene.measurements.timeline)):
        return 0.0
    end = horizon_of(scene)
    return None if end is None else end - time.last
