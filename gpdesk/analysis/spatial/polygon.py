"""An area on a map, which may have holes and separate parts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpdesk.arrays import Array, Mask
from gpdesk.errors import InputError
from gpdesk.gp.sampling import even_points

MAX_CORNERS = 200_000
_TRIED, _MOST_TRIED, _LEAST_INSIDE = 100_000, 2_000_000, 200  # places within the bounds
_CROSSINGS = 2_000_000  # of a place's row with an edge, which are tested at a time


@dataclass(frozen=True)
class Polygon:
    """A place is inside if it lies within an odd number of the rings."""

    rings: tuple[tuple[float, ...], ...]  # each is east, north, east, north, ..., and closes itself
    # If so, outlines run anticlockwise and holes clockwise, and outlines may overlap: a place is
    # then inside unless the rings' turns about it cancel (the non-zero winding rule).
    oriented: bool = False

    def __post_init__(self) -> None:
        sizes = list(map(len, self.rings))
        if not sizes or any(n < 6 or n % 2 for n in sizes) or sum(sizes) > 2 * MAX_CORNERS:
            raise ValueError("A polygon needs rings of three corners or more, and not too many.")

    @classmethod
    def of(cls, *rings: Array) -> "Polygon":
        return cls(tuple(tuple(np.ravel(ring).astype(float).tolist()) for ring in rings))

    @cached_property
    def corners(self) -> list[Array]:
        """Each ring as places (count, 2)."""
        return [np.reshape(ring, (-1, 2)) for ring in self.rings]

    @cached_property
    def bounds(self) -> Array:
        """The lowest and the highest place, as rows."""
        every = np.vstack(self.corners)
        return np.array([every.min(axis=0), every.max(axis=0)])

    def places(self, count: int, boundary: "Polygon | None" = None) -> tuple[Array, float]:
        """Up to `count` places, any run of which is evenly spread, and the flat area of each.

        None of them lies outside the `boundary`.
        """
        polygons = [self, boundary] if boundary and boundary is not self else [self]
        low, high = self.bounds.clip(*polygons[-1].bounds)
        found, tried = np.empty((0, 2)), 0
        while len(found) < max(count, _TRIED // 10) and tried < _MOST_TRIED:
            places = low + even_points(_TRIED, 2, tried) * (high - low)
            for polygon in polygons:
                places = places[polygon.contains(places)]
            found, tried = np.vstack([found, places]), tried + _TRIED
        if polygons[1:] and (len(found) < _LEAST_INSIDE or (low == high).any()):
            raise InputError("Too little of this area lies inside the boundary.")
        if len(found) < _LEAST_INSIDE:
            raise InputError(
                "This area is too thin, or its parts lie too far apart for their size."
            )
        return found[:count], float(np.prod(high - low) * max(len(found) / count, 1) / tried)

    def contains(self, places: Array) -> Mask:
        """By counting the edges to the east of each place (m, 2). Each edge meets few rows."""
        start = np.vstack(self.corners)
        end = np.vstack([np.roll(ring, -1, axis=0) for ring in self.corners])
        order = places[:, 1].argsort()
        east, north = places[order].T
        first, last = north.searchsorted(np.sort([start[:, 1], end[:, 1]], axis=0))
        reached = np.cumsum(last - first)
        winding = np.zeros(len(places))
        cuts = reached.searchsorted(np.arange(_CROSSINGS, reached[-1], _CROSSINGS))
        for edges in np.split(np.arange(len(start)), cuts):
            counts = (last - first)[edges]
            edge = np.repeat(edges, counts)
            row = np.arange(len(edge)) + np.repeat(last[edges] - np.cumsum(counts), counts)
            (x, y), (dx, dy) = start[edge].T, (end - start)[edge].T
            beyond = east[row] < x + (north[row] - y) * dx / dy
            winding += np.bincount(order[row[beyond]], np.sign(dy[beyond]), len(places))
        return np.asarray((winding if self.oriented else winding % 2) != 0)
