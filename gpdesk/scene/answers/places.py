"""Places to predict at: a grid, or the rows of another file."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from gpdesk.analysis.blends import Blend
from gpdesk.analysis.spatial.ground import Ground, on_earth
from gpdesk.arrays import Array, Mask
from gpdesk.errors import InputError
from gpdesk.scene.view import View
from gpdesk.table import wording
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import DAY, Column, Scaling, Table

MAX_POINTS = 10_000_000


def grid(
    measurements: Measurements,
    count: int,
    view: View | None = None,
    logs: tuple[int, ...] = (),
    snap: Callable[[Array, Column], Array] = lambda x, _: x,
    blends: Sequence[Blend] = (),
) -> Array:
    """A grid of `count` even values over each input's range, or over the view if there is no data.

    A category takes each of its levels, and the inputs in `logs` are spaced geometrically.
    `snap` may move or drop the values along an input. In a blend, the component with the widest
    range makes up the total, and the points at which it would leave its range are dropped.
    """
    data, view = measurements.data(), view or View()
    sizes = [levels or count for levels in data.levels or [0] * data.dimensions]
    fillers = {b: max(b.inputs, key=lambda j: np.ptp(data.x[:, j])) for b in blends if len(data)}
    sizes = [1 if j in fillers.values() else size for j, size in enumerate(sizes)]
    if count < 1 or math.prod(sizes) > MAX_POINTS:
        raise InputError(f"A grid may have from 1 to {MAX_POINTS:,} points in all.")
    axes, columns, ground = [], list(data.x.T), None
    if data.coordinates and len(data):  # A survey may lie across the date line.
        ground = Ground.of(data.x, data.coordinates, data.x[0])
        columns[data.coordinates.east] = ground.sites[:, 0]
    for j, (x, size) in enumerate(zip(columns, sizes, strict=True)):
        column = measurements.inputs[j]
        category = column.kind == "category"
        low, high = (0, size - 1) if category else (x.min(), x.max()) if len(x) else view.ends
        axes.append(snap(spaced(low, high, size, column, log=j in logs), column))
    if ground:
        east = ground.coordinates.east
        axes[east] = axes[east] - 360 * (axes[east] > ground.seam)
    points: Array = np.column_stack([axis.ravel() for axis in np.meshgrid(*axes, indexing="ij")])
    for blend, j in fillers.items():
        points = _made_up(points, blend, j, data.x)
    return points


def _made_up(x: Array, blend: Blend, filler: int, runs: Array) -> Array:
    """The points at which one component can make up the total, within its range in the runs."""
    others, amounts = [j for j in blend.inputs if j != filler], runs[:, filler]
    rest = np.round(blend.total - x[:, others].sum(axis=1), 12 - int(math.log10(blend.total)))
    # The runs' own sums may be rounded, or may differ from a total that was typed.
    slack = np.abs(runs[:, blend.inputs].sum(axis=1) - blend.total).max() + 1e-9 * blend.total
    kept: Mask = (rest >= max(amounts.min() - slack, 0)) & (rest <= amounts.max() + slack)
    if not kept.any():
        raise InputError("No point of so coarse a grid lies on the mixture. Ask for more points.")
    x[:, filler] = rest + 0.0
    return x[kept]


def spaced(low: float, high: float, count: int, column: Column, *, log: bool = False) -> Array:
    """Evenly spaced coordinates. Times that lie minutes apart are given in whole seconds."""
    if log and low == 0 < high and count > 2 and (doses := column.values[column.values > 0]).size:
        return np.append(0, np.geomspace(min(doses.min(), high / 10), high, count - 1))  # a blank
    x = (np.geomspace if log and min(low, high) > 0 else np.linspace)(low, high, count)
    if column.kind == "date" and abs(high - low) * DAY > 60 * count:
        x[1:-1] = np.rint(x[1:-1] * DAY) / DAY
    return x


def places_in(table: Table, measurements: Measurements) -> Array:
    """Read inputs from another table: the columns of the same names, or else all its columns."""
    inputs = measurements.inputs
    found = [namesake(column, table) for column in inputs]
    if set(found) == {None} and len(table.columns) == len(inputs):
        found = list(range(len(inputs)))
    places = []
    for ours, index in zip(inputs, found, strict=True):
        if index is None:
            raise InputError(f"The file of places to predict at has no column “{ours.name}”.")
        theirs = table.columns[index].on_clock_of(ours)
        if ours.kind == "category":
            texts = (wording.cell(value, theirs) for value in theirs.values.tolist())
            places.append(np.array([wording.read_position(text, ours) for text in texts]))
            continue
        if theirs.kind != ours.kind:
            raise InputError(f"“{theirs.name}” must hold {ours.kind}s to stand for “{ours.name}”.")
        places.append(in_units_of(ours, theirs) / ours.scale)
    x = np.column_stack(places)
    if (gaps := ~np.isfinite(x).all(axis=1)).any():
        raise InputError(f"Row {gaps.argmax() + 1} of the places to predict at has no x.")
    return on_earth(x, measurements.coordinates)


def namesake(ours: Column, table: Table) -> int | None:
    """The other table's column with the same name and unit or, failing that, the same name."""
    return next(iter(table.named(ours.label) or table.named(ours.name)), None)


def in_units_of(ours: Column, theirs: Column) -> Array:
    """Another file's cells, which are in the data file's units, scaled as the data were.

    A column that already has the scaled unit, as in an exported table, is not scaled again.
    """
    if ours.unit and theirs.unit not in ("", ours.unit) and ours.scaling == Scaling():
        raise InputError(f"“{theirs.name}” is in {theirs.unit}, but the data are in {ours.unit}.")
    scaled = ours.unit and theirs.label == ours.label
    return theirs.values if scaled else ours.scaling(theirs.values)
