"""From rows with independent noise to the posterior of the weights, in one of two ways.

Forming the normal equations is fast, but squares the condition number. Where the noise is too low
for that, a QR factorisation is used instead.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gpdesk.arrays import Array, Mask
from gpdesk.cancel import checkpoint
from gpdesk.gp.solvers.features.basis import Basis, strips
from gpdesk.gp.solvers.features.harmonics import Harmonics
from gpdesk.gp.solvers.features.summary import NODES, RUNS, RowSummary
from gpdesk.gp.solvers.features.weights import Weights

_PANEL = 32  # columns reflected at a time


class _Runs(NamedTuple):
    """How the rows are condensed."""

    length: int
    narrow: Mask  # for each whole run, whether it is condensed
    left: int  # rows in all


def by_sums(basis: Basis, summary: RowSummary, unit: float) -> Weights:
    """Solve the normal equations. A lone block of harmonics needs only the cached Fourier sums."""
    x, weights = summary.x, summary.weights[:, None]
    own, cross = np.zeros((basis.size, basis.size)), np.zeros((basis.size, len(summary.gram)))
    for block, functions in basis.parts:
        if isinstance(block, Harmonics):
            sums = summary.sums(block)
            block.gram(sums.weights, own[functions, functions])
            cross[functions] = block.pick(sums.columns, block.double_top)
        else:
            for rows in strips(len(x), 64):  # short sums round less
                values = block.at(x[rows])
                weighted = (values * weights[rows]).T
                own[functions, functions] += weighted @ values
                cross[functions] += weighted @ summary.columns[rows]
    for large, these, small, those in basis.couples():
        for rows in strips(len(x), small.size):
            own[these, those] += large.analyse(x[rows], small.at(x[rows]) * weights[rows])
        own[those, these] = own[these, those].T
    own /= unit
    return Weights.from_products(basis, own, cross / unit, summary.gram / unit)


def by_reflections(basis: Basis, summary: RowSummary, unit: float) -> Weights:
    """The triangle of a QR factorisation of [Phi, columns] / sd, stacked on the prior's [I, 0]."""
    m, k = basis.size, len(summary.gram)
    root = np.diag(np.repeat([1.0, 0.0], [m, k]))
    for rows in _rows(basis, summary):
        _absorb(root, rows / np.sqrt(unit))
    rest = root[m:, m:]
    return Weights(basis, root[:m, :m].T.copy(), root[:m, m:].T.copy(), rest.T @ rest)


def reflected_rows(basis: Basis, summary: RowSummary) -> int:
    """How many rows are left after condensing."""
    return _runs(basis, summary).left


def _runs(basis: Basis, summary: RowSummary) -> _Runs:
    """The length of run that leaves the fewest rows."""
    speeds = (np.abs(b.frequencies).max() for b in basis.blocks if isinstance(b, Harmonics))
    fastest, kept = max(speeds, default=0.0), NODES + len(summary.gram)

    def of(length: int) -> _Runs:
        narrow = summary.narrow(fastest, length) & (length > kept)
        return _Runs(length, narrow, len(summary.x) - int(narrow.sum()) * (length - kept))

    return min(map(of, RUNS), key=lambda runs: runs.left)


def _rows(basis: Basis, summary: RowSummary) -> Iterator[Array]:
    """Strips with the same sums of products as [Phi, columns] / sqrt(variance)."""
    (length, narrow, _), step = _runs(basis, summary), 2048
    runs = np.flatnonzero(narrow)
    for start in range(0, len(runs), step // NODES):
        some, condensed = runs[start : start + step // NODES], summary.condensed(length)
        values = basis.at(condensed.nodes[some].reshape(-1, 1)).reshape(len(some), NODES, -1)
        rows = np.concatenate([condensed.mixing[some] @ values, condensed.columns[some]], axis=2)
        yield rows.reshape(-1, rows.shape[2])
    left = np.flatnonzero(~np.append(narrow, False).repeat(length)[: len(summary.x)])
    for start in range(0, len(left), step):
        some = left[start : start + step]
        rows = np.hstack([basis.at(summary.x[some]), summary.columns[some]])
        yield rows * np.sqrt(summary.weights[some, None])


def _absorb(root: Array, rows: Array) -> None:
    """Update the upper triangle R so that R' R gains rows' rows.

    It works panel by panel, to skip the zeros of R and to allow cancelling. A panel's reflections V
    multiply to I - V T^-1 V', where T is the upper triangle of V' V with half its diagonal.
    """
    for start in range(0, len(root), _PANEL):
        checkpoint()
        top = root[start : start + _PANEL, start:]
        width, stack = len(top), np.vstack([top, rows])
        reflections = np.linalg.qr(stack[:, :width], mode="raw")[0].T
        reflections[:width] = np.tril(reflections[:width], -1) + np.eye(width)
        products = reflections.T @ reflections
        triangle = np.tril(products) - np.diag(products.diagonal() / 2)
        stack -= reflections @ np.linalg.solve(triangle, reflections.T @ stack)
        top[:], rows = np.triu(stack[:width]), stack[width:, width:]
