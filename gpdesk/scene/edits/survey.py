"""Changes what is drawn on a map, and how the map is shown and exported."""

from dataclasses import replace
from typing import Any

import numpy as np

from gpdesk.analysis.spatial.polygon import Polygon
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.scene.scene import Scene


def with_survey(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, survey=replace(scene.survey, **changes))


def with_drawn(scene: Scene, kind: str, corners: Array) -> Scene:
    """Set the "boundary", the "area" or the "section" from the places (m, 2) that were clicked."""
    corners = corners[np.diff(corners, axis=0, prepend=np.nan).any(axis=1)]
    if kind == "section":
        if len(corners) < 2:
            raise InputError("A section needs two ends. Click them on the map, or press Esc.")
        return with_survey(scene, section=tuple(corners.ravel().tolist()))
    if len(corners) < 3 or np.linalg.matrix_rank(corners - corners[0]) < 2:
        raise InputError(f"The {kind} needs three corners that are not in line. Esc cancels.")
    return with_survey(scene, **{kind: Polygon.of(corners)})


def with_colours(scene: Scene, low: float | None, high: float | None) -> Scene:
    if low is not None and high is not None and low >= high:
        raise InputError("The colours must run from a lower value to a higher one.")
    return with_survey(scene, colour_low=low, colour_high=high)
