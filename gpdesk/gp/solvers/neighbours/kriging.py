"""Prediction at each new point from its own neighbourhood of pools.

A neighbourhood is gathered from several views: the nearest pools, the nearest in ever thinner
samples of the pools (for long lengths and trends), and the nearest by each term's own distance (for
a cycle, pools in the same phase). Pools near the edge of a view are given extra noise, so that none
enters or leaves abruptly, and the mean and the band are continuous.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain
from operator import and_

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.cancel import checkpoint
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.parallel import side_by_side
from gpdesk.gp.solvers.base import Smoothed
from gpdesk.gp.solvers.neighbours import ordering
from gpdesk.gp.solvers.neighbours.factors import IGNORED, factorise, solve_each, with_least_floor
from gpdesk.gp.solvers.neighbours.pooling import Pools
from gpdesk.gp.solvers.neighbours.search import Tree, cancellably

NEAREST = 112  # pools in the main view

_PER_TERM = 48
_PER_SAMPLE = 16  # pools from each thinned sample, and also the factor by which each is thinned
_UNFADED = 0.6  # the share of a view that counts in full
_BATCH = 300_000  # covariances at a time
_SEARCHES = 512  # new points at a time
# From this many new points on, close ones share a neighbourhood, which is this many times larger.
# They must lie within this share of its radius.
_MANY, _WIDER, _INSIDE = 5000, 2, 0.55
_GROUPS = 128, 64, 32, 16, 8  # their sizes
_SHARED = 32  # groups at a time
_HORIZON = 1e100  # in lengths: squared distances must stay finite


@dataclass(frozen=True)
class _View:
    """One way of measuring which pools are near a new point."""

    place: Callable[[Array], Array]  # from x to where distances are measured
    tree: Tree
    stride: int  # the tree holds one pool in this many
    count: int

    @classmethod
    def of(cls, x: Array, place: Callable[[Array], Array], count: int, stride: int = 1) -> "_View":
        return cls(place, Tree(cancellably(lambda: place(x[::stride]), len(x))), stride, count)

    def around(self, x: Array) -> tuple[Indices, Array]:
        """For groups x (m, size, d): the nearest pools, and how much each counts, from 1 to 0."""
        count = self.count * (_WIDER if x.shape[1] > 1 else 1)
        distances, pools = self.tree.nearest(self._placed(x).mean(axis=1), count)
        if len(self.tree) <= count:
            return pools * self.stride, np.ones(pools.shape)
        inner, edge = distances[:, int(_UNFADED * count), None], distances[:, -1:]
        outer = distances > inner
        depth = np.divide(edge - distances, edge - inner, out=np.ones(pools.shape), where=outer)
        return pools * self.stride, depth**2 * (3 - 2 * depth)

    def holds(self, x: Array) -> Mask:
        """Whether each group lies well inside the neighbourhood of its middle."""
        points = self._placed(x)
        middle = points.mean(axis=1)
        radius = np.linalg.norm(points - middle[:, None], axis=2).max(axis=1)
        return np.asarray(radius <= _INSIDE * self.tree.reach(middle, _WIDER * self.count))

    def _placed(self, x: Array) -> Array:
        points = self.place(x.reshape(-1, x.shape[2])).clip(-_HORIZON, _HORIZON)
        return points.reshape(*x.shape[:2], points.shape[1])


class Kriging:
    def __init__(
        self, kernel: Kernel, pools: Pools, span: Array, size: float, nearest: int = NEAREST
    ) -> None:
        """`size` is the largest prior variance."""
        self._kernel, self.pools, self._size = kernel, pools, size
        x, rates = pools.x, ordering.rates(kernel.terms, span)
        scaled = partial(ordering.points, kernel, x[0], rates)
        self._views, stride = [_View.of(x, scaled, nearest)], 1
        while len(self._views[-1].tree) > self._views[-1].count:
            stride *= _PER_SAMPLE
            self._views.append(_View.of(x, scaled, _PER_SAMPLE, stride))
        for term in kernel.terms:
            roles = {h.parameter.role for h in term.hyperparameters}
            if "period" in roles:
                self._views.append(_View.of(x, partial(_phases, x[0], term), _PER_TERM))
            elif "length" in roles and not _alike(own_rates := ordering.rates([term], span), rates):
                own = partial(ordering.points, kernel, x[0], own_rates)
                self._views.append(_View.of(x, own, _PER_TERM))

    def predict(self, means: Array, x: Array, along: int | None = None) -> Smoothed:
        """Predict at x, given each pool's mean of some columns."""
        found, variance = np.empty((len(x), means.shape[1])), np.empty(len(x))
        solve = partial(self._groups, means, x, along)
        for rows, own in chain.from_iterable(side_by_side(solve, self._pieces(x))):
            found[rows], variance[rows] = own.means, own.variance
        return Smoothed(found, variance)

    def _pieces(self, x: Array) -> list[Indices]:
        """Arrays (groups, size) of rows of x. Many x are grouped where they lie close together."""
        rest, pieces = np.arange(len(x)), []
        if len(x) >= _MANY:
            order = ordering.curve(self._views[0].place(x)).astype(np.intp)
            alone = np.ones(len(x), bool)
            for size in _GROUPS:
                groups = order[: len(x) // size * size].reshape(-1, size)
                groups = groups[alone[groups[:, 0]]]
                near = (view.holds(x[groups]) for view in self._views if view.stride == 1)
                groups = groups[reduce(and_, near)]
                alone[groups] = False
                pieces += [groups[i : i + _SHARED] for i in range(0, len(groups), _SHARED)]
            rest = rest[alone]
        return pieces + [rest[i : i + _SEARCHES, None] for i in range(0, len(rest), _SEARCHES)]

    def _groups(
        self, means: Array, x: Array, along: int | None, groups: Indices
    ) -> list[tuple[Indices, Smoothed]]:
        """Neighbourhoods of one size are solved together, without their absent pools."""
        pools, presence = self._neighbourhoods(x[groups])
        sizes, found = np.count_nonzero(presence, axis=1), []
        order, step = np.argsort(sizes), 1 + _BATCH // pools.shape[1] ** 2
        for some in (order[first : first + step] for first in range(0, len(order), step)):
            checkpoint()
            rows, live = groups[some], (some, slice(sizes[some[-1]]))
            solve = partial(self._solve, means, x[rows], along, pools[live], presence[live])
            found.append((rows, with_least_floor(solve)))
        return found

    def _neighbourhoods(self, x: Array) -> tuple[Indices, Array]:
        """Each group's pools and weights, zeros last. A repeated pool keeps its largest weight."""
        seen = [view.around(x) for view in self._views]
        pools, presence = np.hstack([p for p, _ in seen]), np.hstack([p for _, p in seen])
        rows = np.arange(len(x))[:, None]
        order = rows, np.argsort(2 * pools - presence)
        pools, presence = pools[order], presence[order]
        presence[np.diff(pools, prepend=-1) == 0] = 0
        order = rows, np.argsort(presence == 0, kind="stable")
        return pools[order], presence[order]

    def _solve(
        self,
        means: Array,
        x: Array,
        along: int | None,
        pools: Indices,
        presence: Array,
        floor: float,
    ) -> Smoothed:
        """k(x, X) C^-1 means, and the variance that is left."""
        sites = self.pools.x[pools]
        noise = np.maximum(self.pools.variance[pools], floor * self._size)
        noise /= np.maximum(presence, 1 / IGNORED)
        cross = self._kernel.cross(Pairs.across(x, sites), along)
        factors, whitened = factorise(self._kernel, sites, noise, cross)
        left = self._kernel.variance(x, along) - (whitened**2).sum(axis=2)
        if x.shape[1] > means.shape[1]:
            return Smoothed(whitened @ solve_each(factors, means[pools].mT).mT, left)
        return Smoothed(solve_each(factors, whitened, transposed=True) @ means[pools], left)


def _alike(rates: Array, others: Array) -> bool:
    """Whether they differ only by a common factor, and so find the same neighbours."""
    return np.allclose(rates / rates.max(), others / others.max(), rtol=0.01, atol=0)


def _phases(origin: Array, term: Term, x: Array) -> Array:
    """Coordinates in which each cycle of the term is a circle, and each length is one unit."""
    axes: list[Array] = []
    for factor in term.factors:
        for value in factor.hyperparameters:
            j, role = value.input or 0, value.parameter.role
            if role in ("length", "period"):
                along = (x[:, j] - origin[j]) / value.number
                circle = (
                    wave(2 * np.pi * along) / factor.shape_along(j) for wave in (np.cos, np.sin)
                )
                axes += [along] if role == "length" else circle
    return np.column_stack(axes)
