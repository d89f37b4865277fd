"""Learning a model's hyperparameters from data.

Several starts are optimised on a subsample, and the best is refined on ever larger ones, so that
few steps are needed on all rows. The result is then compared with the user's guess on all rows, and
training restarts wherever the residuals still show structure.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import NumericalError
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.inference.propagation import posterior_of
from gpdesk.gp.inference.reweighting import condition, reweighted
from gpdesk.gp.likelihoods.likelihood import LEAST_ROWS
from gpdesk.gp.model import Model
from gpdesk.gp.solvers import require_memory
from gpdesk.gp.training.confounding import best_alternative
from gpdesk.gp.training.objective import APPROXIMATELY, Evaluation, log_posterior, profiled
from gpdesk.gp.training.restarts import restarts
from gpdesk.gp.training.space import SearchSpace, with_typical_numbers
from gpdesk.gp.training.starts import guesses, starts, subsamples
from gpdesk.gp.training.trust_region import maximise

_LENGTH_STARTS = 4  # from long lengths to short ones
_OTHER_STARTS = 4  # other periods, or the terms in another order
# Tolerances, in log likelihood:
_ROUGHLY = 1e-3  # enough to rank optima
_VERY_ROUGHLY = 0.05  # on a subsample, whose optima are only near the real ones
_CLOSE_ENOUGH = 0.3  # on a larger subsample: the next one moves the optimum by more than this
_CLEAR_LEAD = 10.0  # a full set of guesses that is this far ahead needs no other start
_SAME_OPTIMUM = 0.3  # the distance within which two starts have found the same optimum
_MOST_PROPAGATED = 200_000  # sites; with more, a subsample gives the hyperparameters
_RESTARTS = 4  # the most restarts in a row, each from the residuals of the last winner
_PATIENCE = 20  # A restart is dropped if it would need more steps than this to catch up.
_FRESH_STARTS = 3  # the most times that a robust fit starts again without its outliers
_SHOWS_OUTLIERS = 500  # sites of a subsample
_REWEIGHTINGS = 6
_UNMOVED = 0.03  # a relative change of hyperparameters that leaves the rows' weights as they are


@dataclass(frozen=True)
class Progress:
    model: Model  # with the best hyperparameters so far
    loss: float | None  # minus the log marginal likelihood per row; None while on a subsample
    fraction: float  # a rough share of the work that is done


Report = Callable[[Progress], None]


def train(model: Model, data: Data, report: Report | None = None, near: Model | None = None) -> Fit:
    """Learn every hyperparameter that is not held. With `near`, start only from its numbers."""
    data = model.counted(data)
    return Fit.around(best_posterior(model, data, report, near), data)


def best_posterior(
    model: Model,
    data: Data,
    report: Report | None = None,
    near: Model | None = None,
    *,
    restart: bool = False,
) -> Posterior:
    """The posterior at the best hyperparameters.

    With `restart`, training also restarts from the residuals, as `near` was fitted to a subsample.
    """
    model = model.bound_to(data)
    modelled = model.modelled(data)
    require_memory(model, len(modelled.sites))
    problem = Problem.of(model.mean, modelled)
    reporter = _Reporter(report, model.likelihood.jacobian(data))
    if not model.likelihood.adapts:
        best = _optimum(model, problem, reporter, near, restart)
        # Propagation starts afresh, so that the model and the data decide the result.
        return best if modelled.is_gaussian else condition(best.model, modelled)
    if near is not None:
        start = with_typical_numbers(model, problem).at(near.numbers)
        return _reweighting(model, start, modelled, reporter, restart)
    parts = [part for part in subsamples(problem) if len(part.data.sites) >= _SHOWS_OUTLIERS]
    if data.dimensions == 1 or not parts:  # A subsample of a series may miss its shortest length.
        parts = [problem]
    start = _without_outliers(model, parts[0], reporter)
    best = _reweighting(model, start, parts[0].data, reporter)
    for part in parts[1:]:
        best = _reweighting(model, best.model, part.data, reporter, restart=part is problem)
    return best


def _without_outliers(model: Model, problem: Problem, reporter: "_Reporter") -> Model:
    """Outliers can lead to another explanation, so training starts afresh without the worst."""
    best = _optimum(model, problem, reporter)
    if model.likelihood.robust and len(problem.data) >= LEAST_ROWS:
        for _ in range(_FRESH_STARTS):
            known, problem = problem, reweighted(posterior_of(best.model, problem), wary=True)
            if len(problem.inliers.data) == len(known.inliers.data):
                break
            best = _optimum(model, problem.inliers, reporter)
    return best.model


def _reweighting(
    model: Model, near: Model, data: Data, reporter: "_Reporter", restart: bool = False
) -> Posterior:
    """Settle the rows' variances and the hyperparameters in turn."""
    for done in range(_REWEIGHTINGS):
        before = condition(near, data)
        near = _optimum(model, before.problem.inliers, reporter, near, restart and not done).model
        if np.allclose(near.numbers, before.model.numbers, rtol=_UNMOVED, atol=0):
            return before
        if not before.solver.exact:  # Another turn would change less than the approximation does.
            break
    return condition(near, data)


