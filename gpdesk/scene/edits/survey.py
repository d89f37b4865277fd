"""Changes what is drawn on a map, and how the map is shown and exported."""

from dataclasses import replace
from typing import Any

import numpy as np

from gpdesk.analysis.spatial.polygon import Polygon
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.scene.ground import ground_of
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Scaling


def with_survey(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, survey=replace(scene.survey, **changes))


def with_drawn(scene: Scene, kind: str, corners: Array) -> Scene:
    """Set the "boundary", the "area" or the "section" from the places (m, 2) that were clicked."""
    if (coordinates := scene.measurements.coordinates) and coordinates.lonlat:
        corners = corners.clip([-np.inf, -90], [np.inf, 90])
    corners = corners[np.diff(corners, axis=0, prepend=np.nan).any(axis=1)]
    if kind == "section":
        if len(corners) < 2:
            raise InputError("A section needs two ends. Click them on the map, or press Esc.")
        return with_survey(scene, section=tuple(corners.ravel().tolist()))
    if len(corners) < 3 or np.linalg.matrix_rank(corners - corners[0]) < 2:
        raise InputError(f"The {kind} needs three corners that are not in line. Esc cancels.")
    return with_survey(scene, **{kind: Polygon.of(corners)})


def with_threshold(scene: Scene, limit: float | None) -> Scene:
    return with_survey(scene, threshold=limit)


def with_percentile(scene: Scene, percent: float | None) -> Scene:
    if percent is None or not 0 < percent / 100 < 1:
        raise InputError("A quantile lies between 0 and 100%, such as 90.")
    return with_survey(scene, quantile=percent / 100)


def with_colours(scene: Scene, low: float | None, high: float | None) -> Scene:
    if low is not None and high is not None and low >= high:
        raise InputError("The colours must run from a lower value to a higher one.")
    return with_survey(scene, colour_low=low, colour_high=high)


def after_roles(scene: Scene, before: Measurements) -> Scene:
    """Follow a change of roles. Shapes that would lie wholly off the new map are removed."""
    now, survey = scene.measurements, scene.survey
    names = (scene.table.columns[each.roles.y].name for each in (before, now))
    scene = replace(scene, survey=survey.switched(*names))
    if now.roles.x == before.roles.x or not (ground := ground_of(scene)):
        return scene
    drawn = [each.bounds for each in (survey.boundary, survey.area) if each]
    places, (low, high) = np.vstack([*drawn, np.reshape(survey.section, (-1, 2))]), ground.bounds
    if len(places) and ((places < low).all(axis=0) | (places > high).all(axis=0)).any():
        return with_survey(scene, boundary=None, area=None, section=(), extent=(), cell=None)
    return scene


def in_new_units(scene: Scene, index: int, scaling: Scaling) -> Scene:
    """Convert whatever is in the units of this column. A raster's grid is chosen afresh."""
    survey, roles = scene.survey, scene.measurements.roles
    coordinates = scene.measurements.coordinates
    if index == roles.y:
        levels = survey.threshold, survey.colour_low, survey.colour_high
        limit, *ends = (None if y is None else float(scaling(y)) for y in levels)
        low, high = ends if scaling.factor > 0 else ends[::-1]
        return with_survey(scene, threshold=limit, colour_low=low, colour_high=high)
    axis = np.array([roles.x[j] == index for j in coordinates.pair] if coordinates else [])
    if not axis.any():
        return scene

    def moved(line: tuple[float, ...]) -> tuple[float, ...]:
        places = np.reshape(line, (-1, 2))
        return tuple(np.where(axis, scaling(places), places).ravel().tolist())

    polygons = survey.boundary, survey.area
    boundary, area = (
        each and replace(each, rings=tuple(map(moved, each.rings))) for each in polygons
    )
    scene = with_survey(scene, boundary=boundary, area=area, section=moved(survey.section))
    return with_survey(scene, extent=(), cell=None)
