"""Outcomes that are counted: k successes in n trials, or k events.

Each depends on a Gaussian latent value g, which is the function plus any extra scatter.
"""

from abc import ABC, abstractmethod
from functools import cache
from typing import ClassVar, Literal

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.likelihoods.transforms import CHANCE, RATE, Transform

OutcomeName = Literal["number", "binary", "counts"]
_LOG_ROOT_2PI = np.log(2 * np.pi) / 2
_CHUNK = 8192  # rows at a time: they stay in the cache
_NEWTON_STEPS = 30
_NARROW = 0.05  # Below this variance, a tilted distribution is so near Gaussian that 5 nodes do.


class Outcome(ABC):
    scale: ClassVar[Transform]  # from g to the chance or the rate
    signal: ClassVar[float]  # the least typical amplitude of the function

    @abstractmethod
    def estimate(self, k: Array, n: Array) -> tuple[Array, Array]:
        """The g that one row suggests by itself, and its variance."""

    @abstractmethod
    def log_likelihood(self, k: Array, n: Array, g: Array) -> Array: ...

    @abstractmethod
    def slopes(self, k: Array, n: Array, g: Array) -> tuple[Array, Array]:
        """The log likelihood's first derivative by g, and minus its second."""

    @abstractmethod
    def cdf(self, k: Array, n: Array, g: Array) -> Array:
        """The chance of k or fewer, for 0 <= k < `most`."""

    @abstractmethod
    def threshold(self, k: Array, n: Array) -> tuple[Array, Array]:
        """About the mean and the variance of the g above which more than k would be counted."""

    @abstractmethod
    def variance(self, y: Array, n: Array) -> Array:
        """Of k / n, where y is its mean."""

    def most(self, n: Array) -> Array:
        return n

    def offset(self, noise: float) -> float:
        """The mean of the extra scatter in g."""
        return 0.0

    def tilted(self, k: Array, n: Array, mean: Array, variance: Array) -> Array:
        """log Z = log of the chance of k under g ~ N(mean, variance), and its `slopes` by mean."""
        parts = (slice(start, start + _CHUNK) for start in range(0, max(len(k), 1), _CHUNK))
        return np.hstack([self._integrated(k[p], n[p], mean[p], variance[p]) for p in parts])

    def _integrated(self, k: Array, n: Array, mean: Array, variance: Array) -> Array:
        """By Gauss-Hermite quadrature about the mode, which Newton's method finds."""
        own, spread = self.estimate(k, n)
        variance = np.maximum(variance, 1e-9 * spread)
        mode, bend = mean + (own - mean) * variance / (variance + spread), spread
        for _ in range(_NEWTON_STEPS):
            slope, bend = self.slopes(k, n, mode)
            bend = bend + 1 / variance
            step = (slope - (mode - mean) / variance) / bend
            mode = mode + np.minimum(step, 2)
            if (step**2 * bend).max(initial=0) < 1e-3:
                break
        nodes, weights = gauss_hermite(5 if bend.min(initial=1) > 1 / _NARROW else 24)
        away = nodes / np.sqrt(bend)
        logs = self.log_likelihood(k, n, mode + away) + nodes**2 / 2
        logs -= (mode - mean + away) ** 2 / (2 * variance)
        masses = weights * np.exp(logs - (top := logs.max(axis=0)))
        masses /= (total := masses.sum(axis=0))
        shift = (masses * away).sum(axis=0)
        narrowed = (masses * (away - shift) ** 2).sum(axis=0) / variance
        log_z = top + np.log(total) - np.log(bend * variance) / 2
        return np.array([log_z, (mode - mean + shift) / variance, (1 - narrowed) / variance])


