"""Expectation propagation (Rasmussen & Williams, section 3.6), for rows that are not Gaussian.

Each such row is replaced by a Gaussian pseudo-observation. Its cavity is its leave-one-out
prediction, which every solver provides, so all rows are updated at once. At the fixed point, the
Gaussian evidence of the pseudo-observations has the gradient of the true one.
"""

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.likelihoods.likelihood import PseudoObservations
from gpdesk.gp.model import Model
from gpdesk.gp.solvers.dense import keeping_covariance

_SWEEPS = 60
_SETTLED = 0.02  # the root mean square change of the cavities, in their standard deviations
_OVERSHOOT = 0.3  # A sweep that undoes more than this share of the last one starts damping.
# A pseudo-observation's variance stays within this factor of its cavity's. Beyond it, the next
# cavity would be lost in rounding.
_RANGE = 1e5


def posterior_of(model: Model, problem: Problem, like: Posterior | None = None) -> Posterior:
    """The posterior, with pseudo-observations that suit the model if the rows need them."""
    if problem.data.is_gaussian or not len(problem.data):
        return Posterior(model, problem, like=like)
    own = problem.targets.pseudo
    pseudo = own or (problem.latest[0] if problem.latest else model.likelihood.start(problem.data))
    with keeping_covariance():
        posterior = _propagated(model, problem, pseudo, like)
    if not own:
        problem.latest[:] = filter(None, [posterior.problem.targets.pseudo])
    return posterior


def _propagated(
    model: Model, problem: Problem, pseudo: PseudoObservations, like: Posterior | None
) -> Posterior:
    damping, before, last = 1.0, None, np.zeros(len(problem.data))
    for sweep in range(1, _SWEEPS + 1):
        posterior = Posterior(model, problem.with_targets(pseudo=pseudo), like=like)
        left_out = posterior.left_out()
        mean, variance = left_out.mean, left_out.variance + posterior.variances - pseudo.variances
        variance = np.maximum(variance, 1e-12 * pseudo.variances + 1e-300)
        log_z, gradient, curvature = model.likelihood.tilted(problem.data, mean, variance)
        rows = model.likelihood.inexact(problem.data)
        if before is not None:
            change = (mean - before[0]) / np.sqrt(variance)
            moved = np.mean((change**2 + np.log(variance / before[1]) ** 2 / 4)[rows])
            if moved < (damping * _SETTLED) ** 2 or sweep == _SWEEPS:
                break
            if change @ last < -_OVERSHOOT * (last @ last):
                damping = max(0.7 * damping, 0.2)
            last = change
        if before is not None:  # The first pseudo-observations are too rough to choose a solver by.
            like = posterior
        before = mean, variance
        pseudo = _updated(pseudo, rows, mean[rows], variance[rows], gradient, curvature, damping)
    total = (variance + pseudo.variances)[rows]
    gaussian = (pseudo.values - mean)[rows] ** 2 / total + np.log(2 * np.pi * total)
    posterior.correction, posterior.sweeps = float(np.sum(log_z + gaussian / 2)), sweep
    return posterior


def _updated(
    old: PseudoObservations,
    rows: np.ndarray | slice,
    mean: Array,
    variance: Array,
    gradient: Array,
    curvature: Array,
    damping: float,
) -> PseudoObservations:
    """The pseudo-observations that give each cavity the moments of its tilted distribution."""
    own = variance * np.clip(1 / np.maximum(curvature * variance, 1 / _RANGE) - 1, 1 / _RANGE, None)
    value = mean + gradient * (variance + own)
    new, kept = damping / own, (1 - damping) / np.maximum(old.variances[rows], own / _RANGE)
    values, variances = old.values.copy(), old.variances.copy()
    values[rows], variances[rows] = (
        (new * value + kept * values[rows]) / (new + kept),
        1 / (new + kept),
    )
    return PseudoObservations(values, variances)
