"""Pareto fronts of utilities (n, k), of which higher is better."""

import numpy as np

from gpdesk.arrays import Array, Indices


def front(utilities: Array) -> Indices:
    """The rows that no other beats on every goal, the best on the first goal first.

    Of equal rows, only the first is kept.
    """
    order = np.lexsort((np.arange(len(utilities)), *-utilities.T[::-1]))
    kept = []
    while len(order):
        kept.append(order[0])
        order = order[(utilities[order] > utilities[order[0]]).any(axis=1)]
    return np.array(kept, np.intp)


def times_beaten(utilities: Array, rivals: Array) -> Indices:
    """For each row, the number of rivals that are as good on every goal and better on one."""
    gaps = rivals - utilities[..., None, :]
    return np.asarray(((gaps >= 0).all(axis=-1) & (gaps > 0).any(axis=-1)).sum(axis=-1))


def open_boxes(ranks: Indices, top: int) -> tuple[Indices, Indices]:
    """The corners (boxes, k) of disjoint boxes that fill what a `front` leaves unbeaten.

    Coordinates are ranks from 0 to `top`. Each point cuts its corner out of the boxes that it
    reaches, and what is left of such a box is one slab for each goal.
    """
    k = ranks.shape[1]
    low, high = np.zeros((1, k), np.intp), np.full((1, k), top)
    own, earlier = np.eye(k, dtype=bool)[:, None], np.tri(k, k, -1, bool)[:, None]
    for point in ranks:
        cut = (low < point).all(axis=1)
        lows = np.where(own, point, low[cut]).reshape(-1, k)
        highs = np.where(earlier, np.minimum(high[cut], point), high[cut]).reshape(-1, k)
        real = (lows < highs).all(axis=1)
        low, high = np.vstack([low[~cut], lows[real]]), np.vstack([high[~cut], highs[real]])
    return low, high
