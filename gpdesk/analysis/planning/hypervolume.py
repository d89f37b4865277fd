"""Noisy expected hypervolume improvement (Daulton et al., 2021), for several goals and limits.

The true values at the baseline are drawn a few times. In each draw, what the front leaves unbeaten
is cut into boxes, and the volume that a run is expected to win in a box has a closed form. Volumes
are in the units of the responses, whatever the scales of their models.
"""

from collections.abc import Sequence

import numpy as np

from gpdesk.analysis.planning import pareto
from gpdesk.analysis.planning.objectives import (
    Known,
    Objective,
    Within,
    meets_limits,
    utilities,
)
from gpdesk.arrays import Array, Mask
from gpdesk.gp.likelihoods.transforms import IDENTITY

_DRAWS = 2, 16  # the fewest and the most
_WORK = 320  # draws times goals times settings of the baseline
_MOST_POINTS = 200, 200, 60, 30, 16, 8  # on a front of 1, 2, ... goals, whose boxes multiply
# The reference point lies this share of the way from the front's worst value to the worst of all,
# and then this share of the whole range further.
_TOWARDS_WORST, _MARGIN = 0.5, 0.05
_BEYOND = np.array([0.02, 0.1, 0.4, 2.0])  # levels past the best, as shares of the range
_BLOCK = 400  # settings at a time: their numbers stay in the cache


