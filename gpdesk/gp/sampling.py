"""Subsamples and quasi-random points that are the same every time, so results can be repeated."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from gpdesk.arrays import Array, Indices

T = TypeVar("T", bound=np.generic)
GOLDEN = (5**0.5 - 1) / 2
_RUNS, _SMALL = 4, 200  # A sample of 200 places has 4 runs of neighbours.


def subsample(rows: int, most: int) -> Indices:
    """Indices of at most `most` rows, in order: one at random from each of `most` equal strata.

    Every nth row would miss some levels of a grid, and would alias a cycle.
    """
    if rows <= most:
        return np.arange(rows)
    edges = np.linspace(0, rows, most + 1).astype(np.intp)
    return np.random.default_rng(0).integers(edges[:-1], edges[1:], dtype=np.intp)


def thinned(rows: NDArray[T], most: int) -> NDArray[T]:
    """The `subsample` of an array's rows."""
    return rows[subsample(len(rows), most)]


def even_points(count: int, dimensions: int, first: int = 0) -> Array:
    """Even points in the unit cube, from its centre on, by the generalised golden ratio."""
    ratio = 2.0
    for _ in range(40):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    steps = ratio ** -np.arange(1.0, dimensions + 1)
    return np.asarray((0.5 + np.outer(first + np.arange(count), steps)) % 1)


def runs_and_singles(n: int, size: int) -> Indices:
    """About `size` of n places along a series.

    Half are spread out, to show long lengths. The rest are runs of neighbours, to show short
    lengths and the noise. In a long series, some runs take every k-th place, for those in between.
    """
    chosen, runs = np.zeros(n, dtype=bool), round(_RUNS * (size / _SMALL) ** 0.5)
    length = size // 2 // runs
    strides = np.resize(np.geomspace(1, max(1, n / (10 * size)), _RUNS).astype(int), runs)
    first = ((np.arange(runs) + 0.5) * (n - length * strides) / runs).astype(int)
    chosen[first[:, None] + np.outer(strides, np.arange(length))] = True
    chosen[subsample(n, size - int(chosen.sum()))] = True
    return np.flatnonzero(chosen)
