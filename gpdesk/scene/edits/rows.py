"""Ways to choose many rows at once. Each returns them sorted."""

import numpy as np

from gpdesk.arrays import Indices
from gpdesk.gp.sampling import thinned
from gpdesk.scene.view import column_across
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Use


def numbered(measurements: Measurements, first: int, last: int) -> Indices:
    """The rows from `first` to `last` inclusive, counted from 1."""
    return np.arange(max(first, 1) - 1, min(last, len(measurements.table)))


def between(measurements: Measurements, low: float, high: float) -> Indices:
    x = column_across(measurements).coordinates
    return np.flatnonzero((low <= x) & (x <= high))


def last_share(measurements: Measurements, share: float) -> Indices:
    rows = _not_pending(measurements)
    return rows[len(rows) - round(share * len(rows)) :]


def random_share(measurements: Measurements, share: float) -> Indices:
    rows = _not_pending(measurements)
    return thinned(rows, round(share * len(rows)))


def _not_pending(measurements: Measurements) -> Indices:
    return np.flatnonzero(measurements.table.uses.array != Use.PENDING)
