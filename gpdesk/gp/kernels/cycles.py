"""Families that repeat."""

import math
from collections.abc import Iterator
from functools import reduce
from operator import mul

import numpy as np

from gpdesk.arrays import Array, Generator
from gpdesk.gp.kernels import spectra
from gpdesk.gp.kernels.family import Family, Inputs, Numbers, Slope, faded
from gpdesk.gp.kernels.markov import Process, Rotation
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.parameters import PERIOD, Parameter
from gpdesk.gp.kernels.spectra import WAVES, LineSpectrum, Locations, Waves


class Periodic(Family):
    name, title, kind, noun = "periodic", "Periodic", "cycle", "cycle"
    help = "Any shape, repeated exactly."
    law = "exp(−2 sin²(π d / period) / length²)"
    needs_numbers, fourier_form = True, "harmonics"
    parameters = (
        Parameter("length", "shape", "Small values allow more detail within one cycle.", True),
        PERIOD,
    )

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        lengths, periods = numbers[: len(inputs)], numbers[len(inputs) :]
        angles = [pairs.sine_and_cosine(j, np.pi / p) for j, p in zip(inputs, periods, strict=True)]
        parts = [sin * sin * (-2 / n**2) for (sin, _), n in zip(angles, lengths, strict=True)]
        k = faded(sum(parts[1:], parts[0].copy()))
        yield k
        for part in parts:
            yield -2 * k * part
        for j, (sin, cos), length, period in zip(inputs, angles, lengths, periods, strict=True):
            yield k * sin * cos * pairs.gap(j) * (4 * np.pi / (period * length**2))

    def slope(self, pairs: Pairs, inputs: Inputs, numbers: Numbers, i: int) -> Slope:
        length, rate = numbers[i], np.pi / numbers[len(inputs) + i]
        sin, cos = pairs.sine_and_cosine(inputs[i], rate)
        k = next(self.evaluate(pairs, inputs, numbers))
        return k * sin * cos * (-4 * rate / length**2), (2 * rate / length) ** 2

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        d, waves = at.x.shape[1], Waves()
        for j, (length, period) in enumerate(zip(numbers[:d], numbers[d:], strict=True)):
            cycle = np.exp(-2 * (np.sin(np.pi * np.arange(4096) / 4096) / length) ** 2)
            mass = np.fft.rfft(cycle).real
            mass[1:] *= 2
            position, share = spectra.draw(np.where(mass > 1e-14 * mass[0], mass, 0), rng)
            harmonic = np.floor(position) * rng.choice([-1, 1], WAVES)
            waves *= Waves(np.outer((at.x[:, j] - at.origin) / period, harmonic), share)
        return waves

    def harmonics(self, numbers: Numbers, dimensions: int, depth: float) -> LineSpectrum:
        series = [_bessel(length, depth) for length in numbers[:dimensions]]
        tops = np.array([len(mass) - 1 for mass, _ in series])
        orders = spectra.box((2 * tops + 1).tolist()) - tops
        masses, growths = np.stack([s[:, abs(k)] for s, k in zip(series, orders.T, strict=True)], 1)
        mass = masses.prod(axis=0)  # The periods move the lines, and change no mass.
        return LineSpectrum(orders, mass, np.vstack([growths * mass, np.zeros_like(growths)]))


class Cosine(Family):
    name, title, kind, noun = "cosine", "Cosine", "cycle", "cycle"
    help = "One pure sine wave."
    law = "cos(2π d / period)"
    needs_numbers, fourier_form = True, "harmonics"
    parameters = (PERIOD,)

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        rates = [2 * np.pi / period for period in numbers]
        angles = [pairs.sine_and_cosine(j, rate) for j, rate in zip(inputs, rates, strict=True)]
        cosines = [cos for _, cos in angles]
        yield reduce(mul, cosines)
        for i, (j, rate, (sin, _)) in enumerate(zip(inputs, rates, angles, strict=True)):
            yield reduce(mul, cosines[:i] + cosines[i + 1 :], rate * pairs.gap(j) * sin)

    def slope(self, pairs: Pairs, inputs: Inputs, numbers: Numbers, i: int) -> Slope:
        rates = [2 * np.pi / period for period in numbers]
        angles = [pairs.sine_and_cosine(j, rate) for j, rate in zip(inputs, rates, strict=True)]
        others = (cos for _, cos in angles[:i] + angles[i + 1 :])
        return reduce(mul, others, -rates[i] * angles[i][0]), rates[i] ** 2

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        signs = np.sign([spectra.stratified(rng) - 0.5 for _ in numbers])
        return Waves((at.x - at.origin) / np.array(numbers) @ signs)

    def harmonics(self, numbers: Numbers, dimensions: int, depth: float) -> LineSpectrum:
        orders = 2 * spectra.box([2] * dimensions) - 1
        return LineSpectrum(orders, np.full(len(orders), 0.5**dimensions), np.zeros(orders.T.shape))

    def process(self, numbers: Numbers, variance: float) -> Process:
        return Rotation(numbers[0], variance)


def _bessel(length: float, depth: float) -> Array:
    """The periodic kernel's masses exp(-z) I_k(z) for z = 1 / length^2, and d log / d log length.

    The ratios I_k / I_(k-1) = 1 / (2 k / z + I_(k+1) / I_k) are stable from the top down.
    """
    start = 30 + 1.5 * math.sqrt(2 * depth) / length
    if start > spectra.MOST_FUNCTIONS:
        raise spectra.TooManyError
    z, ratios = length**-2, [0.0]
    for k in range(int(start), 0, -1):
        ratios.append(z / (2 * k + z * ratios[-1]))
    onward = np.array(ratios[::-1])
    mass = np.cumprod([1.0, *onward[:-1]])
    growth = 2 * z * (1 - onward) - 2 * np.arange(len(mass))
    return np.array([mass / (2 * mass.sum() - 1), growth])[:, mass > math.exp(-depth)]
