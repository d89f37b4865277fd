"""Conjugate gradients, which correct an approximate solver until its mean is the exact one.

They take the square of the sites in time, but no matrix of that size. The variance cannot be had
that way at every x, so the approximate one is calibrated against the exact one at a few sites.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.parallel import side_by_side
from gpdesk.gp.sampling import subsample
from gpdesk.gp.solvers import linalg
from gpdesk.gp.solvers.base import TOO_EXTREME, Gradient, Observations, Smoothed, Solver
from gpdesk.gp.solvers.inducing.points import FLOOR, chosen
from gpdesk.gp.solvers.neighbours.blocks import EMPTY, Layout, blocks_for

_MOST_SITES = 32_000
_PROBES = 14
_MOST_STEPS = 40
# The squared error of C^-1 b in the norm of C that is accepted, as a share of b' C^-1 b, at these
# numbers of sites. The larger one adds about 1% to the error of a prediction.
_TOLERANCES = (10_000, _MOST_SITES), (1e-3, 0.03)
_INDUCING, _LAYOUT = 1000, Layout(neighbours=400, own=48)  # of the preconditioner
_TILE = 448  # rows and columns of the covariance at a time


class Corrected(Solver):
    """With weights w and the residual r = y - C w, the mean is k(x, X) w plus the draft's of r.

    Its error is the product of those of the weights and of the draft. Only a core of `_MOST_SITES`
    has weights, so further sites act through the residual. The gradient and `smooth` stay the
    draft's, and the core's log determinant is the preconditioner's.
    """

    name, exact, takes_categories = "conjugate gradients", False, True

    def __init__(self, draft: Solver) -> None:
        super().__init__(draft.kernel, draft.observations, draft.unit)
        self.jitter, self._draft = draft.jitter, draft
        x, columns = self.observations.x, self.observations.columns
        self._prior, core = self.kernel.variance(x), subsample(len(x), _MOST_SITES)
        self._noise = self.unit * self.observations.variance + self.jitter + FLOOR * self._prior
        self._core, noise, k = core, self._noise[core], columns.shape[1]
        probes, units = subsample(len(core), _PROBES), np.zeros((len(core), _PROBES))
        units[probes, range(_PROBES)] = 1
        approximate = _Preconditioner(self.kernel, x[core], noise)
        times, wanted = partial(_times, self.kernel, x[core], noise), np.c_[columns[core], units]
        weights, left, precision = _solve(times, approximate.solve, wanted, k)
        self._weights, residual = weights[:, :k].copy(), columns.copy()
        residual[core], outside = left[:, :k], np.delete(np.arange(len(x)), core)
        residual[outside] -= self._mean(x[outside])
        self._rest = draft.on(replace(self.observations, columns=residual))
        gram = self._weights.T @ (columns + residual)[core] + self._rest.gram
        self.gram, self.log_determinant = (gram + gram.T) / 2, approximate.log_determinant
        self._probes, self._left_out = core[probes], 1 / precision[k:] - noise[probes]
        others = draft.on(self.observations.take(np.delete(core, probes)))
        self._power = self._calibrated(others.predict(x[self._probes]).variance)
        inner = draft.on(self.observations.take(core)) if len(outside) else draft
        self._rough_left_out = (1 / inner.inverse_diagonal() - noise)[probes]
        self.log_determinant += draft.log_determinant - inner.log_determinant

    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        rest, prior = self._rest.predict(x, along), self.kernel.variance(x, along)
        means = rest.means + self._mean(x, along)
        return Smoothed(means, _sharpened(rest.variance, prior, self._power))

    def smooth(self, columns: Array, x: Array) -> Array:
        return self._draft.smooth(columns, x)

    def solved(self) -> Array:
        return self._inverse[0]

    def inverse_diagonal(self) -> Array:
        return self._inverse[1]

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        return self._draft.gradient(mix, noise_change)

    @cached_property
    def _inverse(self) -> tuple[Array, Array]:
        rough = 1 / self._rest.inverse_diagonal() - self._noise
        variance = _sharpened(rough, self._prior, self._calibrated(self._rough_left_out))
        solved = self._rest.solved().copy()
        solved[self._core] += self._weights
        return solved, 1 / (variance + self._noise)

    def _mean(self, x: Array, along: int | None = None) -> Array:
        sites, starts = self.observations.x[self._core], range(0, max(len(x), 1), _TILE)

        def strip(start: int) -> Array:
            return self.kernel.product(x[start : start + _TILE], sites, self._weights, along)

        return np.concatenate(list(side_by_side(strip, starts)))

    def _calibrated(self, rough: Array) -> float:
        """The power for `_sharpened` that makes these variances at the probes the exact ones."""
        prior = self._prior[self._probes]
        exact, found = (np.log(_share(each, prior)).sum() for each in (self._left_out, rough))
        return float(exact / found) if found < 0 else 1.0


def _times(kernel: Kernel, x: Array, noise: Array, columns: Array) -> Array:
    """C @ columns, from the tiles of the lower triangle."""
    total = noise[:, None] * columns

    def strip(start: int) -> Array:
        rows = slice(start, start + _TILE)
        found = np.zeros(columns[: rows.stop].shape)
        for first in range(0, min(rows.stop, len(x)), _TILE):
            others = slice(first, first + _TILE)
            tile = kernel.covariance(Pairs.across(x[rows], x[others]))
            found[rows] += tile @ columns[others]
            if first < start:
                found[others] = tile.T @ columns[rows]
        return found

    for found in side_by_side(strip, range(0, len(x), _TILE)):
        total[: len(found)] += found
    return total


def _sharpened(variance: Array, prior: Array, power: float) -> Array:
    """The share of the prior variance is raised to a power, so far from the data it stays whole."""
    return np.asarray(prior * _share(variance, prior) ** power)


def _share(variance: Array, prior: Array) -> Array:
    return np.asarray(np.clip(variance / np.maximum(prior, 1e-300), FLOOR, 1))


def _solve(
    times: Callable[[Array], Array],
    precondition: Callable[[Array], Array],
    wanted: Array,
    observed: int,
) -> tuple[Array, Array, Array]:
    """C^-1 times each column b, what is left of b, and b' C^-1 b. The first few are `observed`."""
    weights, residual, gained = np.zeros(wanted.shape), wanted.copy(), np.zeros(wanted.shape[1])
    direction, tolerance = precondition(residual), np.interp(len(wanted), *_TOLERANCES)
    error = (residual * direction).sum(axis=0)
    for _ in range(_MOST_STEPS):
        image = times(direction)
        step = error / np.maximum((direction * image).sum(axis=0), 1e-300)
        weights += step * direction
        residual -= step * image
        gained += step * error
        guess = precondition(residual)
        error, before = (residual * guess).sum(axis=0), error
        # If the model suits the data, y' C^-1 y is about the number of sites.
        sizes = np.append(np.full(observed, len(wanted)), gained[observed:])
        if (error <= tolerance * np.maximum(sizes, gained)).all():
            return weights, residual, gained + error
        direction = guess + error / np.maximum(before, 1e-300) * direction
    raise NumericalError(TOO_EXTREME)


