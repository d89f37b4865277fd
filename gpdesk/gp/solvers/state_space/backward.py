"""Smoothing in the Bryson-Frazier form, which inverts no covariance.

The later rows' effect on a filtered state (m, P) is held in an adjoint (r, N): the smoothed mean
is m + P r, and its covariance is P - P N P. Only the blocks' boundaries are remembered, and the
rows of a block are worked out again when something is asked of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.cancel import checkpoint
from gpdesk.gp.solvers.base import Smoothed
from gpdesk.gp.solvers.state_space import scan
from gpdesk.gp.solvers.state_space.covariances import SmoothedCovariances, step_back
from gpdesk.gp.solvers.state_space.forward import Filtered, run
from gpdesk.gp.solvers.state_space.scan import sandwich, times, transposed
from gpdesk.gp.solvers.state_space.series import CACHED, Series


@dataclass(frozen=True)
class BlockSummary:
    """What smoothing needs to know of B filtered blocks."""

    start: Array  # (d, d + k, B): P and m, entering each block
    move: Array  # (d, d, B): the derivative of a block's final means by its starting means
    adjoint: Array  # (d, d + k, B): N and r at a block's start, from its own rows alone

    @classmethod
    def of(cls, filtered: Filtered) -> "BlockSummary":
        response, whitened = filtered.response, filtered.innovations.whitened
        parts = times(transposed(response), response), -times(transposed(response), whitened)
        return cls(filtered.start, filtered.move, np.concatenate(parts, axis=1))


@dataclass(frozen=True)
class _Rows:
    """The filter's states and the smoother's adjoints at every row of some blocks."""

    states: list[Array]  # L of (d, d + k, B): filtered, at the row before
    adjoints: list[Array]  # L of (d, d + k, B): at the row, including its own observation
    solved: Array  # (L, k, B)
    inverse_diagonal: Array  # (L, B)


class Smoother:
    """With `careful`, variances come from `SmoothedCovariances`, which is slower but stabler."""

    def __init__(
        self, series: Series, summaries: list[BlockSummary], careful: bool = False
    ) -> None:
        self._series, self._summaries, self._careful = series, summaries, careful

    def predict(self, x: Array, slope: bool = False) -> Smoothed:
        """The moments at x (m,), which need not be sorted."""
        series, length = self._series, self._series.length
        smoothed = Smoothed(np.empty((len(x), series.columns.shape[1])), np.empty(len(x)))
        order = np.argsort(x)
        following = np.searchsorted(series.x, x[order], side="right")
        homes = following // length
        batch = max(256, CACHED // self._starts[..., 0].size)
        for blocks in series.groups(homes[np.diff(homes, prepend=-1) > 0]):
            first, last = np.searchsorted(homes, [blocks[0], blocks[-1] + 1])
            wanted = np.zeros((length, len(blocks)), bool)
            places = following[first:last] % length * len(blocks)
            places += np.searchsorted(blocks, homes[first:last])
            wanted.flat[places] = True
            rows, ranks = self._rows(blocks), wanted.cumsum() - 1
            states, adjoints = _picked(rows.states, wanted), _picked(rows.adjoints, wanted)
            covariances = self._covariances.at_rows(blocks) if self._careful else None
            for start in range(first, last, batch):
                checkpoint()
                part = slice(start, min(start + batch, last))
                row, queries = following[part], order[part]
                place = places[start - first : part.stop - first]
                later = None if covariances is None else covariances.take(place, -1)
                state, adjoint = states.take(ranks[place], -1), adjoints.take(ranks[place], -1)
                between = self._between(x[queries], row, slope, state, adjoint, later)
                smoothed.means[queries] = between.means
                smoothed.variance[queries] = between.variance
        return smoothed

    def solved(self) -> Array:
        n, k = self._series.columns.shape
        solved = np.empty((self._series.blocks, self._series.length, k))
        for blocks, rows in self._all_rows():
            solved[blocks] = rows.solved.transpose(2, 0, 1)
        return solved.reshape(-1, k)[:n]

    @cached_property
    def inverse_diagonal(self) -> Array:
        parts = [rows.inverse_diagonal.T.ravel() for _, rows in self._all_rows()]
        return np.concatenate(parts)[: len(self._series.x)]

    @cached_property
    def _starts(self) -> Array:
        return np.concatenate([summary.start for summary in self._summaries], axis=-1)

    @cached_property
    def _covariances(self) -> SmoothedCovariances:
        return SmoothedCovariances(self._series, self._starts[:, : len(self._starts)])

    @cached_property
    def _ends(self) -> Array:
        """The adjoint at the end of each block, (d, d + k, blocks)."""
        d = len(self._series.process)
        later, ends = np.zeros(self._starts.shape[:2]), []
        for summary in reversed(self._summaries):
            back, own = transposed(summary.move)[..., ::-1], summary.adjoint[..., ::-1]
            bend = scan.affine(later[:, :d], back, own[:, :d], sandwich)
            pull = scan.affine(later[:, d:], back, own[:, d:])
            boundaries = np.concatenate([bend, pull], axis=1)
            later = boundaries[..., -1]
            ends.append(boundaries[..., -2::-1])
        return np.concatenate(ends[::-1], axis=-1)

    def _all_rows(self) -> Iterator[tuple[slice, _Rows]]:
        for blocks in self._series.groups():
            yield slice(blocks[0], blocks[-1] + 1), self._rows(blocks)

    def _rows(self, blocks: Indices) -> _Rows:
        slab, d = self._series.slab(blocks), len(self._series.process)
        states: list[Array] = []
        innovations, end = run(slab, self._starts.take(blocks, -1), slab.columns.shape[1], states)
        diagonal, solved = 1 / innovations.variance, innovations.whitened
        solved *= np.sqrt(diagonal)[:, None]
        adjoint, adjoints = self._ends.take(blocks, -1), []
        for row, after in reversed(list(enumerate([*states[1:], end]))):
            checkpoint()
            # With the gain K, the update multiplies the mean by I - K e0', which differs from I
            # only in column 0. That column is `kept`, with 1 - K[0] as a product.
            gain = after[0, :d] / slab.noise[row]
            kept = -gain
            kept[0] = slab.noise[row] * diagonal[row]
            head, pulled = _dot(kept, adjoint), _dot(gain, adjoint)
            head[0] = _dot(kept, head[:d]) + diagonal[row]
            head[d:] += solved[row]
            diagonal[row] += _dot(gain, pulled[:d])
            solved[row] -= pulled[d:]
            adjoint[0], adjoint[:, 0] = head, head[:d]
            adjoints.append(adjoint)
            back = slab.transitions[row].move
            adjoint = times(transposed(back), adjoint)
            adjoint[:, :d] = times(adjoint[:, :d], back)
        return _Rows(states, adjoints[::-1], solved, diagonal)

    def _between(
        self,
        x: Array,
        row: Indices,
        slope: bool,
        state: Array,
        adjoint: Array,
        later: Array | None,
    ) -> Smoothed:
        """The function or its slope at x. `later` is the smoothed covariance at the next `row`."""
        series, d = self._series, len(state)
        # Outside the data one gap is negative, and is set to 0: no row lies on that side.
        before = series.position(row - 1)
        arrive = series.process.across(before, np.maximum(x - before, 0))
        leave = series.process.across(x, np.maximum(series.position(row) - x, 0))
        readout = series.process.slope_at(x) if slope else np.eye(d, 1).repeat(len(x), axis=1)
        covariance = sandwich(arrive.move, state[:, :d]) + arrive.noise
        if row[0] == 0:
            covariance = np.where(row == 0, series.process.prior(x), covariance)
        cross = _dot(readout, covariance)
        onward = _dot(cross, transposed(leave.move))
        pulled = _dot(onward, adjoint)
        means = _dot(_dot(readout, arrive.move), state[:, d:]) + pulled[d:]
        if later is None:
            return Smoothed(means.T, _dot(readout, cross) - _dot(onward, pulled[:d]))
        covariance = np.where(row < len(series.x), step_back(covariance, leave, later), covariance)
        return Smoothed(means.T, _dot(readout, _dot(readout, covariance)))


def _picked(stacks: list[Array], wanted: Mask) -> Array:
    """The wanted matrices of each stack, joined into one stack."""
    parts = [stack[..., some] for stack, some in zip(stacks, wanted, strict=True)]
    return np.ascontiguousarray(np.concatenate(parts, axis=-1))


def _dot(vectors: Array, stack: Array) -> Array:
    """Row vectors (d, B) times a stack of vectors (d, B) or of matrices (d, c, B)."""
    result: Array = np.einsum("ib,i...b->...b", vectors, stack)
    return result
