"""The posterior of the basis functions' weights, by Woodbury's identity.

With C = B + Phi Phi' for any background B, the weights have the precision A = I + Phi' B^-1 Phi,
and C^-1 = B^-1 - B^-1 Phi A^-1 Phi' B^-1 and |C| = |B| |A|.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import NumericalError
from gpdesk.gp.solvers import linalg
from gpdesk.gp.solvers.base import ACCURACY, Smoothed
from gpdesk.gp.solvers.features.basis import Basis, Move, strips

# Forming A causes a rounding error of about this share of its norm, which acts like spurious
# observations where there are no data. The misfit's rounding error is this share of y' B^-1 y.
_ROUNDING = 2e-15
MOST_STRENGTH = ACCURACY / _ROUNDING  # the largest norm of A that keeps that accuracy
MOST_ENERGY = 1e-3 / _ROUNDING  # the largest y' B^-1 y that keeps the evidence within 1e-3
_PANEL_WORK = 4 * 10**9  # operations between two chances to cancel: about 0.1 s


@dataclass(frozen=True)
class Changes:
    """For each hyperparameter: the gradient of the evidence, and u = dC a = Phi inside + v.

    Here a is C^-1 times the residual, and v lies outside the span of the basis.
    """

    gradient: Array  # (p,)
    inside: Array  # (p, m)
    reached: Array  # (p, m): Phi' B^-1 v


class Weights:
    """The Gaussian posterior of the basis functions' weights, for each observed column."""

    def __init__(self, basis: Basis, factor: Array, whitened: Array, gram: Array) -> None:
        """From L with L L' = A, (L^-1 Phi' B^-1 columns)', and columns' C^-1 columns."""
        self.basis, self.factor, self.gram = basis, factor, gram
        self.log_determinant = 2 * float(np.log(np.abs(factor.diagonal())).sum())
        self.means = linalg.solve(factor, whitened, transposed=True).T  # (m, k)

    @classmethod
    def from_products(cls, basis: Basis, own: Array, cross: Array, gram: Array) -> "Weights":
        """From Phi' B^-1 Phi (overwritten), Phi' B^-1 columns and columns' B^-1 columns."""
        own.reshape(-1)[:: len(own) + 1] += 1
        try:
            _cholesky(own)
        except np.linalg.LinAlgError:
            raise NumericalError("These values are too far from the scale of the data.") from None
        whitened = linalg.solve(own, cross.T.copy())
        return cls(basis, own, whitened, gram - whitened @ whitened.T)

    @cached_property
    def variances(self) -> Array:
        """The diagonal of A^-1."""
        return np.concatenate([(rows**2).sum(axis=1) for _, rows in self._inverse_factor()])

    @cached_property
    def covariance(self) -> Array:
        """A^-1."""
        root, inverse = np.zeros_like(self.factor), np.empty_like(self.factor)
        for some, rows in self._inverse_factor():
            root[some, some.start :] = rows
            inverse[some, : some.stop] = rows @ root[: some.stop, some.start :].T
            inverse[: some.start, some] = inverse[some, : some.start].T
        return inverse

    def _inverse_factor(self) -> Iterator[tuple[slice, Array]]:
        """Strips of the rows of L'^-1, from the diagonal on."""
        m = len(self.factor)
        for some in _panels(m):
            corner = np.ascontiguousarray(self.factor[some.start :, some.start :])
            yield some, linalg.solve(corner, np.eye(some.stop - some.start, len(corner)))

    def solve(self, columns: Array) -> Array:
        """A^-1 columns."""
        whitened = linalg.solve(self.factor, columns.T.copy())
        return linalg.solve(self.factor, whitened, transposed=True).T

    def variance_of(self, rows: Array) -> Array:
        """r' A^-1 r for each row r, which may be overwritten."""
        rows = linalg.solve(self.factor, np.ascontiguousarray(rows))
        return np.asarray(np.einsum("ij,ij->i", rows, rows))

    def predict(self, x: Array, along: int | None, background: Smoothed | None = None) -> Smoothed:
        """Predict at x. `background` is the inner solver's result for the columns, then Phi."""
        m, k = self.means.shape
        means, variance = np.empty((len(x), k)), self.basis.beyond(x, along)
        for rows in strips(len(x), m):
            unexplained = self.basis.at(x[rows], along)
            if background:
                unexplained -= background.means[rows, k:]
            means[rows] = unexplained @ self.means
            variance[rows] += self.variance_of(unexplained)
        if background:
            return Smoothed(means + background.means[:, :k], variance + background.variance)
        return Smoothed(means, variance)

    def curves(self, x: Array, weights: Array) -> Array:
        """Phi(x) weights, at any distance from the data."""
        curves = np.empty((len(x), weights.shape[1]))
        for rows in strips(len(x), len(weights)):
            curves[rows] = self.basis.at(x[rows]) @ weights
        return curves

    def rescalings(self, mix: Array, extra: int = 0) -> Changes:
        """The changes with dC = Phi diag(growth) Phi', followed by `extra` rows of zeros."""
        growth = np.vstack([self.basis.growth, np.zeros((extra, self.basis.size))])
        mixed = self.means @ mix
        excess = (mixed**2).sum(axis=1) + self.variances - 1  # Phi' C^-1 Phi = I - A^-1
        return Changes(growth @ excess / 2, growth * mixed[:, 0], np.zeros_like(growth))

    def add_move(
        self, changes: Changes, move: Move, mix: Array, pull: Array, overlap: Array
    ) -> None:
        """Fill in the change with dC = T Phi' + Phi T' for a tangent T, whose v is T `moved`.

        `pull` is T' C^-1 columns mix, and `overlap` is Phi' B^-1 T.
        """
        own = self.means[move.functions] @ mix
        trace = (self.covariance[:, move.functions] * overlap).sum()
        changes.gradient[move.index] = (pull * own).sum() - trace
        changes.inside[move.index, move.functions] = pull[:, 0]
        changes.reached[move.index] = overlap @ own[:, 0]

    def moved(self, move: Move, mix: Array) -> Array:
        """The fitted weights of the functions that the move shifts."""
        return self.means[move.functions] @ mix[:, 0]

    def information(self, changes: Changes, places: list[int], gram: Array) -> Array:
        """u' C^-1 u / 2, given v' B^-1 v for the parameters at `places`: the others have no v."""
        whitened = linalg.solve(self.factor, changes.inside - changes.reached)
        total = changes.inside @ changes.inside.T - whitened @ whitened.T
        total[np.ix_(places, places)] += gram
        return total / 2


def _panels(m: int) -> Iterator[slice]:
    return strips(m, m * m, _PANEL_WORK)


def _cholesky(matrix: Array) -> None:
    """As `linalg.cholesky`, a panel of columns at a time so that it can be cancelled."""
    for some in _panels(len(matrix)):
        done = matrix[some.start :, : some.start]
        width = some.stop - some.start
        panel = matrix[some.start :, some] - done @ done[:width].T
        linalg.cholesky(panel[:width])
        linalg.solve(panel[:width], panel[width:])
        matrix[some.start :, some] = panel
