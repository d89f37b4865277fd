"""Kernels as Markov processes, whose state has the function as its first element.

Across a gap, the state s becomes A s plus independent noise of covariance Q. With P and P+ the
state's prior covariances before and after, Q = P+ - A P A'. That difference has no digits left at
small gaps, so it is never taken: every Q here is built from positive parts.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, product

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.kernels.pairs import FAR

_SERIES = 1.0  # below this argument, the closed form of P(5, z) loses over two digits
_ROUNDING = 1e-16


@dataclass(frozen=True)
class Transition:
    """What happens to the state across each of m gaps."""

    move: Array  # A, (d, d, m)
    noise: Array  # Q, (d, d, m)


class Process(ABC):
    """A state of d numbers that moves along x. One that is not stationary overrides `prior`."""

    stationary: Array  # P, (d, d), if it is the same at every x
    slope: Array  # (d,): the function's slope is slope @ s, if that is the same at every x
    well_scaled = False  # whether the fast smoother keeps its digits at very low noise

    @abstractmethod
    def across(self, x: Array, gaps: Array) -> Transition:
        """The transitions from x (m,) to x + gaps, for gaps that are not negative."""

    def prior(self, x: Array) -> Array:
        """The state's covariance at x: (d, d, m), or (d, d, 1) if it does not depend on x."""
        return self.stationary[..., None]

    def slope_at(self, x: Array) -> Array:
        """(d, m): the weights that give the function's slope from the state, if it has one."""
        return np.broadcast_to(self.slope[:, None], (len(self), len(x)))

    def __len__(self) -> int:
        return len(self.slope)


class MaternProcess(Process):
    """A Matern of smoothness p + 1/2. State element i is (1 + d/dt)^i f, where t = rate * x.

    A is then exp(-t) t^(j - i) / (j - i)! on and above its diagonal, and Q is P times the
    regularised incomplete gamma function at (2p + 1 - i - j, 2t).
    """

    well_scaled = True  # The elements are in order of how tightly the data determine them.

    def __init__(self, order: int, length: float, variance: float) -> None:
        self._rate = math.sqrt(2 * order + 1) / length
        depths = range(order, -1, -1)
        shape = np.array([[math.comb(a + b, a) / 2 ** (a + b) for a in depths] for b in depths])
        self.stationary = shape * (variance / shape[0, 0])
        self.slope = self._rate * np.array([-1.0, 1.0, 0.0])[: order + 1]

    def across(self, x: Array, gaps: Array) -> Transition:
        d = len(self)
        t = np.minimum(gaps * self._rate, FAR)
        move, noise = np.empty((d, d, len(t))), np.empty((d, d, len(t)))
        decay = np.exp(-t, out=move[0, 0])
        for j in range(1, d):
            np.multiply(move[0, j - 1], t if j == 1 else t / j, out=move[0, j])
        for i in range(1, d):
            move[i, :i], move[i, i:] = 0.0, move[0, :-i]
        shares = _incomplete_gammas(2 * d - 1, 2 * t, decay * decay)
        for i, j in product(range(d), repeat=2):
            np.multiply(shares[i + j], self.stationary[i, j], out=noise[i, j])
        return Transition(move, noise)


class Rotation(Process):
    """The cosine kernel: a point that circles at a steady rate."""

    def __init__(self, period: float, variance: float) -> None:
        self._rate = 2 * math.pi / period
        self.stationary, self.slope = variance * np.eye(2), np.array([0.0, self._rate])

    def across(self, x: Array, gaps: Array) -> Transition:
        cos, sin = np.cos(self._rate * gaps), np.sin(self._rate * gaps)
        return Transition(np.array([[cos, sin], [-sin, cos]]), np.zeros((2, 2, len(gaps))))


class Level(Process):
    """One number, kept for ever (the constant kernel) or forgotten across any gap (white)."""

    def __init__(self, variance: float, *, lasting: bool) -> None:
        self._lasting = lasting
        self.stationary, self.slope = np.array([[variance]]), np.zeros(1)

    def across(self, x: Array, gaps: Array) -> Transition:
        kept = ((gaps == 0) | self._lasting).astype(float)[None, None]
        return Transition(kept, self.stationary[0, 0] * (1 - kept))


class Brownian(Process):
    """A walk that is 0 at its origin. Before the origin it is a Brownian bridge that ends there."""

    well_scaled, slope = True, np.zeros(1)

    def __init__(self, origin: float, variance: float) -> None:
        self._origin, self._variance = origin, variance

    def prior(self, x: Array) -> Array:
        return self._variance * np.abs(x - self._origin)[None, None]

    def across(self, x: Array, gaps: Array) -> Transition:
        start = x - self._origin
        before, end = start < 0, start + gaps
        kept = np.divide(np.minimum(end, 0), start, out=np.ones(len(x)), where=before)
        noise = kept * gaps + before * np.maximum(end, 0)
        return Transition(kept[None, None], self._variance * noise[None, None])


