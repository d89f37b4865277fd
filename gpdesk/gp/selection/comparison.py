"""Models trained and scored against each other on one set of rows, with the work counted."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

from gpdesk.arrays import Array
from gpdesk.errors import NumericalError
from gpdesk.gp.data import Data
from gpdesk.gp.design import dilutions
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.inference.propagation import posterior_of
from gpdesk.gp.inference.reweighting import reweighted
from gpdesk.gp.kernels.kernel import Hyperparameter
from gpdesk.gp.likelihoods.likelihood import LEAST_ROWS
from gpdesk.gp.model import Model
from gpdesk.gp.selection.structure import overshoot, penalty, swelling, terms_of
from gpdesk.gp.solvers.choice import step_seconds
from gpdesk.gp.training.objective import Evaluation, profiled
from gpdesk.gp.training.space import SearchSpace, with_typical_numbers
from gpdesk.gp.training.trust_region import maximise

_TOLERANCE = 0.1  # in log likelihood: far less than the penalty for a hyperparameter
_MOST_STEPS = 30
_HOPE = 4.0  # training is given up once this many times its last gain would leave a model behind
_LEAST_STEPS = 2
_OVERHEAD = 7e-4  # of a step, beyond the solver's own estimate
_EVIDENCE = 0.4  # the share of a step's work that goes into the evidence, without the gradient
_SAME_PERIOD = 0.04  # in logs
_SAME_PLACE = 0.05  # of the span
_DILUTION_BONUS = 3.0  # The design of a dilution series is itself evidence for a log scale.
_KEPT = 10  # entries, beside the best on each scale of y: each holds a factorisation


@dataclass(frozen=True, eq=False)
class Entry:
    """A trained model. Its score is the log evidence of y in the user's units, less a penalty."""

    posterior: Posterior
    score: float
    overshoot: float  # the part of that penalty that is for what it does between the rows

    @cached_property
    def model(self) -> Model:
        return self.posterior.model.guessed()

    @property
    def size(self) -> int:
        return len(self.model.hyperparameters)


class Rows:
    """Some rows, made ready once for each mean and choice of scales."""

    def __init__(self, data: Data) -> None:
        self.data, self.dilutions = data, set(dilutions(data))
        self._problems: dict[Hashable, Problem] = {}
        self._jacobians: dict[str | None, float] = {}

    def problem(self, model: Model) -> Problem:
        if (key := (model.mean, _scales(model))) not in self._problems:
            self._problems[key] = Problem.of(model.mean, model.modelled(self.data))
        return self._problems[key]

    def step_work(self, model: Model) -> float:
        """By the cheapest solver's own estimate: nominal seconds, the same on any machine."""
        pooled = self.problem(model).pooled(model.noise.number)
        return step_seconds(model.kernel, pooled.observations, pooled.unit)

    def score(self, posterior: Posterior) -> float:
        model = posterior.model
        if (scale := model.likelihood.transform) not in self._jacobians:
            self._jacobians[scale] = model.likelihood.jacobian(self.data)
        bonus = _DILUTION_BONUS * len(self.dilutions.intersection(model.log_inputs))
        price = penalty(model, posterior.problem) - bonus
        return posterior.evidence + self._jacobians[scale] - price

    def entry(self, posterior: Posterior) -> Entry:
        price = overshoot(posterior, self.data.y)
        price += sum(swelling(posterior, j) for j in self.dilutions - {*posterior.model.log_inputs})
        return Entry(posterior, self.score(posterior) - price, price)


