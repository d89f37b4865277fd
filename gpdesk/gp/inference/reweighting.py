"""Iterates a likelihood's variances to a fixed point, at given hyperparameters.

Each round needs only leave-one-out residuals, so it works with every solver.
"""

from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.inference.propagation import posterior_of
from gpdesk.gp.inference.trend import Trend
from gpdesk.gp.likelihoods.likelihood import LEAST_ROWS
from gpdesk.gp.model import Model

_ROUNDS = 25
_SETTLED = 0.02  # the root mean square change in the rows' log variances
_CYCLING = 14  # rounds, after which the iteration is taken to be in a cycle
_OVERSHOOT = 0.5  # A round that undoes more than this share of the last one starts damping.


def condition(model: Model, data: Data) -> Posterior:
    """The posterior, after iterating the rows' variances to a fixed point."""
    posterior = posterior_of(model, Problem.of(model.mean, data))
    if not model.likelihood.adapts or len(data) < LEAST_ROWS:
        return posterior
    damping, last = 1.0, np.zeros(len(data))
    for done in range(_ROUNDS):
        before, problem = posterior, reweighted(posterior)
        old, new = before.problem.targets.discount, problem.targets.discount
        if damping < 1 and old is not None and new is not None:
            problem = problem.with_targets(discount=old + damping * (new - old))
        # The variances of the first round are too rough to choose a solver by.
        posterior = posterior_of(model, problem, before if done else None)
        change = np.log(_own_variances(posterior) / _own_variances(before))
        if change @ change < _SETTLED**2 * len(change):
            break
        # Neighbouring rows may take turns at being the outlier.
        if change @ last < -_OVERSHOOT * (last @ last) or done >= _CYCLING:
            damping /= 2
        last = change
    return posterior


def _own_variances(posterior: Posterior) -> Array:
    return replace(posterior.problem.targets, pseudo=None).variances(posterior.model.noise.number)


def reweighted(posterior: Posterior, *, wary: bool = False) -> Problem:
    """The problem after one `Likelihood.updated`, with the trend centred on the inliers."""
    model, problem = posterior.model, posterior.problem
    targets = model.likelihood.updated(problem.targets, posterior.leave_one_out(), wary=wary)
    if targets.outliers is None:
        return replace(problem, targets=targets)
    return Problem(targets, Trend.of(model.mean, targets.inliers.data))
