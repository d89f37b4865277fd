"""The ground that a scene's survey covers."""

import numpy as np

from gpdesk.analysis.spatial.ground import Ground, in_one_piece
from gpdesk.arrays import Array
from gpdesk.gp.coordinates import Coordinates
from gpdesk.scene.inputs import setting_of
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import Measurements, cached_by_response
from gpdesk.table.table import Use

__all__ = ["Ground", "ground_of"]


def ground_of(scene: Scene) -> Ground | None:
    """None unless two of the inputs are coordinates."""
    if (coordinates := scene.measurements.coordinates) is None:
        return None
    sites, seam = _sites(scene.measurements, coordinates)
    return Ground(coordinates, setting_of(scene), sites, seam, scene.survey.boundary)


@cached_by_response
def _sites(measurements: Measurements, coordinates: Coordinates) -> tuple[Array, float]:
    east, north = (measurements.inputs[j].values for j in coordinates.pair)
    kept = (measurements.table.uses.array != Use.MASKED) & np.isfinite(east + north)
    return in_one_piece(east[kept], north[kept], coordinates)
