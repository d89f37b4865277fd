"""A batch of blocks, each conditioned on its neighbours.

With L the Cholesky factor of a block's covariance (neighbours first), let R be the rows of L^-1
that belong to its own sites. Then R y is their whitened residual given the neighbours, and the
sum of R' R over all blocks stands in for C^-1.
"""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.solvers.base import Observations
from gpdesk.gp.solvers.neighbours.blocks import EMPTY
from gpdesk.gp.solvers.neighbours.factors import IGNORED, factorise, solve_each, strips
from gpdesk.gp.solvers.neighbours.search import Rows


class Conditionals:
    def __init__(
        self, kernel: Kernel, observations: Observations, slots: Rows, first: int, noise: Array
    ) -> None:
        """`slots` and their `noise` variances are (batch, s); own sites start at `first`."""
        self._kernel, self._x, self._first = kernel, observations.x[slots], first
        self.slots, self.filled = slots, slots != EMPTY
        columns = observations.columns[slots] * self.filled[..., None]
        noise = np.where(self.filled, noise, IGNORED * noise)
        self._factor, self._whitened = factorise(kernel, self._x, noise, columns.swapaxes(1, 2))
        self.residual = self._whitened[..., self._first :]  # R columns, as (batch, k, own)

    def log_determinant(self) -> float:
        pivots = self._factor.diagonal(axis1=1, axis2=2)[:, self._first :]
        return 2 * float(np.log(pivots[self.filled[:, self._first :]]).sum())

    def whitener(self) -> Array:
        """R, as (batch, own, s)."""
        return solve_each(self._factor, self._own_rows(), transposed=True)

    def derivatives(self, mix: Array, diagonal_changes: Array, stride: int) -> tuple[Array, Array]:
        """The gradient (p,) and information (p, p), by the learned hyperparameters.

        `diagonal_changes` (p, batch, s) are the derivatives of the noise and jitter. For each mixed
        column y, let a = R' R y, and let g be the neighbours' y times their own inverse
        covariance. Element j is trace(W dC_j) / 2, where W = sum(a (a + 2 g)') - R' R.
        The information is estimated from every `stride`-th block.
        """
        whitened = mix.T @ self._whitened
        residual = whitened[..., self._first :].copy()
        whitened[..., self._first :] = 0
        solved = solve_each(self._factor, np.hstack([self._own_rows(), whitened]), transposed=True)
        whitener, g = np.split(solved, [residual.shape[-1]], axis=1)
        a = residual @ whitener
        left, right = np.hstack([a + g, a, -whitener]), np.hstack([a, g, whitener])
        weights = left.swapaxes(1, 2) @ right  # W, made symmetric
        gradient = np.einsum("pbs,bss->p", diagonal_changes, weights) / 2
        for strip, pairs in strips(self._x):
            # Entries left of this block also stand for their transposes.
            weights[:, strip, strip] /= 2
            part = weights[:, strip, : strip.stop].ravel()
            for j, change in enumerate(self._changes(pairs)):
                gradient[j] += np.einsum("i,i", part, change.ravel())
        return gradient, self._information(whitener, diagonal_changes, stride)

    def _information(self, whitener: Array, diagonal_changes: Array, stride: int) -> Array:
        """The Fisher information: products of M_j = R dC_j L'^-1, whose own columns count half."""
        x, sample = self._x[::stride], whitener[::stride]
        moved = sample * diagonal_changes[:, ::stride, None]
        for j, change in enumerate(self._changes(Pairs.across(x, x))):
            moved[j] += sample @ change
        rows = solve_each(self._factor[::stride], np.hstack(list(moved)))
        rows[..., self._first :] *= 0.5**0.5
        flat = rows.reshape(len(x), len(moved), -1)
        return np.asarray((flat @ flat.swapaxes(1, 2)).mean(axis=0) * len(whitener))

    def _changes(self, pairs: Pairs) -> Iterator[Array]:
        return compress(self._kernel.derivatives(pairs), self._kernel.learned)

    def _own_rows(self) -> Array:
        rows = np.eye(self.slots.shape[1])[self._first :]
        return np.broadcast_to(rows, (len(self._x), *rows.shape))
