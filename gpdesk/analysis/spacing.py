"""A few rows that stand for many."""

import numpy as np

from gpdesk.gp.arrays import Indices

GOLDEN = (5**0.5 - 1) / 2


def spread_out(count: int, among: int, step: float = GOLDEN) -> Indices:
    """Irrational steps spread evenly, yet fall in with no grid or period. Rows may repeat."""
    return np.asarray(np.arange(count) * step % 1 * among, np.intp)
