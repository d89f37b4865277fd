"""The damped trend: a curve whose slope wanders about zero."""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import add

import numpy as np

from gpdesk.arrays import Array, Generator
from gpdesk.gp.kernels.family import Family, Inputs, Numbers, Slope
from gpdesk.gp.kernels.markov import Process, Transition
from gpdesk.gp.kernels.pairs import FAR, Pairs
from gpdesk.gp.kernels.parameters import LENGTH, Parameter
from gpdesk.gp.kernels.spectra import WAVES, Locations, Waves, stratified
from gpdesk.gp.kernels.walk import origin_prior

_SERIES = 0.02  # Below this many lengths, the closed forms lose more digits than their series.
_LOWEST, _WINDOW = -12.0, 18.0  # the range of the waves' log(frequency * length)


class Damped(Family):
    """The integral from an origin of an Ornstein-Uhlenbeck slope, summed over the inputs.

    Its increment over u lengths has the variance 2 length^2 g(u), where g(u) = u - 1 + exp(-u).
    """

    name, title, kind, noun = "damped", "Damped trend", "wander", "changing trend"
    help = "The slope drifts, and a forecast levels off; the amplitude is the typical slope."
    needs_numbers, smoothness, growth = True, 1.5, 1.0
    parameters = (
        LENGTH,
        Parameter("origin", "position", "The x at which the trend is zero.", True, origin_prior),
    )

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        each = list(zip(inputs, numbers, numbers[len(inputs) :], strict=False))
        arms = [_arms(pairs, j, length, origin) for j, length, origin in each]
        ks = [n**2 * (_g(a) + _g(b) - _g(a - b)) for (a, b), n in zip(arms, numbers, strict=False)]
        yield reduce(add, ks)
        for (a, b), k, (_, length, _) in zip(arms, ks, each, strict=True):
            yield 2 * k - length**2 * (a * _rise(a) + b * _rise(b) - (a - b) * _rise(a - b))
        for (a, b), (_, length, _) in zip(arms, each, strict=True):
            yield -length * (_rise(a) + _rise(b))

    def slope(self, pairs: Pairs, inputs: Inputs, numbers: Numbers, i: int) -> Slope:
        a, b = _arms(pairs, inputs[i], numbers[i], numbers[len(inputs) + i])
        return numbers[i] * (_rise(a) - _rise(a - b)), 1.0

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        """Each is the integral of one of the slope's waves, whose spectrum is Cauchy's."""
        place, d = stratified(rng), at.x.shape[1]
        owner, rate = (place * WAVES).astype(int) % d, np.exp(_LOWEST + _WINDOW * place)
        length = np.array(numbers[:d])[owner]
        half = (at.x - np.array(numbers[d:]))[:, owner] * (rate / length / 2)
        envelope = np.sin(half) * 2 * length / rate * np.sqrt(d)
        return Waves(half / (2 * np.pi), rate / (1 + rate**2), envelope)

    def spread(self, spans: Array) -> float:
        return float(np.linalg.norm(spans)) / 5

    def pace(self, numbers: Numbers, write_length: Callable[[float], str]) -> str:
        return f"its slope over about {write_length(numbers[0])}"

    def process(self, numbers: Numbers, variance: float) -> Process:
        return IntegratedOu(numbers[0], numbers[1], variance)

    def rough_density(self, numbers: Numbers, rates: Array) -> Array:
        return np.asarray(2 * numbers[0] / (1 + (rates * numbers[0]) ** 2) / rates**2)


class IntegratedOu(Process):
    """The state is the function and its slope times the length.

    Before the origin it is a bridge: the free process, conditioned on being 0 at the origin.
    """

    def __init__(self, length: float, origin: float, variance: float) -> None:
        self._length, self._origin, self._size = length, origin, variance * length**2
        self.slope = np.array([0.0, 1 / length])

    def prior(self, x: Array) -> Array:
        u = (x - self._origin) / self._length
        rise = _rise(u)
        level = _free(np.abs(u))[1][0, 0] + rise**2  # 2 g(u), with all its digits near the origin
        return np.asarray(self._size * np.array([[level, rise], [rise, np.ones(len(u))]]))

    def across(self, x: Array, gaps: Array) -> Transition:
        left, steps = np.maximum(self._origin - x, 0) / self._length, gaps / self._length
        before = np.minimum(left, steps)
        move, noise = _free(steps - before)
        if before.any():
            first, first_noise = _bridged(before, left - before)
            noise += np.einsum("ijm,jkm,lkm->ilm", move, first_noise, move)
            move = np.einsum("ijm,jkm->ikm", move, first)
        return Transition(move, self._size * noise)


def _free(u: Array) -> tuple[Array, Array]:
    """The move and the noise across u lengths, for a slope of unit variance."""
    rise = _rise(u)
    series = u**3 * (2 / 3 - u * (1 / 2 - u * (7 / 30 - u * (1 / 12 - u * 31 / 1260))))
    level = np.where(u < _SERIES, series, 2 * _g(u) - rise**2)
    move = np.array([[np.ones(len(u)), rise], [np.zeros(len(u)), 1 - rise]])
    return move, np.array([[level, rise**2], [rise**2, rise * (2 - rise)]])


def _bridged(u: Array, left: Array) -> tuple[Array, Array]:
    """`_free`, after a Kalman update on the function being 0 after `left` more lengths."""
    (move, noise), (onward, onward_noise) = _free(u), _free(left)
    cross = np.einsum("ijm,jm->im", noise, onward[0])
    gain = cross / np.maximum((cross * onward[0]).sum(axis=0) + onward_noise[0, 0], 1e-300)
    seen = np.einsum("jm,jkm->km", onward[0], move)
    return move - gain[:, None] * seen, noise - gain[:, None] * cross


def _arms(pairs: Pairs, j: int, length: Array, origin: Array) -> tuple[Array, Array]:
    a, b = pairs.sides(j)
    return (a - origin) / length, (b - origin) / length


def _g(u: Array) -> Array:
    u = np.abs(u)
    return np.asarray(u + np.expm1(-np.minimum(u, FAR)))


def _rise(u: Array) -> Array:
    """The derivative of g."""
    return np.asarray(np.copysign(np.expm1(-np.minimum(np.abs(u), FAR)), u))
