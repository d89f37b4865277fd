"""Scales on which y can be modelled, for quantities that are positive or are proportions."""

from collections.abc import Callable
from dataclasses import dataclass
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

    def admits(self, y: Array) -> np.ndarray:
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
            raise InputError(
                f"{self.demand}, but row {data.row_number(row)} has {data.y[row]:g}. "
                "Mask or change such rows, or choose no transform."
            )

    def of_data(self, data: Data) -> Data:
        """The transformed data. Error bars are converted to first order."""
        if self is IDENTITY:
            return data
        self.require(data)
        error = None if data.error is None else data.error / self.stretch(data.y)
        return data.with_y(self.forward(data.y), error)


def _exp(z: Array) -> Array:
    return np.exp(np.clip(z, -_LARGEST, _LARGEST))


def _logistic(z: Array) -> Array:
    return 1 / (1 + _exp(-z))


def _logistic_mean(mean: Array, variance: Array) -> Array:
    """The mean of logistic(z) for a Gaussian z, by the trapezium rule."""
    nodes = np.linspace(-7, 7, 113)
    weights, sd = np.exp(-(nodes**2) / 2), np.sqrt(variance)
    each = (w * _logistic(mean + sd * node) for w, node in zip(weights, nodes, strict=True))
    return np.asarray(sum(each) / weights.sum())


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
        _logistic_mean,
        0.0,
        1.0,
        "The logit transform needs y to be a proportion strictly between 0 and 1",
    ),
}
