"""The profiler: for each input, a slice through the fit with the others held at the setting."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from gpdesk.analysis.blends import balanced
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import GOLDEN, thinned
from gpdesk.scene.axes import within_limits
from gpdesk.scene.figure_style import style_of
from gpdesk.scene.frames.cloud import Markers, sides_of
from gpdesk.scene.frames.curve import Curve, Role, sliced
from gpdesk.scene.frames.envelope import SMOOTH, Grid, details_per_step
from gpdesk.scene.inputs import Input, inputs_of, reachable, setting_of
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View, padded, styled
from gpdesk.table.table import Column

# The slices share _SHARED_STEPS points, since each is narrower when there are more. Each gets at
# least _STEPS, unless the total would then pass _AFFORDABLE_STEPS.
_SHARED_STEPS, _STEPS, _AFFORDABLE_STEPS = 256, 32, 1200
_COLUMNS = 300  # points along a slice with fine detail
_MAX_POINTS = 300  # the most data points in a slice, where they are only a faint guide
_TRIAL_STEPS = 32  # the steps over which a fit's detail is measured
_JITTER = 0.3  # how far a category's points spread to either side, as a share of its width


@dataclass(frozen=True, eq=False)
class Slice:
    """One panel: the curves along one input."""

    input: Input
    setting: float | None
    view: View
    curves: tuple[Curve, ...]  # the main one comes last
    points: Markers | None  # rows are marked even if their other inputs are far from the setting
    title: str = ""  # set if the slice has a y axis of its own
    limits: tuple[float, ...] = ()  # that y is to keep within


def slices(scene: Scene, fits: list[tuple[str, Role, Fit]], shown: Scene) -> tuple[Slice, ...]:
    """All slices are predicted in one call. They share a y axis, which a drag does not move.

    The x axes and the setting are those of the `shown` response, so that all rows line up.
    Along a component of a mixture, the others make up the total.
    """
    inputs, setting = inputs_of(shown), setting_of(shown)
    steps = max(_SHARED_STEPS // len(inputs), min(_STEPS, _AFFORDABLE_STEPS // len(inputs)))
    sizes, models = range(steps, _COLUMNS), [fit for _, _, fit in fits]
    planes = [_framed(scene, each.view, each.column) for each in inputs]
    totals = {j: blend.total for blend in shown.blends for j in blend.inputs}
    planes = [_up_to(plane, totals.get(j)) for j, plane in enumerate(planes)]
    grids = [grid_along(j, each, planes[j], models, sizes) for j, each in enumerate(inputs)]
    x, parts = crossing(setting, inputs, grids)
    for j in totals:
        own = parts[j][1]
        x[own] = reachable(inputs, balanced(shown.blends, x[own], [j]))
    curves = [sliced(*each, scene.display, x, parts) for each in fits]
    measurements = scene.measurements
    rows = np.flatnonzero(measurements.complete)
    ys = measurements.y.values[rows]
    if (scene.mode == "prior" or len(rows) < 2) and fits:
        ys = np.append(ys, fits[-1][2].predict(x).interval(0.99))
    limits = scene.response.ends
    if len(ys):  # A limit that is far from every run would flatten the curves.
        ys = np.append(ys, [y for y in limits if np.abs(ys - y).min() <= 2 * np.ptp(ys)])
    leader = models[-1].model if models else scene.model
    log_y = bool(scene.display.log_y) and leader.likelihood.outcome != "binary"
    ys = np.log10(ys[ys > 0]) if log_y else ys
    bottom, top = padded(ys if len(ys) else np.zeros(1), 0.2, stop_at_zero=not log_y)
    rows = thinned(rows, _MAX_POINTS)
    y, uses = measurements.y.values[rows], measurements.table.uses.array[rows]
    found, sides = [], sides_of(measurements, rows)
    for j, each in enumerate(inputs):
        view = replace(each.view, bottom=bottom, top=top, log_y=log_y)
        view = _framed(scene, within_limits(view, scene, leader), each.column)
        x = jittered(each, each.column.coordinates[rows])
        points = Markers(rows, x, y, None, uses, sides=sides)
        along = tuple(own[j] for own in curves)
        found.append(Slice(each, float(setting[j]), view, along, points, limits=limits))
    return tuple(found)


def _framed(scene: Scene, view: View, across: Column) -> View:
    """The view with the figure's typed ends and directions, and then with any zoom."""
    names = across.name, scene.measurements.y.name
    typed = styled(view, *map(scene.figure.axis, names))
    return styled(typed, *(style_of(scene.display.zooms, name) for name in names)).on(typed)


def _up_to(view: View, total: float | None) -> View:
    """A component's curve ends where it is the whole of its mixture."""
    if total is None or not view.ends[0] < total < view.ends[1]:
        return view
    return replace(view, right=float(view.placed(np.array(total))))


def jittered(each: Input, x: Array) -> Array:
    """Spreads the points of a category sideways, the same way each time, so that all are seen."""
    if not each.category:
        return x
    order, ranks = np.argsort(x, kind="stable"), np.empty(len(x))
    ranks[order] = np.arange(len(x)) - x[order].searchsorted(x[order])
    return np.asarray(x + _JITTER * (2 * (ranks * GOLDEN + 0.2) % 2 - 1))


def grid_along(j: int, each: Input, view: View, fits: list[Fit], sizes: range) -> Grid:
    """Every level of a category, or else enough x to resolve the fits across the view."""
    if each.category:
        return Grid(np.arange(each.high + 1.0))
    left, right = view.left, view.right
    if each.from_zero and view.ends[0] < 0 < view.ends[1]:
        left = float(view.placed(np.zeros(1))[0])
    trial = view.unplaced(np.linspace(left, right, _TRIAL_STEPS + 1))
    details = _TRIAL_STEPS * max((details_per_step(fit, trial, j) for fit in fits), default=0.0)
    size = int(np.clip(details / SMOOTH, sizes.start, sizes.stop))
    x = view.unplaced(np.linspace(left, right, size))
    if left != view.left:
        x[0] = 0.0  # It may have been rounded to just below.
    return Grid.of(x, details / size)


def crossing(
    setting: Array, inputs: tuple[Input, ...], grids: list[Grid]
) -> tuple[Array, list[tuple[Grid, slice]]]:
    """Points (m, d) that vary one input at a time from the setting, and the rows of each grid."""
    places = [each.nearest(grid.places) for each, grid in zip(inputs, grids, strict=True)]
    edges = np.cumsum([0, *map(len, places)])
    x, parts = np.tile(setting, (edges[-1], 1)), [slice(*pair) for pair in pairwise(edges)]
    for j, part in enumerate(parts):
        x[part, j] = places[j]
    return x, list(zip(grids, parts, strict=True))
