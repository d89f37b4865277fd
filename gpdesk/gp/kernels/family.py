"""A family: everything that the program knows about one kind of kernel.

A family's methods receive the inputs that it acts on and its numbers: for each parameter in
turn, one number or one per input. The numbers may be arrays that broadcast against the pairs,
which evaluates many settings at once.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Literal

import numpy as np

from gpdesk.arrays import Array, Generator
from gpdesk.gp.kernels.markov import Process
from gpdesk.gp.kernels.pairs import FAR, Pairs
from gpdesk.gp.kernels.parameters import Parameter
from gpdesk.gp.kernels.spectra import GaussianMixture, LineSpectrum, Locations, Waves

Numbers = Sequence[Any]  # floats, or arrays of them
Inputs = tuple[int, ...]
Slope = tuple[Array | float, Array | float]
# What a factor does to a curve. A term takes the first of these that one of its factors has.
Kind = Literal[
    "scatter", "batch", "offset", "cycle", "field", "wander", "line", "gate", "warp", "level"
]


class Family(ABC):
    """One kind of kernel. The defaults leave it to the dense and the neighbours solvers."""

    name: str  # in formulas
    title: str  # in menus
    help: str
    kind: ClassVar[Kind]  # A "cycle" must have a period, and a "gate" a position and a length.
    noun: str  # what Parts calls its curves
    law: str = ""  # the correlation as the Covariance tab prints it, if that is short
    parameters: tuple[Parameter, ...] = ()
    unit: float = 1.0  # one unit of its inputs, in that of its lengths
    smoothness: float = math.inf  # Matern's nu: the curves have a slope if it is over 1
    needs_numbers: ClassVar[bool] = False  # whether it has no meaning for categories
    direction: ClassVar[int] = 0  # of a gate: 1 if it opens as x grows, and -1 if it closes
    growth: ClassVar[float] = 0.0  # its curves grow as x^growth, so the amplitude is per x^growth
    # This says how the Fourier solver expands the kernel. For "harmonics" and "gaussians", it calls
    # the method of that name.
    fourier_form: ClassVar[Literal["harmonics", "gaussians", "line", "constant"] | None] = None

    @abstractmethod
    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        """Yield the correlation, then its derivative by each number (by its log, if positive)."""

    @abstractmethod
    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        """Random waves that have this correlation, from which sample curves are made."""

    def slope(self, pairs: Pairs, inputs: Inputs, numbers: Numbers, i: int) -> Slope:
        """dk/da along the i-th of its inputs, and the variance of the slope: d2k/da db at a = b."""
        return 0.0, 0.0

    def like(self, other: "Family") -> "Family":
        """The other family, in the geometry of this one."""
        return other

    def spread(self, spans: Array) -> float:
        """The typical size of a curve of unit amplitude, over inputs with these ranges."""
        return 1.0

    def pace(self, numbers: Numbers, write_length: Callable[[float], str]) -> str:
        """The words after "that changes" in the Parts tab, for a kernel of kind "wander"."""
        return "along x"

    def process(self, numbers: Numbers, variance: float) -> Process | None:
        """The kernel on one input as a Markov process, if it is one, for the state-space solver."""
        return None

    def rough_density(self, numbers: Numbers, rates: Array) -> Array | float:
        """A Markov family's approximate spectral density at angular frequencies, or 0."""
        return 0.0

    def harmonics(self, numbers: Numbers, dimensions: int, depth: float) -> LineSpectrum:
        """The spectral masses at whole multiples of 1 / period, down to exp(-depth)."""
        raise NotImplementedError

    def gaussians(self, shape: Numbers, depth: float) -> GaussianMixture:
        """The family as a sum of RBFs, to within exp(-depth). `shape` follows the lengths."""
        raise NotImplementedError

    def pairwise(self, x: Array, numbers: Numbers) -> Iterator[Array] | None:
        """The correlations within each set of x (sets, n, inputs), if `pdist` gives them faster."""
        return None

    def __repr__(self) -> str:
        return self.name


def faded(exponent: Array) -> Array:
    """exp(exponent), cut off at `FAR`. Overwrites its argument."""
    return np.exp(np.maximum(exponent, -FAR, out=exponent), out=exponent)
