"""Sums between scattered angles (n, d) and a box of whole frequencies -top..top, for d of 1 or 2.

Each row is spread over the nearest nodes of an even grid by a narrow bump, the exponential of a
semicircle. An FFT takes the grid to frequencies, where the bump's own transform is divided out.
The error is about 1e-14 of the sum of the absolute values. Rounding the angles adds to that, but is
harmless, as it only shifts the rows slightly.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from gpdesk.arrays import Array, Indices, slices
from gpdesk.cancel import checkpoint
from gpdesk.gp.solvers.features.basis import strips

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Complex = NDArray[np.complex128]

# With two nodes to each half wave, this bump aliases no more than its values are rounded.
_WIDTH = 16  # nodes that a row reaches along each input
_STEEPNESS = 2.3 * _WIDTH
_DEGREE = 14  # of the polynomials that give the bump between nodes
_ROWS = 4096  # spread at a time, so that their bumps stay in the cache
_NODES = 2**13  # in the lines of a grid of two inputs that are worked on at a time
_GRIDS = 2**22  # numbers in the grids of the columns that are transformed together


@dataclass(frozen=True)
class _Patch:
    """Some rows on the grid. Its lines run along the last input, and one input has one line."""

    rows: slice | Indices
    along: "csr_array"  # (rows, lines * nodes): each row's bump, on the first line that it reaches
    across: Array  # (rows, reach, 1): the bump's height on that line and the following ones
    lines: Indices  # (reach, lines): the grid's lines, for each of those heights


def seconds(rows: int, columns: int, top: tuple[int, ...]) -> float:
    """The estimated time of `gather` or `scatter`."""
    row = 4e-8 + 8e-9 * columns if len(top) == 1 else 6e-8 + 1e-7 * columns
    return 2e-4 + rows * row + columns * (2e-5 + 3e-8 * math.prod(_shape(top)))


def gather(angles: Array, columns: Array, top: tuple[int, ...]) -> Complex:
    """Type 1: for each column and frequency k, the sum of column * exp(i k . angle)."""
    from scipy.fft import ifftn

    shape, (box, response) = _shape(top), _box(top)
    sums = np.empty((columns.shape[1], response.size), complex)
    for some in _batches(len(sums), shape):
        count = some.stop - some.start
        grid = np.zeros((math.prod(shape[:-1]), shape[-1], count))
        for patch in _patches(angles, shape):
            values = patch.across * columns[patch.rows, None, some]
            spread = patch.along.T @ values.reshape(len(values), -1)
            spread = spread.reshape(-1, shape[-1], len(patch.lines), count)
            for i, lines in enumerate(patch.lines):
                grid[lines] += spread[:, :, i]
        for i, column in enumerate(range(some.start, some.stop)):
            checkpoint()
            spectrum = ifftn(grid[..., i].reshape(shape), norm="forward")
            sums[column] = (spectrum[box] / response).ravel()
    return sums


def scatter(angles: Array, coefficients: Complex, top: tuple[int, ...]) -> Array:
    """Type 2: the real part of the sum of coefficient * exp(i k . angle), as (n, columns)."""
    from scipy.fft import ifftn

    shape, (box, response) = _shape(top), _box(top)
    curves, spectrum = np.empty((len(angles), len(coefficients))), np.zeros(shape, complex)
    for some in _batches(len(coefficients), shape):
        count = some.stop - some.start
        grid = np.empty((math.prod(shape[:-1]), shape[-1], count))
        for i, column in enumerate(coefficients[some]):
            checkpoint()
            spectrum[box] = column.reshape(response.shape) / response
            grid[..., i] = ifftn(spectrum, norm="forward").real
        for patch in _patches(angles, shape):
            near = grid[patch.lines.T].swapaxes(1, 2).reshape(patch.along.shape[1], -1)
            values = (patch.along @ near).reshape(len(patch.across), -1, count)
            curves[patch.rows, some] = np.einsum("ij,ijk->ik", patch.across[..., 0], values)
    return curves


def _shape(top: tuple[int, ...]) -> tuple[int, ...]:
    """The grid's nodes along each input. They are powers of two, so a bit mask wraps around."""
    return tuple(1 << (max(4 * k, 2 * _WIDTH) - 1).bit_length() for k in top)


