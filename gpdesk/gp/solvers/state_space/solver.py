"""The `Solver` interface over the Kalman filter and smoother."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.solvers import base
from gpdesk.gp.solvers.base import Cost, Gradient, Observations, Smoothed, Solver
from gpdesk.gp.solvers.state_space import differences
from gpdesk.gp.solvers.state_space.backward import BlockSummary, Smoother, Strip
from gpdesk.gp.solvers.state_space.differences import Pass
from gpdesk.gp.solvers.state_space.forward import Filter, Innovations, sweep
from gpdesk.gp.solvers.state_space.scan import LARGE
from gpdesk.gp.solvers.state_space.series import (
    ABSENT,
    Functions,
    Series,
    process_of,
    sole_input,
    state_size,
)

# The Bryson-Frazier smoother (`backward`) has a relative error of about 1e-16 * prior variance /
# least innovation variance. If that least variance is below this share of the prior variance, the
# slower but stabler Rauch-Tung-Striebel smoother (`covariances`) gives the variances instead.
_QUIET = 1e-4
_LARGEST_STATE = 48  # With a larger state, even the narrowest `Slab` takes over 250 MB.
# The innovations are kept for the gradient if they are this few.
_FEW_NUMBERS = 8_000_000


class StateSpace(Solver):
    """For a kernel that acts on one of the inputs. The values of that input may repeat."""

    name, takes_categories = "state space", True
    _innovations: list[Innovations]  # of each slab, until the gradient has used them

    def __init__(
        self,
        kernel: Kernel,
        observations: Observations,
        unit: float,
        functions: Functions | None = None,
    ) -> None:
        """Any `functions` follow the observed columns in every answer."""
        super().__init__(kernel, observations, unit)
        self._input = j = sole_input(kernel, observations.x.shape[1]) or 0
        # The sites are sorted by their first input.
        self._order = np.argsort(observations.x[:, j], kind="stable") if j else None
        if self._order is not None:
            observations = observations.take(self._order)
        series = Series(process_of(kernel), observations, observations.x[:, j], unit, 0, functions)
        size = series.prior_variance
        for jitter in base.JITTERS:
            self.jitter = jitter * size
            self._series = replace(series, jitter=self.jitter) if jitter else series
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
        passes = 1 + sum(kernel.learned)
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
        observations = replace(self._series.observations, columns=self._sorted(columns))
        series = replace(self._series, observations=observations, functions=None)
        smoother = Smoother(series, list(map(BlockSummary.of, sweep(series))))
        return smoother.predict(x[:, self._input]).means

    def solved(self) -> Array:
        return self._inverse.solved

    def inverse_diagonal(self) -> Array:
        return self._inverse.inverse_diagonal

    def strips(self) -> Iterator[Strip]:
        """`solved` and `inverse_diagonal`, a few rows at a time."""
        for strip in self._smoother.strips():
            yield strip if self._order is None else replace(strip, rows=self._order[strip.rows])

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        series = self._series
        stored, self._innovations = self._innovations, []  # Training asks only once.
        if not stored:
            return self.gradient_with_gram(mix, noise_change, series.functions)[0]
        pairs = zip(series.groups(), stored, strict=True)
        passes = (Pass(blocks, series.slab(blocks), known) for blocks, known in pairs)
        return self._gradient(passes, mix, noise_change)

    def gradient_with_gram(
        self, mix: Array, noise_change: Array | None, functions: Functions | None
    ) -> tuple[Gradient, Array]:
        """In one pass, the gradient and the `gram` for more functions, which begin with its own."""
        longer, k = replace(self._series, functions=functions), len(self.gram)
        own, gram = Filter(longer), np.zeros((longer.columns,) * 2)

        def filtered(blocks: Indices) -> Pass:
            slab = longer.slab(blocks)
            whole = own.advance(slab).innovations
            gram[:] += whole.gram
            first = replace(whole, whitened=whole.whitened[:, :k])
            return Pass(blocks, replace(slab, columns=slab.columns[:, :k]), first)

        return self._gradient(map(filtered, self._series.groups()), mix, noise_change), gram

    def _gradient(self, passes: Iterable[Pass], mix: Array, noise_change: Array | None) -> Gradient:
        change = None if noise_change is None else self._sorted(noise_change)
        filtered = self.kernel, self._series, passes, self._least_variance
        return differences.gradient(*filtered, mix, change)

    @cached_property
    def _inverse(self) -> Strip:
        return Strip.joined(self.strips(), len(self._series.x), len(self.gram))

    def _sorted(self, values: Array) -> Array:
        return values if self._order is None else values[self._order]

    def _filter(self, least_pivot: float) -> bool:
        """Run the filter and sum the evidence. Returns False if a pivot is mostly rounding."""
        n, k = len(self._series.x), self._series.columns
        self.log_determinant, self.gram, self._least_variance = 0.0, np.zeros((k, k)), ABSENT
        self._innovations = []
        summaries = []
        for slab in sweep(self._series):
            variance = slab.innovations.variance
            least = float(variance.min())
            if not least > least_pivot:
                return False
            self._least_variance = min(self._least_variance, least)
            self.log_determinant += float(np.log(variance).sum(where=variance < ABSENT))
            self.gram += slab.innovations.gram
            summaries.append(BlockSummary.of(slab))
            if n * (k + 1) <= _FEW_NUMBERS:
                self._innovations.append(slab.innovations)
        series = self._series
        quiet = self._least_variance < _QUIET * series.prior_variance
        self._smoother = Smoother(series, summaries, quiet and not series.process.well_scaled)
        return True
