"""Checks a frame's fit, and words the findings with the table's column names and units."""

from functools import partial

from gpdesk.analysis.checks.categories import Category
from gpdesk.analysis.checks.check import Check, check
from gpdesk.analysis.description import Quantity
from gpdesk.gp.fit import Fit
from gpdesk.scene.frames.frame import Frame
from gpdesk.table.identifiers import is_identifier
from gpdesk.table.measurements import MAX_INPUTS, Measurements
from gpdesk.table.roles import may_be_input
from gpdesk.table.table import Use


def checked(frame: Frame, fit: Fit) -> Check:
    measurements = frame.subject.measurements
    names = [column.name for column in measurements.inputs]
    lengths = partial(Quantity.of(measurements.x).distance, log=bool(fit.model.log_inputs))
    held_out, unit = measurements.data(Use.HELD_OUT), measurements.y.unit
    return check(
        fit, frame.level, held_out, names, lengths, unit=unit, unused=_unused(measurements)
    )


def _unused(measurements: Measurements) -> list[Category]:
    """The category columns that have no role, are not IDs, and could be added as inputs."""
    roles = measurements.roles
    return [
        Category(i, column.name, column.levels, column.values)
        for i, column in enumerate(measurements.table.columns)
        if column.kind == "category" and i not in roles.columns and may_be_input(column)
        if len(roles.x) < MAX_INPUTS and not is_identifier(column)
    ]