class HypervolumeImprovement:
    def __init__(
        self,
        objectives: Sequence[Objective],
        baseline: Array,
        frame: Array,
        exploration: float = 1.0,
        *,
        rough: bool = False,
    ) -> None:
        """`frame` is from `reference_frame`, and `exploration` multiplies a run's sds.

        A `rough` acquisition makes the fewest draws.
        """
        self._exploration, goals = exploration, frame.shape[1]
        count = 2 * int(np.clip(_WORK * (not rough) // (goals * len(baseline) + 1), *_DRAWS) // 2)
        drawn = [_Drawn(each, baseline, count, seed) for seed, each in enumerate(objectives)]
        self._aimed = [each for each in drawn if each.objective.aim]
        self._limited = [each for each in drawn if isinstance(each.objective.goal, Within)]
        values = [each.baseline for each in drawn]
        found, (reference, span) = utilities(objectives, values), frame
        counted = meets_limits(objectives, values) & (found > reference).all(axis=2)
        fronts = [_front(own[kept]) for own, kept in zip(found, counted, strict=True)]
        size = max(map(len, fronts)) + 1
        padded = [np.vstack([own, np.tile(reference, (size - len(own), 1))]) for own in fronts]
        levels = np.sort(padded, axis=1)
        beyond = np.maximum(levels[:, -1:], reference + span / 2) + np.outer(_BEYOND, span)
        self._levels = np.concatenate([levels, beyond], axis=1)  # (draws, levels, goals)
        top, corners = self._levels.shape[1] - 1, []
        for draw, (own, rows) in enumerate(zip(fronts, padded, strict=True)):
            ranks = rows.argsort(axis=0, kind="stable").argsort(axis=0)[: len(own)]
            corners.append(np.array(pareto.open_boxes(ranks, top)) + draw * (top + 1))
        self._low, self._high = np.concatenate(corners, axis=1)
        self._first_boxes = np.cumsum([0, *(each.shape[1] for each in corners[:-1])])

    def __call__(self, x: Array, repeats: Mask) -> Array:
        blocks = np.array_split(x, 1 + len(x) // _BLOCK)
        return np.concatenate([self._score(block) for block in blocks])

    def _score(self, x: Array) -> Array:
        volumes = np.ones((len(self._low), len(x)))
        for j, each in enumerate(self._aimed):
            lengths = each.excess(x, self._levels[..., j], self._exploration).reshape(-1, len(x))
            volumes *= lengths[self._low[:, j]] - lengths[self._high[:, j]]
        logs = np.log(np.add.reduceat(volumes, self._first_boxes) + 1e-300)
        logs += sum(each.log_chance(x) for each in self._limited)
        return np.asarray(np.logaddexp.reduce(logs))


def log_chance_of_limits(objectives: Sequence[Objective], x: Array) -> Array:
    """The log keeps falling far beyond a limit, and so still leads a search towards it."""
    limited = (each for each in objectives if isinstance(each.goal, Within))
    return np.asarray(sum(_Drawn(each, x[:0], 2, 0).log_chance(x)[0] for each in limited))


def reference_frame(found: Array, feasible: Mask) -> Array:
    """The reference point and the range (2, goals), from the utilities of the measured settings."""
    worst, span = found.min(axis=0), np.ptp(found, axis=0)
    span = np.where(span > 0, span, np.abs(worst) + 1e-9)
    good = found[feasible]
    nadir = good[pareto.front(good)].min(axis=0) if good.size else worst
    return np.array([nadir + _TOWARDS_WORST * (worst - nadir) - _MARGIN * span, span])


def _front(found: Array) -> Array:
    """The Pareto front. One that is too large keeps its latest points: the planned runs."""
    most = _MOST_POINTS[min(found.shape[1], len(_MOST_POINTS)) - 1]
    latest = found[np.sort(pareto.front(found))[-most:]]
    return latest[pareto.front(latest)]


class _Drawn:
    """One response's leading model, in each draw of its true values at the baseline.

    It has its best hyperparameters: an average over them sent too many runs to the corners.
    """

    def __init__(self, objective: Objective, baseline: Array, count: int, seed: int) -> None:
        self.objective, self._count, fit = objective, count, objective.model
        self._scale = IDENTITY if isinstance(fit, Known) else fit.transform
        if not isinstance(fit, Known):
            self._joint = fit.at_best.joint(baseline)
            half = np.random.default_rng(seed).standard_normal((count // 2, len(baseline)))
            self._draws = np.vstack([half, -half])
        self.baseline = self._scale.inverse(self._at(baseline)[0][:, 0])

    def _at(self, x: Array) -> tuple[Array, Array]:
        """The mean (draws, 1, m) and the standard deviation, on the model's scale."""
        if isinstance(fit := self.objective.model, Known):
            mean = np.tile(fit.predict(x).median, (self._count, 1, 1))
            return mean, np.full(mean.shape, 1e-9 * np.abs(mean).max(initial=0) + 1e-100)
        found = self._joint.at(x)
        return (found.mean + self._draws @ found.loadings[0].T)[:, None], np.sqrt(found.rest)

    def excess(self, x: Array, levels: Array, exploration: float) -> Array:
        """How far the utility is expected to pass each of the levels (draws, levels), up to the
        last: (draws, levels, m)."""
        aim, (mean, sd) = self.objective.aim, self._at(x)
        sd = sd * exploration
        assert aim
        if aim.target is None:
            ends = aim.sign * np.array([self._scale.low, self._scale.high])
            levels = np.minimum(levels, ends.max())
            shares = self._passing(aim.sign * levels, aim.sign, mean, sd)
        else:
            levels = np.minimum(levels, 0)
            sides = (self._passing(aim.target + s * levels, s, mean, sd) for s in (1, -1))
            shares = np.maximum(sum(sides) - 1, 0)
        lengths = np.zeros((*levels.shape, len(x)))
        cells = shares * np.diff(levels)[..., None]
        np.cumsum(cells[:, ::-1], axis=1, out=lengths[:, -2::-1])
        return lengths

    def _passing(self, y: Array, sign: float, mean: Array, sd: Array) -> Array:
        """The chance of passing y in the direction `sign`, averaged from each y to the next."""
        from scipy.special import ndtr

        z = sign * self._scale.forward(self._scale.clip(y))
        z = z + 1e-8 * (np.abs(z).max() + 1e-100) * np.arange(z.shape[1])  # No two may be equal.
        lead = np.maximum((sign * mean - z[..., None]) / sd, -30)
        excess = lead * ndtr(lead) + np.exp(lead * lead / -2) / np.sqrt(2 * np.pi)
        return np.asarray(np.maximum(-np.diff(excess, axis=1), 0) * sd / np.diff(z)[..., None])

    def log_chance(self, x: Array) -> Array:
        """The log chance of meeting the limits: (draws, m)."""
        from scipy.special import log_ndtr

        goal, scale, (mean, sd) = self.objective.goal, self._scale, self._at(x)
        assert isinstance(goal, Within)
        ends = scale.forward(scale.clip(np.array([goal.low, goal.high])))
        ends = np.where([goal.low > scale.low, goal.high < scale.high], ends, [-1e150, 1e150])
        low, high = ((ends[:, None] - mean) / sd).clip(-1e9, 1e9).swapaxes(0, 1)
        # By symmetry both ends are taken in the lower tail, where their digits are kept.
        far, near = np.minimum(low, -high), np.minimum(high, -low)
        first = log_ndtr(near)
        return np.asarray(first + np.log(1e-300 - np.expm1(log_ndtr(far) - first)))
