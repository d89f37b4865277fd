"""Basis functions for trends, cycles and drivers, on top of another solver for the other terms."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import ClassVar, cast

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
from gpdesk.gp.solvers.state_space.backward import Strip
from gpdesk.gp.solvers.state_space.series import Functions, sole_input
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
    most_held: ClassVar[float] = 8e6  # values of the columns and functions that are held at once

    def __init__(self, kernel: Kernel, observations: Observations, unit: float) -> None:
        super().__init__(kernel, observations, unit)
        split = self._divide(kernel, observations, unit)
        if split is None:
            raise NumericalError("This kernel has no terms that a few basis functions can replace.")
        self._split, basis, k = split, split.basis, observations.columns.shape[1]
        self._is_small = len(observations.x) * (k + basis.size) <= self.most_held
        self._inner = inner = self._background(Functions(basis.size, basis.at))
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
        return Cost(seconds, inner.memory + 16.0 * min(n * (k + m), cls.most_held) + 40.0 * m**2)

    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        return self._weights.predict(x, along, self._inner.predict(x, along))

    def smooth(self, columns: Array, x: Array) -> Array:
        k, weights = len(self.gram), self._weights
        projected = np.zeros((len(weights.means), columns.shape[1]))
        for strip in self._kept_strips if self._is_small else self._strips():
            projected += strip.solved[:, k:].T @ columns[strip.rows]
        means = weights.solve(projected)
        residual = columns - weights.basis.synthesise(self.observations.x, means)
        return weights.curves(x, means) + self._inner.smooth(residual, x)

    def solved(self) -> Array:
        if self._is_small:  # The same pass gives the diagonal, which is often asked for next.
            return self._inverse.solved
        observed = self.observations
        fitted = self._split.basis.synthesise(observed.x, self._weights.means)
        residual = replace(observed, columns=observed.columns - fitted)
        return self.inner(self._split.rest, residual, self.unit).solved()

    def inverse_diagonal(self) -> Array:
        return self._inverse.inverse_diagonal

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        """The inner solver receives a root of the weights' covariance as further columns of `mix`.

        The gradient is exact. The information has no cross terms between the layers, and is too
        high for the inner layer's hyperparameters, as if the weights were known.
        """
        k, m = len(self.gram), self._split.basis.size
        root = np.vstack([np.zeros((k, m)), linalg.solve(self._weights.factor, np.eye(m))])
        inner_mix = np.hstack([self._residual @ mix, root])
        if self._split.basis.moves:
            inner, gram = self._gradient_with_gram(inner_mix, noise_change, self._with_tangents)
        else:
            inner, gram = self._inner.gradient(inner_mix, noise_change), self._inner.gram
        outer = self._basis_gradient(mix, gram[k + m :])
        in_basis = np.append(self._split.in_basis, np.zeros(int(noise_change is not None), bool))
        vector, information = np.empty(len(in_basis)), np.zeros((len(in_basis),) * 2)
        vector[in_basis], vector[~in_basis] = outer.vector, inner.vector
        if inner.information is None:
            return Gradient(vector, None)
        information[np.ix_(in_basis, in_basis)] = outer.information
        information[np.ix_(~in_basis, ~in_basis)] = inner.information
        return Gradient(vector, information)

    @cached_property
    def _inverse(self) -> Strip:
        return Strip.joined(map(self._corrected, self._strips()), *self.observations.columns.shape)

    def _corrected(self, strip: Strip) -> Strip:
        """From rows of B^-1 to those of C^-1."""
        functions, diagonal = strip.solved[:, len(self.gram) :], strip.inverse_diagonal.copy()
        for rows in strips(*functions.shape):
            diagonal[rows] -= self._weights.variance_of(functions[rows].copy())
        return Strip(strip.rows, strip.solved @ self._residual, diagonal)

    @cached_property
    def _kept_strips(self) -> list[Strip]:
        """Each view of the samples needs them again."""
        return list(self._strips())

    @property
    def _with_tangents(self) -> Functions:
        """The functions, and then each move's tangent."""
        basis = self._split.basis

        def at(x: Array) -> Array:
            return np.vstack([basis.at(x).T, *(move.tangent(x).T for move in basis.moves)]).T

        return Functions(basis.size + sum(move.block.size for move in basis.moves), at)

    def _basis_gradient(self, mix: Array, gram: Array) -> Gradient:
        """`gram` is tangents' B^-1 [columns, functions, tangents]."""
        weights, moves, (known, k) = self._weights, self._split.basis.moves, self._residual.shape
        changes, edges = weights.rescalings(mix), [0, *accumulate(m.block.size for m in moves)]
        pull, combined = gram[:, :known] @ self._residual @ mix, np.zeros((len(gram), len(moves)))
        for i, move in enumerate(moves):
            own = slice(edges[i], edges[i + 1])
            weights.add_move(changes, move, mix, pull[own], gram[own, k:known].T)
            combined[own, i] = weights.moved(move, mix)
        outside, places = combined.T @ gram[:, known:] @ combined, [move.index for move in moves]
        return Gradient(changes.gradient, weights.information(changes, places, outside))

    # These three methods hold all that depends on the kind of inner solver.

    def _background(self, functions: Functions) -> Solver:
        """The inner solver, for the observed columns and then the functions."""
        return StateSpace(self._split.rest, self.observations, self.unit, functions)

    def _strips(self) -> Iterable[Strip]:
        """B^-1 times the observed columns and the functions."""
        return cast(StateSpace, self._inner).strips()

    def _gradient_with_gram(
        self, mix: Array, noise_change: Array | None, functions: Functions
    ) -> tuple[Gradient, Array]:
        return cast(StateSpace, self._inner).gradient_with_gram(mix, noise_change, functions)


class CyclesAndNeighbours(Layered):
    """Basis functions for cycles, on top of the neighbours solver, which fits cycles poorly."""

    name, exact, inner, takes_categories = Neighbours.name, False, Neighbours, False
    most_functions = 150  # Each function is a column in every block's factorisation.
    most_strength = 1e3 * MOST_STRENGTH  # The approximation's error hides the rounding error.
    most_held = math.inf

    @staticmethod
    def expands(term: Term, dimensions: int, levels: Levels) -> bool:
        factor, *others = term.factors
        cyclic = factor.family.fourier_form == "harmonics"
        return cyclic and not others and len(factor.inputs(dimensions)) == 1

    def _background(self, functions: Functions) -> Solver:
        observed, (n, k) = self.observations, self.observations.columns.shape
        columns = np.empty((n, k + functions.size))
        columns[:, :k] = observed.columns
        for rows in strips(*columns.shape):
            columns[rows, k:] = functions.at(observed.x[rows])
        return Neighbours(self._split.rest, replace(observed, columns=columns), self.unit)

    def _strips(self) -> Iterable[Strip]:
        return [Strip(slice(None), self._inner.solved(), self._inner.inverse_diagonal())]

    def _gradient_with_gram(
        self, mix: Array, noise_change: Array | None, functions: Functions
    ) -> tuple[Gradient, Array]:
        return self._inner.gradient(mix, noise_change), self._background(functions).gram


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