class ModelComparison:
    def __init__(self, rows: Rows, budget: float, admits: Callable[[Model], bool]) -> None:
        self.rows, self.budget, self.work, self._admits = rows, budget, 0.0, admits
        self._entries: dict[Hashable, Entry] = {}
        self._tried: set[Hashable] = set()

    @property
    def ranking(self) -> list[Entry]:
        return sorted(self._entries.values(), key=attrgetter("score"), reverse=True)

    @property
    def spent(self) -> bool:
        return self.work >= self.budget

    def add(self, entry: Entry) -> None:
        self._tried.add(structure := self.structure(entry.model))
        rival = self._entries.get(structure)
        if rival is None or entry.score > rival.score:
            self._entries[structure] = entry
        ranking = self.ranking
        best = {each.model.likelihood.transform: each for each in reversed(ranking)}
        kept = [*ranking[:_KEPT], *best.values()]
        self._entries = {key: each for key, each in self._entries.items() if each in kept}

    def enter(
        self, starts: Iterable[Model], parent: Posterior | None = None, most: int | None = None
    ) -> Iterator[Entry]:
        """Train each structure that is new, or the `most` promising, from its best start."""
        data = self.rows.data
        structures: dict[Hashable, list[Model]] = {}
        for model in (each.bound(data.dimensions, data.levels) for each in starts):
            structures.setdefault(self.structure(model), []).append(model)
        new = (models for key, models in structures.items() if key not in self._tried)
        begun: Iterable[Evaluation] = filter(None, (self._start(each, parent) for each in new))
        if most is not None:
            begun = sorted(begun, key=self._promise, reverse=True)[:most]
        for start in begun:
            with suppress(NumericalError):
                entry = self.rows.entry(self._trained(start, parent))
                if self._admits(entry.model):
                    self.add(entry)
                    yield entry
        self._tried.update(structures)

    def alike(self, one: Model, other: Model) -> bool:
        return self.structure(one) == self.structure(other)

    def charge(self, posterior: Posterior, steps: float) -> Posterior:
        solver = posterior.solver
        cost = solver.cost(solver.kernel, solver.observations, solver.unit)
        self.work += steps * (_OVERHEAD + (cost.seconds if cost else 0))
        return posterior

    def _start(self, models: list[Model], parent: Posterior | None) -> Evaluation | None:
        problem, tried = self.rows.problem(models[0]), []
        if parent and _weighted_alike(parent.model, models[0]):
            targets = parent.problem.targets
            problem = replace(
                problem, targets=replace(targets, pseudo=None) if targets.pseudo else targets
            )
            problem.latest[:] = filter(None, [targets.pseudo])
        for model in (with_typical_numbers(model, problem) for model in models):
            space = SearchSpace(model, problem)
            point = space.nearest(model)
            if not self.spent and self._admits(space.model_at(point)):
                with suppress(NumericalError):
                    tried.append(self._evaluated(space, problem, point))
        return max(tried, key=profiled, default=None)

    def _promise(self, start: Evaluation) -> float:
        return self.rows.score(start.posterior) + start.profiled - start.log_posterior

    def _trained(self, start: Evaluation, parent: Posterior | None) -> Posterior:
        """Where the rows' variances adapt to the fit, they and the hyperparameters take turns."""
        model = start.posterior.model
        if not model.likelihood.adapts or len(self.rows.data) < LEAST_ROWS:
            return self._optimised(start).posterior
        if parent and _weighted_alike(parent.model, model):
            return self._reweighted(self._optimised(start).posterior)
        posterior = start.posterior
        for wary in model.likelihood.robust, False:
            posterior = self._reweighted(posterior, wary=wary)
            space = SearchSpace(posterior.model, posterior.problem)
            point = space.nearest(posterior.model)
            posterior = self._optimised(Evaluation(space, posterior.problem, point)).posterior
        return self._reweighted(posterior)

    def _reweighted(self, posterior: Posterior, *, wary: bool = False) -> Posterior:
        return self.charge(posterior_of(posterior.model, reweighted(posterior, wary=wary)), 2)

    def _optimised(self, here: Evaluation) -> Evaluation:
        space, problem = here.space, here.problem
        if not space.learned:
            return here
        lead = max((entry.score for entry in self._entries.values()), default=-math.inf)
        if here.profiled > here.log_posterior + 1:
            here = here.rescaled()
            self.charge(here.posterior, _EVIDENCE)
        self.charge(here.posterior, 1 - _EVIDENCE)
        path = maximise(
            here, lambda p: self._evaluated(space, problem, p), space.low, space.high, _TOLERANCE
        )
        for steps, there in enumerate(path, 1):
            gain, here = there.log_posterior - here.log_posterior, there
            behind = self.rows.score(here.posterior) + _HOPE * gain + 1 < lead
            if steps >= _MOST_STEPS or (steps >= _LEAST_STEPS and behind):
                break
            self.charge(here.posterior, 1 - _EVIDENCE)
        return here

    def _evaluated(self, space: SearchSpace, problem: Problem, point: Array) -> Evaluation:
        evaluation = Evaluation(space, problem, point)
        self.charge(evaluation.posterior, _EVIDENCE * evaluation.posterior.sweeps)
        return evaluation

    def structure(self, model: Model) -> Hashable:
        """What tells models apart: options, families, inputs, and roughly periods and places."""
        data = self.rows.problem(model).data

        def mark(h: Hyperparameter) -> int:
            if h.parameter.starts == "places":
                return round(float((h.number - data.centre[0]) / data.span[0]) / _SAME_PLACE)
            if h.parameter.starts == "periodogram":
                return round(math.log(h.number / data.span[0]) / _SAME_PERIOD)
            return (
                round(2 * math.log2(h.number)) if h.held and h.parameter.starts == "ladder" else 0
            )

        terms = (
            sorted(
                (f.family.name, f.inputs(data.dimensions), *map(mark, f.hyperparameters))
                for f in term.factors
            )
            for term in terms_of(model)
        )
        return model.mean, _scales(model), _noise(model), tuple(sorted(map(tuple, terms)))


def _scales(model: Model) -> Hashable:
    return model.likelihood.transform, model.log_inputs


def _noise(model: Model) -> Hashable:
    return model.likelihood.heteroscedastic, model.likelihood.robust


def _weighted_alike(one: Model, other: Model) -> bool:
    """Whether the rows' variances under one model will do to start the other."""
    return (_scales(one), _noise(one)) == (_scales(other), _noise(other))
