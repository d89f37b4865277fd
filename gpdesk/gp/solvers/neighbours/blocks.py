"""Which sites are conditioned on which.

The order runs from coarse to fine: every 4^k-th site along the curve comes before the rest of
every 4^(k-1)-th. Early sites are far apart, and so carry the long lengths. The sites of one level
that share a cell form a block. They share their neighbours too, and one factorisation serves all.
"""

import weakref
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.cancel import checkpoint
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.solvers.neighbours import ordering
from gpdesk.gp.solvers.neighbours.search import Rows, Tree, cancellably

EMPTY = -1  # a slot without a site

_THINNING = 4
_SURPLUS = 3  # Candidates fetched per neighbour, since those later in the order cannot be used.
_SEARCHES = 1500  # Sites searched at a time; fewer beyond five inputs, where a k-d tree is slow.
_KEPT = 3  # Conditioning sets kept for one x, as the optimiser may alternate between two.


@dataclass(frozen=True)
class Layout:
    """How many neighbours and own sites a block has."""

    neighbours: int
    own: int  # the sites of a cell that are in no coarser level

    @classmethod
    def of(cls, dimensions: int) -> "Layout":
        """With more inputs a site needs more neighbours, and has fewer in common with others."""
        return cls(40 if dimensions == 1 else 72, 24 if dimensions <= 2 else 12)

    @property
    def slots(self) -> int:
        return self.neighbours + self.own


@dataclass(frozen=True, eq=False)
class ConditioningSets:
    """The blocks of sites, each with the earlier sites that it is conditioned on."""

    curve: Rows  # (n,)
    slots: Rows  # (blocks, slots), from coarse to fine: the neighbours, then the own sites
    layout: Layout
    span: Array  # (d,), of the inputs


@dataclass(frozen=True)
class _Cache:
    span: Array
    blocks: dict[Hashable, ConditioningSets] = field(default_factory=dict)  # oldest first


_caches: dict[int, _Cache] = {}  # keyed by id(x); an entry is removed when its x is freed


def blocks_for(kernel: Kernel, x: Array, layout: Layout | None = None) -> ConditioningSets:
    """The conditioning sets for these sites. They are cached, which never changes the result."""
    if id(x) not in _caches:
        span = cancellably(lambda: np.array([np.ptp(column) for column in x.T]), len(x))
        _caches[id(x)] = _Cache(np.where(span > 0, span, 1.0))
        weakref.finalize(x, _caches.pop, id(x), None)
    cache = _caches[id(x)]
    rates = ordering.coarse_rates(kernel.terms, cache.span)
    layout = layout or Layout.of(x.shape[1])
    key = layout, rates.tobytes(), any(getattr(f.family, "globe", False) for f in kernel.factors)
    blocks = cache.blocks.pop(key, None) or _blocks(kernel, x, rates, cache.span, layout)
    cache.blocks[key] = blocks
    for stale in list(cache.blocks)[:-_KEPT]:
        cache.blocks.pop(stale, None)
    return blocks


def _blocks(
    kernel: Kernel, x: Array, rates: Array, span: Array, layout: Layout
) -> ConditioningSets:
    n, dimensions = x.shape
    points = cancellably(lambda: ordering.points(kernel, x[0], rates, x), n)
    curve = np.arange(n, dtype=np.int32)
    if dimensions > 1:  # one input is sorted already
        curve = ordering.curve(points)
        points = cancellably(lambda: points[curve], n)
    levels, stride = [], 1
    while stride < n:
        levels += _level(points[::stride], curve[::stride], layout)
        stride *= _THINNING
    root = np.full((1, layout.slots), EMPTY, dtype=np.int32)
    root[0, -1] = curve[0]
    neighbours = cancellably(lambda: np.concatenate([root, *levels[::-1]]), n)
    return ConditioningSets(curve, neighbours, layout, span)


def _level(points: Array, rows: Rows, layout: Layout) -> list[Rows]:
    """The blocks of those points that no coarser level has, in batches.

    A block takes the earlier points that are nearest to any of its sites, and fills up with
    those nearest to its centre.
    """
    n, dimensions = points.shape
    tree, cell = Tree(points), layout.own * _THINNING // (_THINNING - 1)
    offsets = np.flatnonzero(np.arange(cell) % _THINNING)
    starts, batches = np.arange(0, n - 1, cell)[:, None], []
    step = 1 + _SEARCHES // (layout.own * max(1, dimensions // 3) ** 2)
    for i in range(0, len(starts), step):
        checkpoint()
        start = starts[i : i + step]
        sites = start + offsets
        places = points[np.minimum(sites, n - 1)]
        _, close = tree.nearest(places, min(2 + 2 * dimensions, 12))
        _, around = tree.nearest(places.mean(axis=1), _SURPLUS * layout.neighbours)
        found = np.hstack([close.swapaxes(1, 2).reshape(len(start), -1), around])
        found[(found >= start) & (found % _THINNING > 0)] = EMPTY
        own = np.where(sites < n, sites, EMPTY)
        slots = np.hstack([_first_distinct(found, layout.neighbours), own])
        batches.append(np.where(slots == EMPTY, np.int32(EMPTY), rows[slots]))
    return batches


def _first_distinct(found: Indices, count: int) -> Indices:
    """The first `count` distinct sites in each row, padded with empty slots."""
    found = np.pad(found, ((0, 0), (0, count)), constant_values=EMPTY)
    last = found.shape[1] - 1
    sites, places = np.divmod(np.sort(found * (last + 1) + np.arange(last + 1)), last + 1)
    places[(sites == EMPTY) | (np.diff(sites, prepend=EMPTY) == 0)] = last
    return np.take_along_axis(found, np.sort(places)[:, :count], axis=1)
