"""The axes on which a scene is shown: their scales, and the view that fits the data.

`leader` is the model on the plot, which for an Automatic scene is a result of training.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from gpdesk.gp.data import Data
from gpdesk.gp.model import Model
from gpdesk.gp.options import ModelOptions
from gpdesk.scene.figure_style import AxisStyle
from gpdesk.scene.scales import sample_of
from gpdesk.scene.scene import Scene, answers_of
from gpdesk.scene.view import (
    View,
    around,
    column_across,
    confined,
    input_across,
    padded,
    styled,
    widened,
)
from gpdesk.table.measurements import MAX_RESPONSES, Measurements
from gpdesk.table.table import Column, Use, ends_of

_NEAR_ZERO = 0.25  # An x starts from zero if its lowest value is within this share of its range.
_BEYOND_LIMIT = 0.04  # the margin at a limit of y, as a share of the range
_AROUND_RUNS = 0.05  # the margin beside a design, as a share of its range
_LEAD = 0.01  # the share of the width before a series, so that its first point is whole


def modelled_logs(scene: Scene, leader: Model) -> tuple[int, ...]:
    """The inputs of numbers that the model has on a log scale."""
    model = leader if "log_inputs" in scene.model.automatic else scene.model
    inputs = enumerate(scene.measurements.inputs)
    return tuple(j for j, column in inputs if j in model.log_inputs and column.kind == "number")


def shown_logs(scene: Scene, leader: Model) -> tuple[int, ...]:
    """The inputs whose axes are logarithmic."""
    if scene.display.log_x is None:
        return modelled_logs(scene, leader)
    return scene.model.log_inputs if scene.several else (0,) * scene.display.log_x


def shows_log_y(scene: Scene, leader: Model) -> bool:
    """Whether the axis of y is logarithmic.

    Left alone, it follows a model that takes logs of both a single x and y. A proportion or a power
    law is then straight, where a log axis for x alone would bend it.
    """
    if leader.likelihood.outcome == "binary":
        return False
    if scene.display.log_y is not None:
        return scene.display.log_y
    both = bool(shown_logs(scene, leader)) and leader.likelihood.transform == "log"
    return (
        both and (scene.by_group or not scene.several) and extremes(scene.measurements)[-1][0] > 0
    )


def log_axes(scene: Scene, leader: Model) -> dict[int, bool]:
    """Whether the axis is logarithmic, for each column whose axis can be: the inputs, then y.

    Clicked points are always offered both, since they may yet be moved.
    """
    measurements, logs = scene.measurements, shown_logs(scene, leader)
    found = {}
    for j, index in enumerate(measurements.roles.x):
        low, high = extremes(measurements)[j]
        possible = scene.source is None or (low >= 0 and high > 0)
        if measurements.inputs[j].kind == "number" and (possible or j in logs):
            found[index] = j in logs
    positive = scene.source is None or extremes(measurements)[-1][1] > 0 or scene.display.log_y
    if positive and leader.likelihood.outcome != "binary":
        found[measurements.roles.y] = shows_log_y(scene, leader)
    return found


@lru_cache(maxsize=MAX_RESPONSES + 1)
def extremes(measurements: Measurements) -> tuple[tuple[float, float], ...]:
    """The lowest and highest coordinate of each input and of y, without the masked rows."""
    masked = np.flatnonzero(measurements.table.uses.array == Use.MASKED.value)

    def of(column: Column) -> tuple[float, float]:
        if not (column.values[masked, None] / column.scale == column.bounds).any():
            return column.bounds
        low, high = ends_of(np.delete(column.values, masked))
        return low / column.scale, high / column.scale

    return tuple(map(of, (*measurements.inputs, measurements.y)))


def starts_from_zero(scene: Scene) -> bool:
    """Whether x looks like a dose, a count or a time since the start, which cannot be negative."""
    if not scene.of_opened_data or column_across(scene.measurements).kind != "number":
        return False
    low, high = extremes(scene.measurements)[input_across(scene.measurements)]
    return 0 <= low < _NEAR_ZERO * (high - low)


@lru_cache(maxsize=MAX_RESPONSES + 1)
def log_floor(measurements: Measurements, j: int = 0) -> float:
    """The `View.floor` that puts the blanks of input j where a model does, or 0 if it has none."""
    if extremes(measurements)[j][0] != 0:
        return 0.0
    x = np.append(0.0, sample_of(measurements).x[:, j].clip(0))
    model = ModelOptions("rbf", log_inputs=[1]).model()
    return model.bound_to(Data(x[:, None], np.zeros(len(x)))).log_floors[0]


def axis_styles(scene: Scene) -> tuple[AxisStyle, AxisStyle]:
    """Those of the axes across and up the plot."""
    across, up = column_across(scene.measurements), scene.measurements.y
    return scene.figure.axis(across.name), scene.figure.axis(up.name)


def plane_of(scene: Scene, leader: Model) -> View:
    """The default view, with the scales and the directions of the scene's axes."""
    j, (across, up) = input_across(scene.measurements), axis_styles(scene)
    log_x = j in shown_logs(scene, leader)
    view = View(log_x=log_x, log_y=shows_log_y(scene, leader))
    floor = log_floor(scene.measurements, j) if log_x else 0.0
    return replace(view, reversed_x=across.reversed, reversed_y=up.reversed, floor=floor)


