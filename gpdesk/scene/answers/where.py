"""Turns the user's choices in the Predict tab into the points to predict at."""

import re
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.scene.answers.forecast import MAX_POINTS, grid, places_in, spaced
from gpdesk.scene.answers.steps import Steps, on_calendar
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column

_CURVE_POINTS, _FACTOR_POINTS = 101, 5  # a grid's usual points, along one input or each of several
_USUAL_ROWS = 10_000  # the most rows in a grid whose size the user has not chosen


def ways(scene: Scene) -> dict[str, str]:
    """The ways to choose places that suit these data, in the user's words."""
    name = wording.shortened(scene.measurements.x.name, 40)
    series = {"ahead": f"beyond the last {name}", "gaps": "in the gaps"}
    return {
        "grid": "on a grid",
        **({} if scene.several else series),
        "typed": "at typed values",
        "rows": "at the table's rows",
        "file": "at a file's rows",
    }


def asked(scene: Scene) -> Where:
    """The scene's request. With several inputs a grid is huge, so the default is the rows."""
    usual = "rows" if scene.several else "grid"
    where = scene.where or Where(usual)
    return where if where.way in ways(scene) else replace(where, way=usual)


def grid_count(where: Where, measurements: Measurements) -> int:
    inputs = len(measurements.inputs)
    if inputs == 1:
        return where.count or _CURVE_POINTS
    return where.count or max(2, min(_FACTOR_POINTS, int(_USUAL_ROWS ** (1 / inputs))))


def example(measurements: Measurements) -> str:
    """How to type places: the names of several inputs in order, or else two values of the one."""
    inputs, rows = measurements.inputs, len(measurements.table)
    if len(inputs) > 1:
        return ", ".join(column.name for column in inputs) + "; …"
    x = inputs[0]
    cells = [wording.cell(x.cells[row], x, 4) for row in ((rows // 2, rows - 1) if rows else ())]
    return f"such as {'; '.join(filter(None, cells)) or '1.5; 2; 10'}"


def places_of(where: Where, measurements: Measurements, logs: tuple[int, ...] = ()) -> Array:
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
        case "typed":
            return _points(where.typed, inputs) if several else _values(where.typed, inputs[0])
        case "grid" if several:
            return grid(measurements, grid_count(where, measurements), logs=logs, snap=on_calendar)
        case "grid":
            return _between(where, measurements, bool(logs))
    if several:
        raise InputError("A forecast, or filling gaps, needs one input of numbers or dates.")
    sites, x = measurements.data().sites.x[:, 0], measurements.x
    if len(sites) < 2:
        raise InputError(f"A forecast, or filling gaps, needs two different values of {x.name}.")
    steps = Steps.of(sites, _length(where.step, x), dates=x.kind == "date")
    if where.way == "gaps":
        return steps.in_gaps()[:, None]
    return steps.beyond(_length(where.reach, x) or np.ptp(sites) / 10)[:, None]


def _between(where: Where, measurements: Measurements, log: bool) -> Array:
    ends = zip((where.first, where.last), grid(measurements, 2)[:, 0], strict=True)
    x = measurements.x
    low, high = (wording.read_position(text, x) if text.strip() else end for text, end in ends)
    count = grid_count(where, measurements)
    if not 0 < count <= MAX_POINTS:
        raise InputError(f"A grid may have from 1 to {MAX_POINTS:,} points.")
    return on_calendar(spaced(low, high, count, x, log=log), x)[:, None]


def _length(text: str, x: Column) -> float | None:
    if not text.strip():
        return None
    if (length := wording.read_length(text, x)) <= 0:
        raise InputError(f"“{text.strip()}” must be above 0.")
    return length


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
