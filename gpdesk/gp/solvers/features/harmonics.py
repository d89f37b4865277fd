"""Cosines and sines whose frequencies are whole multiples of one step, on one or two inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.gp.solvers.features import nufft
from gpdesk.gp.solvers.features.basis import TermBasis, strips
from gpdesk.gp.solvers.features.nufft import Complex


@dataclass(frozen=True, eq=False)
class Harmonics(TermBasis):
    """cos(k . angle) and sin(k . angle) in turn for each order k, with angle = step (x - centre).

    The waves are periodic. For a term whose correlation decays, they are set to zero beyond
    `extent`, which is out of range of both the data and the data's next periodic image.
    """

    orders: Indices  # (size / 2, d)
    step: Array  # (d,), in radians per unit of x
    centre: Array  # (d,)
    extent: Array  # (d,), from the centre
    breadth: float  # the stretch of the first input over which the term's values stay alike

    @cached_property
    def frequencies(self) -> Array:
        return self.orders * self.step

    @cached_property
    def variances(self) -> Array:
        """The share of each order in the prior variance."""
        return self.scale[::2] ** 2

    @cached_property
    def top(self) -> tuple[int, ...]:
        """A bound on the orders, rounded up to a power of two so that similar blocks share it."""
        return tuple(1 << int(k).bit_length() for k in np.abs(self.orders).max(axis=0))

    @property
    def double_top(self) -> tuple[int, ...]:
        """A bound on the orders in a product of two of the functions."""
        return tuple(2 * k for k in self.top)

    def angles(self, x: Array) -> Array:
        return (x[:, self.inputs] - self.centre) * self.step

    def at(self, x: Array, along: int | None = None) -> Array:
        angles = self.angles(x)
        waves = _powers(angles[:, 0], self.orders[:, 0])
        if len(self.inputs) == 2:
            waves *= _powers(angles[:, 1], self.orders[:, 1])
        if along is not None:
            waves *= 1j * self._rates(along)[:, None]
        waves[:, self._far(x)] = 0
        values = np.empty((self.size, len(x)))
        np.multiply(waves.real, self.scale[::2, None], out=values[::2])
        np.multiply(waves.imag, self.scale[1::2, None], out=values[1::2])
        return values.T

    def tangent(self, x: Array, axis: int) -> Array:
        j = self.inputs[axis]
        values = self.at(x, j)
        values *= self.centre[axis] - x[:, j, None]
        return values

    def beyond(self, x: Array, along: int | None) -> Array:
        variances = self.variances if along is None else self.variances * self._rates(along) ** 2
        return np.where(self._far(x), variances.sum(), 0.0)

    def seconds(self, rows: int, columns: int) -> float:
        """The estimated time of one call of `analyse` or `synthesise`."""
        return min(self._direct_seconds(rows, columns), nufft.seconds(rows, columns, self.top))

    def analyse(self, x: Array, columns: Array) -> Array:
        if self._is_direct(*columns.shape):
            return super().analyse(x, columns)
        return self.pick(nufft.gather(self.angles(x), columns, self.top), self.top)

    def synthesise(self, x: Array, weights: Array) -> Array:
        if self._is_direct(len(x), weights.shape[1]):
            return super().synthesise(x, weights)
        places, middle = self._places(self.top)
        coefficients = np.zeros((weights.shape[1], 2 * middle + 1), complex)
        scaled = weights.T * self.scale
        coefficients[:, middle + places] = scaled[:, ::2] - 1j * scaled[:, 1::2]
        return nufft.scatter(self.angles(x), coefficients, self.top)

    def pick(self, sums: Complex, top: tuple[int, ...]) -> Array:
        """Phi' columns, from the columns' sums up to `top`."""
        places, middle = self._places(top)
        return (sums.take(middle + places, axis=1).view(np.float64) * self.scale).T

    def gram(self, sums: Complex, out: Array) -> None:
        """Phi' diag(w) Phi, from the sums T of w up to `double_top`: Toeplitz plus Hankel.

        Against exp(i k . angle), the cosine of order j gives (T[k + j] + T[k - j]) / 2 and its
        sine gives (T[k + j] - T[k - j]) / 2i.
        """
        for cosines, sines, plus, minus in self._products():
            above, below = sums.take(plus), sums.take(minus)
            scale = self.scale[cosines, None] * (self.scale / 2)
            out[cosines] = (above + below).view(np.float64) * scale
            out[sines] = ((below - above) * 1j).view(np.float64) * scale

    def quadratic(self, x: Array, matrix: Array) -> Array:
        """The quadratic form is itself a sum of harmonics, by the identities in `gram`."""
        coefficients = np.zeros(2 * self._places(self.double_top)[1] + 1, complex)
        for cosines, sines, plus, minus in self._products():
            scale = self.scale[cosines, None] * (self.scale / 2)
            even, odd = ((matrix[rows] * scale).view(complex).conj() for rows in (cosines, sines))
            np.add.at(coefficients, plus.ravel(), (even - 1j * odd).ravel())
            np.add.at(coefficients, minus.ravel(), (even + 1j * odd).ravel())
        return nufft.scatter(self.angles(x), coefficients[None], self.double_top)[:, 0]

    def _products(self) -> Iterator[tuple[slice, slice, Indices, Indices]]:
        """For strips of orders j: their rows, and the places of k + j and k - j for every k."""
        places, middle = self._places(self.double_top)
        for j in strips(len(places), self.size):
            cosines, sines = (slice(2 * j.start + i, 2 * j.stop, 2) for i in (0, 1))
            own = places[j, None]
            yield cosines, sines, middle + places + own, middle + places - own

    def _places(self, top: tuple[int, ...]) -> tuple[Indices, int]:
        """In a flattened box of frequencies: the orders' offsets from zero, and zero's place."""
        strides = [2 * top[1] + 1, 1] if len(top) == 2 else [1]
        return self.orders @ strides, int(np.dot(top, strides))

    def _is_direct(self, rows: int, columns: int) -> bool:
        return self._direct_seconds(rows, columns) < nufft.seconds(rows, columns, self.top)

    def _direct_seconds(self, rows: int, columns: int) -> float:
        return rows * (3e-8 + self.size * (3e-9 + 5e-11 * columns))

    def _rates(self, along: int) -> Array:
        return np.asarray(self.frequencies @ [float(j == along) for j in self.inputs])

    def _far(self, x: Array) -> Mask:
        return np.asarray((np.abs(x[:, self.inputs] - self.centre) > self.extent).any(axis=1))


def _powers(angles: Array, orders: Indices) -> Complex:
    """exp(i order angle) as (orders, angles). Orders that lie close are made by products."""
    low, high = int(orders.min()), int(orders.max())
    if high - low > 4 * len(orders):
        return _turns(np.outer(orders, angles))
    table = np.empty((high - low + 1, len(angles)), complex)
    table[0] = _turns(low * angles) if low else 1
    done, turn = 1, _turns(angles)
    while done < len(table):
        more = table[done : 2 * done]
        np.multiply(table[: len(more)], turn, out=more)
        done, turn = 2 * done, turn * turn
    return table if np.array_equal(orders, np.arange(low, high + 1)) else table[orders - low]


def _turns(angles: Array) -> Complex:
    """exp(i angle), from the tangent of half the angle, which NumPy has in vector form."""
    turns, half = np.empty(angles.shape, complex), np.tan(angles / 2)
    twice = 2 / (1 + half * half)
    turns.real, turns.imag = twice - 1, twice * half
    return turns
