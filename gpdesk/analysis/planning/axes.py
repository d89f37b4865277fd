"""The values that one input may take, laid out along the unit interval."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from gpdesk.arrays import Array, Mask

_RESOLUTION = 2e-4  # settings without a step are rounded to about this share of the range
_TOLERANCE = 1e-6  # a difference below this share of a step or of the range is rounding error


@dataclass(frozen=True)
class NumberAxis:
    """The values from `low` to `high`: all of them, or those that are whole steps from `low`."""

    low: float
    high: float
    step: float | None
    log: bool
    zoom: float = 1.0  # how much finer than usual a long, detailed series must be resolved
    shift: float = 0.0  # a log axis is even in log(x + shift), so that it can reach 0

    @property
    def size(self) -> float:
        """How many values there are."""
        if self.step is None:
            return math.inf if self.high > self.low else 1
        return math.floor((self.high - self.low + self._tolerance) / self.step) + 1

    def every(self) -> Array:
        return self.nearest(self.low + np.arange(self.size) * (self.step or 0))

    def at(self, position: Array) -> Array:
        start, stop = self._ends
        value = start + position * (stop - start)
        return self.nearest(np.exp(value) - self.shift if self.log else value)

    def position(self, x: Array) -> Array:
        start, stop = self._ends
        value = np.log(np.maximum(x + self.shift, 1e-300)) if self.log else x
        return (value - start) / (stop - start) if stop > start else np.full(len(x), 0.5)

    def nearest(self, x: Array) -> Array:
        """The nearest achievable value, rounded so that three steps of 0.1 give exactly 0.3."""
        if self.size == 1:
            return np.full(len(x), self.low)
        if self.step:
            x = self.low + self.step * np.rint((x - self.low) / self.step).clip(0, self.size - 1)
            x = np.round(x, max(_decimals(self.low), _decimals(self.step)))
        else:
            x = x.clip(self.low, self.high)
            width: Array | float = self.high - self.low
            if self.log:
                width = (x + self.shift) * math.log1p(width / self._room)
            digits = -np.floor(np.log10(_RESOLUTION / self.zoom * width))
            up, down = 10 ** np.maximum(digits, 0), 10 ** np.maximum(-digits, 0)
            x = np.where((x > self.low) & (x < self.high), np.rint(x * up / down) * down / up, x)
        return np.asarray(x.clip(self.low, self.high) + 0.0)  # Adding 0.0 turns -0 into 0.

    def moved(self, x: Array, change: Array) -> Array:
        """x + change within the bounds, by one or more whole steps if there are steps."""
        if self.step:
            steps = np.sign(change) * np.maximum(np.rint(np.abs(change) / self.step), 1)
            return self.nearest(x + steps * self.step)
        return np.array([float(f"{value:.12g}") for value in x + change]).clip(self.low, self.high)

    def contains(self, x: Array) -> Mask:
        return (self.low - self._tolerance <= x) & (x <= self.high + self._tolerance)

    def achieves(self, x: Array) -> Mask:
        """Whether x is an achievable value, apart from rounding error."""
        return np.abs(x - self.nearest(x)) <= self._tolerance

    def gaps(self, a: Array, b: Array) -> Array:
        """The distance from each of a to each of b, as a share of the range."""
        return np.abs(self.position(a)[:, None] - self.position(b))

    @property
    def _room(self) -> float:
        """The distance from `low` down to the end of a log axis; infinite on a plain axis."""
        return self.low + self.shift if self.log else math.inf

    @cached_property
    def _tolerance(self) -> float:
        width = min(self.step or math.inf, self.high - self.low, self._room)
        return max(_TOLERANCE * width, 2 * math.ulp(max(-self.low, self.high)))

    @cached_property
    def _ends(self) -> tuple[float, float]:
        """The values at positions 0 and 1, half a step out so that all steps are equally wide."""
        low, high = self.low, self.high
        if self.step:
            high = low + (self.size - 0.5) * self.step
            low = low - min(self.step, self._room) / 2
        return (
            (math.log(low + self.shift), math.log(high + self.shift)) if self.log else (low, high)
        )


@dataclass(frozen=True)
class Choices:
    """The only values that an input may take, each with an equal part of the unit interval.

    They are numbers, or the codes of categories.
    """

    codes: tuple[float, ...]  # sorted

    @property
    def low(self) -> float:
        return self.codes[0]

    @property
    def high(self) -> float:
        return self.codes[-1]

    @property
    def size(self) -> float:
        return len(self.codes)

    def every(self) -> Array:
        return np.array(self.codes, float)

    def at(self, position: Array) -> Array:
        return self.every().take((position * self.size).astype(int), mode="clip")

    def position(self, x: Array) -> Array:
        return np.asarray((self.every().searchsorted(x) + 0.5) / self.size)

    def nearest(self, x: Array) -> Array:
        values = self.every()
        return np.asarray(values[((values[1:] + values[:-1]) / 2).searchsorted(x)])

    def moved(self, x: Array, change: Array) -> Array:
        """The value nearest to x + change, but at least the next one in that direction."""
        values = self.every()
        here, there = values.searchsorted([self.nearest(x), self.nearest(x + change)])
        there = np.where(here == there, here + np.sign(change), there).astype(int)
        return np.asarray(values.take(there, mode="clip"))

    def contains(self, x: Array) -> Mask:
        return np.isin(x, self.codes)

    achieves = contains

    def gaps(self, a: Array, b: Array) -> Array:
        return np.asarray(a[:, None] != b, float)


InputAxis = NumberAxis | Choices


def _decimals(value: float) -> int:
    return -int(Decimal(f"{value:.15g}").as_tuple().exponent)