def within_limits(view: View, scene: Scene, leader: Model) -> View:
    """The view, cut off where y cannot go. For yes or no, it holds every chance."""
    scale = leader.likelihood.scale
    if answers_of(scene.measurements, leader):
        return confined(replace(view, bottom=-1.0, top=2.0), 0, 1)
    if view.log_y or not scale.closed or view.top <= scale.low or view.bottom >= scale.high:
        return view
    bottom, top = max(view.bottom, scale.low), min(view.top, scale.high)
    least, most = padded(np.array([bottom, top]), _BEYOND_LIMIT)
    return replace(view, bottom=max(view.bottom, least), top=min(view.top, most))


def fitted_view(
    scene: Scene, leader: Model, also: tuple[float, ...] = (), horizon: float | None = None
) -> View:
    """The view of the points, a horizon and the y values in `also`, unless other ends are typed."""
    measurements, plane = scene.measurements, plane_of(scene, leader)
    hidden = scene.display.hidden_groups if scene.by_group else ()
    view = around(measurements, also, plane, snug=scene.of_opened_data, hidden=hidden)
    for own in scene.responses if scene.all_results else ():  # They share the x axis.
        if own is not scene.response and own.measurements.complete.any():
            other = around(own.measurements, (), plane, snug=scene.of_opened_data, hidden=hidden)
            view = replace(
                view, left=min(view.left, other.left), right=max(view.right, other.right)
            )
    if scene.is_experiment:  # The runs that are still to come have their room.
        x = plane.placed(column_across(measurements).coordinates)
        if len(x := x[np.isfinite(x)]):
            left, right = padded(x, _AROUND_RUNS, stop_at_zero=not plane.log_x)
            view = replace(view, left=left, right=right)
    if horizon is None and scene.against_time:  # Rows that give only drivers are there to be seen.
        given = np.logical_and.reduce([np.isfinite(each.values) for each in measurements.inputs])
        horizon = ends_of(column_across(measurements).coordinates[given])[1]
    if horizon is not None:
        view = widened(view, horizon)
    timeline = measurements.timeline if scene.of_opened_data else None
    if timeline and (timeline.dated or timeline.counts):  # Nobody asks about the time before it.
        first = float(view.placed(np.array(column_across(measurements).bounds[0])))
        view = replace(view, left=max(view.left, first - _LEAD * (view.right - first)))
    return styled(within_limits(view, scene, leader), *axis_styles(scene))
