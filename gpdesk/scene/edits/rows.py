"""Ways to choose many rows at once, which return them sorted, and to place one by the mouse."""

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import thinned
from gpdesk.scene.edits.tables import with_table
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import column_across
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import PLANNED


def numbered(measurements: Measurements, first: int, last: int) -> Indices:
    """The rows from `first` to `last` inclusive, counted from 1."""
    return np.arange(max(first, 1) - 1, min(last, len(measurements.table)))


def between(measurements: Measurements, low: float, high: float) -> Indices:
    x = column_across(measurements).coordinates
    return np.flatnonzero((low <= x) & (x <= high))


def last_share(measurements: Measurements, share: float) -> Indices:
    rows = _not_planned(measurements)
    return rows[len(rows) - round(share * len(rows)) :]


def random_share(measurements: Measurements, share: float) -> Indices:
    rows = _not_planned(measurements)
    return thinned(rows, round(share * len(rows)))


def nearest_possible(scene: Scene, leader: Model, y: float) -> float:
    """A whole number for what is counted, and within any limits that the user has set."""
    counted = leader.likelihood.counted
    if (scale := (leader if counted else scene.model).likelihood.scale).closed:
        y = min(max(y, scale.low), scale.high)
    return float(round(y)) if counted and not scene.measurements.trials else y


def move_on_map(scene: Scene, row: int, places: dict[int, Array]) -> Scene:
    """Give a row new coordinates for some inputs, which are counted from 0."""
    measurements = scene.measurements
    cells = {measurements.roles.x[j]: measurements.inputs[j].cells_at(x) for j, x in places.items()}
    return with_table(scene, scene.table.with_cells(np.array([row]), cells))


def _not_planned(measurements: Measurements) -> Indices:
    return np.flatnonzero(~np.isin(measurements.table.uses.array, PLANNED))
