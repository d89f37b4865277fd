"""A random field: a radial kernel of the real distance between two places on a map."""

from collections.abc import Iterator
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from gpdesk.arrays import Array, Generator
from gpdesk.gp.coordinates import DEGREE, on_globe
from gpdesk.gp.kernels.family import Family, Inputs, Numbers, Slope
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.parameters import LENGTH, Parameter, Scale
from gpdesk.gp.kernels.radial import Radial
from gpdesk.gp.kernels.spectra import Locations, Waves

_RANGE_HELP = "How far across the map the surface stays much the same."
RANGE = Parameter("length", "length", _RANGE_HELP, False, LENGTH.prior, "ladder")
WIDTH = Parameter("width", "length", "The same, across the grain.", False, LENGTH.prior, "ladder")
ANGLE = Parameter(
    "angle",
    "angle",
    "The direction of the grain, in degrees clockwise from north.",
    prior=lambda _: Scale(90.0, -8.0, 8.0, 4.0, 45.0),  # nearly flat over half a turn
)
_NUDGE = 1e-4  # of a length: the step of the central difference that gives a slope


class Field(Family):
    """Its inputs are east and north. It has one length, or if `rotated` a pair and their angle.

    On the `globe` they are degrees, and lengths are kilometres. An angle needs a north, which is
    that of the place `near`.
    """

    kind, needs_numbers = "field", True

    def __init__(
        self,
        base: Radial,
        *,
        globe: bool = False,
        rotated: bool = False,
        near: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        self.base, self.globe, self.rotated = base, globe, rotated
        self.near = near if globe and rotated else (0.0, 0.0)
        self.name, self.help, self.law = base.name, base.help, base.law
        self.title = f"{base.title} on {'the globe' if globe else 'a map'}"
        self.noun, self.smoothness = base.noun, base.smoothness
        self.parameters = (RANGE, *(WIDTH, ANGLE) * rotated, *base.parameters[1:])
        self.unit = DEGREE if globe else 1.0
        lon, lat = self.near
        axes = on_globe(np.array([[lon + 90, 0], [lon, lat + 90], [lon, lat]]))
        self._axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)  # east, north and up

    def like(self, other: Family) -> Family:
        if not isinstance(other, Radial):
            return other
        return Field(other, globe=self.globe, rotated=self.rotated, near=self.near)

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        a, b = (self._scaled(x[..., inputs], numbers) for x in (pairs.a, pairs.b))
        gaps = [p - q for p, q in zip(a, b, strict=True)]
        r2 = reduce(add, map(np.square, gaps))
        profile = self.base.profile(r2, *self._shape(numbers))
        yield next(profile)
        falloff = next(profile)
        if self.rotated:
            across, stretch = gaps[1] ** 2, numbers[0] / numbers[1]
            yield falloff * (r2 - across)
            yield falloff * across
            yield falloff * gaps[0] * gaps[1] * np.radians(stretch - 1 / stretch)
        else:
            yield falloff * r2
        yield from profile

    def slope(self, pairs: Pairs, inputs: Inputs, numbers: Numbers, i: int) -> Slope:
        a, b = pairs.a[..., inputs], pairs.b[..., inputs]
        step = _NUDGE * numbers[0] / self.unit * np.eye(2)[i]
        here, there, ahead, behind = (self.points(x, numbers) for x in (a, b, a + step, a - step))
        rate, shape = (ahead - behind) / (2 * step[i]), self._shape(numbers)
        falloff, at_zero = (
            list(self.base.profile(r2, *shape))[1]
            for r2 in (((here - there) ** 2).sum(axis=-1), np.zeros(1))
        )
        return -falloff * ((here - there) * rate).sum(axis=-1), at_zero[0] * (rate**2).sum(axis=-1)

    def pairwise(self, x: Array, numbers: Numbers) -> Iterator[Array]:
        points = self.points(x, numbers)
        return self.base.pairwise(points, [1.0] * points.shape[2] + [*self._shape(numbers)])

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        points = self.points(at.x, numbers)
        axes = points.shape[1]
        own = Locations(points, 0.0, (0,) * axes)
        return self.base.waves(own, [1.0] * axes + [*self._shape(numbers)], rng)

    def points(self, places: Array, numbers: Numbers) -> Array:
        """Places (..., 2) as points whose distances are counted in lengths."""
        return np.stack(self._scaled(places, numbers), axis=-1)

    def _scaled(self, places: Array, numbers: Numbers) -> list[Array]:
        """The coordinates along the grain, across it, and on the globe also upwards."""
        local = on_globe(places) @ self._axes.T if self.globe else places
        east, north, *up = (local[..., j] for j in range(local.shape[-1]))
        if not self.rotated:
            return [each / numbers[0] for each in (east, north, *up)]
        length, width, angle = numbers[:3]
        sin, cos = np.sin(np.radians(angle)), np.cos(np.radians(angle))
        along, across = east * sin + north * cos, east * cos - north * sin
        return [along / length, across / width, *(each / length for each in up)]

    def _shape(self, numbers: Numbers) -> Numbers:
        return numbers[1 + 2 * self.rotated :]

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Field) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> tuple[object, ...]:
        return self.name, self.globe, self.rotated, self.near
