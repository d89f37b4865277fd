"""Noise that varies with x.

The log of the noise variance is a smooth function of each input, added over the inputs. Each is a
small Gaussian process of its own, fitted by Laplace's method to the squared residuals in a few
bins, and averaged over how much and how fast it may vary. Constant noise is among the options.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from gpdesk.arrays import Array, Mask
from gpdesk.gp.sampling import thinned

_BINS = 36
_SIZES = 0.01, 0.7, 1.8, 4.0  # standard deviations of the log variance
_LENGTHS = 0.15, 0.35, 0.9  # as shares of the range
_LEAST_SHARE = 1e-4  # a floor, as a share of a bin's last variance, in case readings are identical
_RANGE = 9.0  # the log variance stays this near its mean: a factor of 90 in the noise, either way


@dataclass(frozen=True, eq=False)
class NoiseProfile:
    """The noise variance relative to its geometric mean over the rows. Flat beyond the data."""

    knots: Array  # (d, bins), values of each input
    logs: Array  # (d, bins)
    categorical: Mask  # (d,)

    @classmethod
    def flat(cls, x: Array, categorical: Mask) -> "NoiseProfile":
        """A constant profile. Its knots are a compromise between even spacing and quantiles."""
        even, knots = np.linspace(0, 1, 4 * _BINS), []
        for column, category in zip(thinned(x, 20_000).T, categorical, strict=True):
            if category:  # Each category gets a bin. If they are too many, all share the first.
                knots.append(np.arange(float(_BINS)) + (1e9 if column.max() >= _BINS else 0))
                continue
            quantiles = np.quantile(column, even)
            place = (even + (quantiles - quantiles[0]) / (np.ptp(column) or 1)) / 2
            knots.append(np.interp(np.linspace(0, place[-1], _BINS), place, quantiles))
        return cls(np.array(knots), np.zeros((len(knots), _BINS)), categorical)

    def __call__(self, x: Array) -> Array:
        logs = np.zeros(len(x))
        for column, knots, own in zip(x.T, self.knots, self.logs, strict=True):
            # Replicates repeat a knot. They lie in its last bin, and the others would make a jump.
            last = np.append(np.diff(knots) > 0, True)
            logs += np.interp(column, knots[last], own[last])
        return np.exp(logs)

    def refitted(self, x: Array, squares: Array, freedom: Array) -> "NoiseProfile":
        """Refit the profile. If it is right, each square is `freedom` times a chi-squared(1)."""
        logs = self.logs.copy()
        for j, (column, knots) in enumerate(zip(x.T, self.knots, strict=True)):
            old = np.interp(column, knots, logs[j])
            bins = np.rint(np.interp(column, knots, np.arange(_BINS))).astype(np.intp)
            count = np.bincount(bins, freedom, _BINS).astype(float)
            total = np.bincount(bins, (squares + _LEAST_SHARE * freedom) * np.exp(old), _BINS)
            level = squares.sum() / freedom.sum() + _LEAST_SHARE
            logs[j] = _smoothed(count, total / level, logs[j], bool(self.categorical[j]))
            new = np.interp(column, knots, logs[j])
            logs[j] = np.clip(logs[j] - new.mean(), -_RANGE, _RANGE)
            squares = squares * np.exp(old - new)
        return NoiseProfile(self.knots, logs, self.categorical)


def _smoothed(count: Array, total: Array, start: Array, unordered: bool) -> Array:
    """The log of the expected variance in each bin, given its degrees of freedom and squares."""
    precisions, log_determinants = _priors(unordered)
    g = np.tile(start, (len(precisions), 1))
    for _ in range(30):
        bend = total * np.exp(-g) / 2
        pull = bend - count / 2 - (precisions @ g[..., None])[..., 0]
        hessian = precisions + bend[..., None] * np.eye(_BINS)
        step = np.linalg.solve(hessian, pull[..., None])[..., 0]
        largest = np.abs(step).max(axis=1, keepdims=True)
        g += step / np.maximum(1, largest / 2)
        if largest.max() < 1e-3:
            break
    misfit = (count * g + total * np.exp(-g) + g * (precisions @ g[..., None])[..., 0]).sum(axis=1)
    evidence = (log_determinants - np.linalg.slogdet(hessian)[1] - misfit) / 2
    weights = np.exp(evidence - evidence.max())
    variances = np.linalg.inv(hessian).diagonal(axis1=1, axis2=2)
    return np.asarray(weights @ (g + variances / 2) / weights.sum())


@cache
def _priors(unordered: bool) -> tuple[Array, Array]:
    """Matérn 3/2 over the bins, plus an unknown level: precisions and their log determinants."""
    distance = np.abs(np.subtract.outer(*[np.linspace(0, 3**0.5, _BINS)] * 2))
    distance = 100 * np.sign(distance) if unordered else distance
    covariances = [
        size**2 * (1 + distance / length) * np.exp(-distance / length) + 4
        for size, length in product(_SIZES, _LENGTHS)
    ]
    return np.asarray(np.linalg.inv(covariances)), -np.linalg.slogdet(covariances)[1]
