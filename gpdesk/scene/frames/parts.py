"""The leading model's parts and its residuals, as slices to draw, with a sentence for each."""

from dataclasses import dataclass, replace

import numpy as np

from gpdesk.analysis.description import Quantity
from gpdesk.analysis.parts.parts import parts, remarks, residuals
from gpdesk.analysis.parts.structure import on_sample, time_input
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample
from gpdesk.scene.frames.cloud import Markers
from gpdesk.scene.frames.curve import Curve, traced
from gpdesk.scene.frames.envelope import Grid
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.profiler import Slice, crossing, grid_along, jittered
from gpdesk.scene.inputs import Input, inputs_for
from gpdesk.scene.scene import Display
from gpdesk.scene.view import input_across, padded

_COLUMNS = 600  # points along a single input, or along one with fine detail
_STEPS, _AFFORDABLE_STEPS = 60, 1200  # the most points for each of several inputs, and in total
_MAX_POINTS = 1500


@dataclass(frozen=True, eq=False)
class Decomposition:
    frame: Frame  # whose slices are the parts, and then the residuals
    sentences: tuple[str, ...]


def decomposed(frame: Frame, fit: Fit) -> Decomposition:
    """With several inputs, each part is drawn along the input over which it varies most.

    A time series' parts are drawn against time, and its drivers' effect against each driver.
    """
    measurements = frame.recipe.measurements
    inputs = inputs_for(measurements, fit.model.log_inputs, False)
    steps = _COLUMNS if len(inputs) == 1 else min(_STEPS, _AFFORDABLE_STEPS // len(inputs))
    time = time_input(fit.model)
    grids = [
        grid_along(j, each, each.view, [fit], range(_COLUMNS if j == time else steps, _COLUMNS))
        for j, each in enumerate(inputs)
    ]
    if time is not None:  # A series shows no detail finer than its rows, and every probe is slow.
        probes = min(grids[time].probes, max(1, len(fit.data) // (2 * _COLUMNS)))
        grids[time] = replace(grids[time], probes=probes)
    x, stretches = crossing(np.array([each.usual for each in inputs]), inputs, grids)
    names = [each.column.name for each in inputs]
    quantities = [Quantity.of(each.column) for each in inputs]
    # A series' parts take seconds for each member of an average, so its best one stands for all.
    best = fit if time is None or fit.size == 1 else on_sample(fit, time, len(fit.data))
    found, slices = parts(best, x, names, quantities), []

    def drawn(j: int, title: str, grid: Grid, own: Prediction) -> Slice:
        curve = replace(traced(grid, own, Display(frame.level)), label="Part")
        return _slice(inputs[j], title, np.array(own.interval(frame.level)), (curve,), None)

    for part in found:
        for j, effect in part.effects.items():
            slices.append(drawn(j, f"effect of {names[j]}", Grid(effect.x), effect.prediction))
        if part.along is not None:
            j = part.along
            (grid, stretch), other = stretches[j], inputs[1 - j]
            title = f"{part.title} at {other.column.name} {other.text(other.usual)}"
            slices.append(drawn(j, title, grid, part.prediction.part(stretch)))
        elif not part.effects:
            ranges = [np.ptp(part.prediction.centre[stretch]) for _, stretch in stretches]
            j = int(np.argmax(ranges))
            if time is not None and ranges[time] > 1e-9 * ranges[j]:
                j = time
            grid, stretch = stretches[j]
            slices.append(drawn(j, part.title, grid, part.prediction.part(stretch)))
    j = input_across(measurements) if time is None else time
    along = inputs[j]
    if len(fit.data):
        rows = subsample(len(fit.data), _MAX_POINTS)
        left = residuals(fit)[rows]
        across = jittered(along, fit.data.x[rows, j])
        points = Markers(rows, across, left, None, np.zeros(len(rows), np.int8))
        slices.append(_slice(along, "what is left over", left, (), points))
    lengths = quantities[j].distance
    sentences = (p.sentence(lengths, along.text, measurements.y.unit, names) for p in found)
    frame = replace(frame, curves=(), maps=None, grouping=None, others=(), slices=tuple(slices))
    return Decomposition(frame, (*sentences, *remarks(fit, measurements.y.unit)))


def _slice(
    along: Input, title: str, ys: np.ndarray, curves: tuple[Curve, ...], points: Markers | None
) -> Slice:
    bottom, top = padded(ys, 0.08)
    view = replace(along.view, bottom=bottom, top=top)
    return Slice(along, None, view, curves, points, title)
