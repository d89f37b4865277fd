"""Cholesky factors of many small covariances at once."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

import numpy as np

from gpdesk.arrays import Array, Indices, slices
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.solvers import linalg
from gpdesk.gp.solvers.base import TOO_EXTREME

IGNORED = 1e40  # a site whose noise variance is multiplied by this has no effect on the others

_STRIP = 16  # rows of the lower triangle that are computed together
_LEAST_FOR_PDIST = 100  # With fewer sites, calling `pdist` for each matrix is slower.
_BORDER = 1e300  # the diagonal entry of each appended row, which keeps the matrix positive definite
# The least noise variance, relative to the largest prior variance. The first is well above the
# rounding in a small factorisation; the others serve kernels that are themselves less precise.
_FLOORS = (1e-12, 1e-10, 1e-8, 1e-6, 1e-4)

T = TypeVar("T")


def strips(x: Array) -> Iterator[tuple[slice, Pairs]]:
    """The lower triangles for x (batch, s, d), as rows that reach to their diagonal block."""
    for rows in slices(x.shape[1], _STRIP):
        yield rows, Pairs.across(x[:, rows], x[:, : rows.stop])


def factorise(kernel: Kernel, x: Array, variance: Array, rows: Array) -> tuple[Array, Array]:
    """L (batch, s, s) with L L' = k(x, x) + diag(variance), and L^-1 r for `rows` (batch, k, s).

    NumPy has no batched triangular solve, but rows appended to a matrix come out of its
    factorisation solved.
    """
    batch, count, s = rows.shape
    matrix = np.zeros((batch, s + count, s + count))
    if not (x.shape[2] > 1 and s >= _LEAST_FOR_PDIST and _fill_pairwise(kernel, x, matrix)):
        for strip, pairs in strips(x):
            matrix[:, strip, : strip.stop] = kernel.covariance(pairs)
    matrix[:, s:, :s] = rows
    diagonal = matrix.reshape(batch, -1)[:, :: s + count + 1]
    diagonal[:, :s] += variance
    diagonal[:, s:] = _BORDER
    factor = np.linalg.cholesky(matrix).astype(float, copy=False)
    return factor[:, :s, :s], factor[:, s:, :s]


def _fill_pairwise(kernel: Kernel, x: Array, matrices: Array) -> bool:
    """Write k(x, x) to the lower triangles and return True, if a lone factor has `pairwise`."""
    (factor, *others), (_, s, d) = kernel.factors, x.shape
    if others or kernel.levels:
        return False
    if (sets := factor.family.pairwise(x[..., list(factor.inputs(d))], factor.numbers)) is None:
        return False
    variance, below = kernel.terms[0].amplitude.number ** 2, _below_diagonal(s, matrices.shape[1])
    matrices[:, range(s), range(s)] = variance
    for matrix, correlations in zip(matrices, sets, strict=True):
        matrix.reshape(-1)[below] = variance * correlations
    return True


@lru_cache(32)
def _below_diagonal(size: int, width: int) -> Indices:
    """Flat places in a matrix of this width, in the order of `pdist`."""
    columns, rows = np.triu_indices(size, 1)
    return rows * width + columns


def solve_each(factors: Array, rows: Array, *, transposed: bool = False) -> Array:
    """L^-1 r, or L'^-1 r, for each row r of `rows` (batch, k, s)."""
    solved = np.array(rows, order="C")
    for factor, own in zip(np.ascontiguousarray(factors), solved, strict=True):
        linalg.solve(factor, own, transposed=transposed)
    return solved


def with_least_floor(attempt: Callable[[float], T]) -> T:
    """Call `attempt` with ever higher floors on the noise, until its factorisations succeed."""
    for floor in _FLOORS:
        try:
            return attempt(floor)
        except np.linalg.LinAlgError:
            continue
    raise NumericalError(TOO_EXTREME)
