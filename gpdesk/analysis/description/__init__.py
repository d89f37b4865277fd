"""A fit in a few plain sentences: its shape, its scales, any groups and subjects, and its scatter.

A statement is made only if most of the mixture's weight supports it. Its numbers come from the
leading model, or else from the heaviest that agrees. The ranges in brackets are 95% intervals.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gpdesk.analysis.description.outcome import OutcomeAccount
from gpdesk.analysis.description.quantity import Quantity
from gpdesk.analysis.description.scatter import ScatterAccount
from gpdesk.analysis.description.series import SeriesAccount
from gpdesk.analysis.description.study import StudyAccount
from gpdesk.analysis.parts.structure import time_input
from gpdesk.gp.fit import Fit
from gpdesk.table.measurements import Measurements
from gpdesk.text import named

__all__ = ["Quantity", "describe", "describe_columns"]


def describe(fit: Fit, y: Quantity | None = None, inputs: Sequence[Quantity] = ()) -> str:
    """What the model says of the data. For a window's columns, pass `Quantity.of(column)`."""
    names = named([each.name for each in inputs], fit.data.dimensions)
    inputs = [*inputs, *map(Quantity, names[len(inputs) :])]
    y = y or Quantity("y")
    kind, outcome = OutcomeAccount(fit, y, inputs), fit.model.likelihood.outcome
    if outcome == "number":
        return " ".join(filter(None, [*_of_curve(fit, y, inputs), *kind.limits()]))
    chance = Quantity(f"the chance of “{y.labels[1]}”" if y.labels else "the chance")
    curve = chance if outcome == "binary" else Quantity("the rate", y.unit)
    first, *rest = filter(None, _of_curve(fit, curve, inputs))
    extent = kind.extent() if first.startswith(curve.name) and np.ptp(fit.data.y) else ""
    return " ".join(filter(None, [kind.counted(), first[0].upper() + first[1:], extent, *rest]))


def _of_curve(fit: Fit, y: Quantity, inputs: Sequence[Quantity]) -> Iterable[str]:
    if time_input(fit.model) is not None and len(fit.data) > 1 and np.ptp(fit.data.y):
        return SeriesAccount(fit, y, inputs).sentences()
    shape, scatter = StudyAccount(fit, y, inputs), ScatterAccount(fit, y, inputs)
    return shape.shape(), *shape.scales(), *shape.sentences(), scatter.scatter()


def describe_columns(fit: Fit, measurements: Measurements) -> str:
    y = Quantity.of(measurements.table.columns[measurements.roles.y])
    inputs = list(map(Quantity.of, measurements.inputs))
    return describe(fit, replace(y, labels=measurements.labels), inputs)
