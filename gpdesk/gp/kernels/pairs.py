"""Pairs of points, on which kernels are evaluated."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from gpdesk.arrays import Array, Levels

# Correlations are cut off at exp(-70) = 4e-31. Smaller ones change no result, but they lead to
# denormal numbers, which slow a factorisation many times over.
FAR = 70.0
MANY_INPUTS = 5


class Pairs:
    """Two arrays of points that broadcast against each other, with the inputs on the last axis.

    Distances are plain differences. The expanded square a^2 - 2ab + b^2 is faster for many
    inputs, but loses every digit of a timestamp.
    """

    def __init__(self, a: Array, b: Array, levels: Levels = ()) -> None:
        self.a, self.b, self._levels = a, b, levels
        self._squares: dict[int, Array] = {}
        self.correlations: dict[Hashable, Array] | None = None  # of held terms, if they are kept
        self.same_subject: Array | float = float(a is b)  # A new x belongs to a new subject.

    @classmethod
    def across(cls, a: Array, b: Array) -> "Pairs":
        """Each row of `a` (..., n, d) with each row of `b` (..., m, d): shape (..., n, m)."""
        return cls(a[..., :, None, :], b[..., None, :, :])

    def of_subjects(self, subjects: Array | None, others: Array | None = None) -> "Pairs":
        """These pairs `across` rows of the data, given each side's subjects if there are any."""
        if subjects is not None:
            others = subjects if others is None else others
            self.same_subject = (subjects[..., :, None] == others[..., None, :]).astype(float)
        return self

    def with_levels(self, levels: Levels) -> "Pairs":
        pairs = Pairs(self.a, self.b, levels)
        pairs.same_subject = self.same_subject
        return pairs

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(self.a.shape, self.b.shape)[:-1]

    def sides(self, j: int) -> tuple[Array, Array]:
        """Input j on both sides, contiguous so that broadcasting runs at vector speed."""
        return np.ascontiguousarray(self.a[..., j]), np.ascontiguousarray(self.b[..., j])

    def gap(self, j: int) -> Array:
        a, b = self.sides(j)
        return a - b

    def square(self, j: int) -> Array:
        """The squared gap, shared between the terms of a kernel: do not write to it.

        Any two different categories are 1 apart, like the corners of a simplex.
        """
        if j not in self._squares:
            gap = self.gap(j)
            np.square(gap, out=gap)
            self._squares[j] = (
                np.minimum(gap, 1, out=gap) if self._levels and self._levels[j] else gap
            )
        return self._squares[j]

    def distances(self, inputs: tuple[int, ...], lengths: Sequence[Any]) -> Array | None:
        """Squared distances counted in lengths, if so many inputs make `cdist` the quicker way."""
        across = self.a.ndim == 3 and self.a.shape[1] == self.b.shape[0] == 1
        if len(inputs) < MANY_INPUTS or self._levels or not across or np.ndim(lengths[0]):
            return None
        from scipy.spatial.distance import cdist

        a, b = self.a[:, 0, inputs], self.b[0][:, inputs]
        origin = b[:1].sum(axis=0)
        return np.asarray(cdist((a - origin) / lengths, (b - origin) / lengths, "sqeuclidean"))

    def sine_and_cosine(self, j: int, rate: float | Array) -> tuple[Array, Array]:
        """sin and cos of rate * gap. The difference formulas need n + m sines, not n * m."""
        a, b = self.sides(j)
        origin = b.flat[0] if b.size else 0.0
        a, b = rate * (a - origin), rate * (b - origin)
        sin_a, cos_a, sin_b, cos_b = np.sin(a), np.cos(a), np.sin(b), np.cos(b)
        return sin_a * cos_b - cos_a * sin_b, cos_a * cos_b + sin_a * sin_b
