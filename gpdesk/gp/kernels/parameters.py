"""The parameters that kernels have, each with its prior and the way that training starts it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Role = Literal["amplitude", "noise", "length", "period", "shape", "position", "angle"]


@dataclass(frozen=True)
class Scale:
    """A hyperparameter's prior and bounds, on the coordinate that training moves.

    The coordinate is log(number / typical), or (number - typical) / step if there is a step.
    """

    typical: float
    low: float  # the bounds, as coordinates
    high: float
    prior_sd: float  # the standard deviation of the coordinate's prior, for averaged training
    step: float = 0.0

    @classmethod
    def between(cls, typical: float, low: float, high: float, prior_sd: float) -> "Scale":
        least = max(low / typical, 1e-100)  # The gap between two x may underflow to 0.
        return cls(typical, math.log(least), math.log(high / typical), prior_sd)

    def coordinate(self, number: float) -> float:
        if self.step:
            return (number - self.typical) / self.step
        return math.log(max(number / self.typical, 1e-300))


@dataclass(frozen=True)
class PriorContext:
    """What a prior may depend on: the data along its input, and the size of the model."""

    centre: float
    span: float
    short_gap: float
    categorical: bool
    inputs: int  # how many inputs the factor acts on
    alone: bool  # whether the model has one input and one term


def _unitless_prior(x: PriorContext) -> Scale:
    return Scale.between(1.0, 1e-2, 1e3, 1.2)


def _length_prior(x: PriorContext) -> Scale:
    """With more inputs or terms each may matter less, so the prior is longer and wider."""
    if x.categorical:  # Categories are expected to be neither all alike nor unrelated.
        return Scale.between(x.inputs**0.5, 0.03, 1e4, 1.2)
    typical = 0.3 * x.span * x.inputs**0.5
    return Scale.between(typical, x.short_gap / 10, 1e4 * x.span, 1.0 if x.alone else 1.8)


def _period_prior(x: PriorContext) -> Scale:
    return Scale.between(x.span / 3, x.short_gap / 10, 1e3 * x.span, 3.0)


@dataclass(frozen=True)
class Parameter:
    """What the sliders, the optimiser, the formula and the file format know of a parameter."""

    name: str
    role: Role  # what it measures, which decides its unit
    help: str
    per_input: bool = False
    prior: Callable[[PriorContext], Scale] = _unitless_prior  # not for an amplitude or the noise
    # Training tries the prior's median, a ladder of lengths, spectral peaks, or places along x.
    starts: Literal["median", "ladder", "periodogram", "places"] = "median"

    @property
    def positive(self) -> bool:
        """Positive parameters are learned in logs, and have logarithmic sliders."""
        return self.role not in ("position", "angle")


AMPLITUDE = Parameter(
    "amplitude", "amplitude", "How far the curve strays from its mean, as a standard deviation."
)
NOISE = Parameter(
    "noise", "noise", "How far measurements scatter around the curve, as a standard deviation."
)
_LENGTH_HELP = "How far along x the curve stays much the same."
LENGTH = Parameter("length", "length", _LENGTH_HELP, True, _length_prior, "ladder")
_PERIOD_HELP = "The distance along x after which the curve repeats."
PERIOD = Parameter("period", "period", _PERIOD_HELP, True, _period_prior, "periodogram")
