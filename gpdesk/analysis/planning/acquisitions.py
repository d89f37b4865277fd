"""Acquisition functions: the log of a further run's value, given the runs already planned."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from gpdesk.analysis.planning.region import Region
from gpdesk.analysis.planning.request import Aim
from gpdesk.arrays import Array, Mask, slices
from gpdesk.cancel import checkpoint
from gpdesk.gp.fit import Fit, JointPrediction
from gpdesk.gp.sampling import thinned

_DRAWS, _FEW_DRAWS = 128, 8  # of the baseline's values, shared among a model's members
_REFERENCE = 128  # settings over which the variance of the whole region is summed
_ON_A_MAP = 600  # A map needs more, since a rough field ties each place to few of them.
_NEIGHBOURS = 1000  # measured settings that a space-filling run keeps away from
_PAIRS = 50_000  # distances at a time: they stay in the cache
_GRAIN = 0.05  # share of the range that is added to each gap, so that a gap of 0 stays finite
_REPEAT_PENALTY = 100.0  # in logs: a repeat fills no space, so any new setting comes first

# Takes settings (m, d) and a mask of those that have been measured, and returns their scores.
Acquisition = Callable[[Array, Mask], Array]


def averaged(each: Sequence[Acquisition], log_weights: Array) -> Acquisition:
    """The weighted sum of the acquisitions of a mixture's models."""
    logs = log_weights[:, None]
    return lambda x, repeats: np.logaddexp.reduce([a(x, repeats) for a in each] + logs)


class _Modelled(ABC):
    """An acquisition from one model's joint posterior of each candidate and fixed `anchors`."""

    def __init__(self, fit: Fit, anchors: Array) -> None:
        self._joint = fit.joint(anchors)

    def __call__(self, x: Array, repeats: Mask) -> Array:
        size = self._joint.block
        blocks = slices(len(x), size)
        return np.concatenate([self._score(self._joint.at(x[b]), repeats[b]) for b in blocks])

    @abstractmethod
    def _score(self, prediction: JointPrediction, repeats: Mask) -> Array: ...


