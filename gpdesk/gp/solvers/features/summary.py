"""What is worked out once for a set of observations, and kept for as long as they live."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from weakref import WeakKeyDictionary

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from gpdesk.arrays import Array, Mask
from gpdesk.gp.solvers.base import Observations
from gpdesk.gp.solvers.features import nufft
from gpdesk.gp.solvers.features.basis import strips
from gpdesk.gp.solvers.features.harmonics import Harmonics
from gpdesk.gp.solvers.features.nufft import Complex

Bounds = tuple[tuple[float, float], ...]  # of each input

RUNS = 1024, 512, 256, 128, 64  # numbers of neighbouring rows that may be condensed together
NODES = 24
_TURN = 8.0  # radians across a run that its nodes interpolate to rounding: J_24(4) is 2e-17
_BINS = 1024


@dataclass(frozen=True)
class Sums:
    """Fourier sums over the rows, for a noise `unit` of 1."""

    weights: Complex  # of 1 / variance
    columns: Complex  # of columns / variance


@dataclass(frozen=True)
class Condensed:
    """Each run of rows, reduced to a few that give a smooth function the same sums of squares.

    Those are [mixing f(nodes), columns], in place of [f(x), columns] / sqrt(variance).
    """

    nodes: Array  # (runs, NODES)
    mixing: Array  # (runs, NODES + k, NODES)
    columns: Array  # (runs, NODES + k, k)


class RowSummary:
    """Sums over the rows that all training steps share. Caching them never changes a result."""

    def __init__(self, observations: Observations) -> None:
        # The arrays only: a reference to the observations would keep them alive for ever.
        self.x, self.columns = observations.x, observations.columns
        self.weights = 1 / observations.variance
        self.bounds: Bounds = tuple((float(c.min()), float(c.max())) for c in self.x.T)
        self.weight = float(self.weights.sum())
        self.gram = np.zeros((self.columns.shape[1],) * 2)  # columns' diag(weights) columns
        for rows in strips(len(self.x), 16):  # short sums round less
            self.gram += self.columns[rows].T * self.weights[rows] @ self.columns[rows]
        self.size = float(np.sqrt(self.gram[0, 0] / self.weight))  # of a typical y
        self.log_volume = float(np.log(observations.variance).sum())
        edges = np.searchsorted(self.x[:, 0], np.linspace(*self.bounds[0], _BINS + 1)[:-1])
        self._weight_below = np.append(np.append(0, self.weights.cumsum())[edges], self.weight)
        self._sums = lru_cache(4)(partial(_sums, self.x, self.columns, self.weights))
        self.condensed = lru_cache(2)(partial(_condensed, self.x, self.columns, self.weights))

    @classmethod
    def of(cls, observations: Observations) -> "RowSummary":
        return _SUMMARIES.get(observations) or _SUMMARIES.setdefault(
            observations, cls(observations)
        )

    @cached_property
    def distinct(self) -> list[bool]:
        """For each input, whether no two rows share a value."""
        return [len(np.unique(column)) == len(column) for column in self.x.T]

    def densest(self, breadth: float) -> float:
        """The largest total weight of the rows within any interval this wide on the first input."""
        low, high = self.bounds[0]
        if breadth >= high - low:
            return self.weight
        bins = 1 + int(_BINS * breadth / (high - low))
        return float((self._weight_below[bins:] - self._weight_below[:-bins]).max())

    def sums(self, block: Harmonics) -> Sums:
        return self._sums(
            tuple(block.inputs), tuple(block.centre), tuple(block.step), block.double_top
        )

    def narrow(self, frequency: float, run: int) -> Mask:
        """For each whole run, whether waves up to this frequency may use its condensed rows."""
        first = self.x[: len(self.x) // run * run, 0].reshape(-1, run)
        return ((first[:, -1] - first[:, 0]) * frequency <= _TURN) & (len(self.bounds) == 1)


_SUMMARIES: WeakKeyDictionary[Observations, RowSummary] = WeakKeyDictionary()


def _condensed(x: Array, columns: Array, weights: Array, run: int) -> Condensed:
    """From a QR factorisation of Chebyshev polynomials and the columns, run by run."""
    runs, k = len(x) // run, columns.shape[1]
    x, columns, weights = (a[: runs * run].reshape(runs, run, -1) for a in (x, columns, weights))
    low, width = x[:, 0], x[:, -1] - x[:, 0]
    roots = np.empty((runs, NODES + k, NODES + k))
    for some in strips(runs, run * NODES):
        polynomials = chebvander(2 * (x[some, :, 0] - low[some]) / width[some] - 1, NODES - 1)
        rows = np.concatenate([polynomials, columns[some]], axis=2) * np.sqrt(weights[some])
        roots[some] = np.linalg.qr(rows, mode="r")
    nodes = low + width * (chebpts1(NODES) + 1) / 2
    # Interpolate at the nodes' rounded positions, which matters when x is a timestamp.
    interpolation = np.linalg.inv(chebvander(2 * (nodes - low) / width - 1, NODES - 1))
    return Condensed(nodes, roots[..., :NODES] @ interpolation, roots[..., NODES:])


def _sums(
    x: Array,
    columns: Array,
    weights: Array,
    inputs: tuple[int, ...],
    centre: tuple[float, ...],
    step: tuple[float, ...],
    top: tuple[int, ...],
) -> Sums:
    """Weights and columns share one transform, so their angles are rounded alike."""
    angles = (x[:, list(inputs)] - centre) * step
    weighted = np.column_stack([weights, columns * weights[:, None]])
    sums = nufft.gather(angles, weighted, top)
    return Sums(sums[0], sums[1:])
