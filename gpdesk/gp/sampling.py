"""A few rows that stand for many: the same every time, so that a result can be repeated."""

import numpy as np

from gpdesk.gp.arrays import Indices

GOLDEN = (5**0.5 - 1) / 2


def spread_out(count: int, among: int, step: float = GOLDEN) -> Indices:
    """Irrational steps spread evenly, yet fall in with no grid or period. Rows may repeat."""
    return np.asarray(np.arange(count) * step % 1 * among, np.intp)


def random_rows(rows: int, most: int) -> Indices:
    """Sorted, and all of them if there are no more than `most`."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
