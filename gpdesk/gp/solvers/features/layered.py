"""Basis functions for trends, cycles and drivers, on top of another solver for the other terms."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from gpdesk.arrays import Array, Levels, Mask
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.solvers import linalg
from gpdesk.gp.solvers.base import Cost, Gradient, Observations, Smoothed, Solver
from gpdesk.gp.solvers.features.basis import Basis, Lines, strips
from gpdesk.gp.solvers.features.expansion import expand, expandable
from gpdesk.gp.solvers.features.harmonics import Harmonics
from gpdesk.gp.solvers.features.summary import RowSummary
from gpdesk.gp.solvers.features.weights import MOST_STRENGTH, Weights
from gpdesk.gp.solvers.neighbours.solver import Neighbours
from gpdesk.gp.solvers.state_space.series import sole_input
from gpdesk.gp.solvers.state_space.solver import StateSpace


@dataclass(frozen=True)
class _Split:
    """A kernel divided into the terms that become basis functions, and the rest."""

    basis: Basis
    rest: Kernel
    in_basis: Mask  # for each learned hyperparameter of the whole kernel


class Layered(Solver):
    """The inner solver, whose covariance is B, takes the functions as further observed columns."""

    name, takes_categories = "state space + fourier", True
    inner: ClassVar[type[Solver]] = StateSpace
    most_functions: ClassVar[float] = math.inf
    most_strength: ClassVar[float] = MOST_STRENGTH

    def __init__(self, kernel: Kernel, observations: Observations, unit: float) -> None:
        super().__init__(kernel, observations, unit)
        split = self._divide(kernel, observations, unit)
        if split is None:
            raise NumericalError("This kernel has no terms that a few basis functions can replace.")
        self._split, basis = split, split.basis
        n, k = observations.columns.shape
        columns = np.empty((n, k + basis.size))
        columns[:, :k] = observations.columns
        for rows in strips(*columns.shape):
            columns[rows, k:] = basis.at(observations.x[rows])
        self._inner = inner = self._background(columns)
        own, cross = inner.gram[k:, k:].copy(), inner.gram[k:, :k]
        self._weights = Weights.from_products(basis, own, cross, inner.gram[:k, :k])
        # Combines the inner solver's columns into the observed ones minus the basis's fit.
        self._residual: Array = np.vstack([np.eye(k), -self._weights.means])
        self.gram, self.jitter = self._weights.gram, inner.jitter
        self.log_determinant = inner.log_determinant + self._weights.log_determinant

    @staticmethod
    def expands(term: Term, dimensions: int, levels: Levels) -> bool:
        """Whether the term goes to the basis."""
        return expandable(term, dimensions, levels)

    @classmethod
    def _divide(cls, kernel: Kernel, observations: Observations, unit: float) -> _Split | None:
        n, d = observations.x.shape
        marked = [(term, cls.expands(term, d, kernel.levels)) for term in kernel.terms]
        smooth, rest = (tuple(t for t, mark in marked if mark == side) for side in (True, False))
        if not (n and smooth and rest):
            return None
        basis = expand(
            Kernel(smooth, kernel.levels), RowSummary.of(observations), unit, ladder=False
        )
        if basis is None or basis.size > cls.most_functions:
            return None
        marks = [mark for t, mark in marked for v in t.hyperparameters if not v.held]
        return _Split(basis, Kernel(rest, kernel.levels), np.array(marks, bool))

    @classmethod
    def cost(cls, kernel: Kernel, observations: Observations, unit: float) -> Cost | None:
        split = cls._divide(kernel, observations, unit)
        if split is None or _strength(split, RowSummary.of(observations), unit) > cls.most_strength:
            return None
        (n, k), m = observations.columns.shape, split.basis.size
        blank = np.broadcast_to(0.0, (n, k + m))
        inner = cls.inner.cost(split.rest, replace(observations, columns=blank), unit)
        if inner is None:
            return None
        passes = 1.5 if split.basis.moves else 1
        seconds = passes * (inner.seconds + n * m * (1e-8 + 1e-10 * m)) + 1e-3 + 5e-11 * m**3
        return Cost(seconds, inner.memory + 24.0 * n * (k + m) + 40.0 * m**2)

    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        return self._weights.predict(x, along, self._inner.predict(x, along))

    def smooth(self, columns: Array, x: Array) -> Array:
        k = len(self.gram)
        means = self._weights.solve(self._divided[:, k:].T @ columns)
        residual = columns - self._inner.observations.columns[:, k:] @ means
        return self._weights.curves(x, means) + self._inner.smooth(residual, x)

    def solved(self) -> Array:
        return self._divided @ self._residual

    def inverse_diagonal(self) -> Array:
        diagonal = self._inner.inverse_diagonal().copy()
        divided = self._divided[:, len(self.gram) :]
        for rows in strips(*divided.shape):
            diagonal[rows] -= self._weights.variance_of(divided[rows].copy())
        return diagonal

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        """The inner solver receives a root of the weights' covariance as further columns of `mix`.

        The gradient is exact. The information has no cross terms between the layers, and is too
        high for the inner layer's hyperparameters, as if the weights were known.
        """
        k, m = len(self.gram), self._split.basis.size
        root = np.vstack([np.zeros((k, m)), linalg.solve(self._weights.factor, np.eye(m))])
        inner = self._inner.gradient(np.hstack([self._residual @ mix, root]), noise_change)
        outer = self._basis_gradient(mix)
        in_basis = np.append(self._split.in_basis, np.zeros(int(noise_change is not None), bool))
        vector, information = np.empty(len(in_basis)), np.zeros((len(in_basis),) * 2)
        vector[in_basis], vector[~in_basis] = outer.vector, inner.vector
        if inner.information is None:
            return Gradient(vector, None)
        information[np.ix_(in_basis, in_basis)] = outer.information
        information[np.ix_(~in_basis, ~in_basis)] = inner.information
        return Gradient(vector, information)

    @cached_property
    def _divided(self) -> Array:
        """B^-1 times the observed columns and the functions."""
        return self._inner.solved()

    def _basis_gradient(self, mix: Array) -> Gradient:
        weights, k = self._weights, len(self.gram)
        changes, gram = weights.rescalings(mix), np.zeros((0, 0))
        places = [move.index for move in weights.basis.moves]
        if places:
            divided = self._divided
            outside = weights.add_moves(
                changes,
                self.observations.x,
                mix,
                divided @ (self._residual @ mix),
                lambda rows, columns: divided[rows, k:].T @ columns,
            )
            gram = self._background(outside).gram
        return Gradient(changes.gradient, weights.information(changes, places, gram))

    def _background(self, columns: Array) -> Solver:
        return self.inner(self._split.rest, replace(self.observations, columns=columns), self.unit)


class CyclesAndNeighbours(Layered):
    """Basis functions for cycles, on top of the neighbours solver, which fits cycles poorly."""

    name, exact, inner, takes_categories = Neighbours.name, False, Neighbours, False
    most_functions = 150  # Each function is a column in every block's factorisation.
    most_strength = 1e3 * MOST_STRENGTH  # The approximation's error hides the rounding error.

    @staticmethod
    def expands(term: Term, dimensions: int, levels: Levels) -> bool:
        factor, *others = term.factors
        cyclic = factor.family.fourier_form == "harmonics"
        return cyclic and not others and len(factor.inputs(dimensions)) == 1


def _strength(split: _Split, summary: RowSummary, unit: float) -> float:
    """Roughly the norm of Phi' B^-1 Phi: each wave's variance over the background's at its rate.

    A function of another input may change from row to row, so it is given the rows' own rate.
    """
    j, strength = sole_input(split.rest, len(summary.bounds)), 0.0
    span = 0.0 if j is None else summary.bounds[j][1] - summary.bounds[j][0]
    for block in (b for b in split.basis.blocks if not isinstance(b, Lines)):
        variances, rates = np.array([block.scale @ block.scale]), None
        if j is not None and span:
            if isinstance(block, Harmonics) and block.inputs == [j]:
                variances, rates = block.variances, np.hypot(block.frequencies[:, 0], 1 / span)
            elif summary.distinct[j]:  # Otherwise only the noise parts the rows at one time.
                rates = np.array([np.pi * len(summary.x) / span])
        background = np.full(len(variances), unit / summary.weight)
        for term in split.rest.terms:
            factor, *others = term.factors
            if rates is not None and not others:
                density = factor.family.rough_density(factor.numbers, rates)
                background += term.amplitude.number**2 * density / span
        strength += float((variances / background).sum())
    return strength
