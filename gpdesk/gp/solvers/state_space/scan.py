"""Recurrences over B blocks in about log2(B) vectorised steps, by joining neighbours pairwise.

Each function takes the value before the first block, (d, c), and stacks (..., B) that describe the
blocks. It returns the values at all boundaries, (d, c, B + 1).
"""

from collections.abc import Callable

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint

LARGE = 8  # From this size of state, BLAS is faster than arithmetic along the stack.
Maps = list[Array]  # the stacks that describe what each block does to a value
Action = Callable[[Array, Array], Array]


def times(a: Array, b: Array) -> Array:
    """The matrix products of two stacks.

    Large matrices go to BLAS one by one. The result then has its first axis in memory along the
    stack, which NumPy's arithmetic keeps, so the next product needs no copy of it.
    """
    if min(a.shape[:2]) >= LARGE:
        left, right = (_matrices(stack) for stack in (a, b))
        return np.asarray(left @ right).transpose(1, 2, 0)
    result: Array = np.einsum("ijb,jkb->ikb", a, b)
    return result


def _matrices(stack: Array) -> Array:
    matrices = stack.transpose(2, 0, 1)
    return matrices if stack.itemsize in stack.strides[:2] else np.ascontiguousarray(matrices)


def transposed(a: Array) -> Array:
    return a.swapaxes(0, 1)


def sandwich(outer: Array, inner: Array) -> Array:
    """The product outer @ inner @ outer', for each matrix of the stacks."""
    return times(times(outer, inner), transposed(outer))


def solve(matrix: Array, right: Array) -> Array:
    if len(right) == 1:
        return right / matrix
    if len(right) == 2:  # elimination with a pivot, along the stack: far quicker than LAPACK
        rows = np.concatenate([matrix, right], axis=1)
        upper, lower = np.where(np.abs(matrix[0, 0]) < np.abs(matrix[1, 0]), rows[::-1], rows)
        lower = lower[1:] - lower[0] / upper[0] * upper[1:]
        second = lower[1:] / lower[0]
        return np.array([(upper[2:] - upper[1] * second) / upper[0], second])
    solution = np.linalg.solve(matrix.transpose(2, 0, 1), right.transpose(2, 0, 1))
    return np.ascontiguousarray(solution.transpose(1, 2, 0), dtype=float)


def affine(first: Array, move: Array, shift: Array, act: Action = times) -> Array:
    """m becomes act(move, m) + shift: `times` suits a mean, and `sandwich` a covariance."""

    def apply(maps: Maps, value: Array) -> Array:
        return act(maps[0], value) + maps[1]

    return _scan(first, [move, shift], lambda a, b: [times(b[0], a[0]), apply(b, a[1])], apply)


def riccati(first: Array, move: Array, spread: Array, information: Array) -> Array:
    """P becomes move (P^-1 + information)^-1 move' + spread, even where P has no inverse."""
    return _scan(first, [move, spread, information], _join_riccati, _apply_riccati)


def _apply_riccati(maps: Maps, covariance: Array) -> Array:
    move, spread, information = maps
    return _symmetric(sandwich(move, shrink(covariance, information, covariance)) + spread)


def _join_riccati(earlier: Maps, later: Maps) -> Maps:
    (move, spread, information), d = earlier, len(earlier[0])
    shrunk = shrink(spread, later[2], np.concatenate([move, spread], axis=1))
    return [
        times(later[0], shrunk[:, :d]),
        _symmetric(sandwich(later[0], shrunk[:, d:]) + later[1]),
        _symmetric(times(transposed(move), times(later[2], shrunk[:, :d])) + information),
    ]


def shrink(covariance: Array, information: Array, right: Array) -> Array:
    """(I + covariance information)^-1 right."""
    matrix = times(covariance, information) + np.eye(len(right))[..., None]
    return solve(matrix, right)


def _symmetric(a: Array) -> Array:
    return (a + transposed(a)) / 2


def _scan(
    first: Array,
    maps: Maps,
    join: Callable[[Maps, Maps], Maps],
    apply: Callable[[Maps, Array], Array],
) -> Array:
    checkpoint()
    count = maps[0].shape[-1]
    values = np.empty((*first.shape, count + 1))
    even = [np.ascontiguousarray(stack[..., ::2]) for stack in maps]
    if count == 1:
        coarse = first[..., None]
    else:
        odd = [np.ascontiguousarray(stack[..., 1::2]) for stack in maps]
        coarse = _scan(first, join([stack[..., : count // 2] for stack in even], odd), join, apply)
    values[..., ::2] = coarse
    values[..., 1::2] = apply(even, coarse[..., : (count + 1) // 2])
    return values