class ExpectedImprovement(_Modelled):
    """Noisy expected improvement (Letham et al., 2019).

    The baseline is the best measured settings and the planned runs. Their true values are drawn
    jointly, and for each draw the expected improvement over their best has a closed form.
    """

    def __init__(self, fit: Fit, aim: Aim, baseline: Array, *, rough: bool = False) -> None:
        super().__init__(fit, baseline)
        self._aim, anchors, members = aim, self._joint.anchors, len(self._joint.weights)
        shape = len(baseline), members, max(1, (_FEW_DRAWS if rough else _DRAWS) // (2 * members))
        half = np.random.default_rng(0).standard_normal(shape).swapaxes(0, 1)
        self._draws = np.concatenate([half, -half], axis=2)
        self._incumbent = aim.utility(self._drawn(anchors)).max(axis=1, keepdims=True)

    def _score(self, prediction: JointPrediction, repeats: Mask) -> Array:
        aim, mean, sd = self._aim, self._drawn(prediction), np.sqrt(prediction.rest)[..., None]
        if aim.target is None:
            logs = log_excess(aim.utility(mean) - self._incumbent, sd)
        else:
            logs = log_approach(mean - aim.target, sd, -self._incumbent)
        scores = log_average(logs, self._joint.weights)
        if not self._joint.whole:
            # A large fit's covariances are approximated and overstate correlations, so only
            # baseline settings are scored as repeats. Other measured settings count as new.
            baseline = self._joint.anchors.x
            repeats = repeats & (prediction.x[:, None] == baseline).all(axis=2).any(axis=1)
        if repeats.any():
            scores[repeats] = self._of_repeats(prediction, repeats)
        return scores

    def _drawn(self, prediction: JointPrediction) -> Array:
        return prediction.mean[..., None] + prediction.loadings @ self._draws

    def _of_repeats(self, prediction: JointPrediction, repeats: Mask) -> Array:
        """The knowledge gradient: the gain if a repeat shows that another setting is the best."""
        joint, baseline = self._joint, self._joint.anchors
        utilities = self._aim.utility(baseline.mean)[:, None]
        scatter = np.sqrt(prediction.variance + joint.noise(prediction))[:, repeats, None]
        shifts = prediction.loadings[:, repeats] @ baseline.loadings.mT / scatter
        shifts *= self._aim.slope(baseline.mean)[:, None]
        leader = np.take_along_axis(shifts, utilities.argmax(axis=2, keepdims=True), axis=2)
        sds = np.maximum(np.abs(shifts - leader), 1e-30 * scatter)
        lags = np.broadcast_to(utilities - utilities.max(axis=2, keepdims=True), sds.shape)
        return log_average(log_excess(lags, sds).max(axis=2, keepdims=True), joint.weights)


class VarianceReduction(_Modelled):
    """The fall in the function's variance, summed over the region (Cohn, 1996)."""

    def __init__(self, fit: Fit, region: Region, planned: Array) -> None:
        super().__init__(fit, planned)
        self._reference = self._joint.at(region.spread(_ON_A_MAP if region.mapped else _REFERENCE))

    def _score(self, prediction: JointPrediction, repeats: Mask) -> Array:
        joint = self._joint
        scatter = np.sqrt(prediction.rest + joint.noise(prediction))
        shifts = joint.covariance(prediction, self._reference) / scatter[..., None]
        shifts = shifts.clip(-1e150, 1e150)  # This keeps the squares finite.
        # The fall at the candidate itself covers detail finer than the reference settings.
        fall = (shifts**2).sum(axis=2) + (prediction.rest / scatter) ** 2
        return np.asarray(np.log(joint.weights @ fall + 1e-300))


class SpaceFilling:
    """Distance from other runs along every input, by the MaxPro criterion (Joseph et al., 2015)."""

    def __init__(self, region: Region, tried: Array, planned: Array) -> None:
        self._region = region
        self._others = np.vstack([thinned(tried, _NEIGHBOURS), planned])

    def __call__(self, x: Array, repeats: Mask) -> Array:
        parts = np.array_split(np.arange(len(x)), 1 + len(x) * len(self._others) // _PAIRS)
        return np.concatenate([self._score(x[rows], repeats[rows]) for rows in parts])

    def _score(self, x: Array, repeats: Mask) -> Array:
        checkpoint()
        region = self._region
        if not len(self._others):
            return np.asarray(-((region.positions(x) - 0.5) ** 2).sum(axis=1))
        pairs = zip(region.axes, region.gaps(x, self._others), strict=True)
        crowding = -2 * sum(np.log(gap + max(_GRAIN, 1 / axis.size)) for axis, gap in pairs)
        spacing = -log_average(np.asarray(crowding)[None], np.ones(1)) / len(region.axes)
        return np.where(repeats, spacing - _REPEAT_PENALTY, spacing)


_LOG_ROOT_TAU = math.log(2 * math.pi) / 2
_FAR = 1e100  # the cap on a z-score, which keeps its square finite
_NARROW = 1e-3  # if the log density changes less than this over an interval, it is taken as flat


def log_excess(mean: Array, sd: Array) -> Array:
    """log E max(f, 0), for f ~ N(mean, sd^2)."""
    from scipy.special import erfcx

    z = np.minimum(np.abs(mean) / sd, _FAR)
    # For a large z, 1 - z * Mills' ratio loses its digits, and its lower bound is used instead.
    share = np.maximum(1 - z * math.sqrt(math.pi / 2) * erfcx(z / math.sqrt(2)), 1 / (z * z + 3))
    logs: Array = np.log(share) - z * z / 2 - _LOG_ROOT_TAU
    ahead = mean > 0
    logs[ahead] = np.log(z[ahead] + np.exp(logs[ahead]))
    return np.asarray(logs + np.log(sd))


def log_approach(miss: Array, sd: Array, best: Array) -> Array:
    """log E max(best - |f|, 0), for f ~ N(miss, sd^2): a second difference of the excess."""
    miss, best = -np.abs(miss), np.maximum(best, 1e-100 * sd)
    near, middle, far = (log_excess(miss + k * best, sd) for k in (1, 0, -1))
    share = 1 - 2 * np.exp(np.minimum(middle - near, 0)) + np.exp(np.minimum(far - near, 0))
    z = np.minimum(-miss / sd, _FAR)
    point: Array = 2 * np.log(best) - np.log(sd) - z * z / 2 - _LOG_ROOT_TAU
    window: Array = near + np.log(np.maximum(share, 1e-16))
    return np.where(best * (1 + z) < _NARROW * sd, point, window)


def log_average(logs: Array, weights: Array) -> Array:
    """The log of the mean of exp(logs), of shape (members, m, draws), over members and draws."""
    top = logs.max(axis=(0, 2))
    return np.asarray(top + np.log(weights @ np.exp(logs - top[:, None]).mean(axis=2)))