class Binomial(Outcome):
    """Each trial succeeds with the chance Phi(g)."""

    scale, signal = CHANCE, 2.0

    def estimate(self, k: Array, n: Array) -> tuple[Array, Array]:
        from scipy.special import ndtri

        p = (k + 0.5) / (n + 1)
        return (g := ndtri(p)), p * (1 - p) / n * np.exp(g**2 + 2 * _LOG_ROOT_2PI)

    def log_likelihood(self, k: Array, n: Array, g: Array) -> Array:
        from scipy.special import betaln, log_ndtr

        ways = -np.log1p(n) - betaln(k + 1, n - k + 1)
        return np.asarray(ways + k * log_ndtr(g) + (n - k) * log_ndtr(-g))

    def slopes(self, k: Array, n: Array, g: Array) -> tuple[Array, Array]:
        _, slope, bend = k * beyond(1, g, 1) + (n - k) * beyond(-1, g, 1)
        return slope, bend

    def cdf(self, k: Array, n: Array, g: Array) -> Array:
        from scipy.special import betainc, ndtr

        return np.asarray(betainc(n - k, k + 1, ndtr(-g)))

    def threshold(self, k: Array, n: Array) -> tuple[Array, Array]:
        """The (k + 1)th least of n standard normals, by Blom's formula."""
        from scipy.special import ndtri

        g = ndtri(p := (k + 0.625) / (n + 0.25))
        return g, p * (1 - p) / (n + np.pi / 2 - 1) * np.exp(g**2 + 2 * _LOG_ROOT_2PI)

    def variance(self, y: Array, n: Array) -> Array:
        return y * (1 - y) / n

    def tilted(self, k: Array, n: Array, mean: Array, variance: Array) -> Array:
        """One trial succeeds if g plus a standard normal is above 0, which has a closed form."""
        if (n == 1).all():
            return beyond(2 * k - 1, mean, 1 + variance)
        return super().tilted(k, n, mean, variance)


class Poisson(Outcome):
    """Events happen at the rate exp(g). The function is the log of their mean rate."""

    scale, signal = RATE, 0.5

    def estimate(self, k: Array, n: Array) -> tuple[Array, Array]:
        return np.log(k + 0.5), 1 / (k + 0.5)

    def log_likelihood(self, k: Array, n: Array, g: Array) -> Array:
        from scipy.special import gammaln

        return np.asarray(k * g - RATE.inverse(g) - gammaln(k + 1))

    def slopes(self, k: Array, n: Array, g: Array) -> tuple[Array, Array]:
        return k - (rate := RATE.inverse(g)), rate

    def cdf(self, k: Array, n: Array, g: Array) -> Array:
        from scipy.special import gammaincc

        return np.asarray(gammaincc(k + 1, RATE.inverse(g)))

    def threshold(self, k: Array, n: Array) -> tuple[Array, Array]:
        """The log of the waiting time for event k + 1."""
        return np.log(k + 0.6), 1 / (k + 0.6)

    def variance(self, y: Array, n: Array) -> Array:
        return y

    def most(self, n: Array) -> Array:
        return np.full_like(n, 1e15)

    def offset(self, noise: float) -> float:
        return -(noise**2) / 2


OUTCOMES: dict[OutcomeName, Outcome | None] = {
    "number": None,
    "binary": Binomial(),
    "counts": Poisson(),
}


def beyond(side: Array | int, mean: Array, variance: Array | float) -> Array:
    """`Outcome.tilted` for the news that a Gaussian is above 0 (side 1), or below it (side -1)."""
    from scipy.special import erfcx, log_ndtr

    sd = np.sqrt(variance)
    z = np.clip(side * mean / sd, -1e5, 25)
    hazard = (2 / np.pi) ** 0.5 / erfcx(-z / 2**0.5)
    return np.array([log_ndtr(z), side * hazard / sd, hazard * (hazard + z) / variance])


@cache
def gauss_hermite(count: int) -> tuple[Array, Array]:
    """Nodes and weights (count, 1) for the mean of a function of a standard normal."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes[:, None], weights[:, None] / weights.sum()