class _Preconditioner:
    """Inducing points for the long range, and Vecchia's approximation for what they leave.

    C is about F F' + (R' R)^-1, with features F and a sparse R. Each block of R's rows belongs to
    a few sites and their shared neighbours.
    """

    def __init__(self, kernel: Kernel, x: Array, noise: Array) -> None:
        from scipy.sparse import csr_array

        points = chosen(kernel, Observations(x, noise[:, None], noise), 1.0, _INDUCING)
        features, slots = points.features(x), blocks_for(kernel, x, _LAYOUT).slots
        self._whitener = np.zeros((len(slots), _LAYOUT.own, _LAYOUT.slots))
        whitened = np.zeros((len(slots), _LAYOUT.own, len(points)))

        def condition(block: int) -> float:
            filled: Indices = np.flatnonzero(slots[block] != EMPTY)
            sites, own = slots[block, filled], int((filled >= _LAYOUT.neighbours).sum())
            near = features[sites]
            residual = kernel.covariance(Pairs.across(x[sites], x[sites])) - near @ near.T
            residual[np.diag_indices(len(sites))] += noise[sites]
            linalg.cholesky(residual)
            rows = np.eye(own, len(sites), len(sites) - own)
            self._whitener[block, :own][:, filled] = linalg.solve(residual, rows, transposed=True)
            whitened[block, :own] = rows @ near
            return float(np.log(residual.diagonal()[len(sites) - own :]).sum())

        try:
            volume = sum(side_by_side(condition, range(len(slots))))
            self._features = whitened.reshape(-1, len(points))
            self._root = np.eye(len(points)) + self._features.T @ self._features
            linalg.cholesky(self._root)
        except np.linalg.LinAlgError:
            raise NumericalError(TOO_EXTREME) from None
        self.log_determinant = 2 * (volume + float(np.log(self._root.diagonal()).sum()))
        places = np.arange(slots.size), slots.clip(0).ravel()
        self._gather = csr_array((np.ones(slots.size), places), shape=(slots.size, len(x)))

    def solve(self, columns: Array) -> Array:
        (blocks, own, slots), k = self._whitener.shape, columns.shape[1]
        gathered = np.asarray(self._gather @ columns).reshape(blocks, slots, k)
        white = (self._whitener @ gathered).reshape(-1, k)
        weights = linalg.solve(self._root, white.T @ self._features)
        white -= self._features @ linalg.solve(self._root, weights, transposed=True).T
        spread = self._whitener.mT @ white.reshape(blocks, own, k)
        return np.asarray(self._gather.T @ spread.reshape(-1, k))
