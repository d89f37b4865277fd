"""The best trade-offs among several goals: those measured, those predicted, and one to choose."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.planning import pareto
from gpdesk.analysis.planning.objectives import (
    Objective,
    chance_of_limits,
    meets_limits,
    utilities,
)
from gpdesk.analysis.planning.region import Region
from gpdesk.analysis.planning.search import around
from gpdesk.arrays import Array, Indices, Mask
from gpdesk.cancel import checkpoint
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import thinned

# The predicted front evolves from a sample of settings, by ever shorter random steps.
_SETTINGS, _OFFSPRING, _KEPT = 1500, 400, 100
_RADII = 0.2, 0.1, 0.05, 0.03, 0.015
_LIKELY = 0.5  # the chance of meeting the limits, from which a setting counts as meeting them
_SAFE = 0.9  # of the highest such chance, for a setting on the predicted front
_SPARE, _MOST_LEADERS, _RANKED = 12, 80, 1000
_DRAWS, _DRAWN_SETTINGS = 200, 400


def measured_front(objectives: Sequence[Objective], values: Array) -> Indices:
    """The runs within the limits that no other beats on every goal, in their own order.

    `values` is (runs, responses). A run that lacks one of them is not on the front.
    """
    rows = np.flatnonzero(meets_limits(objectives, values.T) & np.isfinite(values).all(axis=1))
    found = utilities(objectives, values[rows].T)
    if not found.shape[1]:
        return rows
    return rows.compress(pareto.times_beaten(found, found[pareto.front(found)]) == 0)


@dataclass(frozen=True, eq=False)
class Outlook:
    """Settings, with what the models expect of them."""

    objectives: Sequence[Objective]
    x: Array
    values: Array  # (responses, m): the medians
    chance: Array  # of meeting all limits

    @classmethod
    def at(cls, objectives: Sequence[Objective], x: Array) -> "Outlook":
        checkpoint()
        values = np.array([each.model.predict(x).estimate for each in objectives])
        return cls(objectives, x, values, chance_of_limits(objectives, x))

    @property
    def utilities(self) -> Array:
        return utilities(self.objectives, self.values)

    @property
    def feasible(self) -> Mask:
        return self.chance >= _LIKELY

    def take(self, rows: Indices) -> "Outlook":
        return Outlook(self.objectives, self.x[rows], self.values[:, rows], self.chance[rows])

    @property
    def front(self) -> "Outlook":
        """The Pareto front of the feasible settings, or failing that the likeliest setting."""
        rows = np.flatnonzero(self.feasible)
        if not (len(rows) and self.utilities.shape[1]):
            return self.take(np.argsort(-self.chance)[:1])
        return self.take(rows[pareto.front(self.utilities[rows])])

    @property
    def safe_front(self) -> "Outlook":
        """A front clear of the limits. On `front` itself, a run misses them half the time."""
        return self.take(np.flatnonzero(self.chance >= _SAFE * self.chance.max(initial=0))).front

    @property
    def leaders(self) -> "Outlook":
        """The settings that are on the front or may be, the likeliest first."""
        rivals = thinned(self.utilities[self.feasible], _RANKED)
        beaten = pareto.times_beaten(self.utilities, rivals)
        ranks = np.where(self.feasible, beaten, beaten + 1 - np.log(self.chance + 1e-300))
        count = min(np.count_nonzero(ranks == 0) + _SPARE, _MOST_LEADERS)
        return self.take(np.argsort(ranks, kind="stable")[:count])

    @property
    def recommended(self) -> int:
        """The setting of a front with the highest desirability (Derringer & Suich, 1980).

        That is the geometric mean of the utilities, weighted by priority, times the chance of
        meeting the limits. Each utility is a cautious one, scaled to the range of all results.
        """
        aimed = [each for each in self.objectives if each.aim]
        shares = np.array([_share(each, self.x) for each in aimed]).reshape(-1, len(self.x)).T
        weights = np.array([each.priority for each in aimed])
        desirability = np.log(shares) @ weights / (weights.sum() + 1e-300)
        return int((desirability + np.log(self.chance + 1e-300)).argmax())


def _share(objective: Objective, x: Array) -> Array:
    """The worse quartile of its utility at x, from near 0 for the worst seen to 1 for the best."""
    aim, found = objective.aim, objective.model.predict(x)
    assert aim
    cautious = aim.utility(np.array(found.interval(0.5))).min(axis=0)
    results = objective.model.data.y if isinstance(objective.model, Fit) else found.estimate
    seen = np.append(aim.utility(results), cautious)
    return np.asarray(0.05 + (cautious - seen.min()) / (np.ptp(seen) + 1e-300))


def predicted_front(objectives: Sequence[Objective], region: Region, known: Array) -> Outlook:
    """The front of the region's settings, starting from those `known` to be worth a look."""
    rng, quick = np.random.default_rng(0), [each.guide for each in objectives]
    x = np.vstack([known[region.contains(known) & region.allows(known)], region.sample(_SETTINGS)])
    for radius in () if region.is_listed else _RADII:
        x = thinned(Outlook.at(quick, x).safe_front.x, _KEPT)
        x = np.vstack([x, around(region, np.resize(x, (_OFFSPRING, x.shape[1])), radius, rng)])
        x = x[region.allows(x)]
    return Outlook.at(objectives, thinned(Outlook.at(quick, x).safe_front.x, _KEPT)).front


def likely_gain(objective: Objective, measured: Array, others: Array) -> Array:
    """By how much the best of the `others` beats the best measured setting: quantiles at 10%, 50%
    and 90% over sample curves, in the units of y."""
    fit, aim = objective.model, objective.aim
    assert aim
    assert isinstance(fit, Fit)
    x = np.vstack([measured, thinned(others, _DRAWN_SETTINGS)])
    found = aim.utility(fit.sample(x, _DRAWS))
    return np.quantile(found.max(axis=1) - found[:, : len(measured)].max(axis=1), [0.1, 0.5, 0.9])
