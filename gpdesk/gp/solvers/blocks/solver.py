"""C = B + F F', solved by Woodbury's identity.

B is block diagonal. It holds the noise, and the terms that stay within a subject or a group. The
other terms are shared, and F is their pivoted Cholesky factor (Harbrecht et al., 2012). Its pivots
are called knots. The weights of F have the posterior covariance S = (I + F' B^-1 F)^-1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import ClassVar

import numpy as np

from gpdesk.arrays import Array, Indices, slices
from gpdesk.cancel import checkpoint
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.solvers import base, linalg
from gpdesk.gp.solvers.base import Cost, Gradient, Observations, Smoothed, Solver
from gpdesk.gp.solvers.blocks.layout import (
    SUBJECT,
    BlockLayout,
    columns_of,
    distinct,
    divided,
    pairs_of,
)

_LEAST_NOISE = 1e-11  # of the largest prior variance; with less, the identity loses every digit
_THINNING = 1e-3  # Thinned knots leave out at most this share of the least noise variance.
_MOST_KNOTS = 1500  # when thinned
_WHOLE = 400  # The shared covariance of up to this many points is evaluated in one call.
_QUERIES = 2000  # points at a time


@dataclass(frozen=True)
class _Division:
    layout: BlockLayout
    inner: list[bool]  # for each term, whether it belongs to B
    cost: Cost


@dataclass(frozen=True)
class _Batch:
    sites: Indices  # (patterns, copies, size)
    inverse: Array  # (patterns, size, size), of B
    spread: Array  # (patterns, size, knots): B^-1 F


class Blocks(Solver):
    name, takes_categories, takes_subjects = "blocks", True, True
    thinning: ClassVar[float] = 0.0

    @np.errstate(over="ignore", invalid="ignore")  # Such a matrix cannot be factorised.
    def __init__(self, kernel: Kernel, observations: Observations, unit: float) -> None:
        super().__init__(kernel, observations, unit)
        division = min(self._divisions(kernel, observations, unit), key=lambda d: d.cost.seconds)
        self._layout, self._is_inner = division.layout, division.inner
        self._inner = _terms(kernel, division.inner)
        self._shared = _terms(kernel, [not inner for inner in division.inner])
        points, self._index = self._layout.shared
        noise, size = unit * observations.variance, kernel.variance(points[:, :SUBJECT]).max()
        self.jitter = max(0.0, float(_LEAST_NOISE * size - noise.min()))
        tolerance = max(base.ACCURACY**2 * size / 10, self.thinning * noise.min())
        most = _MOST_KNOTS if self.thinning else len(points)
        self._factor, pivots = _pivoted(self._shared, points, tolerance, most)
        self._knots, self._root = points[pivots], np.tril(self._factor[pivots])
        self._batches: list[_Batch] = []
        self._precision, self.log_determinant = np.zeros((len(pivots),) * 2), 0.0
        for sites in self._layout.batches:
            self._add(sites, noise + self.jitter)
        self._covariance = self._precision + np.eye(len(pivots))
        self.log_determinant += _invert(self._covariance[None])
        self._solved = self._solve(observations.columns)
        self.gram = observations.columns.T @ self._solved

    @classmethod
    def cost(cls, kernel: Kernel, observations: Observations, unit: float) -> Cost | None:
        costs = (division.cost for division in cls._divisions(kernel, observations, unit))
        return min(costs, key=lambda cost: cost.seconds, default=None)

    @classmethod
    def _divisions(
        cls, kernel: Kernel, observations: Observations, unit: float
    ) -> Iterator[_Division]:
        """Blocks may be the subjects, or the levels of a category that some term keeps apart."""
        subjects, n = observations.subjects is not None, len(observations.x)
        categories = (j for j, count in enumerate(kernel.levels) if count)
        columns = [j for j in categories if any(term.separates(j) for term in kernel.terms)]
        for column in columns + [SUBJECT] * subjects:
            layout, inner = divided(kernel, observations, column)
            knots = points = len(layout.shared[0])
            if cls.thinning:
                shared = _terms(kernel, [not within for within in inner])
                knots = min(points, _likely_knots(shared, observations, cls.thinning * unit))
                if knots > _MOST_KNOTS and column != SUBJECT:  # Subjects have no other solver.
                    continue
                knots = min(knots, _MOST_KNOTS)
            elif layout.cut:
                continue
            patterns, _, size = np.array([sites.shape for sites in layout.batches], float).T
            each = 4e-9 * len(kernel.hyperparameters) * size**2 + 3e-11 * size**3
            each += 1.5e-10 * size * knots * (size + knots) + 6e-5
            seconds = 1e-3 + 4e-7 * n + patterns @ each + 4e-4 * len(size)
            seconds += knots * (2e-5 + 6e-5 * (points > _WHOLE) + 3e-10 * points * knots)
            seconds += 2.5e-10 * knots**3 + 3e-9 * len(kernel.hyperparameters) * knots**2
            memory = 8 * (patterns @ (size * (size + 2 * knots)) + knots * (points + 6 * knots))
            yield _Division(layout, inner, Cost(float(seconds), float(memory)))

    def _add(self, sites: Indices, noise: Array) -> None:
        checkpoint()
        first, copies = sites[:, 0], sites.shape[1]
        inverse = noise[first, None] * np.eye(first.shape[1])
        if self._inner.terms:
            inverse += self._inner.covariance(self._pairs(first))
        self.log_determinant += copies * _invert(inverse)
        factor = self._factor[self._index[first]]
        spread = inverse @ factor
        self._precision += copies * np.tensordot(factor, spread, ((0, 1), (0, 1)))
        self._batches.append(_Batch(sites, inverse, spread))

    def _pairs(self, sites: Indices) -> Pairs:
        return pairs_of(*[self._layout.points[sites]] * 2)

    def _solve(self, columns: Array) -> Array:
        """C^-1 columns."""
        solved = np.empty(columns.shape)
        for batch in self._batches:
            solved[batch.sites] = batch.inverse[:, None] @ columns[batch.sites]
        weights = self._covariance @ self._gathered(solved)
        for batch in self._batches:
            solved[batch.sites] -= (batch.spread @ weights)[:, None]
        return solved

    def _gathered(self, columns: Array) -> Array:
        """F' columns."""
        totals = [np.bincount(self._index, column) for column in columns.T]
        return np.asarray(self._factor.T @ np.reshape(totals, (len(totals), len(self._factor))).T)

    def solved(self) -> Array:
        return self._solved

    def inverse_diagonal(self) -> Array:
        diagonal = np.empty(len(self._index))
        for batch in self._batches:
            explained = np.einsum("psk,psk->ps", batch.spread @ self._covariance, batch.spread)
            diagonal[batch.sites] = (batch.inverse.diagonal(0, 1, 2) - explained)[:, None]
        return diagonal

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        """The dense solver's formula, applied within each block and then among the knots."""
        learned = np.array(self.kernel.learned)
        inner = np.repeat(self._is_inner, [len(term.hyperparameters) for term in self.kernel.terms])
        mixed, by_diagonal = self._solved @ mix, np.empty(len(self._index))
        vector, u = np.zeros(len(learned) + 1), np.zeros((len(learned) + 1, len(mixed)))
        for batch in self._batches:
            checkpoint()
            own = mixed[batch.sites]
            inverse = batch.inverse - batch.spread @ self._covariance @ batch.spread.mT
            by_diagonal[batch.sites] = (own**2).sum(axis=3) - inverse.diagonal(0, 1, 2)[:, None]
            side_by_side = own.swapaxes(1, 2).reshape(*inverse.shape[:2], -1)
            weights = side_by_side @ side_by_side.mT - own.shape[1] * inverse
            changes = self._inner.derivatives(self._pairs(batch.sites[:, 0]))
            for j, change in zip(np.flatnonzero(inner), changes, strict=True):
                if learned[j]:
                    vector[j] += np.einsum("pij,pij", weights, change) / 2
                    u[j, batch.sites] = own[..., 0] @ change
        pull, inverse_root = self._gathered(mixed), self._inverse_root
        weights = pull @ pull.T - self._covariance @ self._precision
        weights, alpha = inverse_root.T @ weights @ inverse_root, inverse_root.T @ pull[:, 0]
        changes = self._shared.derivatives(pairs_of(self._knots, self._knots))
        for j, change in zip(np.flatnonzero(~inner), changes, strict=True):
            if learned[j]:
                vector[j] = np.einsum("ij,ij", weights, change) / 2
                u[j] = (self._factor @ (inverse_root @ (change @ alpha)))[self._index]
        if noise_change is not None:
            vector[-1], u[-1] = by_diagonal @ noise_change / 2, noise_change * mixed[:, 0]
        wanted = np.append(learned, noise_change is not None)
        return Gradient(vector[wanted], u[wanted] @ self._solve(u[wanted].T) / 2)

    @cached_property
    def _inverse_root(self) -> Array:
        return linalg.solve(self._root, np.eye(len(self._root))).T

    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        explained = self._explained(x, x, along)
        return Smoothed(
            self._means(self._solved, x, along), self.kernel.variance(x, along) - explained
        )

    def smooth(self, columns: Array, x: Array) -> Array:
        return self._means(self._solve(columns), x)

    def explained(self, a: Array, b: Array) -> Array:
        return self._explained(a, b)

    def _means(self, solved: Array, x: Array, along: int | None = None) -> Array:
        weights = self._inverse_root.T @ self._gathered(solved)
        means = np.empty((len(x), solved.shape[1]))
        for part in slices(len(x), _QUERIES):
            means[part] = self._shared.matrix(x[part], self._knots[:, :SUBJECT], along) @ weights
        for rows, batch, (pattern, copy) in self._in_blocks(x):
            sites = batch.sites[pattern, copy]
            means[rows] += self._cross(x[rows], sites, along) @ solved[sites]
        return means

    def _explained(self, a: Array, b: Array, along: int | None = None) -> Array:
        """With k(X, x) = F f + e and r = f - F' B^-1 e, it is f'f + e' B^-1 e - r' S r."""
        found, order = np.empty(len(a)), a[:, self._layout.column].argsort(kind="stable")
        for rows in (order[start : start + _QUERIES] for start in range(0, len(a), _QUERIES)):
            count, x = len(rows), a[rows] if a is b else np.vstack([a[rows], b[rows]])
            f = linalg.solve(self._root, self._shared.matrix(x, self._knots[:, :SUBJECT], along))
            r, total = f.copy(), np.einsum("ij,ij->i", f[:count], f[-count:])
            for own, batch, (pattern, copy) in self._in_blocks(x):
                e = self._cross(x[own], batch.sites[pattern, copy], along)
                r[own] -= e @ batch.spread[pattern]
                both, i, j = np.intersect1d(own, own - len(x) + count, return_indices=True)
                total[both] += np.einsum("ij,ij->i", e[i] @ batch.inverse[pattern], e[j])
            found[rows] = total - np.einsum("ij,ij->i", r[:count] @ self._covariance, r[-count:])
        return found

    def _cross(self, x: Array, sites: Indices, along: int | None) -> Array:
        return self._of_groups.matrix(x, self.observations.x[sites], along)

    @cached_property
    def _of_groups(self) -> Kernel:
        """The terms of B that reach a new x, which belongs to none of the subjects."""
        return _terms(self._inner, [not term.of_subjects for term in self._inner.terms])

    def _in_blocks(self, x: Array) -> Iterator[tuple[Indices, _Batch, tuple[int, ...]]]:
        """The rows of x in each group, and the group's batch and its place there."""
        column = self._layout.column
        for batch in self._batches if self._of_groups.terms else ():
            labels = self.observations.x[batch.sites[..., 0], column]
            for place in np.argwhere(np.isin(labels, x[:, column])):
                yield np.flatnonzero(x[:, column] == labels[*place]), batch, tuple(place)


