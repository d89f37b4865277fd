"""Scales on which y can be modelled, for quantities that are positive or are proportions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.data import Data

TransformName = Literal["sqrt", "log", "logit"]
_LARGEST = 230.0  # exp of this is 1e100: a wide band stays finite
_ROOT_2PI = (2 * np.pi) ** 0.5


@dataclass(frozen=True)
class Transform:
    forward: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    stretch: Callable[[Array], Array]  # dy/dz, as a function of y
    mean: Callable[[Array, Array], Array]  # of y, given the mean and the variance of z
    low: float = -np.inf
    high: float = np.inf
    demand: str = ""
    closed: bool = False  # whether y may also equal `low` or `high`

    def admits(self, y: Array) -> np.ndarray:
        if self.closed:
            return (self.low <= y) & (y <= self.high)
        return (self.low < y) & (y < self.high)

    def clip(self, y: Array) -> Array:
        """The nearest values of y that the transform allows."""
        return np.clip(y, np.nextafter(self.low, np.inf), np.nextafter(self.high, -np.inf))

    def jacobian(self, y: Array) -> float:
        """The log Jacobian, which turns a log density of the transformed values into one of y."""
        return 0.0 if self is IDENTITY else -float(np.log(self.stretch(y)).sum())

    def require(self, data: Data) -> None:
        if not (admitted := self.admits(data.y)).all():
            row = int(admitted.argmin())
            other = "another kind of outcome" if self.closed else "no transform"
            raise InputError(
                f"{self.demand}, but row {data.row_number(row)} has {data.y[row]:g}. "
                f"Mask or change such rows, or choose {other}."
            )

    def of_data(self, data: Data) -> Data:
        """The transformed data. Error bars are converted to first order."""
        if self is IDENTITY:
            return data
        self.require(data)
        error = None if data.error is None else data.error / self._bar_stretch(data)
        return data.with_y(self.forward(data.y), error)

    def _bar_stretch(self, data: Data) -> Array:
        """A root has no slope at 0, so an error bar there is converted at its own end."""
        stretch = self.stretch(data.y)
        return np.where(stretch > 0, stretch, np.sqrt(np.asarray(data.error)) + 1e-300)


def _exp(z: Array) -> Array:
    return np.exp(np.clip(z, -_LARGEST, _LARGEST))


def _logistic(z: Array) -> Array:
    return 1 / (1 + _exp(-z))


def _mean_of(inverse: Callable[[Array], Array], mean: Array, variance: Array) -> Array:
    """The mean of inverse(z) for a Gaussian z, by the trapezium rule."""
    nodes = np.linspace(-7, 7, 113)
    weights, sd = np.exp(-(nodes**2) / 2), np.sqrt(variance)
    each = (w * inverse(mean + sd * node) for w, node in zip(weights, nodes, strict=True))
    return np.asarray(sum(each) / weights.sum())


def _phi(z: Array) -> Array:
    from scipy.special import ndtr

    return np.asarray(ndtr(z))


def _probit(y: Array) -> Array:
    from scipy.special import ndtri

    return np.asarray(ndtri(y))


def _positive_mean(mean: Array, variance: Array) -> Array:
    """The mean of max(z, 0) for a Gaussian z."""
    chance, edge = _above_zero(mean, variance)
    return mean * chance + edge


def _square_mean(mean: Array, variance: Array) -> Array:
    """The mean of max(z, 0)^2 for a Gaussian z."""
    chance, edge = _above_zero(mean, variance)
    return (mean**2 + variance) * chance + mean * edge


def _above_zero(mean: Array, variance: Array) -> tuple[Array, Array]:
    """The chance that a Gaussian is above 0, and its variance times its density there."""
    from scipy.special import ndtr

    sd = np.sqrt(variance) + 1e-100
    z = np.clip(mean / sd, -40, 40)
    return ndtr(z), sd * np.exp(-z * z / 2) / _ROOT_2PI


IDENTITY = Transform(lambda y: y, lambda z: z, np.ones_like, lambda mean, _: mean)
# The slope of a curve that only rises, or only falls, is 0 wherever it would have the other sign.
ONE_WAY = {
    "rising": Transform(lambda y: y, lambda z: np.maximum(z, 0), np.ones_like, _positive_mean),
    "falling": Transform(
        lambda y: y, lambda z: np.minimum(z, 0), np.ones_like, lambda m, v: -_positive_mean(-m, v)
    ),
}
TRANSFORMS: dict[TransformName | None, Transform] = {
    None: IDENTITY,
    "sqrt": Transform(
        np.sqrt,
        lambda z: np.maximum(z, 0) ** 2,
        lambda y: 2 * np.sqrt(y),
        _square_mean,
        low=0.0,
        demand="The square root needs y above 0",
    ),
    "log": Transform(
        np.log,
        _exp,
        lambda y: y,
        lambda mean, variance: _exp(mean + variance / 2),
        low=0.0,
        demand="The log transform needs y above 0",
    ),
    "logit": Transform(
        lambda y: np.log(y) - np.log1p(-y),
        _logistic,
        lambda y: y * (1 - y),
        partial(_mean_of, _logistic),
        0.0,
        1.0,
        "The logit transform needs y to be a proportion strictly between 0 and 1",
    ),
}
CHANCE = Transform(
    _probit,
    _phi,
    lambda y: np.exp(-(_probit(y) ** 2) / 2) / _ROOT_2PI,
    lambda mean, variance: _phi(mean / np.sqrt(1 + variance)),
    0.0,
    1.0,
    "Yes or no must be 1 or 0",
    closed=True,
)
RATE = replace(TRANSFORMS["log"], demand="Counts cannot be negative", closed=True)


@cache
def limited(name: TransformName | None, low: float | None, high: float | None) -> Transform:
    """A transform whose values stop at these limits. A y at a limit stands for any z beyond it."""
    scale = TRANSFORMS[name]
    if high is None and (low is None or (name, low) == ("log", 0)):  # A log has that floor itself.
        return scale
    least, most = (
        max(scale.low, -np.inf if low is None else low),
        min(scale.high, np.inf if high is None else high),
    )
    if not least < most:
        ordered = low is None or high is None or low < high
        raise InputError(
            f"{scale.demand}, which these limits do not allow."
            if ordered
            else f"The lower limit of y, {low:g}, must be below the upper one, {high:g}."
        )

    def inverse(z: Array) -> Array:
        return np.clip(scale.inverse(z), least, most)

    def mean(centre: Array, variance: Array) -> Array:
        if name:
            return _mean_of(inverse, centre, variance)
        below = 0 if low is None else _positive_mean(low - centre, variance)
        above = 0 if high is None else _positive_mean(centre - high, variance)
        return np.clip(centre + below - above, least, most)

    ends = [f"{word} {end:g}" for word, end in (("below", low), ("above", high)) if end is not None]
    demand = f"y cannot be {' or '.join(ends)}"
    return Transform(scale.forward, inverse, scale.stretch, mean, least, most, demand, closed=True)
