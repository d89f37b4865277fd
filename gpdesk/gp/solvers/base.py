"""What a solver is asked, and what it answers.

Throughout, C = K + diag(unit * variance) is the covariance of the observations. A solver knows
nothing of means or replicates: it solves for a few columns, and `Posterior` combines them.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from gpdesk.arrays import Array, Indices, slices
from gpdesk.gp.kernels.kernel import Kernel

# An exact solver agrees with the dense one to this share of the amplitude, in mean and in sd.
ACCURACY = 1e-6
# These shares of the largest prior variance are tried in turn as jitter, until every squared pivot
# exceeds rounding. All solvers follow this rule, so the evidence does not jump between them.
JITTERS = (0.0, *(10.0**power for power in range(-14, -5)))
LEAST_PIVOT = 1e-14
PROPORTIONAL = 1e-12  # Ratios that differ by less than this count as equal.
_PAIRS, _CROSS = 200, 5_000_000  # the most pairs, and covariances with the sites, at a time
TOO_EXTREME = (
    "The curve cannot be worked out with these values. "
    "Raise the noise, or bring the other values closer to the scale of the data."
)


@dataclass(frozen=True, eq=False)
class Observations:
    """The rows that a solver conditions on. Without error bars, all training steps share them."""

    x: Array  # (n, d), sorted, and distinct within a subject
    columns: Array  # (n, k): y, then the trend's basis
    variance: Array  # (n,), in the solver's `unit`
    subjects: Array | None = None  # (n,)

    def take(self, sites: Indices) -> "Observations":
        subjects = None if self.subjects is None else self.subjects[sites]
        return Observations(self.x[sites], self.columns[sites], self.variance[sites], subjects)


@dataclass(frozen=True)
class Smoothed:
    """The posterior at m new points, with a mean for each observed column."""

    means: Array  # (m, k): k(x, X) C^-1 columns
    variance: Array  # (m,): k(x, x) - k(x, X) C^-1 k(X, x)


@dataclass(frozen=True)
class Gradient:
    """The evidence's gradient by each learned hyperparameter, in logs where that is positive."""

    vector: Array  # (p,)
    information: Array | None  # (p, p), close to minus the Hessian, if the solver has it cheaply


@dataclass(frozen=True)
class Cost:
    """A solver's estimate of its own needs, made before anything large is allocated."""

    seconds: float  # of one step of training: the evidence and its gradient
    memory: float  # at the peak of any method, in bytes


class Solver(ABC):
    name: ClassVar[str]
    exact: ClassVar[bool] = True
    takes_categories: ClassVar[bool] = False
    takes_subjects: ClassVar[bool] = False
    # (a, b): this approximation is used if an exact step takes over a + b * its own seconds.
    patience: ClassVar[tuple[float, float]] = 1.0, 20.0

    log_determinant: float  # log |C|
    gram: Array  # columns' C^-1 columns, (k, k)
    jitter: float = 0.0  # the variance that had to be added to the diagonal of C

    def __init__(self, kernel: Kernel, observations: Observations, unit: float) -> None:
        self.kernel, self.observations, self.unit = kernel, observations, unit

    @classmethod
    def cost(cls, kernel: Kernel, observations: Observations, unit: float) -> Cost | None:
        """None if the solver cannot take this problem, or not with the accuracy that it claims.

        A solver that only refines another's answer is never chosen for training, and has none.
        """
        return None

    def alike(self, kernel: Kernel, observations: Observations, unit: float) -> Self | None:
        """The same approximation for other numbers on these sites, so the evidence does not jump.

        It is None if the solver has no such choices to keep.
        """
        return None

    def on(self, observations: Observations) -> Self:
        """The same solver for other observations."""
        return type(self)(self.kernel, observations, self.unit)

    @abstractmethod
    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        """The moments of the function at x, or of its slope along an input."""

    @abstractmethod
    def smooth(self, columns: Array, x: Array) -> Array:
        """k(x, X) C^-1 columns, for other columns than the observed ones."""

    def explained(self, a: Array, b: Array) -> Array:
        """k(a, X) C^-1 k(X, b), for each row of a with the same row of b."""
        sites, found = self.observations.x, np.empty(len(a))
        step = min(_PAIRS, 1 + _CROSS // max(len(sites), 1))
        for rows in slices(len(a), step):
            found[rows] = self.smooth(self.kernel.matrix(sites, b[rows]), a[rows]).diagonal()
        return found

    @abstractmethod
    def solved(self) -> Array:
        """C^-1 times the observed columns."""

    @abstractmethod
    def inverse_diagonal(self) -> Array:
        """The diagonal of C^-1, which gives leave-one-out in closed form."""

    @abstractmethod
    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        """The gradient of -(log |C| + trace(mix' gram mix)) / 2.

        It is taken by each learned hyperparameter of the kernel and then, if `noise_change`
        is given, by a parameter that changes the diagonal of C at that rate. The first column of
        `mix` (k, r) combines the observed columns into the residual about the fitted trend.
        """
