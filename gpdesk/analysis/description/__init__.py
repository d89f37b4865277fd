"""A fit in a few plain sentences: its shape, its scales, any groups and subjects, and its scatter.

A statement is made only if most of the mixture's weight supports it. Its numbers come from the
leading model, or else from the heaviest that agrees. The ranges in brackets are 95% intervals.
"""

from collections.abc import Sequence

import numpy as np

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
    if time_input(fit.model) is not None and len(fit.data) > 1 and np.ptp(fit.data.y):
        return " ".join(SeriesAccount(fit, y, inputs).sentences())
    shape, scatter = StudyAccount(fit, y, inputs), ScatterAccount(fit, y, inputs)
    said = shape.shape(), *shape.scales(), *shape.sentences(), scatter.scatter()
    return " ".join(filter(None, said))


def describe_columns(fit: Fit, measurements: Measurements) -> str:
    return describe(fit, Quantity.of(measurements.y), list(map(Quantity.of, measurements.inputs)))
