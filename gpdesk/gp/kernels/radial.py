"""Families that depend on distance alone, counted in lengths."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import islice
from operator import add
from typing import Any

import numpy as np

from gpdesk.arrays import Array, Generator
from gpdesk.gp.kernels.family import Family, Inputs, Numbers, Slope, faded
from gpdesk.gp.kernels.markov import MaternProcess, Process
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.parameters import LENGTH, Parameter
from gpdesk.gp.kernels.spectra import WAVES, GaussianMixture, Locations, Waves, draw


class Radial(Family):
    """A function of r^2, the squared distance counted in lengths."""

    kind, noun = "wander", "smooth variation"
    parameters: tuple[Parameter, ...] = (LENGTH,)

    @abstractmethod
    def profile(self, r2: Array, *shape: Any) -> Iterator[Array]:
        """Yield k, then -2 dk/d(r^2), then dk/d(log) of each further parameter."""

    @abstractmethod
    def log_spectrum(self, rate2: Array, dimensions: int, *shape: float) -> Array:
        """The log spectral density at squared angular frequencies, up to a constant.

        In many dimensions the density itself is beyond the range of a double.
        """

    def spectrum(self, rate2: Array, dimensions: int, *shape: float) -> Array:
        return np.exp(self.log_spectrum(rate2, dimensions, *shape))

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        parts: Iterable[Array]
        parts = (pairs.square(j) * length**-2.0 for j, length in zip(inputs, numbers, strict=False))
        r2 = pairs.distances(inputs, numbers[: len(inputs)], smooth=self.smoothness > 1)
        if r2 is None:
            r2 = reduce(add, parts := list(parts))
        profile = self.profile(r2, *numbers[len(inputs) :])
        yield next(profile)
        falloff = next(profile)
        for part in parts:
            yield falloff * part
        yield from profile

    def slope(self, pairs: Pairs, inputs: Inputs, numbers: Numbers, i: int) -> Slope:
        parts = (pairs.square(j) / length**2 for j, length in zip(inputs, numbers, strict=False))
        falloff, at_zero = (
            next(islice(self.profile(r2, *numbers[len(inputs) :]), 1, None))
            for r2 in (reduce(add, parts), np.zeros(1))
        )
        return -falloff * pairs.gap(inputs[i]) / numbers[i] ** 2, at_zero[0] / numbers[i] ** 2

    def pace(self, numbers: Numbers, write_length: Callable[[float], str]) -> str:
        return f"over about {write_length(float(f'{numbers[0]:.2g}'))}"

    def pairwise(self, x: Array, numbers: Numbers) -> Iterator[Array]:
        from scipy.spatial.distance import pdist

        lengths, shape = np.split(numbers, [x.shape[2]])
        for points in (x - x[:, :1]) / lengths:
            yield next(self.profile(pdist(points, "sqeuclidean"), *shape))

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        """A category has an axis for each of its levels, on which any two are 1 apart."""
        x, d = at.x, at.x.shape[1]
        counts, lengths = np.array(at.levels), np.array(numbers[:d])
        *firsts, axes = np.cumsum([0, *np.maximum(counts, 1)]).tolist()
        rate, share = self._rates(axes, numbers[d:], rng)
        direction = rng.standard_normal((axes, WAVES))
        direction *= rate / (2 * np.pi * np.linalg.norm(direction, axis=0))
        turns = (x - at.origin) / lengths * (counts == 0) @ direction[firsts]
        for j in np.flatnonzero(counts):
            own = direction[firsts[j] : firsts[j] + counts[j]] / (2**0.5 * lengths[j])
            turns += own.take(x[:, j].astype(np.intp), axis=0, mode="clip")
        return Waves(turns, share)

    def _rates(self, axes: int, shape: Numbers, rng: Generator) -> tuple[Array, Array]:
        """Each wave's frequency in radians per length, and its share of the variance."""
        # The spectrum's peak narrows as the square root of `axes`, so more bins are needed.
        edges = np.linspace(-12, 14, 1 + 520 * (1 + math.isqrt(axes // 200)))
        log_rate = (edges[1:] + edges[:-1]) / 2
        log_mass = axes * log_rate + self.log_spectrum(np.exp(2 * log_rate), axes, *shape)
        position, share = draw(np.exp(log_mass - log_mass.max()), rng)
        return np.exp(np.interp(position, np.arange(len(edges)), edges)), share


class Rbf(Radial):
    name, title, fourier_form = "rbf", "RBF", "gaussians"
    help = "Very smooth curves."
    law = "exp(−d² / (2 length²))"

    def profile(self, r2: Array, *shape: Any) -> Iterator[Array]:
        k = faded(-0.5 * r2)
        yield k
        yield k

    def log_spectrum(self, rate2: Array, dimensions: int, *shape: float) -> Array:
        return -rate2 / 2

    def gaussians(self, shape: Numbers, depth: float) -> GaussianMixture:
        return GaussianMixture(np.ones(1), np.ones(1), np.zeros((0, 1)), math.sqrt(2 * depth))


class Matern(Radial):
    def log_spectrum(self, rate2: Array, dimensions: int, *shape: float) -> Array:
        return -(self.smoothness + dimensions / 2) * np.log1p(rate2 / (2 * self.smoothness))

    def process(self, numbers: Numbers, variance: float) -> Process:
        return MaternProcess(int(self.smoothness), numbers[0], variance)

    def rough_density(self, numbers: Numbers, rates: Array) -> Array:
        return 2 * float(numbers[0]) * self.spectrum((numbers[0] * rates) ** 2, 1)


class Matern12(Matern):
    name, title, noun, smoothness = "matern12", "Matérn 1/2", "jagged variation", 0.5
    help = "Jagged curves that keep returning to their mean."
    law = "exp(−d / length)"

    def profile(self, r2: Array, *shape: Any) -> Iterator[Array]:
        r = np.sqrt(r2)
        k = faded(-r)
        yield k
        yield k / np.maximum(r, 1e-150)


class Matern32(Matern):
    name, title, smoothness = "matern32", "Matérn 3/2", 1.5
    help = "Rough curves that still have a slope."
    law = "(1 + s) exp(−s), s = √3 d / length"

    def profile(self, r2: Array, *shape: Any) -> Iterator[Array]:
        s = np.sqrt(3 * r2)
        decay = faded(-s)
        s += 1
        s *= decay
        yield s
        yield 3 * decay


class Matern52(Matern):
    name, title, smoothness = "matern52", "Matérn 5/2", 2.5
    help = "Fairly smooth curves: a good first choice for measurements."
    law = "(1 + s + s²/3) exp(−s), s = √5 d / length"

    def profile(self, r2: Array, *shape: Any) -> Iterator[Array]:
        s = np.sqrt(5 * r2)
        decay = faded(-s)
        s += 1
        s *= decay
        decay *= r2
        decay *= 5 / 3
        yield np.add(s, decay, out=decay)
        yield 5 / 3 * s


class RationalQuadratic(Radial):
    name, title, fourier_form = "rq", "Rational quadratic", "gaussians"
    help = "Smooth curves with both short and long wiggles."
    law = "(1 + d² / (2 alpha length²))^−alpha"
    parameters = (
        LENGTH,
        Parameter("alpha", "shape", "Small values mix many lengths; large ones approach the RBF."),
    )

    def profile(self, r2: Array, *shape: Any) -> Iterator[Array]:
        (alpha,) = shape
        excess = r2 * (0.5 / alpha)
        log = np.log1p(excess)
        k = faded(-alpha * log)
        yield k
        falloff = k / (1 + excess)
        yield falloff
        yield alpha * (falloff * excess - k * log)

    def log_spectrum(self, rate2: Array, dimensions: int, *shape: float) -> Array:
        # A mixture of RBFs whose inverse squared lengths follow Gamma(alpha, alpha).
        (alpha,) = shape
        log = np.linspace(-8, 4, 60) * min(3.0, alpha**-0.5)
        log_weight = alpha * (1 + log - np.exp(log)) - dimensions / 2 * log
        logs = log_weight - np.outer(rate2, np.exp(-log) / 2)
        top = logs.max(axis=1)
        return np.asarray(top + np.log(faded(logs - top[:, None]).sum(axis=1)))

    def gaussians(self, shape: Numbers, depth: float) -> GaussianMixture:
        # The trapezoid rule in the logs of the Gamma rates is good to exp(-depth) at this spacing.
        (alpha,) = shape
        logs = np.arange(-400, 100) / math.sqrt(alpha * depth / 10 + (depth / 6) ** 2)
        exponent = alpha * (logs - np.expm1(logs))
        logs, exponent = logs[exponent > -depth], exponent[exponent > -depth]
        shares = np.exp(exponent) / np.exp(exponent).sum()
        reach = math.sqrt(2 * alpha * math.expm1(min(depth / alpha, 50)))
        return GaussianMixture(np.exp(logs), shares, (exponent - shares @ exponent)[None], reach)
