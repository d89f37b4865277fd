"""Reads the outline of a survey from GeoJSON (RFC 7946), in the units of the data."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gpdesk.analysis.spatial.polygon import MAX_CORNERS, Polygon
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.coordinates import western_edge
from gpdesk.gp.sampling import thinned
from gpdesk.table.measurements import Measurements

MAX_BYTES, MAX_RINGS = 20_000_000, 10_000
_FARTHEST = 1e15  # Nothing is surveyed beyond this, and areas cannot overflow within it.
_SIMPLIFY = "Simplify the outline in a GIS first."


def read_boundary(path: Path, measurements: Measurements) -> Polygon:
    """The union of the file's areas. Its points and open lines are passed over."""
    if (coordinates := measurements.coordinates) is None:
        raise InputError("A boundary needs a map, with two inputs as its coordinates.")
    rings = _read_rings(path)
    places = np.column_stack([measurements.inputs[j].values for j in coordinates.pair])
    places = thinned(places[np.isfinite(places).all(axis=1)], 2000)
    corners, beside = np.vstack(rings), rings
    if len(places) and coordinates.lonlat:
        edge = western_edge(places[:, 0])
        places[:, 0] = edge + (places[:, 0] - edge) % 360
        if _could_be_degrees(corners):
            beside = _wrapped(rings, places)
    if len(places) and not _is_near(np.vstack(beside), places):
        raise InputError(f"{path.name} lies nowhere near the data. {_cause(corners, places)}")
    if coordinates.lonlat and not _could_be_degrees(corners):
        raise InputError(f"{path.name} has a latitude beyond 90°, or a longitude beyond 360°.")
    return _union(beside)


def _read_rings(path: Path) -> list[Array]:
    rings: list[Array] = []
    corners = 0
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{path.name} is over {MAX_BYTES // 10**6} MB. {_SIMPLIFY}")
        # Only names can hold other letters than ASCII, so a legacy encoding does no harm.
        text = content.decode(json.detect_encoding(content), "replace")
        for outline, *holes in filter(None, _areas(json.loads(text))):
            if (corners := corners + len(outline) + sum(map(len, holes))) > MAX_CORNERS:
                raise InputError(f"{path.name} has over {MAX_CORNERS:,} corners. {_SIMPLIFY}")
            if len(rings) + len(holes) >= MAX_RINGS:
                raise InputError(f"{path.name} has over {MAX_RINGS:,} rings. {_SIMPLIFY}")
            rings += [_ring(outline, hole=False), *(_ring(hole, hole=True) for hole in holes)]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path.name} could not be read: {error.strerror or error}.") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path.name} is not GeoJSON, or is damaged at line {error.lineno}. "
            "A GIS can save a shapefile or KML as GeoJSON."
        ) from None
    except RecursionError:
        raise InputError(f"{path.name} is nested too deeply to be GeoJSON.") from None
    except (ValueError, TypeError, LookupError, OverflowError):
        raise InputError(
            f"{path.name} is damaged: each outline must list three or more pairs of numbers."
        ) from None
    if not any(map(_signed_area, rings)):
        raise InputError(f"{path.name} holds no area: it needs a polygon or a closed line.")
    return rings


def _areas(node: Any) -> Iterator[Any]:
    """Each polygon in this object, as its outline followed by its holes."""
    match node:
        case {"features": list(members)} | {"geometries": list(members)}:
            for member in members:
                yield from _areas(member)
        case {"geometry": geometry}:
            yield from _areas(geometry)
        case {"type": "Polygon", "coordinates": rings}:
            yield rings
        case {"type": "MultiPolygon", "coordinates": polygons}:
            yield from polygons
        case {"type": "LineString" | "MultiLineString" as kind, "coordinates": given}:
            lines = [given] if kind == "LineString" else given
            yield from ([line] for line in lines if len(line) > 3 and line[0][:2] == line[-1][:2])


def _ring(positions: Any, *, hole: bool) -> Array:
    """Outlines are made anticlockwise and holes clockwise, as many files do not keep that rule."""
    ring = np.array([position[:2] for position in positions], float)
    if ring.shape[1:] != (2,) or len(ring) < 3 or not np.abs(ring).max() < _FARTHEST:
        raise ValueError
    return _turned(ring, clockwise=hole)


def _turned(ring: Array, *, clockwise: bool) -> Array:
    return ring if (_signed_area(ring) < 0) == clockwise else ring[::-1]


def _signed_area(ring: Array) -> float:
    east, north = (ring - ring[0]).T
    return float(east[:-1] @ north[1:] - east[1:] @ north[:-1]) / 2


def _union(rings: list[Array]) -> Polygon:
    return Polygon(Polygon.of(*rings).rings, oriented=True)


def _wrapped(rings: list[Array], places: Array) -> list[Array]:
    """Move the longitudes by whole turns to the data, which joins parts cut at the date line.

    An edge from 170 to -170 runs the long way round by the standard, but is often meant to cross
    the date line. The reading that holds more of the data is taken.
    """
    middle = (places[:, 0].min() + places[:, 0].max()) / 2

    def moved(ring: Array) -> Array:
        centre = (ring[:, 0].min() + ring[:, 0].max()) / 2
        return np.add(ring, (360 * round((middle - centre) / 360), 0))

    def crossing(ring: Array) -> Array:
        if np.ptp(ring[:, 0]) <= 180:
            return ring
        unwrapped = np.column_stack([np.unwrap(ring[:, 0], period=360), ring[:, 1]])
        return _turned(unwrapped, clockwise=_signed_area(ring) < 0)

    if np.ptp(np.vstack(rings)[:, 0]) <= 180:
        return list(map(moved, rings))
    readings = [moved(ring) for ring in rings], [moved(crossing(ring)) for ring in rings]
    return max(readings, key=lambda reading: _union(reading).contains(places).sum())


def _could_be_degrees(places: Array) -> bool:
    return bool((np.abs(places) <= (360, 90)).all())


def _is_near(corners: Array, places: Array) -> bool:
    """Whether the gap between their bounding boxes is at most the size of the larger box."""
    gap = np.max([corners.min(0) - places.max(0), places.min(0) - corners.max(0)])
    return bool(gap <= np.max([np.ptp(corners, axis=0), np.ptp(places, axis=0)]))


def _cause(corners: Array, places: Array) -> str:
    middles = np.ravel([np.quantile(own, 0.5, axis=0, method="lower") for own in (corners, places)])
    where = "It is around ({:.7g}, {:.7g}), and the data around ({:.7g}, {:.7g})".format(*middles)
    if _is_near(corners[:, ::-1], places):
        return f"{where}: east and north seem to be swapped."
    if (degrees := _could_be_degrees(corners)) != _could_be_degrees(places):
        units = "degrees" if degrees else "metres"
        return f"{where}: it alone seems to be in {units}. Save it in the data's coordinates."
    return f"{where}. Check that both use one coordinate system."
