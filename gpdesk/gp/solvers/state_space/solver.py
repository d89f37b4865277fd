"""The `Solver` interface over the Kalman filter and smoother."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.solvers import base
from gpdesk.gp.solvers.base import Cost, Gradient, Observations, Smoothed, Solver
from gpdesk.gp.solvers.state_space import differences
from gpdesk.gp.solvers.state_space.backward import BlockSummary, Smoother
from gpdesk.gp.solvers.state_space.forward import Innovations, sweep
from gpdesk.gp.solvers.state_space.scan import LARGE
from gpdesk.gp.solvers.state_space.series import ABSENT, Series, process_of, sole_input, state_size

# The Bryson-Frazier smoother (`backward`) has a relative error of about 1e-16 * prior variance /
# least innovation variance. If that least variance is below this share of the prior variance, the
# slower but stabler Rauch-Tung-Striebel smoother (`covariances`) gives the variances instead.
_QUIET = 1e-4
_LARGEST_STATE = 48  # With a larger state, even the narrowest `Slab` takes over 250 MB.
# The innovations are kept for the gradient if the columns, or all their entries, are this few.
_FEW_COLUMNS, _FEW_NUMBERS = 4, 8_000_000


class StateSpace(Solver):
    """For a kernel that acts on one of the inputs. The values of that input may repeat."""

    name, takes_categories = "state space", True

    def __init__(self, kernel: Kernel, observations: Observations, unit: float) -> None:
        super().__init__(kernel, observations, unit)
        self._input = j = sole_input(kernel, observations.x.shape[1]) or 0
        self._order: Indices | slice = slice(None)  # The sites are sorted by their first input.
        self._back: Indices | slice = slice(None)
        if j:
            self._order = np.argsort(observations.x[:, j], kind="stable")
            self._back = np.argsort(self._order)
        x = np.ascontiguousarray(observations.x[self._order, j])
        noise = unit * observations.variance[self._order]
        series = Series(process_of(kernel), x, noise, observations.columns[self._order])
        size = series.prior_variance
        for jitter in base.JITTERS:
            self.jitter = jitter * size
            self._series = replace(series, noise=noise + self.jitter) if jitter else series
            with suppress(np.linalg.LinAlgError):
                if self._filter(base.LEAST_PIVOT * size):
                    return
        raise NumericalError(base.TOO_EXTREME)

    @classmethod
    def cost(cls, kernel: Kernel, observations: Observations, unit: float) -> Cost | None:
        if sole_input(kernel, observations.x.shape[1]) is None:
            return None
        d, (n, k) = state_size(kernel), observations.columns.shape
        if not 0 < d <= _LARGEST_STATE:
            return None
        passes = 1 + sum(not value.held for value in kernel.hyperparameters)
        products = 1.8 * d**3 + k * d**2 / 2 if d < LARGE else d**2 * (7 + d / 4)
        row = 1e-9 * (15 + 6 * d**2 + k * (4 + d) + products)
        seconds = passes * (3e-4 + 1.5e-5 * min(n, 100_000) ** 0.5 + n * row)
        slab = min(1e8 + 1e5 * d * (2 * d + k), 64.0 * n * d * (2 * d + k))
        return Cost(seconds, slab + 8.0 * n * (6 + 2 * k + d * (d + k) / 12))

    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        if along is not None and not (along == self._input and self.kernel.smooth_terms):
            return Smoothed(np.zeros((len(x), len(self.gram))), np.zeros(len(x)))
        return self._smoother.predict(x[:, self._input], slope=along is not None)

    def smooth(self, columns: Array, x: Array) -> Array:
        series = replace(self._series, columns=columns[self._order])
        smoother = Smoother(series, list(map(BlockSummary.of, sweep(series))))
        return smoother.predict(x[:, self._input]).means

    def solved(self) -> Array:
        return self._smoother.solved()[self._back]

    def inverse_diagonal(self) -> Array:
        return self._smoother.inverse_diagonal[self._back]

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        innovations = self._innovations or (slab.innovations for slab in sweep(self._series))
        filtered = self.kernel, self._series, innovations, self._least_variance, self.jitter
        change = None if noise_change is None else noise_change[self._order]
        return differences.gradient(*filtered, mix, change)

    def _filter(self, least_pivot: float) -> bool:
        """Run the filter and sum the evidence. Returns False if a pivot is mostly rounding."""
        n, k = self._series.columns.shape
        self.log_determinant, self.gram, self._least_variance = 0.0, np.zeros((k, k)), ABSENT
        self._innovations: list[Innovations] = []
        summaries = []
        for slab in sweep(self._series):
            variance, whitened = slab.innovations.variance, slab.innovations.whitened
            least = float(variance.min())
            if not least > least_pivot:
                return False
            self._least_variance = min(self._least_variance, least)
            self.log_determinant += float(np.log(variance).sum(where=variance < ABSENT))
            for rows in whitened:
                self.gram += rows @ rows.T
            summaries.append(BlockSummary.of(slab))
            if k <= _FEW_COLUMNS or n * k <= _FEW_NUMBERS:
                self._innovations.append(slab.innovations)
        series = self._series
        quiet = self._least_variance < _QUIET * series.prior_variance
        self._smoother = Smoother(series, summaries, quiet and not series.process.well_scaled)
        return True
