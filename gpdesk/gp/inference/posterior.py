"""A Gaussian process conditioned on data, at one setting of its hyperparameters.

The trend's coefficients are integrated out here, once for every solver (Rasmussen & Williams,
section 2.7). With y and the trend's basis H as the solver's columns, they have the precision
A = I + H' C^-1 H and the mean A^-1 H' C^-1 y.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.errors import NumericalError
from gpdesk.gp import solvers
from gpdesk.gp.inference.problem import Problem, divided
from gpdesk.gp.inference.trend import covariance_root
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.likelihoods.likelihood import LeaveOneOut
from gpdesk.gp.model import Model
from gpdesk.gp.parallel import by_blocks
from gpdesk.gp.solvers.base import Gradient, Solver


@dataclass(frozen=True)
class Moments:
    mean: Array
    variance: Array


class Posterior:
    _draft: "Posterior | None" = None
    is_refined = False
    _last_residual: tuple[Paths, Array] | None = None
    # Expectation propagation sets these: its term of the evidence, and its number of sweeps.
    correction, sweeps = 0.0, 1

    def __init__(
        self,
        model: Model,
        problem: Problem,
        solver: Solver | None = None,
        *,
        like: "Posterior | None" = None,
    ) -> None:
        """`like` is a posterior on the same rows, whose approximation is kept if it has one."""
        self.model, self.problem = model, problem
        self._pooled = pooled = problem.pooled(model.noise.number)
        if like is not None:
            solver = like.draft.solver.alike(model.kernel, pooled.observations, pooled.unit)
        self.solver: Solver = solver or solvers.solve(model, pooled.observations, pooled.unit)
        gram = self.solver.gram
        if not np.isfinite(gram).all():
            raise NumericalError("These values are too far from the scale of the data.")
        root = covariance_root(gram[1:, 1:])
        coefficients = root @ (root.T @ gram[1:, 0])
        # Column 0 of `_mix` subtracts the fitted trend from y. The rest hold its uncertainty.
        self._mix = np.eye(len(gram))
        self._mix[1:, 0], self._mix[1:, 1:] = -coefficients, root
        self.coefficients = coefficients  # of the trend
        self.misfit = float(gram[0] @ self._mix[:, 0]) + pooled.misfit
        of_trend = -float(np.log((root**2).sum(axis=0)).sum())  # its columns are orthogonal
        self.log_determinant = self.solver.log_determinant + pooled.log_determinant + of_trend

    @property
    def draft(self) -> "Posterior":
        """This posterior as training sees it, which `refinement.refined` may have improved on."""
        return self._draft or self

    @property
    def evidence(self) -> float:
        """The log marginal likelihood of y."""
        rows = len(self.problem.data)
        gaussian = -(self.misfit + self.log_determinant + rows * math.log(2 * math.pi)) / 2
        return gaussian + self.correction

    @property
    def variances(self) -> Array:
        """The variance of each row about the function."""
        return divided(self._pooled.unit, self._pooled.precision)

    @property
    def usual_variances(self) -> Array:
        """`variances` without those of outliers in a robust fit, and of pseudo-observations."""
        targets = self.problem.targets
        if targets.pseudo:
            return replace(targets, discount=None, pseudo=None).variances(self.model.noise.number)
        discount = targets.discount
        return self.variances if discount is None else np.maximum(self.variances - discount, 0)

    def predict(self, x: Array, along: int | None = None) -> Moments:
        """The moments of the function without noise, or of its slope along an input."""
        trend = self.problem.trend
        smoothed = self.solver.predict(self.model.kernel.in_new_batch(x), along)
        variance = smoothed.variance - (self._batch_variance(x) if along is None else 0)
        unexplained = trend.basis(x, along) - smoothed.means[:, 1:]
        of_trend = unexplained @ self._mix[1:, 1:]
        return Moments(
            trend.centre(x, along) + smoothed.means[:, 0] + unexplained @ self.coefficients,
            np.maximum(variance, 0) + np.einsum("ij,ij->i", of_trend, of_trend),
        )

    def covariance(self, x: Array) -> Array:
        """The function's posterior covariance matrix at x. It needs memory for sites * len(x)."""
        kernel, observations = self.model.kernel.of_function, self._pooled.observations
        cross = kernel.covariance(Pairs.across(observations.x, x))
        smoothed = self._smooth(np.hstack([cross, observations.columns[:, 1:]]), x)
        of_trend = (self.problem.trend.basis(x) - smoothed[:, len(x) :]) @ self._mix[1:, 1:]
        return kernel.covariance(Pairs.across(x, x)) - smoothed[:, : len(x)] + of_trend @ of_trend.T

    def paired_covariance(self, a: Array, b: Array) -> Array:
        """The function's posterior covariance between each row of a and the same row of b."""
        kernel, trend = self.model.kernel, self.problem.trend
        prior = kernel.of_function.covariance(Pairs(a, b))
        both, basis = np.vstack([a, b]), self._pooled.observations.columns[:, 1:]
        first, second = np.split(
            (trend.basis(both) - self._smooth(basis, both)) @ self._mix[1:, 1:], 2
        )
        explained = self.solver.explained(kernel.in_new_batch(a), kernel.in_new_batch(b))
        return np.asarray(prior - explained + np.einsum("ij,ij->i", first, second))

    def noise_at(self, x: Array, mean: Array, error: Array | None) -> Array:
        """The variance of a new measurement about the function, whose `mean` there is given.

        `error` is in the user's units. Without it, the median error bar is taken.
        """
        scale, bar = self.model.likelihood.scale, np.asarray(self.problem.data.typical_error)
        if error is not None:
            bar = error / np.maximum(scale.stretch(scale.inverse(mean)), 1e-100)
        noise = self.model.noise.number**2 * self.problem.targets.shares_at(x)
        return np.asarray(noise + bar**2 + self._batch_variance(x))

    def _batch_variance(self, x: Array) -> Array | float:
        kernel = self.model.kernel
        return kernel.variance(x) - kernel.of_function.variance(x) if kernel.batch_inputs else 0.0

    def _smooth(self, columns: Array, x: Array) -> Array:
        return self.solver.smooth(columns, self.model.kernel.in_new_batch(x))

    def gram(self, functions: Array) -> Array:
        """F' P F for functions F at the sites, where P is C^-1 with the trend integrated out."""
        observations, unit = self._pooled.observations, self._pooled.unit
        trend = observations.columns[:, 1:]
        extended = replace(observations, columns=np.hstack([trend, functions]))
        gram, k = solvers.solve(self.model, extended, unit).gram, trend.shape[1]
        explained = gram[k:, :k] @ covariance_root(gram[:k, :k])
        return np.asarray(gram[k:, k:] - explained @ explained.T)

    def at_rows(self, rows: Indices | slice = slice(None)) -> Moments:
        """`predict` at the sites of these rows, at the cost of leave-one-out."""
        sites, pooled = self.problem.data.sites, self._pooled
        if self.model.kernel.batch_inputs:
            found = self.predict(sites.x)
        else:
            inverse, own = self._at_sites, pooled.unit * pooled.observations.variance
            y = self.problem.trend.centre(sites.x) + pooled.observations.columns[:, 0]
            variance = np.maximum(own * (1 - own * inverse.diagonal), 0)
            found = Moments(y - own * inverse.weights, variance)
        return Moments(found.mean[sites.of_row[rows]], found.variance[sites.of_row[rows]])

    def samples(self, x: Array, paths: Paths) -> Array:
        """Curves (m, paths) through Matheron's rule: prior draws, corrected by the data."""
        trend, basis = self.problem.trend, self._pooled.observations.columns[:, 1:]
        residual, root, count = self._draw_residual(paths), self._mix[1:, 1:], len(paths.curves)
        smoothed = self._smooth(np.hstack([residual, basis]), x)
        curves: Array = trend.centre(x)[:, None] + paths.prior(self.model.kernel.of_function, x)
        curves += smoothed[:, :count]
        if len(root):
            pull = self._solved[:, 1:].T @ residual + paths.normal("trend", len(root))
            curves += (trend.basis(x) - smoothed[:, count:]) @ root @ (root.T @ pull)
        return curves

    def _draw_residual(self, paths: Paths) -> Array:
        """The observations minus a noisy prior draw of them. The last result is cached."""
        if (last := self._last_residual) and last[0] == paths:
            return last[1]
        pooled, data = self._pooled, self.problem.data
        observations = pooled.observations
        scatter = paths.normal("noise", len(data)).T * np.sqrt(pooled.unit * pooled.precision)
        noise = np.array([data.sites.total(curve) for curve in scatter]) * observations.variance
        prior = paths.prior(self.model.kernel, observations.x, observations.subjects)
        residual = observations.columns[:, :1] - prior - noise.T
        self._last_residual = paths, residual
        return residual

    @cached_property
    def _solved(self) -> Array:
        return self.solver.solved()

    def gradient(self) -> Gradient:
        """The evidence's gradient by each learned hyperparameter (by its log, if positive)."""
        if self.model.noise.held:
            return self.solver.gradient(self._mix, None)
        pooled, sites = self._pooled, self.problem.data.sites
        noise = sum(self.model.kernel.learned)  # its index
        variance, square = pooled.observations.variance, self.model.noise.number**2
        if self.problem.targets.floor is None:
            gradient = self.solver.gradient(self._mix, 2 * square * variance)
            gradient.vector[noise] += pooled.misfit - pooled.repeats
            within = 2 * pooled.misfit
        else:
            rate = 2 * square * self.problem.targets.shares  # of each row's variance
            share = pooled.precision * variance[sites.of_row]
            gradient = self.solver.gradient(self._mix, sites.total(rate * share**2))
            within = 0.0
            if pooled.repeats:  # the noise then also moves each site's weighted mean
                rows = self.leave_one_out()
                gradient.vector[noise] = rate @ (rows.weights**2 - rows.diagonal) / 2
                within = (
                    float(pooled.precision @ (rate * pooled.precision * pooled.deviation) ** 2) / 2
                )
        if gradient.information is not None:
            gradient.information[noise, noise] += within
        return gradient

    def site_scores(self) -> Array:
        """(2, sites): each site's residual times its noise's precision, and that precision."""
        variance = self._pooled.unit * self._pooled.observations.variance + self.solver.jitter
        return np.array([self._solved @ self._mix[:, 0], 1 / variance])

    def leave_one_out(self) -> LeaveOneOut:
        sites = self._at_sites
        return LeaveOneOut(*by_blocks(partial(self._of_rows, sites), len(self.problem.data)))

    def _of_rows(self, of_sites: LeaveOneOut, rows: slice) -> tuple[Array, Array]:
        """The weights and the diagonal of `leave_one_out` for these rows."""
        pooled, sites = self._pooled, self.problem.data.sites
        site, precision = sites.of_row[rows], pooled.precision[rows] / pooled.unit
        if not pooled.repeats:
            return of_sites.weights[site], of_sites.diagonal[site]
        alone = sites.counts[site] == 1
        share = np.where(alone, 1.0, pooled.precision[rows] * pooled.observations.variance[site])
        within = np.where(alone, 0.0, precision * pooled.deviation[rows])
        diagonal = precision * (1 - share) + share**2 * of_sites.diagonal[site]
        return within + share * of_sites.weights[site], diagonal

    def left_out(self, groups: Indices | None = None) -> Moments:
        """Each row's value without noise, as the rows outside its group predict it.

        `groups` gives each site's group. Without it, each row is left out alone. With P = C^-1, the
        residuals of a group G are P_GG^-1 (P y)_G, with the covariance P_GG^-1.
        """
        data, y, pooled = self.problem.data, self.problem.targets.values, self._pooled
        sites = self._at_sites

        def singly(rows: slice) -> tuple[Array, Array]:
            weights, diagonal = self._of_rows(sites, rows)
            variance = np.maximum(1 / diagonal, own := pooled.unit / pooled.precision[rows])
            return y[rows] - weights * variance, variance - own

        if groups is None:
            return Moments(*by_blocks(singly, len(data)))
        own = pooled.unit * pooled.observations.variance
        variance = np.maximum(1 / sites.diagonal, own)
        miss = sites.weights * variance
        if groups.max() + 1 < len(groups):
            precision = self.gram(np.eye(len(groups)))
            for group in range(groups.max() + 1):
                inside = np.flatnonzero(groups == group)
                covariance = np.linalg.pinv(precision[np.ix_(inside, inside)], hermitian=True)
                miss[inside], variance[inside] = (
                    covariance @ sites.weights[inside],
                    covariance.diagonal(),
                )
        site = data.sites.of_row
        return Moments(y - pooled.deviation - miss[site], np.maximum(variance - own, 0)[site])

    @cached_property
    def _at_sites(self) -> LeaveOneOut:
        """Leave-one-out of the sites' means. No variance may exceed the prior's by rounding."""
        pooled, solved, inverse = self._pooled, self._solved, self.solver.inverse_diagonal()

        def some(sites: slice) -> tuple[Array, Array]:
            x, basis = pooled.observations.x[sites], pooled.observations.columns[sites, 1:]
            most = self.model.kernel.variance(x) + np.einsum("ij,ij->i", basis, basis)
            most += pooled.unit * pooled.observations.variance[sites] + self.solver.jitter
            mixed = solved[sites] @ self._mix
            diagonal = inverse[sites] - (mixed[:, 1:] ** 2).sum(axis=1)
            return mixed[:, 0], np.maximum(diagonal, 1 / most)

        return LeaveOneOut(*by_blocks(some, len(solved)))
