"""The FITC approximation (Snelson and Ghahramani): what the inducing points miss counts as noise.

With features F (n, m), C is F F' + D for a diagonal D. The features' weights have the precision
A = I + F' D^-1 F, and Woodbury's identity gives C^-1 = D^-1 - D^-1 F A^-1 F' D^-1.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from gpdesk.arrays import Array, Indices, slices
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.parallel import side_by_side
from gpdesk.gp.solvers import derivatives, linalg
from gpdesk.gp.solvers.base import TOO_EXTREME, Cost, Gradient, Observations, Smoothed, Solver
from gpdesk.gp.solvers.inducing.points import FLOOR, InducingPoints

T = TypeVar("T")
_STRIP = 512  # rows at a time
_TYPICAL = 300  # points, for an estimate of the cost


class Inducing(Solver):
    """The features are not kept, so memory stays small and each method passes over the rows."""

    name, exact, takes_categories = "inducing points", False, True

    def __init__(self, points: InducingPoints, observations: Observations, unit: float) -> None:
        super().__init__(points.kernel, observations, unit)
        self.points, columns = points, observations.columns
        self._noise = unit * observations.variance
        self._diagonal = np.empty(len(columns))

        def sums(rows: slice, features: Array) -> tuple[Array, Array]:
            prior = self.kernel.variance(observations.x[rows])
            rest = np.maximum(prior - np.einsum("ij,ij->i", features, features), 0)
            self._diagonal[rows] = diagonal = self._noise[rows] + rest + FLOOR * prior
            features /= np.sqrt(diagonal)[:, None]
            return features.T @ features, (columns[rows].T / np.sqrt(diagonal)) @ features

        self._root, pull = np.eye(len(points)), np.zeros((columns.shape[1], len(points)))
        for own_precision, own_pull in self._each(sums, observations.x):
            self._root += own_precision
            pull += own_pull
        try:
            linalg.cholesky(self._root)
        except np.linalg.LinAlgError:
            raise NumericalError(TOO_EXTREME) from None
        linalg.solve(self._root, pull)
        self.gram = columns.T / self._diagonal @ columns - pull @ pull.T
        pivots = self._root.diagonal()
        self.log_determinant = float(np.log(self._diagonal).sum() + 2 * np.log(pivots).sum())
        self._weights = linalg.solve(self._root, pull, transposed=True).T

    @classmethod
    def cost(cls, kernel: Kernel, observations: Observations, unit: float) -> Cost:
        n, k = observations.columns.shape
        per_pair = 1.5e-9 * len(kernel.hyperparameters) + 1e-10 * _TYPICAL
        return Cost(0.03 + n * _TYPICAL * per_pair, 1e8 + 8.0 * n * (3 + k))

    def alike(self, kernel: Kernel, observations: Observations, unit: float) -> Self:
        return type(self)(self.points.under(kernel), observations, unit)

    def on(self, observations: Observations) -> Self:
        return type(self)(self.points, observations, self.unit)

    @property
    def uncovered(self) -> Indices:
        """The sites where the points miss more than the noise hides, such as a rare category's."""
        rest = self._diagonal - self._noise
        return np.flatnonzero(rest > self._noise + 100 * np.median(rest))

    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        means, variance = np.empty((len(x), len(self.gram))), self.kernel.variance(x, along)

        def fill(rows: slice, features: Array) -> None:
            means[rows] = features @ self._weights
            variance[rows] -= np.einsum("ij,ij->i", features, features)
            linalg.solve(self._root, features)
            variance[rows] = np.maximum(variance[rows], 0) + (features**2).sum(axis=1)

        list(self._each(fill, x, along))
        return Smoothed(means, variance)

    def smooth(self, columns: Array, x: Array) -> Array:
        sites, z, factor = self.observations.x, self.points.z, self.points.factor
        pull = self.kernel.product(z, sites, columns / self._diagonal[:, None]).T.copy()
        weights = self._divided(linalg.solve(factor, pull))
        return self.kernel.product(x, z, linalg.solve(factor, weights, transposed=True).T)

    def solved(self) -> Array:
        return self._inverse[0]

    def inverse_diagonal(self) -> Array:
        return self._inverse[1]

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        """As the dense solver's, with dC = dQ + diag(dK - dQ), where Q = K_xz K_zz^-1 K_zx.

        Let M = a a' - C^-1 without its diagonal g. Then dK_xz has the weights W = M F L^-1, and
        dK_zz has -L'^-1 F' W / 2. The information leaves out the change of the residual's variance.
        """
        kernel, x, z, factor = self.kernel, self.observations.x, self.points.z, self.points.factor
        weights = self._weights @ mix  # This is also F' a.
        pulled = linalg.solve(factor, weights[:, :1].T.copy(), transposed=True)[0]
        count = sum(kernel.learned)
        u = np.zeros((count + (noise_change is not None), len(x)))

        def shares(rows: slice, features: Array) -> tuple[Array, Array, Array, Array]:
            diagonal = self._diagonal[rows, None]
            a = (self.observations.columns[rows] @ mix - features @ weights) / diagonal
            divided = self._divided(features / diagonal)  # C^-1 F
            g = (a**2).sum(axis=1) - (1 - np.einsum("ij,ij->i", divided, features)) / diagonal[:, 0]
            w = a @ weights.T - divided - g[:, None] * features
            linalg.solve(factor, w, transposed=True)
            own = derivatives.contracted(kernel, Pairs.across(x[rows], z), w, a[:, 0], pulled)
            vector, u[:count, rows] = own.total, own.rows
            vector += derivatives.of_variance(kernel, x[rows]) @ g * (1 + FLOOR) / 2
            if noise_change is not None:
                vector = np.append(vector, g @ noise_change[rows] / 2)
                u[-1, rows] = noise_change[rows] * a[:, 0]
            return vector, own.columns, w.T @ features, u[:, rows] / diagonal.T @ features

        vector, across, among, pull = _total(self._each(shares, x))
        among = linalg.solve(factor, among, transposed=True)
        own = derivatives.contracted(kernel, Pairs.across(z, z), among, pulled, pulled)
        vector[:count] -= own.total / 2
        through = np.zeros((len(u), len(z)))
        through[:count] = linalg.solve(factor, across - own.rows)
        # The information is V C^-1 V' / 2 for V = u + through F', where F' C^-1 F = I - A^-1.
        rest = linalg.solve(self._root, pull - through)
        gram = u / self._diagonal @ u.T + through @ through.T - rest @ rest.T
        return Gradient(vector, gram / 2)

    @cached_property
    def _inverse(self) -> tuple[Array, Array]:
        solved, leverage = self.observations.columns.copy(), np.empty(len(self._diagonal))

        def fill(rows: slice, features: Array) -> None:
            solved[rows] -= features @ self._weights
            leverage[rows] = (linalg.solve(self._root, features) ** 2).sum(axis=1)

        list(self._each(fill, self.observations.x))
        return solved / self._diagonal[:, None], (1 - leverage / self._diagonal) / self._diagonal

    def _divided(self, rows: Array) -> Array:
        """Overwrite each row with A^-1 times it."""
        return linalg.solve(self._root, linalg.solve(self._root, rows), transposed=True)

    def _each(
        self, work: Callable[[slice, Array], T], x: Array, along: int | None = None
    ) -> Iterator[T]:
        """The results of some work on each strip of x and its features."""
        strips = list(slices(len(x), _STRIP))
        return side_by_side(lambda rows: work(rows, self.points.features(x[rows], along)), strips)


def _total(shares: Iterator[tuple[Array, ...]]) -> tuple[Array, ...]:
    totals = next(shares)
    for each in shares:
        for total, share in zip(totals, each, strict=True):
            np.add(total, share, out=total)
    return totals
