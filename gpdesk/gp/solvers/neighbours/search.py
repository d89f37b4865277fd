"""Nearest-neighbour search that can be cancelled."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from gpdesk.arrays import Array, Indices
from gpdesk.cancel import checkpoint

Rows = NDArray[np.int32]  # indices of sites, in half the memory of `Indices`

_BRIEF = 150_000  # Work on up to this many rows is too short to need cancelling.
_POLL = 0.05  # seconds
_LEAF = 32

T = TypeVar("T")


class Tree:
    """A k-d tree. SciPy releases the GIL while it builds one, and while it searches."""

    def __init__(self, points: Array) -> None:
        from scipy.spatial import KDTree

        self._tree = cancellably(lambda: KDTree(points, _LEAF, compact_nodes=False), len(points))

    def __len__(self) -> int:
        return int(self._tree.n)

    def nearest(self, points: Array, count: int) -> tuple[Array, Indices]:
        """Distances and rows (..., count), nearest first; fewer if the tree has fewer."""
        distances, rows = self._tree.query(points, np.arange(1, min(count, len(self)) + 1))
        return np.asarray(distances), np.asarray(rows)

    def reach(self, points: Array, count: int) -> Array:
        """The distance within which `count` rows lie, or infinity if the tree has fewer."""
        return np.asarray(self._tree.query(points, [count])[0])[:, 0]


def cancellably(work: Callable[[], T], rows: int) -> T:
    """Run long work in a thread and poll for cancellation, after which its result is dropped."""
    checkpoint()
    if rows <= _BRIEF:
        return work()
    aside = ThreadPoolExecutor(1)
    future = aside.submit(work)
    aside.shutdown(wait=False)
    while not wait([future], _POLL).done:
        checkpoint()
    return future.result()
