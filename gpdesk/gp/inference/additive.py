"""The posterior of groups of a kernel's terms, given data on the sum of all terms.

The data cannot tell which term a constant belongs to, which would make every band very wide. So
each group's average over some reference points (the anchors) is moved to the first group, which
holds the mean.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array, slices
from gpdesk.gp import solvers
from gpdesk.gp.inference.posterior import Moments, Posterior
from gpdesk.gp.inference.trend import covariance_root
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.sampling import subsample
from gpdesk.gp.solvers.base import Observations
from gpdesk.gp.solvers.dense import Dense

EXACT_SITES = 2000  # beyond this, the bands come from a subsample of this many
_LEAST_COLUMNS = 400  # the fewest columns that are solved for at a time
_DIRECT = 3e7  # Up to this many covariances, a direct sum is faster than a solver.
# `weighted_sum` uses a noise of this many times the trace of K, which leaves an error of about 1 /
# (2 * this^2). With a much larger noise, the state-space smoother's rounding would dominate.
_HUGE_NOISE = 200.0


def apart(
    posterior: Posterior, groups: Sequence[Sequence[int]], x: Array, count: int
) -> list[Moments]:
    """Each group's moments. The first holds the mean. The last `count` of x are the anchors."""
    kernel = posterior.model.kernel
    kernels = [kernel.with_terms(kernel.terms[t] for t in group) for group in groups]
    whole, anchors = posterior.predict(x), x[len(x) - count :]
    if len(groups) == 1:
        return [whole]
    # The group with the finest detail costs most, so its mean is the whole minus the others.
    details = [np.inf if all(t.is_step for t in k.terms) else k.finest_detail for k in kernels]
    finest = min(range(len(groups)), key=lambda i: (details[i], -i))
    means = _means(posterior, kernels, x, finest)
    means[finest] = whole.mean - means.sum(axis=0)
    if len(anchors):
        averages = means[1:, -len(anchors) :].mean(axis=1)
        means[1:] -= averages[:, None]
        means[0] += averages.sum()
    variances = _variances(posterior, kernels, x, anchors)
    if len(posterior.problem.data.sites) > EXACT_SITES:
        # A subsample says little about fine detail, so the whole fit gives a tighter bound.
        others = np.delete(variances, finest, axis=0).sum(axis=0)
        variances[finest] = np.minimum(variances[finest], whole.variance + others)
    return [Moments(*pair) for pair in zip(means, variances, strict=True)]


def _means(posterior: Posterior, kernels: list[Kernel], x: Array, skipped: int) -> Array:
    solver, trend = posterior.solver, posterior.problem.trend
    coefficients, means = posterior.coefficients, np.zeros((len(kernels), len(x)))
    weights = solver.solved() @ np.append(1, -coefficients)
    means[0] = trend.centre(x) + trend.basis(x) @ coefficients
    for i, kernel in enumerate(kernels):
        if i != skipped and kernel.terms:
            means[i] += weighted_sum(posterior, kernel, weights, x)
    means[skipped] = 0
    return means


def weighted_sum(posterior: Posterior, kernel: Kernel, weights: Array, x: Array) -> Array:
    """k(x, X) @ weights. On long data, a fast solver computes it as a limit of large noise.

    noise * k (K + noise)^-1 weights has an error of O(1 / noise). Extrapolating from two noise
    levels removes that.
    """
    sites, distinct = posterior.solver.observations.x, posterior.problem.data.subjects is None
    if len(sites) * len(x) > _DIRECT and posterior.solver.exact and distinct:
        noise = _HUGE_NOISE * float(kernel.variance(sites).sum())
        observations = Observations(sites, weights[:, None], np.ones(len(sites)))
        model = replace(posterior.model, kernel=kernel)
        loud, louder = (solvers.solve(model, observations, times * noise) for times in (1, 2))
        if loud.exact and louder.exact:
            return noise * (4 * louder.predict(x).means - loud.predict(x).means)[:, 0]
    return kernel.product(x, sites, weights)


def _variances(posterior: Posterior, kernels: list[Kernel], x: Array, anchors: Array) -> Array:
    solver, trend = posterior.solver, posterior.problem.trend
    observations, n = solver.observations, len(solver.observations.x)
    if len(posterior.problem.data.sites) > EXACT_SITES:
        observations = observations.take(subsample(n, EXACT_SITES))
    sites, basis = observations.x, observations.columns[:, 1:]

    def with_average(kernel: Kernel, points: Array) -> Array:
        return np.asarray(kernel.matrix(points, anchors).sum(axis=1) / max(len(anchors), 1))

    # The covariances of each later group's average: with the sites, with x, and with itself.
    at_sites = np.array([with_average(kernel, sites) for kernel in kernels[1:]])
    at_x = np.array([with_average(kernel, x) for kernel in kernels[1:]])
    own = at_x[:, len(x) - len(anchors) :].sum(axis=1) / max(len(anchors), 1)
    shifts, extras = [at_sites.sum(axis=0), *-at_sites], [own.sum(), *(own[:, None] - 2 * at_x)]
    dense = Dense(solver.kernel, observations, solver.unit)
    whitened_basis, variances = dense.whitened(basis.T), np.empty((len(kernels), len(x)))
    root, step = covariance_root(dense.gram[1:, 1:]), max(_LEAST_COLUMNS, len(sites))
    for i, kernel in enumerate(kernels):
        variances[i] = extras[i] + (kernel.variance(x) if kernel.terms else 0)
        for chunk in slices(len(x), step):
            cross = dense.whitened(kernel.matrix(x[chunk], sites) + shifts[i])
            unexplained = trend.basis(x[chunk]) * (i == 0) - cross @ whitened_basis.T
            variances[i, chunk] += ((unexplained @ root) ** 2).sum(axis=1) - (cross**2).sum(axis=1)
    return np.asarray(np.maximum(variances, 0))