def _optimum(
    model: Model,
    problem: Problem,
    reporter: "_Reporter",
    near: Model | None = None,
    restart: bool = False,
) -> Posterior:
    """The posterior at the best hyperparameters, without reweighting the problem's rows."""
    model = with_typical_numbers(model, problem)
    space = SearchSpace(model, problem)
    # If the trend alone fits every row, the likelihood grows without bound as the variances shrink.
    unbounded = model.training == "ml" and not problem.unexplained
    if not space.learned or not len(problem.data) or unbounded:
        return posterior_of(model, problem)
    if not problem.data.is_gaussian:
        return _propagating(space, problem, reporter, near)
    reporter.begin(problem)
    if near is not None:
        point = space.nearest(near)
        if restart:
            return _polished(space, [problem], [point], reporter).posterior
        return Evaluation(space, problem, point).optimised(_tolerance(problem), reporter).posterior
    small, *larger = subsamples(problem)
    found = _subsample_optima(space, small, problem, reporter)
    if larger:
        best = _polished(
            space, larger, _distinct(evaluation.point for evaluation in found), reporter
        )
    else:
        best = max(found, key=log_posterior, default=None) or Evaluation(
            space, problem, space.guess
        )
        best = best.optimised(_tolerance(problem), reporter)
    other = best_alternative(best, reporter)
    return (best if other is best else other.optimised(_tolerance(problem), reporter)).posterior


def propagable(problem: Problem) -> Problem:
    """The largest part on which training can afford expectation propagation."""
    return [part for part in subsamples(problem) if len(part.data.sites) <= _MOST_PROPAGATED][-1]


def _propagating(
    space: SearchSpace, problem: Problem, reporter: "_Reporter", near: Model | None
) -> Posterior:
    """Steps that propagate are costly, so the starts compete on fixed pseudo-observations."""
    part = propagable(problem)
    if near is None and space.has_tied_lengths:  # Their prior leaves one optimum.
        near = space.model
    elif near is None:
        rough = posterior_of(space.model, part).problem if part.data.censored is None else part
        near = _optimum(space.model, rough.as_gaussian, _Reporter(None, 0.0)).model
    reporter.begin(problem)
    best = Evaluation(space, part, space.nearest(near)).optimised(_VERY_ROUGHLY, reporter)
    return best.posterior


def _polished(
    space: SearchSpace, parts: list[Problem], points: list[Array], reporter: "_Reporter"
) -> Evaluation:
    """Optimise the best of the points on ever larger parts of the data, ending with all rows."""
    whole = parts[-1]
    for part in parts:
        best = _best(space, part, points) or Evaluation(space, part, space.guess)
        tolerance = _tolerance(part) if part is whole else _CLOSE_ENOUGH
        best = best.optimised(tolerance, reporter)
        points = [best.point]
    guess = _best(space, whole, guesses(space))
    if guess and guess.profiled > best.log_posterior:
        best = max(best, guess.rescaled().optimised(tolerance, reporter), key=log_posterior)
    for _ in range(_RESTARTS):
        starts = filter(None, (_best(space, whole, points) for points in restarts(best)))
        winners = filter(None, (_overtaking(start, best, reporter) for start in starts))
        if not (winner := next(winners, None)):
            break
        best = winner.optimised(tolerance, reporter)
    return best


