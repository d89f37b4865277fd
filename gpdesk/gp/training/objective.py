"""The objective of training, at one point of its space."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from operator import attrgetter

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.errors import NumericalError
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.inference.propagation import posterior_of
from gpdesk.gp.solvers.base import Gradient
from gpdesk.gp.training.space import SearchSpace
from gpdesk.gp.training.trust_region import maximise

APPROXIMATELY = 1.0  # An approximate solver's log likelihood is in error by more than this.
_PER_SITE = 1e-3  # This gain in log likelihood per site would change a band by a thousandth.
_RENEWALS = 3
_RENEWED = 0.01  # the gain in log likelihood per row that makes an approximation a new one
log_posterior, profiled = attrgetter("log_posterior"), attrgetter("profiled")


class Evaluation:
    """`log_posterior` is the log marginal likelihood, plus the log prior if the space has one."""

    def __init__(
        self, space: SearchSpace, problem: Problem, point: Array, posterior: Posterior | None = None
    ) -> None:
        checkpoint()
        self.space, self.problem, self.point = space, problem, point
        self.posterior = posterior or posterior_of(space.model_at(point), problem)
        self.log_posterior = self.posterior.evidence + float(space.log_prior(point))

    @property
    def profiled(self) -> float:
        """The log posterior after `rescaled`, in closed form. It ignores the change of prior."""
        excess = self._excess
        return self.log_posterior + len(self.problem.data) * (excess - 1 - math.log(excess)) / 2

    @property
    def _excess(self) -> float:
        """The best factor for the whole covariance, or 1 if part of that is held."""
        misfit = self.posterior.misfit
        return misfit / len(self.problem.data) if self.space.growth.any() and misfit > 0 else 1.0

    def rescaled(self) -> "Evaluation":
        """The evaluation with the amplitudes and the noise scaled together to suit the data."""
        space = self.space
        point = self.point + space.growth * math.log(self._excess) / 2
        with suppress(NumericalError):
            return max(self, self.moved(point), key=log_posterior)
        return self

    @cached_property
    def gradient(self) -> Gradient:
        gradient = self.posterior.gradient()
        rate, prior_precision = self.space.rate, self.space.prior_precision
        information = gradient.information
        if information is not None:
            information = information * np.outer(rate, rate) + prior_precision
        return Gradient(gradient.vector * rate - prior_precision @ self.point, information)

    def moved(self, point: Array) -> "Evaluation":
        """An approximate solver keeps its choices, so that the objective is smooth."""
        point = np.clip(point, self.space.low, self.space.high)
        posterior = posterior_of(self.space.model_at(point), self.problem, self.posterior)
        return Evaluation(self.space, self.problem, point, posterior)

    def optimised(self, tolerance: float, on_step: Callable[["Evaluation"], None]) -> "Evaluation":
        """The optimum from here. An approximation is renewed there, which may move it on."""
        space, best = self.space, self
        for _ in range(_RENEWALS):
            on_step(start := best)
            if not (solver := start.posterior.solver).exact:
                tolerance = max(tolerance, APPROXIMATELY, _PER_SITE * len(solver.observations.x))
            for best in maximise(start, start.moved, space.low, space.high, tolerance):
                on_step(best)
            if best.posterior.solver.exact or best is start:
                break
            kept, best = best, Evaluation(space, self.problem, best.point)
            if best.log_posterior < kept.log_posterior + _RENEWED * len(self.problem.data):
                break
        return best
