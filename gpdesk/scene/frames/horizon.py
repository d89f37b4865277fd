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
_LEAST_STEPS, _MOST_STEPS = (
    60,
    1500,
)  # Fewer would show corners, and more are finer than the pixels.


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


def steps_in_view(scene: Scene, view: View) -> Array | None:
    """The x through which a regular series is drawn, if it is not to be drawn as a smooth curve.

    Between its steps, and on days of the week that it leaves out, no value can exist. The band
    would swell there, and hide the rest of the plot.
    """
    time = None if scene.several or view.log_x else scene.measurements.timeline
    if not (time and (time.dated or (time.counts and scene.of_opened_data))):
        return None
    count, daily = np.ptp(view.ends) / time.step, time.dated and abs(time.step - 1) < 0.5
    a_line = _LEAST_STEPS <= count <= _MOST_STEPS
    if not a_line and not (daily and count < _MOST_DAYS):
        return None
    steps = Horizon.of(scene.measurements).steps()
    gaps = np.diff(steps.counts[-_MOST_STEPS:]) / steps.step
    if steps.week is None and not (a_line and np.allclose(gaps, gaps.round(), atol=0.1)):
        return None
    first, last = (view.grid()[[0, -1]] - time.last) / (steps.unit * steps.step)
    x = steps.ahead(np.arange(np.floor(first) - 3, last + 4))
    return x[(x <= view.until + time.step / 2) & (x >= (0 if view.from_zero else -np.inf))]
