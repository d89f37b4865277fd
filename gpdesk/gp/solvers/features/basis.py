"""Basis functions Phi, scaled so that their weights are standard normal: K = Phi Phi'."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from gpdesk.arrays import Array, slices
from gpdesk.cancel import checkpoint

_STRIP = 2**18  # numbers made at a time: a few milliseconds of work, and close to the cache


def strips(rows: int, width: int, numbers: int = _STRIP) -> Iterator[slice]:
    """Cut an array (rows, width) into pieces, with a chance to cancel before each."""
    for some in slices(rows, max(numbers // max(width, 1), 64)):
        checkpoint()
        yield some


@dataclass(frozen=True, eq=False)
class TermBasis(ABC):
    """The basis functions of one term. Each hyperparameter either rescales or moves them."""

    inputs: list[int]
    scale: Array  # (size,), each function's factor
    growth: Array  # (the term's hyperparameters, size): d log scale^2
    moving: dict[int, int]  # from each hyperparameter that moves them to its index in `inputs`

    @property
    def size(self) -> int:
        return len(self.scale)

    @abstractmethod
    def at(self, x: Array, along: int | None = None) -> Array:
        """Phi(x), or its slope along an input: (n, size)."""

    @abstractmethod
    def tangent(self, x: Array, axis: int) -> Array:
        """The derivative of Phi(x) by the hyperparameter that moves it along `inputs[axis]`."""

    def beyond(self, x: Array, along: int | None) -> Array:
        """The prior variance that the functions leave out at x."""
        return np.zeros(len(x))

    def analyse(self, x: Array, columns: Array) -> Array:
        """Phi(x)' columns."""
        total = np.zeros((self.size, columns.shape[1]))
        for rows in strips(len(x), self.size):
            total += self.at(x[rows]).T @ columns[rows]
        return total

    def synthesise(self, x: Array, weights: Array) -> Array:
        """Phi(x) weights, for x among the data."""
        curves = np.empty((len(x), weights.shape[1]))
        for rows in strips(len(x), self.size):
            curves[rows] = self.at(x[rows]) @ weights
        return curves

    def quadratic(self, x: Array, matrix: Array) -> Array:
        """The diagonal of Phi(x) matrix Phi(x)', for x among the data."""
        return np.asarray(np.einsum("ij,ij->i", self.synthesise(x, matrix), self.at(x)))


@dataclass(frozen=True, eq=False)
class Lines(TermBasis):
    """x - origin, for each input."""

    origin: Array

    def at(self, x: Array, along: int | None = None) -> Array:
        if along is None:
            return (x[:, self.inputs] - self.origin) * self.scale
        return np.tile(self.scale * [j == along for j in self.inputs], (len(x), 1))

    def tangent(self, x: Array, axis: int) -> Array:
        return -self.at(x, self.inputs[axis])


@dataclass(frozen=True, eq=False)
class Indicators(TermBasis):
    """For each category a function that is 1 in it and 0 elsewhere, and then a constant."""

    def at(self, x: Array, along: int | None = None) -> Array:
        values = x[:, self.inputs] == np.arange(self.size)
        values[:, -1] = True
        return np.asarray(values * self.scale * (along is None))

    def tangent(self, x: Array, axis: int) -> Array:
        raise NotImplementedError  # Nothing moves them.

    def beyond(self, x: Array, along: int | None) -> Array:
        unknown = ~np.isin(x[:, self.inputs[0]], np.arange(self.size - 1))
        return np.asarray(unknown * self.scale[0] ** 2 * (along is None))


@dataclass(frozen=True)
class Move:
    """A learned period or origin."""

    index: int  # among the learned hyperparameters
    block: TermBasis
    functions: slice
    axis: int

    def tangent(self, x: Array) -> Array:
        return self.block.tangent(x, self.axis)


@dataclass(frozen=True, eq=False)
class Basis:
    """The basis functions of a whole kernel."""

    blocks: tuple[TermBasis, ...]  # term by term
    learned: tuple[bool, ...]  # for each of the terms' hyperparameters

    @cached_property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)

    @cached_property
    def parts(self) -> list[tuple[TermBasis, slice]]:
        """Each block, and the place of its functions."""
        stops = accumulate(block.size for block in self.blocks)
        return [(b, slice(stop - b.size, stop)) for b, stop in zip(self.blocks, stops, strict=True)]

    def couples(self) -> Iterator[tuple[TermBasis, slice, TermBasis, slice]]:
        """Each pair of blocks. The larger comes first, as it gains most from a fast transform."""
        parts = sorted(self.parts, key=lambda part: -part[0].size)
        for i, large in enumerate(parts):
            for small in parts[i + 1 :]:
                yield *large, *small

    @property
    def growth(self) -> Array:
        """(learned hyperparameters, size): d log scale^2."""
        growth, first = np.zeros((len(self.learned), self.size)), 0
        for block, functions in self.parts:
            growth[first : first + len(block.growth), functions] = block.growth
            first += len(block.growth)
        return growth[list(self.learned)]

    @cached_property
    def moves(self) -> list[Move]:
        moves, first = [], 0
        for block, functions in self.parts:
            moves += [
                Move(sum(self.learned[: first + i]), block, functions, axis)
                for i, axis in block.moving.items()
                if self.learned[first + i]
            ]
            first += len(block.growth)
        return moves

    def at(self, x: Array, along: int | None = None) -> Array:
        """In Fortran order, so that each function's values lie together."""
        values = np.empty((len(x), self.size), order="F")
        for block, functions in self.parts:
            values[:, functions] = block.at(x, along)
        return values

    def beyond(self, x: Array, along: int | None) -> Array:
        return sum((block.beyond(x, along) for block in self.blocks), np.zeros(len(x)))

    def analyse(self, x: Array, columns: Array) -> Array:
        return np.vstack([block.analyse(x, columns) for block in self.blocks])

    def synthesise(self, x: Array, weights: Array) -> Array:
        curves = np.zeros((len(x), weights.shape[1]))
        for block, functions in self.parts:
            curves += block.synthesise(x, weights[functions])
        return curves

    def quadratic(self, x: Array, matrix: Array) -> Array:
        total = np.zeros(len(x))
        for block, functions in self.parts:
            total += block.quadratic(x, matrix[functions, functions])
        for large, these, small, those in self.couples():
            for rows in strips(len(x), small.size):
                curves = large.synthesise(x[rows], matrix[these, those])
                total[rows] += 2 * np.einsum("ij,ij->i", curves, small.at(x[rows]))
        return total
