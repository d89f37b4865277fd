"""A random choice of rows that is the same every time, so that a result can be repeated."""

import numpy as np

from gpdesk.gp.arrays import Indices


def random_rows(rows: int, most: int) -> Indices:
    """Sorted, and all of them if there are no more than `most`."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
