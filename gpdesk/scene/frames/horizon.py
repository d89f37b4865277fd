"""The end of the forecast, as the plot shows it."""

import math
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.scene.answers.horizon import Horizon
from gpdesk.scene.answers.where import asked, horizon_of
from gpdesk.scene.frames.drivers import course_of
from gpdesk.scene.frames.groups import grouping_of
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View

_MOST_DAYS = 20_000


def shown_horizon(scene: Scene) -> float | None:
    """The last x of the forecast, if one is asked for and the plot can show it."""
    tiled = (grouping := grouping_of(scene)) and grouping.apart
    return horizon_of(scene) if scene.where and not (scene.in_panels or tiled) else None


def with_default_forecast(scene: Scene) -> Scene:
    """The scene as if the user had asked for the forecast on which the Predict tab opens."""
    where = asked(scene)
    return replace(scene, where=where) if where.way == "ahead" and not scene.where else scene


def furthest(scene: Scene) -> float:
    """How far the horizon can be dragged: to where the drivers' values end, if there are any."""
    course = course_of(scene)
    return float(course.times[-1]) if course else math.inf


def working_days(scene: Scene, view: View) -> Array | None:
    """The days in view and just beyond it, if the series leaves out some days of each week.

    Nothing is known of the other days, so their band would hide the rest of the plot.
    """
    time = None if scene.several else scene.measurements.timeline
    if not (time and time.dated and abs(time.step - 1) < 0.5):
        return None
    steps = Horizon.of(scene.measurements).steps()
    first, last = (np.array(view.ends) - time.last) / steps.unit
    if steps.week is None or last - first > _MOST_DAYS:
        return None
    return steps.ahead(np.arange(np.floor(first) - 3, last + 4))