class ThinnedBlocks(Blocks):
    """For places that differ between blocks. Its knots stop where the rest is lost in the noise."""

    name, exact, thinning, patience = "thinned blocks", False, _THINNING, (0.03, 2.0)


def _terms(kernel: Kernel, wanted: list[bool]) -> Kernel:
    return kernel.with_terms(compress(kernel.terms, wanted))


def _invert(matrices: Array) -> float:
    """Overwrite each symmetric matrix with its inverse. Returns the sum of log determinants."""
    total = 0.0
    try:
        for matrix in matrices:
            linalg.cholesky(matrix)
            total += 2 * float(np.log(matrix.diagonal()).sum())
            linalg.invert(matrix)
    except np.linalg.LinAlgError:
        raise NumericalError(base.TOO_EXTREME) from None
    matrices[:] = np.where(np.tri(matrices.shape[1], dtype=bool), matrices, matrices.mT)
    return total


def _pivoted(kernel: Kernel, points: Array, tolerance: float, most: int) -> tuple[Array, Indices]:
    """F (points, knots) and its pivots, such that K - F F' has no variance above the tolerance."""
    if not kernel.terms:
        return np.zeros((len(points), 0)), np.arange(0)
    whole = kernel.covariance(pairs_of(points, points)) if len(points) <= _WHOLE else None
    rest, pivots = kernel.variance(points[:, :SUBJECT]), list[int]()
    rows = np.empty((min(most, len(points)), len(points)))
    while (k := len(pivots)) < len(rows) and rest[i := int(rest.argmax())] > tolerance:
        checkpoint()
        row = kernel.covariance(pairs_of(points[[i]], points))[0] if whole is None else whole[i]
        rows[k] = (row - rows[:k, i] @ rows[:k]) / np.sqrt(rest[i])
        rest -= rows[k] ** 2
        rest[i] = 0
        pivots.append(i)
    return rows[: len(pivots)].T.copy(), np.array(pivots, np.intp)


def _likely_knots(kernel: Kernel, observations: Observations, tolerance: float) -> int:
    """A Matern curve's error of interpolation falls as (gap / length)^(2 nu)."""
    dimensions, total = observations.x.shape[1], 0.0
    for term in kernel.terms:
        nu = np.clip(min(factor.family.smoothness for factor in term.factors), 0.25, 4)
        per_length = np.clip(term.amplitude.number**2 / tolerance, 1, 1e14) ** (0.5 / nu) / 2
        count, alone = 1.0, Kernel((term,))
        for j in columns_of(term, dimensions):
            along = float(distinct(observations, (j,)).max() + 1)
            if j != SUBJECT and not (term.separates(j) or (kernel.levels and kernel.levels[j])):
                lengths = np.ptp(observations.x[:, j]) / alone.detail_along(j)
                along = min(along, 2 + per_length * lengths)
            count *= along
        total += count
    return int(min(total, 10 * _MOST_KNOTS))