class Multiple(Process):
    """An unknown multiple c of a known curve h, such as a line or a step. The state is (c h, c)."""

    def __init__(
        self, curve: Callable[[Array], Array], slope: Callable[[Array], Array], variance: float
    ) -> None:
        self._curve, self._slope, self._variance = curve, slope, variance

    def prior(self, x: Array) -> Array:
        root = np.array([self._curve(x), np.ones(len(x))])
        return np.asarray(self._variance * root[:, None] * root)

    def across(self, x: Array, gaps: Array) -> Transition:
        # The function is made anew from c. If the change of h were added to it instead, rounding
        # would pile up in the direction in which the state has no variance, and ruin the smoother.
        move = np.zeros((2, 2, len(x)))
        move[0, 1], move[1, 1] = self._curve(x + gaps), 1.0
        return Transition(move, np.zeros(move.shape))

    def slope_at(self, x: Array) -> Array:
        return np.array([np.zeros(len(x)), self._slope(x)])

    def __len__(self) -> int:
        return 2


class Product(Process):
    """Kronecker products of the factors' matrices, with Q = Q1 x P2 + (P1 - Q1) x Q2."""

    def __init__(self, first: Process, second: Process) -> None:
        self._factors = first, second

    def slope_at(self, x: Array) -> Array:
        first, second = self._factors
        slope = np.zeros((len(first), len(second), len(x)))
        slope[:, 0] += first.slope_at(x)
        slope[0] += second.slope_at(x)
        return slope.reshape(len(self), len(x))

    def __len__(self) -> int:
        return math.prod(map(len, self._factors))

    def prior(self, x: Array) -> Array:
        return _kronecker(*(factor.prior(x) for factor in self._factors))

    def across(self, x: Array, gaps: Array) -> Transition:
        first, second = (factor.across(x, gaps) for factor in self._factors)
        first_whole, second_whole = (factor.prior(x + gaps) for factor in self._factors)
        noise = _kronecker(first.noise, second_whole)
        if second.noise.any():
            noise += _kronecker(first_whole - first.noise, second.noise)
        return Transition(_kronecker(first.move, second.move), noise)


class Sum(Process):
    """The terms' states end to end, except that the total replaces the first term's function.

    The data determine the total far more tightly than any term. As an element of its own, its
    variance is not a small difference of the terms' large ones. The slope leaves out the terms
    whose indices are in `unsloped`.
    """

    def __init__(self, terms: list[Process], unsloped: Sequence[int] = ()) -> None:
        edges = [0, *accumulate(map(len, terms))]
        self._terms, self._leads, self._unsloped = terms, edges[1:-1], unsloped
        self._parts = [slice(edges[i], edges[i + 1]) for i in range(len(terms))]

    def slope_at(self, x: Array) -> Array:
        slope = np.concatenate([term.slope_at(x) for term in self._terms])
        for i in self._unsloped:
            slope[self._parts[i]] = 0
        slope[self._leads] -= slope[0]
        return slope

    def __len__(self) -> int:
        return int(self._parts[-1].stop)

    def prior(self, x: Array) -> Array:
        return self._covariance([term.prior(x) for term in self._terms])

    def across(self, x: Array, gaps: Array) -> Transition:
        steps = [term.across(x, gaps) for term in self._terms]
        move = self._totalled([step.move for step in steps])
        for lead in self._leads:
            move[:, lead] -= move[:, 0]
        return Transition(move, self._covariance([step.noise for step in steps]))

    def _covariance(self, matrices: list[Array]) -> Array:
        whole = self._totalled(matrices)
        for lead in self._leads:
            whole[:, 0] += whole[:, lead]
        return whole

    def _totalled(self, matrices: list[Array]) -> Array:
        """The block diagonal, with each later term's first row added to row 0."""
        d = len(self)
        whole = np.zeros((d, d, *np.broadcast_shapes(*(matrix.shape[2:] for matrix in matrices))))
        for part, matrix in zip(self._parts, matrices, strict=True):
            whole[part, part], whole[0, part] = matrix, matrix[0]
        return whole


def _kronecker(a: Array, b: Array) -> Array:
    d = len(a) * len(b)
    whole: Array = a[:, None, :, None] * b[None, :, None, :]
    return whole.reshape(d, d, whole.shape[-1])


def _incomplete_gammas(top: int, z: Array, decay: Array) -> list[Array]:
    """P(a, z), the sum of exp(-z) z^k / k! over k >= a, for a from `top` down to 1.

    `decay` is exp(-z). Each result is accurate relative to its own size, however small.
    """
    if top == 1:
        return [-np.expm1(-z)]
    terms = [decay]
    for k in range(1, top):
        terms.append(terms[-1] * z)
        terms[-1] *= 1 / k
    largest = float(z.max(initial=0))
    reach, coefficients = min(largest, _SERIES), [1 / top]
    while coefficients[-1] * reach ** (len(coefficients) - 1) > _ROUNDING:
        coefficients.append(coefficients[-1] / (top + len(coefficients)))
    tail = z * coefficients.pop()
    for coefficient in reversed(coefficients):
        tail += coefficient
        tail *= z
    tail *= terms[-1]
    if largest > _SERIES:
        tail = np.where(z > _SERIES, 1 - reduce(np.add, terms), tail)
    return list(accumulate(terms[:0:-1], np.add, initial=tail))
