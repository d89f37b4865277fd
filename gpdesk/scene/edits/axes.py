"""Edits of a scene's axes and title. Each returns a new scene."""

import math
from collections.abc import Collection
from dataclasses import replace

from gpdesk.errors import InputError
from gpdesk.gp.model import Model
from gpdesk.scene.axes import extremes, log_axes, shown_logs, shows_log_y
from gpdesk.scene.edits import models, tables
from gpdesk.scene.figure_style import AxisStyle
from gpdesk.scene.scene import Scene


def with_logs(scene: Scene, leader: Model, ticked: Collection[int]) -> Scene:
    """Give these columns a log axis, and the others a plain one. An input is modelled likewise.

    For y only the axis changes. Its transform is a choice about the scatter, which Automatic
    makes and may blend, and data that grow by percentages are still read on a plain axis.
    """
    measurements, roles = scene.measurements, scene.measurements.roles
    logs = tuple(j for j, index in enumerate(roles.x) if index in ticked)
    if (logs, roles.y in ticked) == (shown_logs(scene, leader), shows_log_y(scene, leader)):
        return scene
    if logs != shown_logs(scene, leader):
        if below := [measurements.inputs[j].name for j in logs if extremes(measurements)[j][0] < 0]:
            raise InputError(f"“{below[0]}” has values below 0, which a log scale cannot show.")
        scene = tables.with_display(models.with_log_inputs(scene, logs), log_x=None)
    return tables.with_display(scene, log_y=roles.y in ticked)


def with_log(scene: Scene, leader: Model, index: int, log: bool) -> Scene:
    logs = log_axes(scene, leader) | {index: log}
    return with_logs(scene, leader, [each for each in logs if logs[each]])


def with_automatic_logs(scene: Scene) -> Scene:
    return tables.with_display(models.left_to_data(scene, "log_inputs"), log_x=None, log_y=None)


def with_axis(scene: Scene, leader: Model, index: int, style: AxisStyle, log: bool) -> Scene:
    """Set everything about a column's axis. A typed range replaces a zoom of the profiler."""
    measurements = scene.measurements
    least, most = extremes(measurements)[measurements.roles.columns.index(index)]
    if style.low is not None and style.high is not None:
        if style.low >= style.high:
            raise InputError("From must be less than To. To turn the axis round, tick Reversed.")
    elif style.low is not None and style.low >= most > -math.inf:
        raise InputError("From lies beyond all the data, so type To as well.")
    elif style.high is not None and style.high <= least < math.inf:
        raise InputError("To lies before all the data, so type From as well.")
    blanks = least == 0 and index != measurements.roles.y
    low, high = (1.0 if end is None else end for end in (style.low, style.high))
    if log and (high <= 0 or low < 0 or (low == 0 and not blanks)):
        raise InputError("The ends of a log scale must be above 0.")
    scene = with_log(scene, leader, index, log)
    old = scene.figure.axis(style.column)
    if (style.low, style.high) != (old.low, old.high):
        zooms = tuple(zoom for zoom in scene.display.zooms if zoom.column != style.column)
        scene = tables.with_display(scene, zooms=zooms)
    return scene if style == old else replace(scene, figure=scene.figure.with_axis(style))


def with_title(scene: Scene, title: str) -> Scene:
    return replace(scene, figure=replace(scene.figure, title=title.strip()))