def _batches(columns: int, shape: tuple[int, ...]) -> Iterator[slice]:
    step = min(max(_GRIDS // math.prod(shape), 1), 4 * _WIDTH ** (2 - len(shape)))
    return slices(columns, step)


def _box(top: tuple[int, ...]) -> tuple[tuple[Indices, ...], Array]:
    """The places of the frequencies in the grid's FFT, and the bump's transform at each."""
    from scipy.fft import rfft

    orders, responses = [np.arange(-k, k + 1) for k in top], []
    for order, nodes in zip(orders, _shape(top), strict=True):
        half = _bump(np.arange(_WIDTH / 2))
        responses.append(2 * rfft(half, nodes).real[np.abs(order)] - half[0])
    return np.ix_(*orders), reduce(np.multiply.outer, responses)


def _patches(angles: Array, shape: tuple[int, ...]) -> Iterator[_Patch]:
    from scipy.sparse import csr_array

    nodes, steps = shape[-1], np.arange(_WIDTH, dtype=np.int32)
    for rows in _neighbours(angles, shape):
        checkpoint()
        first, bumps = _bumps(angles[rows, -1], nodes)
        places = (first[:, None] + steps) & (nodes - 1)
        across = np.ones((len(first), 1))
        lines: Indices = np.zeros((1, 1), np.intp)
        if len(shape) == 2:
            line, across = _bumps(angles[rows, 0], shape[0])
            places += (line[:, None] - line[0]) * nodes
            lines = np.add.outer(steps, np.arange(line[0], line[-1] + 1)) % shape[0]
        starts = np.arange(0, bumps.size + 1, _WIDTH, dtype=np.int32)
        size = len(first), lines.shape[1] * nodes
        along = csr_array((bumps.ravel(), places.ravel(), starts), size)
        yield _Patch(rows, along, across[..., None], lines)


def _neighbours(angles: Array, shape: tuple[int, ...]) -> Iterator[slice | Indices]:
    """Sets of rows that reach few lines, each in the order of its rows' first lines."""
    if len(shape) == 1:  # Each set costs a pass over the line.
        yield from strips(len(angles), 1, max(_ROWS, shape[0] // 8))
        return
    for strip in strips(len(angles), 1, 2**20):
        line = _position(angles[strip, 0], shape[0])[0]
        order = np.argsort(line, kind="stable")
        bands = np.searchsorted(line[order], np.arange(0, shape[0], max(_NODES // shape[1], 1)))
        cuts = np.union1d(np.append(bands, len(line)), np.arange(0, len(line), _ROWS))
        yield from (strip.start + order[start:stop] for start, stop in pairwise(cuts))


def _position(angles: Array, nodes: int) -> tuple[NDArray[np.int32], Array]:
    """The first node that each row reaches, and its place between two nodes, from -1 to 1."""
    position = angles * (nodes / (2 * np.pi))
    below = np.floor(position)
    first = (below.astype(np.int64) - (_WIDTH // 2 - 1)) & (nodes - 1)
    return first.astype(np.int32), 2 * (position - below) - 1


def _bumps(angles: Array, nodes: int) -> tuple[NDArray[np.int32], Array]:
    """The first node that each row reaches, and the bump's heights (n, _WIDTH) from there on."""
    first, place = _position(angles, nodes)
    powers = np.ones((_DEGREE + 1, len(angles)))
    for lower, higher in pairwise(powers):
        np.multiply(lower, place, out=higher)
    return first, powers.T @ _polynomials()


def _bump(distance: Array) -> Array:
    """exp(steepness (sqrt(1 - z^2) - 1)), in a form that takes no small difference."""
    square = (distance / (_WIDTH / 2)) ** 2
    return np.asarray(np.exp(-_STEEPNESS * square / (1 + np.sqrt(1 - square))))


@cache
def _polynomials() -> Array:
    """(_DEGREE + 1, _WIDTH): the bump's height at each node, in powers of the row's place."""
    places = chebyshev.chebpts1(_DEGREE + 1)
    heights = _bump(np.arange(_WIDTH) - (_WIDTH - 1 + places[:, None]) / 2)
    return np.asarray(np.linalg.solve(np.vander(places, increasing=True), heights), float)
