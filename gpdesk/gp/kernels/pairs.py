"""Pairs of points, on which kernels are evaluated."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from gpdesk.arrays import Array, Levels

# Correlations are cut off at exp(-70) = 4e-31. Smaller ones change no result, but they lead to
# denormal numbers, which slow a factorisation many times over.
FAR = 70.0
MANY_INPUTS = 5
# The expanded square is used for points within this many lengths of their middle. It is then
# right to about 1e-14.
_NEAR = 8.0


class Pairs:
    """Two arrays of points that broadcast against each other, with the inputs on the last axis.

    Gaps are plain differences. The expanded square a^2 - 2ab + b^2 is faster for many inputs, but
    loses every digit of a timestamp, so `distances` takes it only where it is safe.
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

    def distances(
        self, inputs: tuple[int, ...], lengths: Sequence[Any], *, smooth: bool
    ) -> Array | None:
        """Squared distances counted in lengths, if so many inputs make this the quicker way.

        A kernel that is not `smooth` takes their root, which would magnify rounding near 0.
        """
        if len(inputs) < MANY_INPUTS or np.ndim(lengths[0]) or self._has_categories(inputs):
            return None
        if self.a.ndim < 3 or not (self.a.shape[-2] == self.b.shape[-3] == 1 and self.b.size):
            return None
        a, b = self.a[..., 0, :].take(inputs, -1), self.b[..., 0, :, :].take(inputs, -1)
        middle = b.mean(axis=-2, keepdims=True)
        a, b = (a - middle) / lengths, (b - middle) / lengths
        a2, b2 = (np.einsum("...i,...i", each, each)[..., None] for each in (a, b))
        if smooth and max(a2.max(initial=0), b2.max()) < _NEAR**2:
            left = np.concatenate([-2 * a, a2, np.ones_like(a2)], axis=-1)
            r2 = left @ np.concatenate([b, np.ones_like(b2), b2], axis=-1).mT
            return np.asarray(np.abs(r2, out=r2))
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(a, b, "sqeuclidean")) if a.ndim == 2 else None

    def _has_categories(self, inputs: tuple[int, ...]) -> bool:
        return bool(self._levels) and any(self._levels[j] for j in inputs)

    def sine_and_cosine(self, j: int, rate: float | Array) -> tuple[Array, Array]:
        """sin and cos of rate * gap. The difference formulas need n + m sines, not n * m."""
        a, b = self.sides(j)
        origin = b.flat[0] if b.size else 0.0
        a, b = rate * (a - origin), rate * (b - origin)
        sin_a, cos_a, sin_b, cos_b = np.sin(a), np.cos(a), np.sin(b), np.cos(b)
        return sin_a * cos_b - cos_a * sin_b, cos_a * cos_b + sin_a * sin_b
