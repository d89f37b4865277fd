"""Checks a frame's fit, and words the findings with the table's column names and units."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from gpdesk.analysis.checks.categories import Category, subject_offer
from gpdesk.analysis.checks.check import Check, check, runs_along_time
from gpdesk.analysis.description import Quantity
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.horizon import Horizon
from gpdesk.scene.answers.survey import unit_of_distance
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.traces import Trace, Traces
from gpdesk.scene.view import View, padded
from gpdesk.table import studies
from gpdesk.table.assigning import labelled, may_be_input
from gpdesk.table.identifiers import is_identifier
from gpdesk.table.measurements import MAX_INPUTS, Measurements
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
    unused = list(_unused(measurements))
    found = check(
        fit,
        frame.level,
        held_out,
        names,
        lengths,
        unit=unit,
        unused=unused,
        horizon=horizon,
        distance_unit=unit_of_distance(measurements),
    )
    if nested := _nested_input(measurements):
        why = "Each “{}” belongs to one group. As an input, it hides how the groups differ."
        return replace(found, findings=(*found.findings, subject_offer(nested, why)))
    return found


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


def _unused(measurements: Measurements) -> Iterator[Category]:
    """The columns of labels that have no role, and could mark subjects or be added as inputs."""
    roles, table, x = measurements.roles, measurements.table, measurements.x
    one_curve = len(roles.x) == 1 and not (x.levels or measurements.timeline)
    room = len(roles.x) < MAX_INPUTS
    role: Literal["groups", "input"] = "groups" if one_curve else "input"
    for i, column in enumerate(table.columns):
        if i in roles.columns:
            continue
        if roles.subject is None and _marks_subjects(measurements, i):
            yield Category(i, column.name, (), column.values, "subject")
        elif one_curve and studies.is_code(column):
            codes = labelled(column)
            yield Category(i, column.name, codes.levels, codes.values, "groups")
        elif room and column.levels and may_be_input(column) and not is_identifier(column):
            yield Category(i, column.name, column.levels, column.values, role)


def _marks_subjects(measurements: Measurements, index: int) -> bool:
    labels = measurements.table.columns[index].values
    along = (c for c in measurements.inputs if not c.levels and studies.recurs(labels, c.values))
    return studies.may_be_subject(measurements.table, index) and any(along)


def _nested_input(measurements: Measurements) -> Category | None:
    """A category among the inputs that looks like the subjects of another's groups."""
    roles, columns = measurements.roles, measurements.table.columns
    categories = [i for i in roles.x if columns[i].levels and roles.subject is None]
    for i in (i for i in categories if _marks_subjects(measurements, i)):
        if any(studies.is_nested(columns[i], columns[other]) for other in categories):
            return Category(i, columns[i].name, (), columns[i].values, "subject")
    return None
