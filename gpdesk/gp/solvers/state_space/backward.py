"""Smoothing in the Bryson-Frazier form, which inverts no covariance.

The later rows' effect on a filtered state (m, P) is held in an adjoint (r, N): the smoothed mean
is m + P r, and its covariance is P - P N P. Only the blocks' boundaries are remembered, and the
rows of a block are worked out again when something is asked of them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.cancel import checkpoint
from gpdesk.gp.solvers.base import Smoothed
from gpdesk.gp.solvers.state_space import scan
from gpdesk.gp.solvers.state_space.covariances import SmoothedCovariances, step_back
from gpdesk.gp.solvers.state_space.forward import Filtered, arithmetic, run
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
class Strip:
    """Some rows of C^-1 columns, and of the diagonal of C^-1."""

    rows: slice | Indices
    solved: Array  # (rows, k)
    inverse_diagonal: Array  # (rows,)

    @classmethod
    def joined(cls, strips: Iterable["Strip"], rows: int, columns: int) -> "Strip":
        whole = cls(slice(None), np.empty((rows, columns)), np.empty(rows))
        for strip in strips:
            whole.solved[strip.rows] = strip.solved
            whole.inverse_diagonal[strip.rows] = strip.inverse_diagonal
        return whole


@dataclass(frozen=True)
class _Rows:
    """The smoother's results for some blocks, with its working at the rows that were asked for."""

    states: list[Array]  # L of (d, d + k, asked): filtered, at the row before
    adjoints: list[Array]  # L of (d, d + k, asked): at the row, including its own observation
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
        smoothed = Smoothed(np.empty((len(x), series.columns)), np.empty(len(x)))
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
            rows, ranks = self._rows(blocks, wanted), wanted.cumsum() - 1
            states, adjoints = np.dstack(rows.states), np.dstack(rows.adjoints)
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

    def strips(self) -> Iterator[Strip]:
        series = self._series
        for blocks in series.groups():
            rows, first = self._rows(blocks), blocks[0] * series.length
            count = min(rows.inverse_diagonal.size, len(series.x) - first)
            solved = rows.solved.transpose(2, 0, 1).reshape(-1, series.columns)[:count]
            diagonal = rows.inverse_diagonal.T.ravel()[:count]
            yield Strip(slice(first, first + count), solved, diagonal)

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

    @arithmetic()
    def _rows(self, blocks: Indices, wanted: Mask | None = None) -> _Rows:
        """`wanted` (L, B) marks the rows whose states and adjoints are kept."""
        slab, d = self._series.slab(blocks), len(self._series.process)
        start, adjoint = self._starts.take(blocks, -1), self._ends.take(blocks, -1)
        states: list[Array] = []
        gains: list[Array] = []
        adjoints: list[Array] = []

        def keep(state: Array) -> None:
            if wanted is not None and len(states) < len(wanted):
                states.append(state.compress(wanted[len(states)], -1))

        def watch(state: Array) -> None:
            gains.append(state[0, :d] / slab.noise[len(gains)])
            keep(state)

        keep(start)
        innovations, _, _ = run(slab, start, self._series.columns, watch)
        diagonal, solved = 1 / innovations.variance, innovations.whitened
        for row, gain in reversed(list(enumerate(gains))):
            checkpoint()
            # With the gain K, the update multiplies the mean by I - K e0', which differs from I
            # only in column 0. That column is `kept`, with 1 - K[0] as a product.
            kept = -gain
            kept[0] = slab.noise[row] * diagonal[row]
            head, pulled = _dot(kept, adjoint), _dot(gain, adjoint)
            head[0] = _dot(kept, head[:d]) + diagonal[row]
            solved[row] *= np.sqrt(diagonal[row])
            head[d:] += solved[row]
            diagonal[row] += _dot(gain, pulled[:d])
            solved[row] -= pulled[d:]
            adjoint[0], adjoint[:, 0] = head, head[:d]
            if wanted is not None:
                adjoints.append(adjoint.compress(wanted[row], -1))
            adjoint = slab.backward(row, adjoint)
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


def _dot(vectors: Array, stack: Array) -> Array:
    """Row vectors (d, B) times a stack of vectors (d, B) or of matrices (d, c, B)."""
    result: Array = np.einsum("ib,i...b->...b", vectors, stack)
    return result
