"""A solver's answers for a covariance that is larger by a constant factor, at no further cost."""

import math

from gpdesk.arrays import Array
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.solvers.base import Gradient, Smoothed, Solver


class Scaled(Solver):
    exact = False

    def __init__(self, kernel: Kernel, solver: Solver, factor: float) -> None:
        """`kernel` is the solver's, with its variances multiplied by the factor."""
        super().__init__(kernel, solver.observations, solver.unit * factor)
        self._solver, self._factor = solver, factor
        self.gram, self.jitter = solver.gram / factor, solver.jitter * factor
        self.log_determinant = solver.log_determinant + len(self.observations.x) * math.log(factor)

    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        found = self._solver.predict(x, along)
        return Smoothed(found.means, found.variance * self._factor)

    def smooth(self, columns: Array, x: Array) -> Array:
        return self._solver.smooth(columns, x)

    def solved(self) -> Array:
        return self._solver.solved() / self._factor

    def inverse_diagonal(self) -> Array:
        return self._solver.inverse_diagonal() / self._factor

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        change = None if noise_change is None else noise_change / self._factor
        return self._solver.gradient(mix / self._factor**0.5, change)
