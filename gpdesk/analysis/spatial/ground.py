"""The ground that a survey covers: its places, as inputs and on a map, and its outline."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpdesk.analysis.spatial.polygon import MAX_CORNERS, Polygon
from gpdesk.arrays import Array, Mask
from gpdesk.errors import InputError
from gpdesk.gp.coordinates import Coordinates, western_edge
from gpdesk.gp.data import Data

_MARGIN = 0.02  # about the data's hull, as a share of its longer side
_ROUNDING = 1e-6  # a margin that only keeps the sites on the hull inside it


@dataclass(frozen=True, eq=False)
class Ground:
    """On a map, longitudes run on past the date line, so that a survey is in one piece."""

    coordinates: Coordinates
    setting: Array  # where the other inputs are held
    sites: Array  # the places on the map (n, 2) of the rows that are not masked
    seam: float  # the longitude beyond which the table's own are 360 less, or else infinity
    boundary: Polygon | None

    @classmethod
    def of(cls, x: Array, coordinates: Coordinates, setting: Array) -> "Ground":
        east, north = coordinates.places(x).T
        return cls(coordinates, setting, *in_one_piece(east, north, coordinates), None)

    def within(self, corners: Array) -> Polygon:
        """The polygon on the map whose corners (m, 2) are written as the table's places are."""
        if not 3 <= len(corners) <= MAX_CORNERS:
            raise InputError(f"A polygon needs from 3 to {MAX_CORNERS:,} corners.")
        if self.coordinates.lonlat and np.abs(corners[:, 1]).max() > 90:
            raise InputError("A corner's latitude is beyond 90 degrees. Give the longitude first.")
        return Polygon.of(self.unwrapped(corners))

    @cached_property
    def bounds(self) -> Array:
        """The lowest and the highest of the sites, as rows."""
        sites = self.sites if len(self.sites) else np.zeros((1, 2))
        return np.array([[own.min(), own.max()] for own in sites.T]).T

    @property
    def aspect(self) -> float:
        """The real length of a unit east, in units north, at the middle of the survey."""
        middle = np.clip(self.bounds[:, 1].mean(), -89, 89)
        return float(np.cos(np.radians(middle))) if self.coordinates.lonlat else 1.0

    def unwrapped(self, places: Array) -> Array:
        """Places (m, 2) as they lie on the map: within 180 degrees of its middle."""
        if not self.coordinates.lonlat:
            return places
        return _around(places, self.bounds)

    def inside(self, places: Array, polygon: Polygon | None = None) -> Mask:
        """Which places lie in a polygon, by default its own, on whichever turn of the globe."""
        polygon = polygon or self.polygon
        lonlat = self.coordinates.lonlat
        return polygon.contains(_around(places, polygon.bounds) if lonlat else places)

    def places(self, x: Array) -> Array:
        return self.unwrapped(self.coordinates.places(x))

    def longitudes(self, east: Array) -> Array:
        """Those of places on the map, from -180 to 180, or from 0 to 360 if the table's are."""
        last = min(self.seam, 360 if self.bounds[1, 0] > 180 else 180)
        return np.where(np.abs(east - last + 180) <= 180, east, last - (last - east) % 360)

    def settings(self, places: Array) -> Array:
        """The inputs (m, d) at places on the map, with longitudes as the table writes them."""
        x, (east, north) = np.tile(self.setting, (len(places), 1)), places.T
        x[:, self.coordinates.east] = east - 360 * (east > self.seam)
        x[:, self.coordinates.north] = north.clip(-90, 90) if self.coordinates.lonlat else north
        return x

    @cached_property
    def polygon(self) -> Polygon:
        """The boundary, or else the sites' convex hull or polar cap, with a small margin."""
        return self._outline(_MARGIN)

    @cached_property
    def spanned(self) -> Polygon:
        """`polygon` without the margin, which would add to an area or a total."""
        return self._outline(_ROUNDING)

    def _outline(self, margin: float) -> Polygon:
        if self.boundary:
            return self.boundary
        from scipy.spatial import ConvexHull, QhullError

        low, high = self.bounds
        scale = np.array([self.aspect, 1])
        size = ((high - low) * scale).max() or 1.0
        points = ((self.sites if len(self.sites) else self.bounds) - low) * scale / size
        try:
            points = points[ConvexHull(points).vertices]
        except QhullError:  # The sites lie on a line.
            points, margin = points[np.lexsort(points.T)[[0, -1]]], _MARGIN
        turn = np.exp(2j * np.pi * np.arange(8) / 8)
        points = (points[:, None] + margin * np.c_[turn.real, turn.imag]).reshape(-1, 2)
        places = low + points * size / scale
        if self.coordinates.lonlat:  # No place may lie inside it twice.
            west, east = (low[0] + high[0]) / 2 + np.array([-180, 180])
            if pole := self._pole:
                rim = places[np.abs(places[:, 1] - pole).argmax(), 1]
                places = np.array([[west, rim], [east, rim], [east, pole], [west, pole]])
            places = places.clip([west, -90], [east, 90])
        return Polygon.of(places[ConvexHull((places - low) * scale / size).vertices])

    @property
    def _pole(self) -> float:
        """The latitude of a pole that the sites surround and come close to, or else 0."""
        (_, south), (east, north) = self.bounds
        gaps = np.diff(np.sort(self.sites[:, 0]), prepend=east - 360)
        if len(gaps) < 3 or gaps.max() >= 180 or south * north <= 0:
            return 0.0
        near = 90 - max(north, -south) < north - south
        return float(np.copysign(90, north)) if near else 0.0


def _around(places: Array, bounds: Array) -> Array:
    turns = np.rint((places[:, 0] - bounds[:, 0].mean()) / 360)
    return np.asarray(places - np.outer(turns, [360, 0]))


def on_earth(x: Array, coordinates: Coordinates | None) -> Array:
    """Inputs (m, d) to predict at. Impossible degrees are refused, as they are in data."""
    if coordinates and coordinates.lonlat:
        Data(x, np.zeros(len(x)), coordinates=coordinates)
    return x


def in_one_piece(east: Array, north: Array, coordinates: Coordinates) -> tuple[Array, float]:
    """The `sites` and the `seam` of a survey with these coordinates."""
    seam = np.inf
    if coordinates.lonlat and len(east) and (wrapped := east < western_edge(east)).any():
        seam = 360.0 if east.max() > 180 else 180.0
        east = east + 360 * wrapped
    return np.array([east, north]).T, seam
