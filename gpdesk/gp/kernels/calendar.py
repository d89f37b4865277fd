"""Families for time series: a season with a limited number of harmonics, and the weekend."""

import math
from collections.abc import Iterator
from functools import reduce
from operator import mul

import numpy as np

from gpdesk.arrays import Array, Generator, Mask
from gpdesk.gp.kernels import spectra
from gpdesk.gp.kernels.family import Family, Inputs, Numbers, Slope
from gpdesk.gp.kernels.markov import Process, Rotation, Sum, Transition
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.parameters import PERIOD, Parameter, PriorContext, Scale
from gpdesk.gp.kernels.spectra import WAVES, LineSpectrum, Locations, Waves

MOST_HARMONICS = 64
_SATURDAY = 2  # Day 0, the first of January 1970, was a Thursday.


def _length_prior(x: PriorContext) -> Scale:
    return Scale.between(0.3, 1 / MOST_HARMONICS, 1.0, 1.0)


class Season(Family):
    """The first 1 / length harmonics of a period. Harmonic k has a variance in proportion to 1 / k.

    With as many as the rows can show, any pattern is possible, and the band does not swell between
    the rows as it would under a rough `periodic` (Harvey's trigonometric season).
    """

    name, title, kind, noun = "season", "Season", "cycle", "cycle"
    help = "A repeating pattern with no waves finer than a chosen share of its period."
    law = "the average of cos(2π k d / period) with weights 1 / k, for k up to 1 / length"
    needs_numbers, fourier_form = True, "harmonics"
    parameters = (
        Parameter(
            "length", "shape", "The finest wave, as a share of the period.", True, _length_prior
        ),
        PERIOD,
    )

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        each = list(zip(inputs, numbers, numbers[len(inputs) :], strict=False))
        ks = [_summed(pairs, j, period, _masses(length)[0]) for j, length, period in each]
        yield reduce(mul, ks)
        for i, (j, length, period) in enumerate(each):
            yield reduce(mul, ks[:i] + ks[i + 1 :], _summed(pairs, j, period, _masses(length)[1]))
        for i, (j, length, period) in enumerate(each):
            by_period = -pairs.gap(j) * _summed(pairs, j, period, _masses(length)[0], slope=True)
            yield reduce(mul, ks[:i] + ks[i + 1 :], by_period)

    def slope(self, pairs: Pairs, inputs: Inputs, numbers: Numbers, i: int) -> Slope:
        d = len(inputs)
        each = (
            _summed(pairs, j, numbers[d + k], _masses(numbers[k])[0], slope=k == i)
            for k, j in enumerate(inputs)
        )
        mass = _masses(numbers[i])[0]
        rates = 2 * np.pi * np.arange(1, len(mass) + 1) / numbers[d + i]
        return reduce(mul, each), float(mass @ rates**2)

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        d, waves = at.x.shape[1], Waves()
        for j in range(d):
            position, share = spectra.draw(_masses(numbers[j])[0], rng)
            harmonic = (1 + np.floor(position)) * rng.choice([-1, 1], WAVES)
            waves *= Waves(np.outer((at.x[:, j] - at.origin) / numbers[d + j], harmonic), share)
        return waves

    def harmonics(self, numbers: Numbers, dimensions: int, depth: float) -> LineSpectrum:
        series = [np.pad(_masses(n), ((0, 0), (1, 0))) / 2 for n in numbers[:dimensions]]
        tops = np.array([each.shape[1] - 1 for each in series])
        orders = spectra.box((2 * tops + 1).tolist()) - tops
        orders = orders[orders.all(axis=1)]
        masses, changes = np.stack([s[:, abs(k)] for s, k in zip(series, orders.T, strict=True)], 1)
        mass = masses.prod(axis=0)
        return LineSpectrum(orders, mass, np.vstack([changes / masses * mass, 0 * changes]))

    def process(self, numbers: Numbers, variance: float) -> Process:
        masses = enumerate(_masses(numbers[0])[0].tolist(), 1)
        return Sum([Rotation(numbers[1] / k, variance * mass) for k, mass in masses])


def _masses(length: Array | float) -> Array:
    """(2, harmonics, ...): the masses, and their derivatives by log length.

    The last harmonic fades in as 1 / length grows, so that the length can be learned.
    """
    wanted = (1 - 1e-15) / np.asarray(length)  # Rounding must not add a harmonic.
    count = np.clip(wanted, 1, MOST_HARMONICS)
    k = np.arange(1, math.ceil(count.max()) + 1).reshape(-1, *[1] * count.ndim)
    mass = np.clip(count - k + 1, 0, 1) / k
    change = -count * ((k - 1 < count) & (wanted <= k)) / k
    total = mass.sum(axis=0)
    return np.array([mass / total, (change - mass * change.sum(axis=0) / total) / total])


def _summed(pairs: Pairs, j: int, period: Array, masses: Array, *, slope: bool = False) -> Array:
    """The sum of mass_k cos(k angle) by Clenshaw's recurrence, or its slope along the input."""
    sin, cos = pairs.sine_and_cosine(j, 2 * np.pi / period)
    twice, later, latest = 2 * cos, np.zeros(()), np.zeros(())
    for k in range(len(masses), 0, -1):
        later, latest = twice * later + (masses[k - 1] * (k if slope else 1) - latest), later
    return np.asarray(later * sin * (-2 * np.pi / period) if slope else later * cos - latest)


def is_weekend(days: Array) -> Mask:
    """For dates in days since 1970. Midnight begins a day, even if it has a rounding error."""
    return np.asarray((days - _SATURDAY + 1e-9) % 7 < 2)


class Weekend(Family):
    name, title, kind, noun = "weekend", "Weekend", "offset", "weekend effect"
    help = "Along dates: weekdays and weekends each have their own copy of what it multiplies."
    law = "(1 if both are weekdays or both are not, else 0)"
    needs_numbers = True

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        sides = (map(is_weekend, pairs.sides(j)) for j in inputs)
        yield reduce(mul, (np.equal(*each) for each in sides)).astype(float)

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        """Half of the waves change their sign at the weekend, which makes the two independent."""
        flips = np.array([spectra.stratified(rng) < 0.5 for _ in at.x.T])
        return Waves(is_weekend(at.x) @ (flips / 2))

    def process(self, numbers: Numbers, variance: float) -> Process:
        return Alternation(variance)


class Alternation(Process):
    """Two lasting numbers, which swap places whenever a weekend begins or ends."""

    def __init__(self, variance: float) -> None:
        self.stationary, self.slope = variance * np.eye(2), np.zeros(2)

    def across(self, x: Array, gaps: Array) -> Transition:
        swap = (is_weekend(x) != is_weekend(x + gaps)).astype(float)
        return Transition(np.array([[1 - swap, swap], [swap, 1 - swap]]), np.zeros((2, 2, len(x))))
