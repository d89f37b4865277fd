"""A finished fit: a weighted mixture of posteriors, which answers in the user's units.

This is the public face of `gp`. Analyses and scenes use a `Fit`, and never a posterior or a solver
directly.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gpdesk.arrays import Array, Indices
from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError
from gpdesk.gp.arguments import as_count, as_inputs
from gpdesk.gp.data import Data
from gpdesk.gp.difference import difference
from gpdesk.gp.inference import additive, intervals, members
from gpdesk.gp.inference.averaging import average, widening
from gpdesk.gp.inference.joint import JointPosterior, JointPrediction
from gpdesk.gp.inference.members import Member
from gpdesk.gp.inference.posterior import Moments, Posterior
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.inference.propagation import posterior_of
from gpdesk.gp.inference.refinement import refined
from gpdesk.gp.inference.reweighting import condition
from gpdesk.gp.inference.trend import Trend
from gpdesk.gp.inference.twins import twin_groups
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.likelihoods.likelihood import Targets
from gpdesk.gp.likelihoods.transforms import IDENTITY, ONE_WAY, Transform
from gpdesk.gp.model import Component, Mean, Model
from gpdesk.gp.monotone import Knots, MonotonePrediction
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample
from gpdesk.gp.training.landscape import Landscape, landscapes
from gpdesk.gp.training.objective import Evaluation
from gpdesk.gp.training.space import SearchSpace

__all__ = ["Fit", "JointPrediction", "Landscape", "unexplained"]

_FEW_ROWS = 60
# The mean of a log model is exp(mean + variance / 2), which explodes where the curve is uncertain.
# An Automatic model may take the log unasked, so it caps the function's variance in that formula.
_LOG_VARIANCE_CAP = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    data: Data  # in the user's units; each posterior has them on its own scales
    model: Model  # the leading model of the mixture; `model.others` lists the rest
    _best: Posterior  # the leading model, at its best hyperparameters
    _members: tuple[Member, ...]  # the weighted posteriors of all models of the mixture
    _others: tuple["Fit", ...] = field(default=(), kw_only=True)  # one for each of `model.others`

    @classmethod
    def of(cls, model: Model, data: Data) -> Self:
        """Condition on the data, taking the model's numbers for the best hyperparameters.

        A model and data determine a fit completely, so a project needs to store nothing else.
        """
        data = model.counted(data)
        models = (component.model.bound_to(data) for component in model.components)
        best = (condition(each, each.modelled(data)) for each in models)
        fits = [cls.around(posterior, data, leads=not i) for i, posterior in enumerate(best)]
        return cls.mixture(fits, [component.weight for component in model.components])

    @classmethod
    def around(cls, best: Posterior, data: Data, *, leads: bool = True) -> Self:
        """The fit around `best`, averaged over plausible hyperparameters if the model asks for it.

        With many rows that matters little, so it is done only for the model that `leads` a mixture.
        """
        model, best = best.model, refined(best)
        single = model.training == "ml" or (not leads and len(data) > _FEW_ROWS)
        if single or not len(data) or all(h.held for h in model.hyperparameters):
            return cls.single(best, data)
        space = SearchSpace(model, best.problem)
        optimum = Evaluation(space, best.problem, space.point(model), best)
        return cls(data, model, best, average(optimum))

    @classmethod
    def single(cls, posterior: Posterior, data: Data) -> Self:
        posterior = refined(posterior)
        return cls(data, posterior.model, posterior, (Member(posterior, 1.0),))

    @classmethod
    def prior(cls, model: Model, data: Data) -> Self:
        """The prior: a fit to no rows, centred on the least-squares trend of the data."""
        model, nothing = model.components[0].model.bound_to(data), data.take(np.arange(0))
        trend = Trend.of(model.mean, model.modelled(data)).certain()
        return cls.around(Posterior(model, Problem(Targets(nothing), trend)), nothing)

    @classmethod
    def mixture(cls, fits: Sequence[Self], weights: Sequence[float]) -> Self:
        """Combine fits of single models to the same data. The first is the leading model."""
        shares = np.divide(weights, sum(weights)).tolist()
        every = tuple(
            Member(member.posterior, member.weight * share, component)
            for component, (fit, share) in enumerate(zip(fits, shares, strict=True))
            for member in fit._members
        )
        others = tuple(map(Component, shares[1:], (fit.model for fit in fits[1:])))
        model = replace(fits[0].model, others=others)
        return replace(fits[0], model=model, _members=every, _others=tuple(fits[1:]))

    # The leading model

    @property
    def transform(self) -> Transform:
        return self.model.likelihood.scale

    @property
    def is_yes_no(self) -> bool:
        """Whether a measurement is a single yes or no, so that a band for one says nothing."""
        return self.model.likelihood.outcome == "binary" and self.data.typical_trials == 1

    @property
    def kernel(self) -> str:
        """The formula with every best value filled in."""
        return formula.write(self.model.held().kernel)

    @property
    def parameters(self) -> dict[str, float | list[float]]:
        named = defaultdict(list)
        for name, number in zip(self.model.names, self.model.numbers, strict=True):
            named[name].append(number)
        return {name: found if len(found) > 1 else found[0] for name, found in named.items()}

    @cached_property
    def standard_errors(self) -> Array:
        """Each hyperparameter's standard error, in logs if positive. 0 if held, NaN if unknown."""
        return intervals.standard_errors(self._best)

    @cached_property
    def log_marginal_likelihood(self) -> float:
        """The log marginal likelihood of y in the user's units."""
        return self._best.evidence + self.model.likelihood.jacobian(self.data)

    @property
    def solver(self) -> str:
        return self._best.solver.name

    @property
    def exact(self) -> bool:
        return self._best.solver.exact and self.data.bins is None

    @property
    def jitter(self) -> float:
        """The standard deviation that had to be added to the noise to factorise; usually 0."""
        return float(np.sqrt(self._best.solver.jitter))

    @cached_property
    def widening(self) -> float:
        """The factor by which the band was widened to agree with leave-one-out; usually 1."""
        return widening(self._best)

    @cached_property
    def outliers(self) -> Indices:
        """The rows that a robust fit has discounted, counted from 0."""
        outliers = self._best.problem.targets.outliers
        return np.arange(0) if outliers is None else np.flatnonzero(outliers)

    def inlier_rows(self, most: int | None = None) -> Indices:
        """The rows that are not outliers, among all rows or a `subsample` of them."""
        count = len(self.data)
        return np.setdiff1d(subsample(count, most or count), self.outliers, assume_unique=True)

    @property
    def modelled(self) -> Data:
        """The data on the scales on which they are modelled."""
        return self._best.problem.data

    @property
    def inliers(self) -> Data:
        """`modelled`, without the outliers."""
        return self._best.problem.inliers.data

    @property
    def row_variances(self) -> Array:
        """The variance of each modelled row about the function."""
        return self._best.variances

    def misfit(
        self, mean: Mean | None = None, extra: Callable[[Array], Array] | None = None
    ) -> float:
        """y' C^-1 y. With another `mean`, or `extra` functions in it, training's solver is used."""
        problem = self._best.problem
        if extra is None and mean in (None, self.model.mean):
            return (self._best.draft if mean else self._best).misfit
        trend = Trend.of(mean, self.inliers) if mean else problem.trend
        return Posterior(
            self._best.model, replace(problem, trend=replace(trend, extra=extra))
        ).misfit

    @cached_property
    def at_best(self) -> "Fit":
        """The leading model alone, at its best hyperparameters."""
        return Fit.single(self._best, self.data)

    def restricted(self, rows: Indices) -> "Fit":
        """The leading model alone, conditioned on these rows."""
        return self._on(self._best.problem.take(rows), self.data.take(rows))

    def discounting(self, variances: Array) -> "Fit":
        """The leading model alone, with these variances added to the rows' own."""
        return self._on(self._best.problem.with_targets(discount=variances), self.data)

    def summarised(self, x: Array, variances: Array) -> "Fit":
        """The leading model conditioned on stand-in rows at modelled x, in place of the data.

        Each row's y lies on the trend, so only the spread about the mean is meaningful. The
        `variances` are the rows' whole error, and must include the noise and any batch effect.
        """
        trend, model = self._best.problem.trend, self._best.model.with_noise(0.0)
        model = replace(model, kernel=model.kernel.of_function)
        rows = Data(x, trend.centre(x), np.sqrt(variances))
        return Fit.single(Posterior(model, Problem(Targets(rows), trend)), rows)

    def landscapes(self, pair: tuple[int, int]) -> Iterator[Landscape]:
        """The log marginal likelihood over two hyperparameters, on ever finer grids."""
        return landscapes(self._best.model, self._best.problem, pair)

    def _on(self, problem: Problem, data: Data) -> "Fit":
        return Fit.single(posterior_of(self._best.model, problem), data)

    # The leading model, averaged over its hyperparameters

    def joint(self, anchors: Array) -> JointPosterior:
        return JointPosterior(self._best, self._leading, anchors)

    def components(
        self, groups: Sequence[Sequence[int]], x: Array, anchors: int
    ) -> list[Prediction]:
        """The sum of each group of the kernel's terms at modelled inputs: see `additive.apart`."""
        each = [additive.apart(member.posterior, groups, x, anchors) for member in self._leading]
        return [members.mixed(self._leading, moments) for moments in zip(*each, strict=True)]

    @property
    def has_exact_components(self) -> bool:
        """If not, their bands come from a subsample, and tend to be too wide."""
        return len(self.modelled.sites) <= additive.EXACT_SITES

    def covariance(self, x: Array) -> Array:
        """The function's posterior covariance matrix at x (m, d), on the modelled scale."""
        return members.covariance(self._leading, self.model.placed(x))

    @cached_property
    def _leading(self) -> list[Member]:
        return members.normalised([member for member in self._members if not member.component])

    # The whole mixture

    @property
    def size(self) -> int:
        """The number of posteriors in the mixture."""
        return len(self._members)

    @property
    def weights(self) -> list[float]:
        """The weight of each model, in the order of `singles`."""
        return [component.weight for component in self.model.components]

    @property
    def member_models(self) -> list[Component]:
        """Every model at each of the hyperparameters that it is averaged over."""
        return [Component(member.weight, member.posterior.model) for member in self._members]

    def with_each(self, change: Callable[["Fit"], "Fit"]) -> "Fit":
        """The mixture of the same weights, after a change to each of its `singles`."""
        return Fit.mixture([change(one) for one in self.singles], self.weights)

    @property
    def singles(self) -> tuple["Fit", ...]:
        """A fit for each of `model.components` on its own, the leader first."""
        if not self._others:
            return (self,)
        leader = Fit(self.data, self.model.components[0].model, self._best, tuple(self._leading))
        return leader, *self._others

    def best_curve(self, x: Array) -> Array:
        """The weighted mean of each model's curve at its optimum, on the leading model's scales."""
        bests = [one._best for one in self.singles]
        each = [self._as_led(p, p.predict(self._placed_for(p, x)).mean) for p in bests]
        return np.asarray(self.weights @ np.array(each))

    def independent_curves(self, x: Array, count: int, batches: int = 1) -> Array:
        """Curves (m, count) on the leader's scales. No waves are shared by members or batches."""
        owners, drawn = members.owners(self._members, (np.arange(count) + 0.5) / count), []
        seeds = owners + self.size * (np.arange(count) * batches // count)
        for seed in np.unique(seeds).tolist():
            checkpoint()
            paths = Paths(np.flatnonzero(seeds == seed).tolist(), seed=seed)
            own = self._members[seed % self.size].posterior
            drawn.append(self._as_led(own, own.samples(self._placed_for(own, x), paths)))
        return np.hstack(drawn)

    def _placed_for(self, member: Posterior, x: Array) -> Array:
        """Convert inputs from the leading model's scales to the member's."""
        same = member.model.log_inputs == self.model.log_inputs
        return x if same else member.model.placed(self.model.unplaced(x))

    def _as_led(self, member: Posterior, values: Array) -> Array:
        """Convert a member's values to the leader's scale, keeping them above any limit at 0."""
        own, leader = member.model.likelihood.scale, self.transform
        if own is leader:
            return values
        least = -np.inf if leader is IDENTITY or leader.closed else self.data.y.min() / 2
        return leader.forward(leader.clip(np.maximum(own.inverse(values), least)))

    def predict(self, x: ArrayLike, error: Array | None = None) -> Prediction:
        """Predict at x. A new measurement adds noise, and `error` or the median error bar."""
        inputs = as_inputs(x, self.data.dimensions)
        found = self._unconstrained(inputs, error)
        if not (self.model.direction and len(inputs)):
            return found
        knots = Knots.around(inputs, self.model, self.data)
        monotone = MonotonePrediction.of(found, knots, self._unconstrained(knots.points))
        return monotone if error is None else monotone.as_mixture

    def _unconstrained(self, x: Array, error: Array | None = None) -> Prediction:
        each = (m.posterior.predict(m.posterior.model.placed(x)) for m in self._members)
        return self._measured(x, list(each), error)

    def difference(self, xa: ArrayLike, xb: ArrayLike) -> Prediction:
        """f(xa) - f(xb), row by row, for the average subject. One row may stand for all."""
        a, b = (as_inputs(x, self.data.dimensions) for x in (xa, xb))
        if len(a) != len(b) and 1 not in (len(a), len(b)):
            raise InputError(f"xa has {len(a)} rows, but xb has {len(b)}.")
        a, b = (np.array(x) for x in np.broadcast_arrays(a, b))
        found = replace(difference(self._members, a, b), tails=self.model.tails)
        if not self.model.direction:
            return found
        shift = self.predict(a).estimate - self.predict(b).estimate - found.estimate
        return replace(found, means=found.means + shift)

    @cached_property
    def at_sites(self) -> Prediction:
        """`predict` at the data's distinct x, in their sorted order, however many they are."""
        sites = self.modelled.sites
        rows = np.empty(len(sites), np.intp)
        rows[sites.of_row] = np.arange(len(self.data))
        if self.model.direction:
            return self.predict(self.data.x[rows])
        return self._measured(self.data.x[rows], [m.posterior.at_rows(rows) for m in self._members])

    @property
    def has_slope(self) -> bool:
        return bool(self._sloped)

    @property
    def _sloped(self) -> list[Member]:
        models = ((member, member.posterior.model) for member in self._members)
        return [m for m, own in models if own.training == "series" or not own.kernel.why_no_slope]

    def slope(self, x: ArrayLike, along: int = 1) -> Prediction:
        """The slope along one input (counted from 1). Under a transform, it is to first order.

        A series' model gives the slope of its smooth terms. Other models whose curves are too
        jagged to have a slope are left out of the mixture.
        """
        inputs, j = as_inputs(x, self.data.dimensions), along - 1
        if not 0 <= j < self.data.dimensions or self.data.categorical[j]:
            raise InputError(f"There is no input {along} of numbers; they are counted from 1.")
        if not (sloped := self._sloped):
            raise InputError(self.model.kernel.why_no_slope)
        way = ONE_WAY.get(self.model.direction or "", IDENTITY)
        found = members.slope(sloped, inputs, j)
        return replace(found, transforms=[way] * len(sloped), transform=way)

    @cached_property
    def twins(self) -> Indices | None:
        """For each row, the number of its batch or else of its site. None if no rows share one."""
        groups = twin_groups(self._best)
        return None if groups is None else groups[self.modelled.sites.of_row]

    def left_out(self, *, with_twins: bool = False) -> Prediction:
        """Each row as predicted from all the others, or from all but its twins, in closed form.

        An outlier is predicted with the usual noise. Within each model, the members are weighted as
        they would be without the row, by dividing out its likelihood.
        """
        groups = twin_groups(self._best) if with_twins else None
        each = [member.posterior.left_out(groups) for member in self._members]
        found = self._in_user_units(each, [m.posterior.usual_variances for m in self._members])
        trials = found.trials if self.data.trials is None else self.data.trials
        found = replace(found, trials=trials, censored=self.data.censored)
        single = self.size == len(self.model.components)
        if groups is not None or single or not self.modelled.is_gaussian:
            return found
        return replace(found, weights=members.left_out_weights(self._members, each, self.weights))

    def sample(self, x: ArrayLike, count: int = 1, seed: int = 0) -> Array:
        """Curves (count, m) drawn from the posterior. A seed gives the same curves at any x."""
        paths = Paths(range(as_count(count, "count")), as_count(seed, "seed"))
        return self.draw(as_inputs(x, self.data.dimensions), paths)

    def draw(self, x: Array, paths: Paths, scale: Transform = IDENTITY) -> Array:
        """Draw curves on any `scale`. Each comes from one member, chosen by weight."""
        if not (self.model.direction and len(paths.curves) and len(x)):
            return members.samples(self._members, x, paths, scale)
        knots = Knots.around(x, self.model, self.data)
        curves = members.samples(self._members, knots.points, paths, scale)
        return knots.projected(curves, self._unconstrained(knots.points))

    def _measured(self, x: Array, each: list[Moments], error: Array | None = None) -> Prediction:
        pairs = zip(self._members, each, strict=True)
        noises = [
            m.posterior.noise_at(m.posterior.model.placed(x), f.mean, error) for m, f in pairs
        ]
        return self._in_user_units(each, noises)

    def _in_user_units(self, each: list[Moments], noises: list[Array]) -> Prediction:
        scales = [member.posterior.model.likelihood.scale for member in self._members]
        mixed = replace(members.mixed(self._members, each), tails=self.model.tails)
        if outcome := self.model.likelihood.counted:
            offsets = tuple(outcome.offset(m.posterior.model.noise.number) for m in self._members)
            trials = np.full(len(each[0].mean), self.data.typical_trials)
            mixed = replace(mixed, outcome=outcome, trials=trials, offsets=offsets)
        if self.model.automatic or outcome:
            mixed = replace(mixed, log_variance_cap=_LOG_VARIANCE_CAP)
        return replace(
            mixed, noises=members.stacked(noises), transforms=scales, transform=self.transform
        )

    def __repr__(self) -> str:
        kernel = formula.write(self.model.held().kernel, digits=4)
        return f"<Fit of {len(self.data)} rows: {kernel}, noise {self.model.noise.number:.4g}>"


def unexplained(mean: Mean, data: Data) -> float:
    """The spread of y about this kind of mean, fitted by least squares; 0 if it fits every row."""
    return Problem.of(mean, data).unexplained
