"""A line across a map, measured along its length, and the rows that lie near it."""

from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.spatial.ground import Ground
from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.gp.data import Data

_STEPS, _FINER = 300, 20  # The line is measured in finer steps, since it bends on the globe.
_REACH = 0.025  # as a share of the line's length
_FEWEST, _MOST = 5, 300  # rows that count as near


@dataclass(frozen=True, eq=False)
class Transect:
    """Distances are in kilometres on the globe."""

    distances: Array  # from the start, in equal steps
    x: Array  # the inputs there
    rows: Indices  # positions in the data
    along: Array  # the distance at which the line passes each of those rows
    reach: float  # how far from the line they lie at most


def section(data: Data, ground: Ground, corners: Array) -> Transect:
    """The line is straight on the map between its `corners` (count, 2)."""
    from scipy.spatial import KDTree

    coordinates, legs = ground.coordinates, len(corners) - 1
    steps = np.linspace(0, legs, legs * (1 + _STEPS * _FINER // legs) + 1)
    fine = _between(steps, np.arange(legs + 1.0), corners)
    points = coordinates.points(fine)
    gone = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    if not gone[-1] > 0:
        raise InputError("This line has no length. Draw it again.")
    distances = np.linspace(0, gone[-1], _STEPS + 1)
    places = _between(distances, gone, fine)
    tree = KDTree(coordinates.points(places))
    gaps, nearest = map(np.asarray, tree.query(coordinates.points(coordinates.places(data.x))))
    # Among sparse rows the strip widens a little, to show a few.
    count = max(np.sum(gaps <= _REACH * gone[-1]), min(np.sum(gaps <= gone[-1] / 10), _FEWEST))
    rows = gaps.argsort()[: min(count, _MOST)]
    reach = float(gaps[rows].max(initial=0))
    return Transect(distances, ground.settings(places), rows, distances[nearest[rows]], reach)


def _between(at: Array, knots: Array, places: Array) -> Array:
    return np.column_stack([np.interp(at, knots, own) for own in places.T])
