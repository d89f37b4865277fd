"""The Kalman filter, run on all blocks of a slab at once.

No block knows its starting state until the earlier ones are done, so it is filtered twice:

1. As if that state were known exactly. This shows what the block does to any starting covariance,
   and a scan then gives the true covariance at each boundary.
2. From the true covariance, with the mean as an affine function of the unknown starting mean.
   Another scan gives that mean, and the innovations are corrected for it.

The first run alone could give the likelihood, but only as a difference of sums of squares that
grow without bound as the noise falls.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.gp.kernels.markov import Transition
from gpdesk.gp.solvers.state_space import scan
from gpdesk.gp.solvers.state_space.scan import times, transposed
from gpdesk.gp.solvers.state_space.series import CACHED, Series, Slab, batches

_BUFFER = 256


@dataclass(frozen=True)
class Innovations:
    """The one-step prediction errors of a slab's rows."""

    variance: Array  # (L, B): the squared pivots of C's Cholesky factor
    whitened: Array  # (L, c, B): in standard deviations

    @property
    def gram(self) -> Array:
        total = np.zeros((self.whitened.shape[1],) * 2)
        for rows in self.whitened:
            total += rows @ rows.T
        return total


@dataclass(frozen=True)
class Filtered:
    """The Kalman filter's results for one slab."""

    innovations: Innovations
    start: Array  # (d, d + k, B): the covariance and the means that enter each block
    move: Array  # (d, d, B): the derivative of a block's final means by its starting means
    response: Array  # (L, d, B): the derivative of the whitened innovations by the starting means


class Filter:
    """Takes a series' slabs in turn, and carries the state from each to the next."""

    def __init__(self, series: Series) -> None:
        self._covariance = series.process.prior(series.ends)[..., 0]
        self._means = np.zeros((len(series.process), series.columns))
        if len(series.x) > CACHED:
            _keep_freed_memory()

    def advance(self, slab: Slab) -> Filtered:
        (d, k), width = self._means.shape, slab.noise.shape[1]
        state = np.zeros((d, 2 * d + k, width))
        state[:, d : 2 * d] = np.eye(d)[..., None]
        with arithmetic():
            state[:, :d] = covariances = _covariances(slab, self._covariance)
            innovations, response, end = run(slab, state, k)
            move = end[:, d : 2 * d].copy()
            means = scan.affine(self._means, move, end[:, 2 * d :])
            start = np.concatenate([covariances, means[..., :-1]], axis=1)
            for rows in batches(len(response), k * width):
                for i in range(d):
                    innovations.whitened[rows] += response[rows, i, None] * start[i, d:]
        self._covariance, self._means = end[:, :d, -1].copy(), means[..., -1].copy()
        return Filtered(innovations, start, move, response)


def sweep(series: Series) -> Iterator[Filtered]:
    """Filter the whole series, slab by slab."""
    return map(Filter(series).advance, map(series.slab, series.groups()))


@cache
def _keep_freed_memory() -> None:
    """Let each slab reuse the memory of the last, as fresh pages cost as much as the filtering.

    glibc returns free memory to the system once there is twice as much as the largest block that
    it has freed, counting blocks of up to 32 MiB. This block is never touched, so it costs nothing.
    """
    np.empty(31 * 2**20, np.uint8)


@contextmanager
def arithmetic() -> Iterator[None]:
    """NumPy's settings for the recursions.

    With too little noise a variance may come out negative: the caller checks. NumPy copies
    broadcast operands whose last axis is shorter than its buffer, which a small buffer prevents.
    """
    with np.errstate(all="ignore"):  # It also restores the buffer's size.
        np.setbufsize(_BUFFER)
        yield


def run(
    slab: Slab, state: Array, k: int, watch: Callable[[Array], None] | None = None
) -> tuple[Innovations, Array, Array]:
    """Filter from `state` (d, d + c, B), a covariance and then c means, which is overwritten.

    The last k means follow the slab's columns, and the others follow zeros. Returns the innovations
    of the former, the whitened ones of the latter, and the last state. `watch` sees the state
    after each row, and must copy what it keeps.
    """
    (d, total, width), length = state.shape, len(slab.noise)
    variances, whitened = np.empty((length, width)), np.empty((length, k, width))
    response = np.empty((length, total - d - k, width))
    for row, noise in enumerate(slab.noise):
        checkpoint()
        state = slab.forward(row, state)
        head = state[0]  # the function's covariances with the state, then its means
        precision = 1 / np.add(head[0], noise, out=variances[row])
        scale = -np.sqrt(precision)
        np.multiply(head[d : total - k], scale, out=response[row])
        if k:
            head[-k:] -= slab.columns[row]
            np.multiply(head[-k:], scale, out=whitened[row])
        state[1:, 1:] -= (head[1:d] * precision)[:, None] * head[1:]
        # Row and column 0 get the same update as a product, which stays accurate at low noise.
        head *= noise * precision
        state[1:, 0] = head[1:d]
        if k:
            head[-k:] += slab.columns[row]
        if watch:
            watch(state)
    return Innovations(variances, whitened), response, state


def summarise(slab: Slab, first: Array | None = None) -> tuple[Transition, Array]:
    """Each block as one transition given its rows, and the information they give on its start.

    If the covariance that enters the first block is given, that block simply starts from it.
    """
    d, _, width = slab.transitions[0].move.shape
    state = np.zeros((d, 2 * d, width))
    state[:, d:] = np.eye(d)[..., None]
    if first is not None:
        state[:, :d, 0], state[:, d:, 0] = first, 0.0
    _, response, end = run(slab, state, 0)
    return Transition(end[:, d:], end[:, :d]), times(transposed(response), response)


def _covariances(slab: Slab, first: Array) -> Array:
    """The covariance that enters each block, (d, d, B)."""
    if slab.noise.shape[1] == 1:
        return first[..., None]
    leap, information = summarise(slab, first)
    return scan.riccati(first, leap.move[..., :-1], leap.noise[..., :-1], information[..., :-1])
