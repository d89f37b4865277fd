"""Ways to choose many rows at once. Each returns them sorted."""

import numpy as np

from gpdesk.gp.arrays import Indices
from gpdesk.gp.sampling import random_rows
from gpdesk.scene.measurements import Measurements


def numbered(measurements: Measurements, first: int, last: int) -> Indices:
    """Counted from 1, both ends included."""
    return np.arange(max(first, 1) - 1, min(last, len(measurements.table)))


def between(measurements: Measurements, low: float, high: float) -> Indices:
    x = measurements.x.coordinates
    return np.flatnonzero((low <= x) & (x <= high))


def last_share(measurements: Measurements, share: float) -> Indices:
    n = len(measurements.table)
    return np.arange(n - round(share * n), n)


def some(rows: Indices, most: int) -> Indices:
    """To draw. Every nth row of a factorial design would show only some of its levels."""
    return rows[random_rows(len(rows), most)]


def random_share(measurements: Measurements, share: float) -> Indices:
    n = len(measurements.table)
    return random_rows(n, round(share * n))
