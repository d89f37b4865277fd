"""Checks a frame's fit, and words the findings with the table's column names and units."""

from functools import partial

import numpy as np

from gpdesk.analysis.checks.categories import Category
from gpdesk.analysis.checks.check import Check, check, runs_along_time
from gpdesk.analysis.description import Quantity
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.horizon import Horizon
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.traces import Trace, Traces
from gpdesk.scene.view import View, padded
from gpdesk.table.identifiers import is_identifier
from gpdesk.table.measurements import MAX_INPUTS, Measurements
from gpdesk.table.roles import may_be_input
from gpdesk.table.table import Use


def checked(frame: Frame, fit: Fit, horizon: float | None = None) -> Check:
    """With no `horizon`, data that run along time are tested over the usual one."""
    measurements = frame.recipe.measurements
    time = measurements.timeline
    along = Quantity.of(measurements.inputs[time.input if time else 0])
    if time and horizon is None and (along.time_unit or runs_along_time(time, fit)):
        usual = Horizon.of(measurements)
        horizon = usual.length(usual.default) if usual.default else time.span / 10
    names = [column.name for column in measurements.inputs]
    lengths = partial(along.distance, log=bool(fit.model.log_inputs))
    held_out, unit = measurements.data(Use.HELD_OUT), measurements.y.unit
    unused = _unused(measurements)
    return check(
        fit, frame.level, held_out, names, lengths, unit=unit, unused=unused, horizon=horizon
    )


def past_forecasts(found: Check, frame: Frame) -> Traces | None:
    """The backtest's forecasts over what happened."""
    if (test := found.backtest) is None:
        return None
    each = tuple(
        Trace("", f.times, f.y, f.times, f.median, f.low, f.high, f.repeated, f.origin)
        for f in test.forecasts
    )
    heights = np.concatenate([v for f in test.forecasts for v in (f.y, f.median, f.repeated)])
    edges = np.concatenate([v for f in test.forecasts for v in (f.low, f.high)])
    # A band that is far wider than the data would flatten them, so it may leave the picture.
    heights = np.append(heights, edges.clip(*padded(heights, 0.5)))
    times = np.array([test.forecasts[0].origin, test.forecasts[-1].times[-1]])
    view, columns = View(*padded(times, 0.015), *padded(heights, 0.06)), frame.recipe.measurements
    return Traces(columns.inputs[test.time.input], columns.y, view, each, found.naive)


def _unused(measurements: Measurements) -> list[Category]:
    """The category columns that have no role, are not IDs, and could be added as inputs."""
    roles = measurements.roles
    return [
        Category(i, column.name, column.levels, column.values)
        for i, column in enumerate(measurements.table.columns)
        if column.kind == "category" and i not in roles.columns and may_be_input(column)
        if len(roles.x) < MAX_INPUTS and not is_identifier(column)
    ]
