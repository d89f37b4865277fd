"""Each response of a campaign, with its model and what is wanted of it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpdesk.analysis.planning.request import Aim, Goal, is_number
from gpdesk.arrays import Array, Mask
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.training.optimise import best_posterior

LEAST_RESULTS = 2  # With fewer, a response has no scale, and is left out of the search.
_FEW_RUNS, _FAR_BETTER = 150, 0.5  # The latter is a ratio of errors on rows left out.


@dataclass(frozen=True)
class Within:
    """The goal of staying between two limits."""

    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        if not (is_number(self.low) or is_number(self.high)) or not self.low < self.high:
            raise InputError("Limits need a lower end, an upper end, or both in that order.")

    def holds(self, y: Array) -> Mask:
        return (self.low <= y) & (y <= self.high)

    def chance(self, prediction: Prediction) -> Array:
        """The chance that the true value lies within the limits."""
        low = np.nextafter(self.low, -np.inf)  # A value at a natural limit meets it.
        above = prediction.chance_above(low) if is_number(self.low) else 1.0
        beyond = prediction.chance_above(self.high) if is_number(self.high) else 0.0
        return np.asarray(above - beyond).clip(0, 1)


@dataclass(frozen=True, eq=False)
class Known:
    """A response that is a formula of the factors, such as a cost."""

    formula: Callable[[Array], Array]  # from settings (m, d) to values, which may be NaN

    def predict(self, x: Array) -> Prediction:
        values = self.formula(x)
        if np.isnan(values).any():
            raise InputError("A goal's formula has no value at some settings within the bounds.")
        return Prediction.gaussian(values, np.zeros(len(values)))


@dataclass(frozen=True, eq=False)
class Objective:
    model: Fit | Known
    goal: Goal | Within = "max"
    name: str = "y"
    priority: float = 1.0  # counts only in recommending one setting

    def __post_init__(self) -> None:
        if not isinstance(self.goal, Within):
            Aim.of(self.goal)

    @property
    def aim(self) -> Aim | None:
        """The utility of y itself. None for limits, and for "learn"."""
        return None if isinstance(self.goal, Within) else Aim.of(self.goal)

    @cached_property
    def guide(self) -> "Objective":
        """A copy with one model at its best hyperparameters, which is quick to predict from.

        A search would follow an Automatic model's chance simplifications, such as a dropped input,
        and never test them. So the plain model stands in, unless the chosen one is far better.
        """
        if isinstance(fit := self.model, Known):
            return self
        best, data = fit.at_best, fit.data
        if fit.model.automatic and not fit.model.likelihood.counted and len(data) <= _FEW_RUNS:
            plain = Fit.single(best_posterior(fit.model.plain_for(data), data), data)
            misses = [np.abs(each.left_out().median - data.y).sum() for each in (best, plain)]
            best = best if misses[0] < _FAR_BETTER * misses[1] else plain
        return replace(self, model=best)

    @property
    def has_results(self) -> bool:
        return isinstance(self.model, Known) or len(self.model.data) >= LEAST_RESULTS


def fits_of(objectives: Sequence[Objective]) -> list[Fit]:
    """The responses that are measured, those with the most rows first."""
    fits = [each.model for each in objectives if isinstance(each.model, Fit)]
    if not fits:
        raise InputError("At least one goal must be a response that is measured.")
    return sorted(fits, key=lambda fit: -len(fit.data))


def measured_settings(objectives: Sequence[Objective]) -> Array:
    """Every distinct setting at which some response has a result."""
    return np.unique(np.vstack([fit.data.x for fit in fits_of(objectives)]), axis=0)


def utilities(objectives: Sequence[Objective], values: Sequence[Array] | Array) -> Array:
    """The utilities of the optimised responses, stacked along a new last axis."""
    each = [o.aim.utility(y) for o, y in zip(objectives, values, strict=True) if o.aim]
    return np.stack(each, axis=-1) if each else np.empty((*values[0].shape, 0))


def meets_limits(objectives: Sequence[Objective], values: Sequence[Array] | Array) -> Mask:
    pairs = zip((each.goal for each in objectives), values, strict=True)
    held = [goal.holds(y) for goal, y in pairs if isinstance(goal, Within)]
    return np.asarray(np.all([np.ones(values[0].shape, bool), *held], axis=0))


def chance_of_limits(objectives: Sequence[Objective], x: Array) -> Array:
    """The chance that all limits are met at each setting. The responses' models are independent."""
    each = (o.goal.chance(o.model.predict(x)) for o in objectives if isinstance(o.goal, Within))
    return np.asarray(np.prod([np.ones(len(x)), *each], axis=0))
