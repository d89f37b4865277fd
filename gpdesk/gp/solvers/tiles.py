"""A dense solver's prediction at the very many points of a map, tile by tile.

Within a tile, the covariance with a distant site is smooth, so a polynomial through a few nodes
gives it. Only that with nearby sites is computed at every point. The two together are a small
basis, in which the mean is linear and the variance quadratic. Some points of each tile are also
predicted in full, and a tile that disagrees there is done again with more sites.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from gpdesk.arrays import Array, Indices
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.parallel import side_by_side
from gpdesk.gp.solvers.base import Smoothed

_LEAST_POINTS, _LEAST_SITES = 30_000, 150  # With fewer, the full prediction takes under a second.
_NODES = chebpts1(6)  # along each side
_LAGRANGE = np.linalg.inv(chebvander(_NODES, len(_NODES) - 1))
_MARGINS = 2.0, 4.0  # Sites within so many half-widths of a tile's middle count as nearby.
_PROBES = 4
_TOLERANCE = 0.003  # of the standard deviation, in the mean and in that deviation itself


def suits(kernel: Kernel, sites: Array, x: Array) -> bool:
    """Whether the points are many, and just two inputs of numbers vary among them."""
    if len(x) < _LEAST_POINTS or len(sites) < _LEAST_SITES:
        return False
    pair = _varying(x)
    return len(pair) == 2 and not (kernel.levels and any(kernel.levels[j] for j in pair))


class Tiles:
    def __init__(
        self,
        kernel: Kernel,
        sites: Array,
        whiten: Callable[[Array], Array],
        columns: Array,
        in_full: Callable[[Array], Smoothed],
    ) -> None:
        """`whiten` applies L^-1 to rows, and `columns` (k, n) are the observed ones, whitened."""
        self._kernel, self._sites, self._whiten = kernel, sites, whiten
        self._columns, self._in_full = columns, in_full
        self._units = whiten(np.eye(len(sites)))

    def predict(self, x: Array) -> Smoothed:
        pair, means, variance = (
            _varying(x),
            np.empty((len(x), len(self._columns))),
            np.empty(len(x)),
        )
        tiles = _tiles(self._kernel, x, pair)
        found = side_by_side(partial(self._tile, x, pair), tiles)
        for rows, own in zip(tiles, found, strict=True):
            means[rows], variance[rows] = own.means, own.variance
        return Smoothed(means, variance)

    def _tile(self, every: Array, pair: list[int], rows: Indices) -> Smoothed:
        x = every[rows]
        probes = np.linspace(0, len(x) - 1, _PROBES).astype(np.intp)
        true = self._in_full(x[probes])
        sd = np.sqrt(np.maximum(true.variance, 0))
        for margin in _MARGINS if len(x) > 4 * len(_NODES) ** 2 else ():
            found = self._interpolated(x, pair, margin)
            misses = found.means[probes, 0] - true.means[:, 0], found.variance[probes] - sd**2
            if (np.abs(misses) <= _TOLERANCE * np.array([sd, 2 * sd**2])).all():
                return found
        return self._in_full(x)

    def _interpolated(self, x: Array, pair: list[int], margin: float) -> Smoothed:
        places = x.T[pair]
        low, high = places.min(axis=1), places.max(axis=1)
        middle, half = (low + high) / 2, np.maximum((high - low) / 2, 1e-100)
        near = (np.abs(self._sites[:, pair] - middle) <= margin * half).all(axis=1)
        nodes = np.repeat(x[:1], len(_NODES) ** 2, axis=0)
        nodes[:, pair] = middle + half * np.stack(np.meshgrid(_NODES, _NODES), -1).reshape(-1, 2)
        far = self._kernel.matrix(nodes, self._sites) * ~near
        basis = np.vstack([self._units[near], self._whiten(far)])
        within = (places - middle[:, None]) / half[:, None]
        across, up = _LAGRANGE.T @ chebvander(within, len(_NODES) - 1).swapaxes(1, 2)
        polynomials = (up[:, None] * across).reshape(-1, len(x))
        weights = np.vstack([self._kernel.matrix(self._sites[near], x), polynomials])
        explained = np.einsum("ij,ij->j", basis @ basis.T @ weights, weights)
        means = weights.T @ (basis @ self._columns.T)
        return Smoothed(means, self._kernel.variance(x) - explained)


def _varying(x: Array) -> list[int]:
    return [j for j, column in enumerate(x.T) if (column != column[0]).any()]


def _tiles(kernel: Kernel, x: Array, pair: list[int]) -> list[Indices]:
    """About square in the kernel's lengths. Their number balances the work on nodes and points."""
    columns, count = x.T[pair], len(x) ** 0.5 / 4
    spans = np.ptp(columns, axis=1)
    wide, high = spans / np.minimum([kernel.detail_along(j) for j in pair], 100 * spans)
    across = int(np.clip(np.sqrt(count * wide / high), 1, count))
    sides = np.array([[across], [int(count / across)]])
    shares = (columns - columns.min(axis=1, keepdims=True)) / spans[:, None]
    i, j = np.minimum(shares * sides, sides - 1).astype(np.uint16)
    tile = j * np.uint16(across) + i
    tiles = np.split(tile.argsort(kind="stable"), np.cumsum(np.bincount(tile)))
    return [rows for rows in tiles if len(rows)]
