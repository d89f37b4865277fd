"""Two inputs that together give a place, on a plane or on the globe."""

from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array

EARTH_RADIUS = 6371.0088  # the mean, in kilometres
DEGREE = EARTH_RADIUS * np.pi / 180  # of latitude, in kilometres


@dataclass(frozen=True)
class Coordinates:
    """Which inputs run east and north. A *place* is a pair of their values, in that order."""

    east: int = 0
    north: int = 1
    lonlat: bool = False  # whether they are degrees; distances are then in kilometres

    @property
    def pair(self) -> tuple[int, int]:
        return self.east, self.north

    def places(self, x: Array) -> Array:
        return x[..., self.pair]

    def points(self, places: Array) -> Array:
        """Places (..., 2) as points whose straight-line distances are the real ones."""
        return on_globe(places) if self.lonlat else places

    def area_scale(self, places: Array) -> Array:
        """The real area of a square of one unit at each place: km² for a square degree, or 1."""
        if not self.lonlat:
            return np.ones(places.shape[:-1])
        return np.asarray(DEGREE**2 * np.cos(np.radians(places[..., 1])))


def on_globe(places: Array) -> Array:
    """Longitudes and latitudes (..., 2) as points (..., 3), in kilometres from the Earth's centre.

    Their distances are chords. Every kernel stays valid with those, which is not so with arcs
    (Gneiting, 2013), and the two differ by under 1% up to 3,000 km.
    """
    lon, lat = np.radians(places[..., 0]), np.radians(places[..., 1])
    ring = EARTH_RADIUS * np.cos(lat)
    return np.stack([ring * np.cos(lon), ring * np.sin(lon), EARTH_RADIUS * np.sin(lat)], axis=-1)


def western_edge(longitudes: Array) -> float:
    """The longitude east of the widest gap, from which a survey across the date line is whole.

    It is the least longitude, unless the gap that this leaves is under half as wide as another.
    """
    ordered = np.sort(longitudes)
    gaps = np.diff(ordered, prepend=ordered[-1] - 360)
    return float(ordered[gaps.argmax() if gaps.max() > max(2 * gaps[0], 90) else 0])
