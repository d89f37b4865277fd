"""A dense solver's prediction at the very many points of a map, tile by tile.

Within a tile, the covariance with a distant site is smooth, so a polynomial through a few nodes
gives it. Only that with nearby sites is computed at every point. The two together are a small
basis, in which the mean is linear and the variance quadratic. Some points of each tile are also
predicted in full, and a tile that disagrees there is done again with more sites.
"""

from collections.abc import Callable, Sized

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from gpdesk.arrays import Array, Indices
from gpdesk.gp.kernels.field import Field
from gpdesk.gp.kernels.kernel import Kernel, finest_detail
from gpdesk.gp.parallel import side_by_side
from gpdesk.gp.sampling import thinned
from gpdesk.gp.solvers.base import Smoothed

# Below these sizes, the full prediction takes under a second, or no longer than the tiles would.
_LEAST_POINTS, _LEAST_SITES, _LEAST_PAIRS = 30_000, 50, 4_500_000
_NODES = chebpts1(6)  # along each side
_LAGRANGE = np.linalg.inv(chebvander(_NODES, len(_NODES) - 1))
_GRID = np.stack(np.meshgrid(_NODES, _NODES), axis=-1).reshape(-1, 2)
_MARGINS = 1.0, 2.5, 6.0  # Sites within so many half-widths of a tile count as nearby.
_STEP = 1e-3  # of a length: the difference that gives a field's local scale
_PROBES = 4
_TOLERANCE = 0.003  # of the standard deviation, in the mean and in that deviation itself


def suits(kernel: Kernel, sites: Array, x: Array) -> bool:
    """Whether the points are many, and just two inputs of numbers vary among them."""
    few = len(x) < _LEAST_POINTS or len(sites) < _LEAST_SITES or len(x) * len(sites) < _LEAST_PAIRS
    if few or not kernel.terms:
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
        pair = _varying(x)
        axes = _axes(self._kernel, x, pair)
        tiles = _tiles(axes @ x.T[pair])
        means, variance = np.empty((len(x), len(self._columns))), np.empty(len(x))
        true = self._in_full(x[np.concatenate([rows[_probes(rows)] for rows in tiles])])
        checks = np.column_stack([true.means[:, 0], true.variance]).reshape(-1, _PROBES, 2)
        found = side_by_side(
            lambda i: self._tile(x.take(tiles[i], axis=0), pair, axes, checks[i].T),
            range(len(tiles)),
        )
        for rows, own in zip(tiles, found, strict=True):
            means[rows], variance[rows] = own.means, own.variance
        return Smoothed(means, variance)

    def _tile(self, x: Array, pair: list[int], axes: Array, true: Array) -> Smoothed:
        """`true` holds the means and the variances at the tile's probes."""
        probes, sd = _probes(x), np.sqrt(np.maximum(true[1], 0))
        for margin in _MARGINS if len(x) > 4 * len(_GRID) else ():
            found = self._interpolated(x, pair, axes, margin)
            misses = np.array([found.means[probes, 0], found.variance[probes]]) - true
            if (np.abs(misses) <= _TOLERANCE * np.array([sd, 2 * sd**2])).all():
                return found
        return self._in_full(x)

    def _interpolated(self, x: Array, pair: list[int], axes: Array, margin: float) -> Smoothed:
        places = axes @ (x.T[pair] - x[0, pair, None])
        low, high = places.min(axis=1), places.max(axis=1)
        middle, half = (low + high) / 2, np.maximum((high - low) / 2, 1e-100)
        gaps = np.abs((self._sites[:, pair] - x[0, pair]) @ axes.T - middle)
        near = np.hypot(*np.maximum(gaps - half, 0).T) <= margin * half.max()
        nodes = np.repeat(x[:1], len(_GRID), axis=0)
        nodes[:, pair] += (middle + half * _GRID) @ np.linalg.inv(axes).T
        far = self._kernel.matrix(nodes, self._sites) * ~near
        basis = np.vstack([self._units[near], self._whiten(far)])
        within = (places - middle[:, None]) / half[:, None]
        across, up = _LAGRANGE.T @ chebvander(within, len(_NODES) - 1).swapaxes(1, 2)
        polynomials = (up[:, None] * across).reshape(-1, len(x))
        weights = np.vstack([self._kernel.matrix(self._sites[near], x), polynomials])
        explained = np.einsum("ij,ij->j", basis @ basis.T @ weights, weights)
        means = weights.T @ (basis @ self._columns.T)
        return Smoothed(means, self._kernel.variance(x) - explained)


def _probes(tile: Sized) -> Indices:
    return np.linspace(0, len(tile) - 1, _PROBES).astype(np.intp)


def _varying(x: Array) -> list[int]:
    return [j for j, column in enumerate(x.T) if (column != column[0]).any()]


def _axes(kernel: Kernel, x: Array, pair: list[int]) -> Array:
    """The matrix that turns a step in the two inputs into one in the kernel's finest lengths."""
    lengths = np.array([min(kernel.detail_along(j), 100 * np.ptp(x[:, j])) for j in pair])
    finest = min(kernel.factors, key=finest_detail)
    if not (isinstance(finest.family, Field) and {*finest.inputs(2)} == {*pair}):
        return np.diag(1 / lengths)
    moved = np.repeat(x[[len(x) // 2]], 3, axis=0)
    moved[[1, 2], pair] += _STEP * lengths
    here, *there = finest.family.points(moved[:, finest.inputs(2)], finest.numbers)
    rates = (there - here).T / _STEP
    # The second block keeps the matrix invertible at a pole, where longitude makes no difference.
    return np.asarray(np.linalg.qr(np.vstack([rates, _STEP * np.eye(2)]), mode="r") / lengths)


def _tiles(places: Array) -> list[Indices]:
    """Squares among places (2, m). Their number balances the work on nodes and on points."""
    count = places.shape[1] ** 0.5 / 4
    area = 12 * np.sqrt(abs(np.linalg.det(np.cov(thinned(places.T, 2000).T))))  # if evenly filled
    spans = np.ptp(places, axis=1)
    sides = np.clip(np.round(spans / np.sqrt(area / count + 1e-300)), 1, min(count, 255))
    shares = (places - places.min(axis=1, keepdims=True)) / (spans[:, None] + 1e-300)
    i, j = np.minimum(shares * sides[:, None], sides[:, None] - 1).astype(np.uint16)
    tile = j * np.uint16(sides[0]) + i
    tiles = np.split(tile.argsort(kind="stable"), np.cumsum(np.bincount(tile)))
    return [rows for rows in tiles if len(rows)]
