"""The end of the forecast, as the plot shows it."""

import math
from dataclasses import replace

from gpdesk.scene.answers.where import asked, horizon_of
from gpdesk.scene.frames.drivers import course_of
from gpdesk.scene.scene import Scene


def shown_horizon(scene: Scene) -> float | None:
    """The last x of the forecast, if one is asked for and the plot can show it."""
    return horizon_of(scene) if scene.where and not scene.in_panels else None


def with_default_forecast(scene: Scene) -> Scene:
    """The scene as if the user had asked for the forecast on which the Predict tab opens."""
    where = asked(scene)
    return replace(scene, where=where) if where.way == "ahead" and not scene.where else scene


def furthest(scene: Scene) -> float:
    """How far the horizon can be dragged: to where the drivers' values end, if there are any."""
    course = course_of(scene)
    return float(course.times[-1]) if course else math.inf
