"""What a fit says about some x: a mixture of Gaussians, each on the scale that it models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from gpdesk.arrays import Array, Indices, slices
from gpdesk.errors import InputError
from gpdesk.gp.likelihoods.counted import Counted
from gpdesk.gp.likelihoods.outcomes import Outcome
from gpdesk.gp.likelihoods.transforms import IDENTITY, RATE, TRANSFORMS, Transform

_TINY = 1e-100  # stands in for a standard deviation of 0
_SETTLED = 1e-4  # in probits: the Newton step that follows leaves an error of about its square
_TAIL_SHARES = 0.75, 0.25
_LOGS = TRANSFORMS["log"], RATE
_MOST_STEPS = 60  # enough for bisection alone
_SEED = 1996_0905  # not a usual one, or residuals would repeat the draws behind simulated data
_BLOCK = 20_000  # numbers at a time: they stay in the cache


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """A prediction of the function, or with `observed` of a new measurement, in the user's units.

    The arrays are (k, m), for the k members of the mixture at m points.
    """

    weights: Array
    means: Array
    variances: Array  # of the function
    noises: Array  # the further variance of a new measurement
    transforms: Sequence[Transform]  # for each member
    transform: Transform  # the leading model's; `centre` and `spread` are on its scale
    tails: tuple[float, ...] = ()  # see `Model.tails`
    log_variance_cap: float = np.inf  # a cap on the function's variance in a log model's `mean`
    # For a counted outcome: its kind, the trials (m,), and the mean of each member's extra scatter.
    outcome: Outcome | None = None
    trials: Array | None = None
    offsets: tuple[float, ...] = ()
    censored: Array | None = None  # as in `Data`, if the points are its rows

    @classmethod
    def gaussian(cls, mean: Array, variance: Array) -> "Prediction":
        """One Gaussian at each point, with no noise and no transform."""
        ones = np.ones((1, len(mean)))
        return cls(ones, mean[None], variance[None], 0 * ones, [IDENTITY], IDENTITY)

    @cached_property
    def mean(self) -> Array:
        """The average of many new measurements."""
        if self.tails:
            return self._with_tails.mean
        caps = [self.log_variance_cap if t in _LOGS else np.inf for t in self.transforms]
        variances = np.minimum(self.variances, np.c_[caps]) + self.noises
        each = zip(self.transforms, self._offset_means, variances, strict=True)
        means = np.array([t.mean(mean, variance) for t, mean, variance in each])
        # The weights' rounding could otherwise take it past a natural limit.
        return self._average(means).clip(means.min(axis=0), means.max(axis=0))

    @cached_property
    def median(self) -> Array:
        """The median of the function."""
        return self.quantile(0.5)

    @cached_property
    def estimate(self) -> Array:
        """The curve that is drawn: the median, but for the corners that it has among few points.

        There the members that pass through a point pin the median to it. Their mean on the scale
        that they share is smooth, and is the median once the members agree.
        """
        if all(transform is self.transform for transform in self.transforms):
            return self.transform.inverse(self.centre)
        return self.median

    @cached_property
    def sd(self) -> Array:
        """The function's sd. Under a transform, it is half the central 68% interval."""
        return self.spread if self._is_plain else self._half_width(observed=False)

    @cached_property
    def sd_observed(self) -> Array:
        if self._counted:
            return self._counted.sd
        return self.spread_observed if self._is_plain else self._half_width(observed=True)

    def interval(self, level: float = 0.95, observed: bool = False) -> tuple[Array, Array]:
        """The lower and upper ends of the central interval with probability `level`."""
        z = deviations(level)
        return self.at_probit(-z, observed), self.at_probit(z, observed)

    def quantile(self, q: float, observed: bool = False) -> Array:
        if not 0 < q < 1:
            raise InputError(f"A quantile lies between 0 and 1, such as 0.9, not {q}.")
        return self.at_probit(NormalDist().inv_cdf(q), observed)

    def chance_above(self, value: ArrayLike, observed: bool = False) -> Array:
        """The probability of exceeding `value`, which is one number or one for each point."""
        from scipy.special import ndtr

        if observed and self._counted:
            return 1 - self._counted.cdf(np.asarray(value, float))
        if observed and self.tails:
            return self._with_tails.chance_above(value, observed)
        return self._average(ndtr(-self._deviations(np.asarray(value, float), observed)[0]))

    def log_density(self, y: ArrayLike) -> Array:
        """The log density of new measurements y. For a count or at a limit, it is a log chance."""
        from scipy.special import log_ndtr

        y = np.asarray(y, float)
        if self._counted:
            return self._counted.log_probability(y)
        if self.tails:
            return self._with_tails.log_density(y)
        z, width = self._deviations(self._inside(y), observed=True)
        logs = -np.log(width) - z**2 / 2 - math.log(2 * math.pi) / 2
        if np.any(sides := self.sides(y)):
            logs = np.where(sides, log_ndtr(-sides * z), logs)
        return np.asarray(np.logaddexp.reduce(logs + np.log(np.maximum(self.weights, 1e-300))))

    def sides(self, y: Array) -> Array:
        """-1 where y stands for any value below it, 1 for any above it, and otherwise 0."""
        scale = self.transform
        sides = scale.closed * (1.0 * (y == scale.high) - (y == scale.low))
        return np.asarray(sides if self.censored is None else np.sign(sides + self.censored))

    def _inside(self, y: Array) -> Array:
        """A y at the upper limit is moved just below it, since nothing can exceed the limit."""
        return np.where(y == self.transform.high, self.transform.clip(y), y)

    @cached_property
    def _counted(self) -> Counted | None:
        if self.outcome is None or self.trials is None:
            return None
        variances = self.variances + self.noises
        return Counted(self.outcome, self.trials, self.weights, self._offset_means, variances)

    @property
    def _offset_means(self) -> Array:
        return self.means + np.c_[list(self.offsets)] if self.offsets else self.means

    @cached_property
    def centre(self) -> Array:
        """The mean on the scale of `transform`."""
        return self._average(self._on_one_scale.means)

    @cached_property
    def spread(self) -> Array:
        """The standard deviation of the function on that scale."""
        if len(self.means) == 1:
            return np.asarray(np.sqrt(self.variances[0]))
        same = self._on_one_scale
        return np.sqrt(self._average(same.variances + (same.means - self.centre) ** 2))

    @cached_property
    def spread_observed(self) -> Array:
        factor = np.dot(_TAIL_SHARES, self.tails) if self.tails else 1
        return np.asarray(
            np.sqrt(self.spread**2 + factor * self._average(self._on_one_scale.noises))
        )

    @property
    def noise_variance(self) -> Array:
        """What a new measurement adds to the square of `spread`."""
        return np.maximum(self.spread_observed**2 - self.spread**2, 0)

    def standardised(self, y: Array) -> Array:
        """How many standard deviations of a new measurement each y lies above the centre.

        A count or a limit stands for a range of quantiles, of which one is drawn (Dunn & Smyth,
        1996). So for every outcome, these are standard normal if the model is right.
        """
        from scipy.special import ndtr, ndtri

        def drawn(low: Array, high: Array) -> Array:
            share = low + (high - low) * np.random.default_rng(_SEED).random(len(y))
            return np.asarray(ndtri(share.clip(1e-15, 1 - 1e-15)))

        if counted := self._counted:
            return drawn(counted.cdf(y - 0.5 / counted.trials), counted.cdf(y))
        z = (self.transform.forward(y) - self.centre) / np.maximum(self.spread_observed, _TINY)
        z, sides = np.clip(z, -1e100, 1e100), self.sides(y)  # Sums of squares stay finite.
        if not sides.any():
            return z
        beyond = drawn(np.where(sides < 0, 0, ndtr(z)), np.where(sides > 0, 1, ndtr(z)))
        return np.where(sides, beyond, z)

    def part(self, rows: slice | Indices) -> "Prediction":
        names = "weights", "means", "variances", "noises"
        each = {name: getattr(self, name) for name in (*names, "trials", "censored")}
        return replace(self, **{n: own[..., rows] for n, own in each.items() if own is not None})

    def matching(self, wanted: Array) -> "Prediction":
        """The members, moved and scaled so that the probits -1, 0 and 1 are near `wanted`."""
        ends = np.array([wanted, [self.at_probit(z) for z in (-1, 0, 1)]])
        new, old = np.stack([t.forward(t.clip(ends)) for t in self.transforms], axis=2)
        ratio = np.minimum((new[2] - new[0] + _TINY) / (old[2] - old[0] + _TINY), 10)
        means = new[1] + (self.means - old[1]) * ratio
        return replace(self, means=means, variances=self.variances * ratio**2)

    @cached_property
    def _with_tails(self) -> "Prediction":
        """The mixture with each member split in two, for the usual noise and the wider one."""
        return replace(
            self,
            weights=np.vstack([share * self.weights for share in _TAIL_SHARES]),
            means=np.vstack([self.means] * 2),
            variances=np.vstack([self.variances] * 2),
            noises=np.vstack([factor * self.noises for factor in self.tails]),
            transforms=[*self.transforms] * 2,
            tails=(),
        )

    @property
    def _is_plain(self) -> bool:
        return all(transform is IDENTITY for transform in self.transforms)

    @cached_property
    def _on_one_scale(self) -> "Prediction":
        """Members with another transform than the leader's are converted to first order."""
        leader = self.transform
        if all(transform is leader for transform in self.transforms):
            return self
        y = self._inverse(self.means)
        if leader.low == 0:  # A mean outside the leader's range is moved just inside it.
            own = np.array([transform is leader for transform in self.transforms])
            y = np.where(own[:, None], y, leader.clip(np.maximum(y, y[own].min(axis=0) / 10)))
        ratio = np.minimum(self._stretch(y) / leader.stretch(leader.clip(y)), 1e100)
        y = leader.clip(y)
        variances, noises = self.variances * ratio**2, self.noises * ratio**2
        return Prediction(self.weights, leader.forward(y), variances, noises, [leader], leader)

    def _average(self, each: Array) -> Array:
        return np.asarray(each[0] if len(each) == 1 else np.einsum("km,km->m", self.weights, each))

    def _sds(self, observed: bool) -> Array:
        return np.sqrt(self.variances + self.noises if observed else self.variances)

    def _inverse(self, z: Array) -> Array:
        return np.array([t.inverse(own) for t, own in zip(self.transforms, z, strict=True)])

    def _stretch(self, y: Array) -> Array:
        return np.array([t.stretch(t.clip(own)) for t, own in zip(self.transforms, y, strict=True)])

    def _deviations(self, y: Array, observed: bool) -> tuple[Array, Array]:
        """Each member's z-score of y, and its standard deviation there in the units of y."""
        sds, y = np.maximum(self._sds(observed), _TINY), np.broadcast_to(y, self.means.shape)
        if self._is_plain:
            return np.clip((y - self.means) / sds, -1e100, 1e100), sds
        z = np.array([t.forward(t.clip(own)) for t, own in zip(self.transforms, y, strict=True)])
        low, high = np.array([[t.low, t.high] for t in self.transforms]).T[..., None]
        z = np.where(y >= high, 1e100, np.clip((z - self.means) / sds, -1e100, 1e100))
        with np.errstate(over="ignore"):  # An infinite spread rightly gives a density of 0.
            return np.where(y < low, -1e100, z), sds * self._stretch(y) + 1e-300

    def _half_width(self, observed: bool) -> Array:
        return (self.at_probit(1, observed) - self.at_probit(-1, observed)) / 2

    def at_probit(self, z: float, observed: bool = False) -> Array:
        """The quantile at probability Phi(z), where Phi is the standard normal distribution."""
        if observed and self._counted:
            return self._counted.quantile(NormalDist().cdf(z))
        if observed and self.tails:
            return self._with_tails.at_probit(z, observed)
        count, places = self.means.shape
        if count == 1 or not places:
            mean = self.means[0]
            return self.transform.inverse(mean + z * self._sds(observed)[0] if z else mean)
        if not self._is_plain and self._on_one_scale is self:
            plain = replace(self, transforms=[IDENTITY] * count, transform=IDENTITY)
            return self.transform.inverse(plain.at_probit(z, observed))
        step = 1 + _BLOCK // count
        parts = map(self.part, slices(places, step))
        return np.concatenate([part._solve(z, observed) for part in parts])

    def _solve(self, z: float, observed: bool) -> Array:
        """Newton's method on the probit of the mixture's distribution, which is nearly straight.

        The members' own quantiles bracket the answer. A step that leaves the bracket bisects it.
        """
        from scipy.special import ndtr, ndtri

        own = self._inverse(self.means + z * self._sds(observed))
        low, high, y = own.min(axis=0), own.max(axis=0), self._average(own)
        tail = -1 if z > 0 else 1  # Use the smaller tail, which is more precise.
        for _ in range(_MOST_STEPS):
            each, width = self._deviations(y, observed)
            probit = tail * ndtri(self._average(ndtr(tail * each)).clip(1e-300, 1 - 1e-16))
            density = self._average(np.exp(-(each**2) / 2) / width) + 1e-200
            low, high = np.where(probit < z, y, low), np.where(probit < z, high, y)
            newton = y - (probit - z) * np.exp(-(probit**2) / 2) / density
            close = (np.abs(probit - z) < _SETTLED) | (high - low <= 1e-14 * np.abs(y))
            inside = (low < newton) & (newton < high)
            y = np.where(inside, newton, np.where(close, y, (low + high) / 2))
            if close.all():
                break
        return y

    def __repr__(self) -> str:
        return f"Prediction(mean={self.mean!r}, sd={self.sd!r}, sd_observed={self.sd_observed!r})"


def deviations(level: float) -> float:
    """How many standard deviations either side of the mean hold `level` of a Gaussian."""
    return NormalDist().inv_cdf(central_quantiles(level)[1])


def central_quantiles(level: float) -> tuple[float, float]:
    """The probabilities at the ends of a central interval, such as 0.025 and 0.975."""
    if not 0 < level < 1:
        raise InputError(f"The level of a band lies between 0 and 1, such as 0.95, not {level}.")
    return (1 - level) / 2, (1 + level) / 2
