"""The distribution of a new count, or of a new share of successes."""

from dataclasses import dataclass, replace

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.gp.likelihoods.outcomes import Outcome, gauss_hermite

_NODES = 12
_WIDE = 2.0  # Where g has this many times a row's own variance, the nodes would lie too far apart.


@dataclass(frozen=True, eq=False)
class Counted:
    """At m points, for a mixture of k Gaussians of g. Its y is a count divided by the trials."""

    outcome: Outcome
    trials: Array  # (m,)
    weights: Array  # (k, m), as are the next two
    means: Array
    variances: Array

    def log_probability(self, y: Array) -> Array:
        counts = np.broadcast_to(y * self.trials, self.trials.shape)
        k = np.clip(np.rint(counts), 0, self.outcome.most(self.trials))
        each = zip(self.means, self.variances, strict=True)
        logs = np.array([self.outcome.tilted(k, self.trials, *own)[0] for own in each])
        found = np.logaddexp.reduce(logs + np.log(np.maximum(self.weights, 1e-300)))
        return np.where(np.abs(counts - k) < 0.01, found, -np.inf)

    def cdf(self, y: Array) -> Array:
        """The chance of y or less."""
        from scipy.special import ndtr

        counts, n = np.floor(y * self.trials + 1e-6), self.trials
        most, (nodes, weights) = self.outcome.most(n), gauss_hermite(_NODES)
        k, total = np.clip(counts, 0, most - 1), np.zeros(len(n))
        # A count of k or less is a g below a random threshold, which is nearly Gaussian.
        threshold, blur = self.outcome.threshold(k, n)
        for weight, mean, variance in zip(self.weights, self.means, self.variances, strict=True):
            narrow = (weights * self.outcome.cdf(k, n, mean + nodes * np.sqrt(variance))).sum(
                axis=0
            )
            wide = ndtr((threshold - mean) / np.sqrt(variance + blur))
            total += weight * np.where(variance > _WIDE * blur, wide, narrow)
        return np.where(counts < 0, 0.0, np.where(counts >= most, 1.0, total))

    def quantile(self, q: float) -> Array:
        """The least y whose `cdf` reaches q, by doubling and then bisection."""
        one, most = self._as_one(), self.outcome.most(self.trials)
        low, high = np.full(len(most), -1.0), most.copy()
        k = np.minimum(np.floor(self.outcome.scale.inverse(one.means[0]) * self.trials), most - 1)
        rows = np.arange(len(k))
        while len(rows):
            enough = one._part(rows).cdf(k / self.trials[rows]) >= q
            high[rows[enough]], low[rows[~enough]] = k[enough], k[~enough]
            rows = rows[high[rows] - low[rows] > 1]
            k = np.minimum((low[rows] + high[rows]) // 2, 2 * low[rows] + 2)
        return np.asarray(high / self.trials)

    @property
    def sd(self) -> Array:
        one, (nodes, weights) = self._as_one(), gauss_hermite(4 * _NODES)
        y = self.outcome.scale.inverse(one.means + nodes * np.sqrt(one.variances))
        squares = self.outcome.variance(y, self.trials) + (y - (weights * y).sum(axis=0)) ** 2
        return np.asarray(np.sqrt((weights * squares).sum(axis=0)))

    def _as_one(self) -> "Counted":
        """With one Gaussian of the mixture's mean and variance."""
        mean = (self.weights * self.means).sum(axis=0, keepdims=True)
        variance = (self.weights * (self.variances + (self.means - mean) ** 2)).sum(axis=0)
        return replace(self, weights=np.ones_like(mean), means=mean, variances=variance[None])

    def _part(self, rows: Indices) -> "Counted":
        own = (each[:, rows] for each in (self.weights, self.means, self.variances))
        return Counted(self.outcome, self.trials[rows], *own)
