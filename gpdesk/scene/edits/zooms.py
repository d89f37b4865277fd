"""Zooming and panning slices and maps. Each function returns a new scene."""

from dataclasses import dataclass, replace

import numpy as np

from gpdesk.scene.edits import tables
from gpdesk.scene.figure_style import AxisStyle, style_of, with_style
from gpdesk.scene.frames.maps import Maps
from gpdesk.scene.frames.profiler import Slice
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import SLIVER, View, styled

_FURTHEST = 10  # An input's axis reaches at most this many times its range beyond the data.


@dataclass(frozen=True)
class AxisMove:
    """A change of one axis. Shares are of its length, counted from its lower end."""

    factor: float = 1.0  # the magnification
    about: float = 0.5  # the share at which the axis stays still
    shift: float = 0.0

    def of(self, low: float, high: float) -> tuple[float, float]:
        span = high - low
        low += span * (self.about * (1 - 1 / self.factor) + self.shift)
        return low, low + span / self.factor


def moved(scene: Scene, each: Slice, along: AxisMove | None, up: AxisMove | None) -> Scene:
    """Move a slice's own axis, and the y axis that all slices share.

    The slice may be older than the scene, so any zoom that the scene has is the starting point.
    """
    zooms = scene.display.zooms
    names = each.input.column.name, scene.measurements.y.name
    view = styled(each.view, *(style_of(zooms, name) for name in names))
    if along:
        left, right = _within(*along.of(view.left, view.right), each)
        if (new := replace(view, left=left, right=right)).resolvable and new != view:
            zooms = with_style(zooms, AxisStyle(names[0], "", *new.ends))
    if up:
        bottom, top = up.of(view.bottom, view.top)
        if replace(view, bottom=bottom, top=top).resolvable:
            ends = (10**bottom, 10**top) if view.log_y else (bottom, top)
            zooms = with_style(zooms, AxisStyle(names[1], "", *ends))
    return tables.with_display(scene, zooms=zooms)


def map_moved(scene: Scene, maps: Maps, seen: View, along: AxisMove, up: AxisMove) -> Scene:
    """Move the part of a map that is `seen`. An axis of categories stays as it is."""
    home, zooms = maps.home, scene.display.zooms
    ends = np.array([along.of(seen.left, seen.right), up.of(seen.bottom, seen.top)])
    whole = np.array([[home.left, home.right], [home.bottom, home.top]])
    spans, reach = np.ptp(ends, axis=1), _FURTHEST * np.ptp(whole, axis=1)
    if maps.plane.ground:
        reach = np.minimum(reach.max(), 360 if maps.plane.ground.coordinates.lonlat else np.inf)
    if maps.plane.triangle or (along.factor < 1 and (spans > 2 * reach).all()):
        return scene
    away = ends.mean(axis=1) - whole.mean(axis=1)
    ends += (away.clip(-reach, reach) - away)[:, None]
    logs = seen.log_x, seen.log_y
    (left, right), (bottom, top) = ends.tolist()
    if not replace(seen, left=left, right=right, bottom=bottom, top=top).resolvable:
        return scene
    for each, own, log in zip(maps.inputs, ends, logs, strict=True):
        if not each.category:
            low, high = (10**own if log else own).tolist()
            zooms = with_style(zooms, AxisStyle(each.column.name, "", low, high))
    return tables.with_display(scene, zooms=zooms)


def _within(left: float, right: float, each: Slice) -> tuple[float, float]:
    """Slides a range back to possible values: the levels of a category, or amounts from 0."""
    along, shown = each.input, each.view
    whole: View = along.view
    reach = 0 if along.category else _FURTHEST * (whole.right - whole.left)
    first, last = min(whole.left - reach, shown.left), max(whole.right + reach, shown.right)
    span = min(max(right - left, 1.0 if along.category else 0.0), last - first)
    if along.from_zero and not along.log:
        first = max(first, float(whole.placed(np.zeros(1))[0]) - SLIVER * span)
    left = max(min((left + right - span) / 2, last - span), first)
    return left, left + span
