"""The spectra of kernels: as random waves for sample curves, and as tables for the Fourier solver.

By Bochner's theorem a stationary correlation is an average of cosines. A sum of waves drawn from
its spectrum is therefore a draw from the prior that can be evaluated anywhere, so a sample stays
the same curve when the view moves, and stretches smoothly when a length changes.
"""

import math
from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array, Generator, Indices, Levels

WAVES = 256
# Near data, a posterior's variance comes from frequencies that hold almost none of the prior's.
# The tail is therefore drawn from this power of the spectrum, and weighted back down.
_TAIL_POWER = 0.25
MOST_FUNCTIONS = 12_000  # in a Fourier basis: their Gram matrix takes over 1 GB


class TooManyError(Exception):
    """The term needs more basis functions than can be afforded."""


@dataclass(frozen=True)
class LineSpectrum:
    """A spectrum whose mass lies at whole multiples of one frequency along each input."""

    orders: Indices  # (count, d)
    mass: Array  # (count,), with a sum of 1
    change: Array  # (hyperparameters, count): the mass's derivative by the log of each


@dataclass(frozen=True)
class GaussianMixture:
    """A correlation as the sum of shares * exp(-rates r^2 / 2), for r in lengths."""

    rates: Array
    shares: Array
    growth: Array  # (shape hyperparameters, count): d log shares / d log shape
    reach: float  # the r beyond which the correlation is negligible


@dataclass(frozen=True)
class Locations:
    """The points at which a factor's waves are wanted."""

    x: Array  # (n, the factor's inputs)
    origin: float  # the x about which the waves stretch when a length changes
    levels: Levels  # for each of those inputs, its number of categories, or 0


@dataclass(frozen=True)
class Waves:
    """`WAVES` waves at n points: wave k is sqrt(share_k) * envelope * cos(2 pi turns + phase)."""

    turns: Array | float = 0.0  # (n, WAVES)
    share: Array | float = 1.0  # (WAVES,), each wave's relative part of the variance
    envelope: Array | float = 1.0  # (n, WAVES)

    def __mul__(self, other: "Waves") -> "Waves":
        """Multiplying two correlations adds their frequencies."""
        return Waves(
            self.turns + other.turns, self.share * other.share, self.envelope * other.envelope
        )


def stratified(rng: Generator) -> Array:
    """One uniform number from each of `WAVES` equal parts of (0, 1), in random order."""
    return (rng.permutation(WAVES) + rng.random(WAVES)) / WAVES


def draw(mass: Array, rng: Generator) -> tuple[Array, Array]:
    """Draw from a table of spectral masses. Returns fractional indices and their shares."""
    mass = np.maximum(mass / mass.max(), 1e-300)
    chance = np.where(np.arange(len(mass)) > mass.argmax(), mass**_TAIL_POWER, mass)
    edges = np.concatenate([[0.0], np.cumsum(chance)])
    position = np.interp(stratified(rng) * edges[-1], edges, np.arange(len(edges)))
    return position, (mass / chance)[np.minimum(position.astype(int), len(mass) - 1)]


def box(shape: list[int]) -> Indices:
    """Every index of an array of this shape: (count, d)."""
    if math.prod(shape) > 2 * MOST_FUNCTIONS:
        raise TooManyError
    return np.indices(shape).reshape(len(shape), -1).T