def _overtaking(start: Evaluation, leader: Evaluation, reporter: "_Reporter") -> Evaluation | None:
    """Optimise `start` until it beats the leader. None if it is too slow or nears the leader."""
    last = start = start.rescaled()
    steps = maximise(start, start.moved, start.space.low, start.space.high, _VERY_ROUGHLY)
    for evaluation in chain([start], steps):
        reporter(evaluation)
        behind, gain = (
            leader.log_posterior - evaluation.log_posterior,
            evaluation.log_posterior - last.log_posterior,
        )
        if behind < -APPROXIMATELY:
            return evaluation
        if (
            0 < _PATIENCE * gain < behind
            or np.linalg.norm(evaluation.point - leader.point) < _SAME_OPTIMUM
        ):
            break
        last = evaluation
    return None


def _tolerance(problem: Problem) -> float:
    """The gain in log likelihood below which optimisation stops.

    A gain of 0.05 is statistically negligible. Smaller problems are cheap, so they go further.
    """
    sites = len(problem.data.sites)
    return float(np.interp(sites, (2000, 20_000), (min(5e-3, 1e-12 * sites**3.4), 0.05)))


def _subsample_optima(
    space: SearchSpace, small: Problem, whole: Problem, reporter: "_Reporter"
) -> list[Evaluation]:
    """The optima on the smallest subsample, best first. Larger subsamples choose between them."""
    guess = _best(space, small, guesses(space))
    tried = [
        [evaluation for group in ladder if (evaluation := _best(space, small, group))]
        for ladder in starts(space, whole)
    ]
    lead = _CLEAR_LEAD + max((t.profiled for ladder in tried for t in ladder), default=-np.inf)
    if (
        guess
        and guess.log_posterior > lead
        and all(v.status != "free" for v in space.model.kernel.hyperparameters)
    ):
        return [guess]
    candidates = [start.rescaled() for start in ([guess] if guess else []) + _varied_starts(tried)]
    tolerance = _ROUGHLY if small is whole else _VERY_ROUGHLY
    optima = sorted(
        (start.optimised(tolerance, reporter) for start in candidates),
        key=log_posterior,
        reverse=True,
    )
    # With one input, a subsample may miss a short length, so the unoptimised starts are kept too.
    return optima + (candidates if whole.data.dimensions == 1 else [])


def _distinct(points: Iterable[Array]) -> list[Array]:
    kept: list[Array] = []
    for point in points:
        if all(np.linalg.norm(point - other) > _SAME_OPTIMUM for other in kept):
            kept.append(point)
    return kept


def _varied_starts(ladders: list[list[Evaluation]]) -> list[Evaluation]:
    """The starts to optimise: lengths all along the best ladder, and the best of the others.

    The likelihood at a start says little about its optimum, so variety counts for more than rank.
    """
    ladders = sorted(filter(None, ladders), key=lambda rungs: -max(map(profiled, rungs)))
    if not ladders:
        return []
    rungs = ladders[0]
    parts = np.array_split(np.arange(len(rungs)), min(len(rungs), _LENGTH_STARTS))
    groups = [rungs[part[0] : part[-1] + 1] for part in parts] + ladders[1:_OTHER_STARTS]
    return sorted((max(group, key=profiled) for group in groups), key=profiled, reverse=True)


def _best(space: SearchSpace, problem: Problem, points: Iterable[Array]) -> Evaluation | None:
    best = None
    for point in points:
        with suppress(NumericalError):
            evaluation = Evaluation(space, problem, point)
            best = evaluation if best is None or evaluation.profiled > best.profiled else best
    return best


class _Reporter:
    """Passes on each evaluation that is the best so far."""

    def __init__(self, report: Report | None, jacobian: float) -> None:
        self._report, self._jacobian, self._steps = report, jacobian, 0

    def begin(self, problem: Problem) -> None:
        self._problem, self._record = problem, (0, -np.inf)

    def __call__(self, evaluation: Evaluation) -> None:
        whole = evaluation.problem is self._problem
        self._steps += 3 if whole else 1
        if self._report and (len(evaluation.problem.data), evaluation.log_posterior) > self._record:
            self._record = len(evaluation.problem.data), evaluation.log_posterior
            loss = -(evaluation.posterior.evidence + self._jacobian) / len(self._problem.data)
            fraction = self._steps / (self._steps + 25)
            self._report(Progress(evaluation.posterior.model, loss if whole else None, fraction))
