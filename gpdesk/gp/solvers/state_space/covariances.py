"""Smoothed covariances as sums of positive parts, by the Rauch-Tung-Striebel recursion.

Where the later rows say far more than the earlier ones, as at the start of data with little
noise, P - P N P is a small difference of large matrices. This form takes no such difference, at
the price of one linear system for each row.
"""

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.cancel import checkpoint
from gpdesk.gp.kernels.markov import Transition
from gpdesk.gp.solvers.state_space import scan
from gpdesk.gp.solvers.state_space.forward import run, summarise
from gpdesk.gp.solvers.state_space.scan import sandwich, times, transposed
from gpdesk.gp.solvers.state_space.series import Series

_RIDGE = 1e-15  # relative to the diagonal: about its rounding, so that no system is singular


class SmoothedCovariances:
    def __init__(self, series: Series, starts: Array) -> None:
        """`starts` (d, d, blocks) are the filtered covariances that enter the blocks."""
        self._series, self._starts = series, starts
        self._ends = np.empty(starts.shape)  # smoothed, at each block's last row
        later = None
        for blocks in reversed(list(series.groups())):
            leap, information = summarise(series.slab(blocks))
            start = starts.take(blocks, -1)
            if later is None:  # at the very end, smoothing adds nothing to filtering
                later = run(series.slab(blocks[-1:]), start[..., -1:].copy(), 0)[2][..., 0]
            gain, rest = _regression(scan.shrink(start, information, start), leap)
            boundaries = scan.affine(later, gain[..., ::-1], rest[..., ::-1], sandwich)
            self._ends[..., blocks], later = boundaries[..., -2::-1], boundaries[..., -1]

    def at_rows(self, blocks: Indices) -> Array:
        """(d, d, L * B): the blocks' first rows, then their second rows, and so on."""
        slab = self._series.slab(blocks)
        filtered: list[Array] = []
        run(slab, self._starts.take(blocks, -1), 0, lambda state: filtered.append(state.copy()))
        smoothed = [self._ends.take(blocks, -1)]
        for before, step in zip(filtered[-2::-1], slab.transitions[:0:-1], strict=True):
            checkpoint()
            smoothed.append(step_back(before, step, smoothed[-1]))
        return np.concatenate(smoothed[::-1], axis=-1)


def step_back(filtered: Array, step: Transition, later: Array) -> Array:
    """The smoothed covariance before a step, from the filtered one and the next smoothed one."""
    gain, rest = _regression(filtered, step)
    return sandwich(gain, later) + rest


def _regression(covariance: Array, step: Transition) -> tuple[Array, Array]:
    """Regress the state before a step on the state after: the gain G and residual covariance.

    The latter is (I - G A) P (I - G A)' + G Q G', which an error in G moves only to second order.
    """
    identity = np.eye(len(covariance))[..., None]
    cross = times(step.move, covariance)
    predicted = times(cross, transposed(step.move)) + step.noise
    scale = np.maximum(np.abs(predicted.diagonal().T), np.finfo(float).tiny)[:, None] ** -0.5
    correlation = predicted * scale * transposed(scale) + _RIDGE * identity
    gain = transposed(scale * scan.solve(correlation, scale * cross))
    missed = identity - times(gain, step.move)
    return gain, sandwich(missed, covariance) + sandwich(gain, step.noise)
