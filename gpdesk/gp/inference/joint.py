"""The joint posterior of the function at a few fixed points (the anchors) and at any other x.

The planner's anchors are its planned runs and the best measured settings. One Cholesky factor
covers the measured sites and then the anchors, as if the anchors had been measured without noise.
Its last columns give the dependence of the function at any x on its values at the anchors.

For a large fit, a subset of the sites (the summary) gives the correlations, while the means and
variances come from the full fit. A batch effect is treated as measurement error. The first axis of
each array runs over the members: the hyperparameter settings that are averaged.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.cancel import checkpoint
from gpdesk.gp.data import Data
from gpdesk.gp.inference.members import Member
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.sampling import subsample
from gpdesk.gp.solvers import linalg
from gpdesk.gp.solvers.base import LEAST_PIVOT
from gpdesk.gp.solvers.dense import factorise, rounding

_MOST_SITES = 300  # With more sites than this, the summary is used.
_SUMMARY = 100  # The summary has this many sites near the anchors, and as many from all over.
_AFFORDABLE = 3000  # If members times points exceeds this, only the best hyperparameters are used.
_BLOCK = 15_000  # covariances at a time: larger temporaries cost as much again in page faults


@dataclass(frozen=True)
class JointPrediction:
    """f(x) = mean + loadings @ z + an independent rest, for whitened anchor values z ~ N(0, I)."""

    x: Array  # (m, d), as modelled
    mean: Array  # (members, m)
    loadings: Array  # (members, m, anchors)
    rest: Array  # (members, m): the variance given the anchors' values
    whitened: Array  # (members, m, sites + anchors)
    scale: Array  # (members, m): the fit's standard deviation over the summary's

    @property
    def variance(self) -> Array:
        return np.asarray(self.rest + (self.loadings**2).sum(axis=2))


class JointPosterior:
    def __init__(self, best: Posterior, members: Sequence[Member], anchors: Array) -> None:
        self._best, self._problem = best, best.problem
        sites, placed = self._problem.data.sites.x, best.model.placed(anchors)
        self.whole = len(sites) <= _MOST_SITES
        kept = np.arange(len(sites)) if self.whole else _summary(self._problem.data, placed)
        self._x, self._sites = np.vstack([sites[kept], placed]), len(kept)
        affordable = self.whole and len(members) * len(self._x) <= _AFFORDABLE
        members = [m for m in members if m.weight] if affordable else [Member(best, 1.0)]
        self.weights = np.array([member.weight for member in members])
        self._posteriors = [member.posterior for member in members]
        kernels = [each.model.kernel for each in self._posteriors]
        self._numbers = _stacked([kernel.of_function for kernel in kernels])
        pooled = [self._problem.pooled(each.model.noise.number) for each in self._posteriors]
        noises = np.array([p.unit * p.observations.variance[kept] for p in pooled])
        residuals = np.array([p.observations.columns[kept, :1] for p in pooled])
        covariances = self._prior(Pairs.across(self._x, self._x))
        if kernels[0].batch_inputs:
            measured = Pairs.across(sites[kept], sites[kept])
            measured.of_subjects(pooled[0].observations.take(kept).subjects)
            covariances[:, : len(kept), : len(kept)] = self._prior(measured, _stacked(kernels))
        self._whitener = np.array(list(map(_whitener, covariances, noises)))
        self._pull = self._whitener[:, : len(kept), : len(kept)].mT @ residuals
        self.anchors = self.at(anchors)

    @property
    def block(self) -> int:
        """How many settings to pass to `at` at a time. A large fit has a high cost per call."""
        return max(32, _BLOCK // self._whitener[..., 0].size) if self.whole else 4096

    def at(self, settings: Array) -> JointPrediction:
        checkpoint()
        x, n = self._best.model.placed(settings), self._sites
        whitened = self._prior(Pairs.across(x, self._x)) @ self._whitener
        prior = self._prior(Pairs(x[:, None], x[:, None]))[..., 0]
        rest = prior - np.einsum("kmn,kmn->km", whitened, whitened)
        rest, loadings = np.maximum(rest, LEAST_PIVOT * prior + 1e-300), whitened[..., n:]
        if self.whole:
            mean = self._problem.trend.centre(x) + (whitened[..., :n] @ self._pull)[..., 0]
            return JointPrediction(x, mean, loadings, rest, whitened, np.ones_like(rest))
        true = self._best.predict(x)
        variance = np.maximum(true.variance, LEAST_PIVOT * prior + 1e-300)
        scale = np.sqrt(variance / (rest + (loadings**2).sum(axis=2)))
        return JointPrediction(
            x, true.mean[None], loadings * scale[..., None], rest * scale**2, whitened, scale
        )

    def covariance(self, a: JointPrediction, b: JointPrediction) -> Array:
        """The covariance between the points of a and of b, given the anchors' values."""
        covariance = self._prior(Pairs.across(a.x, b.x)) - a.whitened @ b.whitened.mT
        return np.asarray(covariance * a.scale[..., None] * b.scale[:, None])

    def noise(self, prediction: JointPrediction) -> Array:
        """The variance of a new measurement about the function."""
        noises = [each.noise_at(prediction.x, prediction.mean, None) for each in self._posteriors]
        if outcome := self._best.model.likelihood.counted:
            n = np.asarray(self._problem.data.typical_trials)
            expected = outcome.scale.inverse(prediction.mean) * n
            return np.asarray(noises + outcome.estimate(expected, n)[1])
        return np.array(noises)

    def _prior(self, pairs: Pairs, numbers: list[Array] | None = None) -> Array:
        """The kernel, by default of the function alone, plus the covariance of the trend."""
        a, b = (self._problem.trend.basis(x.reshape(-1, x.shape[-1])) for x in (pairs.a, pairs.b))
        a, b = (
            a.reshape(*pairs.a.shape[:-1], a.shape[1]),
            b.reshape(*pairs.b.shape[:-1], b.shape[1]),
        )
        kernel = self._best.model.kernel.covariance(pairs, numbers or self._numbers)
        total = np.asarray(kernel + np.einsum("...i,...i", a, b))
        return total if total.ndim == 3 else total[None]


def _stacked(kernels: Sequence[Kernel]) -> list[Array]:
    """Each hyperparameter across kernels of one structure, shaped to broadcast against pairs."""
    numbers = np.array([[h.number for h in kernel.hyperparameters] for kernel in kernels])
    return list(numbers.T[..., None, None] if len(kernels) > 1 else numbers[0])


def _whitener(covariance: Array, noises: Array) -> Array:
    """The transposed inverse of the Cholesky factor. Only the sites, listed first, have noise."""
    own = np.pad(noises, (0, len(covariance) - len(noises))) + rounding(covariance.diagonal())
    factor, _ = factorise(lambda matrix: np.copyto(matrix, covariance), own)
    return linalg.solve(factor, np.eye(len(factor)))


def _summary(data: Data, anchors: Array) -> Indices:
    sites = data.sites.x / data.span
    kept = [subsample(len(sites), _SUMMARY)]
    anchors = anchors[-_SUMMARY:] / data.span
    for anchor in anchors:
        checkpoint()
        share, gaps = _SUMMARY // len(anchors), sites - anchor
        kept.append(np.einsum("ij,ij->i", gaps, gaps).argpartition(share)[:share])
    return np.unique(np.concatenate(kept))
