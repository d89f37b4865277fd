"""The solver for kernels whose every term is a set of basis functions."""

import math
from functools import cached_property

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.solvers.base import PROPORTIONAL, Cost, Gradient, Observations, Smoothed, Solver
from gpdesk.gp.solvers.features import nufft, reduction
from gpdesk.gp.solvers.features.basis import Basis, Indicators, strips
from gpdesk.gp.solvers.features.expansion import MARGIN, expand, expandable
from gpdesk.gp.solvers.features.harmonics import Harmonics
from gpdesk.gp.solvers.features.summary import RowSummary
from gpdesk.gp.solvers.features.weights import MOST_ENERGY, MOST_STRENGTH, Changes

_STEPS_A_LATTICE = 4  # the typical number of training steps that share one set of Fourier sums
_STEPS_A_FIT = 10  # the typical number of training steps, after which a far x may be asked for
_MANY = 400  # functions; with fewer, a smaller basis would save no time
_SAVING = 0.8  # of the functions, which halves the time
# Beyond this (amplitude / noise)^2, a transform's rounding shows in the row's leverage.
_SHARP = 1e7


class Fourier(Solver):
    name, takes_categories = "fourier", True

    def __init__(
        self, kernel: Kernel, observations: Observations, unit: float, *, everywhere: bool = False
    ) -> None:
        """Unless asked to hold `everywhere`, a large basis holds only near the data."""
        super().__init__(kernel, observations, unit)
        self._summary = summary = RowSummary.of(observations)
        whole = expand(kernel, summary, unit, ladder=True)
        basis = whole if everywhere else _smallest(whole, kernel, summary, unit)
        self._is_whole = basis is whole
        if basis is None:
            raise NumericalError("This kernel needs too many basis functions.")
        self._basis, self._ill_conditioned = basis, _rounding(basis, summary, unit) > 1
        reduce = reduction.by_reflections if self._ill_conditioned else reduction.by_sums
        self._weights = reduce(basis, summary, unit)
        self.gram = self._weights.gram
        noise = summary.log_volume + len(summary.x) * math.log(unit)
        self.log_determinant = noise + self._weights.log_determinant

    @classmethod
    def cost(cls, kernel: Kernel, observations: Observations, unit: float) -> Cost | None:
        (n, d), k = observations.x.shape, observations.columns.shape[1]
        if not n or not all(expandable(term, d, kernel.levels) for term in kernel.terms):
            return None
        summary = RowSummary.of(observations)
        whole = expand(kernel, summary, unit, ladder=True)
        basis = _smallest(whole, kernel, summary, unit)
        # QR's rounding error grows as the square root of that of sums, so it can go further.
        if not (whole and basis) or (rounding := _rounding(basis, summary, unit)) > MOST_STRENGTH:
            return None
        m = basis.size
        seconds = 5e-4 * len(basis.blocks) + _algebra_seconds(m) + 4e-9 * n
        if basis is not whole:
            seconds += _algebra_seconds(whole.size) / _STEPS_A_FIT
        if rounding > 1:
            seconds += reduction.reflected_rows(basis, summary) * m * (3e-8 + 1e-10 * m)
        else:
            for block in _harmonics(basis):
                shared = 1 if block.moving else _STEPS_A_LATTICE
                seconds += nufft.seconds(n, k + 1, block.double_top) / shared
            for large, _, small, _ in basis.couples():
                fast = large.seconds(n, small.size) if isinstance(large, Harmonics) else 0
                seconds += fast + 5e-9 * n * small.size
        for move in basis.moves:
            seconds += sum(block.seconds(n, move.block.size) for block in _harmonics(basis))
            seconds += n * (2e-7 + 8e-9 * move.block.size)
        return Cost(seconds, 5e7 + 24.0 * whole.size**2 + 8.0 * n * (4 * k + 2 * d + 6))

    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        return (self if self._holds_at(x) else self._everywhere)._weights.predict(x, along)

    def smooth(self, columns: Array, x: Array) -> Array:
        if not self._holds_at(x):
            return self._everywhere.smooth(columns, x)
        means = self._weights.solve(self._project(slice(None), columns))
        if self._ill_conditioned:  # one step of refinement takes out the rounding of the sums
            residual = columns - self._basis.synthesise(self._summary.x, means)
            means += self._weights.solve(self._project(slice(None), residual) - means)
        return self._weights.curves(x, means)

    def solved(self) -> Array:
        fitted = self._basis.synthesise(self._summary.x, self._weights.means)
        return (self._summary.columns - fitted) * self._precision()[:, None]

    def inverse_diagonal(self) -> Array:
        """precision * (1 - leverage). The few leverages near 1 are computed again, more exactly."""
        x, precision = self._summary.x, self._precision()
        leverage = precision * self._basis.quadratic(x, self._weights.covariance)
        prior = sum(block.variances.sum() for block in _harmonics(self._basis))
        inexact = np.flatnonzero((leverage > 0.5) | (precision * prior > _SHARP))
        for some in strips(len(inexact), self._basis.size):
            rows = inexact[some]
            leverage[rows] = precision[rows] * self._weights.variance_of(self._basis.at(x[rows]))
        return precision * (1 - leverage)

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        weights, x = self._weights, self._summary.x
        changes = weights.rescalings(mix, int(noise_change is not None))
        places = [move.index for move in self._basis.moves]
        rate = 0.0 if noise_change is None else self._common_rate(noise_change)
        if noise_change is not None and rate is not None:
            # dC = rate B, for which Phi' a and a' B a are known without the rows.
            mixed = weights.means @ mix
            misfits = np.einsum("ij,ij->j", mix, self.gram @ mix) - (mixed**2).sum(axis=0)
            freedom = len(x) - len(mixed) + weights.variances.sum()
            changes.gradient[-1] = rate * (misfits.sum() - freedom) / 2
            changes.reached[-1] = rate * mixed[:, 0]
            if not places:
                square = np.array([[rate**2 * misfits[0]]])
                return Gradient(changes.gradient, weights.information(changes, [-1], square))
        elif noise_change is None and not places:
            return Gradient(changes.gradient, weights.information(changes, [], np.zeros((0, 0))))
        solved = self.solved() @ mix
        outside = self._add_moves(changes, mix, solved)
        if noise_change is not None:
            places.append(-1)
            outside = np.column_stack([outside, noise_change * solved[:, 0]])
            if rate is None:
                excess = (solved**2).sum(axis=1) - self.inverse_diagonal()
                changes.gradient[-1] = excess @ noise_change / 2
                changes.reached[-1] = self._project(slice(None), outside[:, -1:])[:, 0]
        gram = outside.T * self._precision() @ outside
        return Gradient(changes.gradient, weights.information(changes, places, gram))

    def _holds_at(self, x: Array) -> bool:
        if self._is_whole:
            return True
        decaying = (b for b in _harmonics(self._basis) if np.isfinite(b.extent).all())
        inputs = sorted({j for block in decaying for j in block.inputs})
        (low, high), x = np.array(self._summary.bounds)[inputs].T, x[:, inputs]
        return bool((np.maximum(low - x, x - high) <= MARGIN * (high - low)).all())

    @cached_property
    def _everywhere(self) -> "Fourier":
        return Fourier(self.kernel, self.observations, self.unit, everywhere=True)

    def _add_moves(self, changes: Changes, mix: Array, solved: Array) -> Array:
        """Fill in the moves' changes, and return their v. `solved` is C^-1 columns mix."""
        x, moves = self._summary.x, self._basis.moves
        outside = np.empty((len(x), len(moves)))
        for i, move in enumerate(moves):
            own = self._weights.moved(move, mix)
            pull = np.zeros((len(own), mix.shape[1]))
            overlap = np.zeros((self._basis.size, len(own)))
            for rows in strips(len(x), len(own)):
                tangent = move.tangent(x[rows])
                pull += tangent.T @ solved[rows]
                overlap += self._project(rows, tangent)
                outside[rows, i] = tangent @ own
            self._weights.add_move(changes, move, mix, pull, overlap)
        return outside

    def _common_rate(self, noise_change: Array) -> float | None:
        """The rate at which every row's variance grows, if they share one."""
        rates = noise_change * self._summary.weights
        low, high = float(rates.min()), float(rates.max())
        return high / self.unit if high - low <= PROPORTIONAL * abs(high) else None

    def _precision(self, rows: slice = slice(None)) -> Array:
        return self._summary.weights[rows] / self.unit

    def _project(self, rows: slice, columns: Array) -> Array:
        return self._basis.analyse(self._summary.x[rows], columns * self._precision(rows)[:, None])


def _smallest(
    whole: Basis | None, kernel: Kernel, summary: RowSummary, unit: float
) -> Basis | None:
    """The whole basis, or one for near the data if that saves more than its making might cost."""
    if whole is None or whole.size < _MANY:
        return whole
    near = expand(kernel, summary, unit, ladder=True, near=True)
    return near if near and near.size < _SAVING * whole.size else whole


def _algebra_seconds(m: int) -> float:
    return 1.5e-8 * m**2 + 1.2e-11 * m**3


def _harmonics(basis: Basis) -> list[Harmonics]:
    return [block for block in basis.blocks if isinstance(block, Harmonics)]


def _rounding(basis: Basis, summary: RowSummary, unit: float) -> float:
    """The rounding error of the normal equations, as a multiple of what is allowed."""
    strength = sum(b.variances.sum() * summary.densest(b.breadth) for b in _harmonics(basis))
    strength += sum(
        b.scale @ b.scale * summary.weight for b in basis.blocks if isinstance(b, Indicators)
    )
    return float(max(strength / MOST_STRENGTH, summary.gram[0, 0] / MOST_ENERGY) / unit)
