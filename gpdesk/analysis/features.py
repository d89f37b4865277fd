"""The area under the curve and its peak, each with an interval.

The intervals come from sample curves, so they hold under transforms and averaging alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gpdesk.analysis.bulk_paths import BulkPaths
from gpdesk.analysis.planning.region import reaches
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.kernel import finest_detail
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.likelihoods.transforms import IDENTITY
from gpdesk.gp.model import Model
from gpdesk.gp.prediction import deviations
from gpdesk.gp.timeline import Timeline

_CURVES = 1000  # the ends of a 95% interval are then good to a tenth of a standard deviation
_STEPS_PER_LENGTH = 20
_STEPS = 400, 4000
_PER_ROW = 2  # grid steps for each step of a series
_LONG, _FEWER_CURVES = 1000, 200  # A series' model is slow to draw from on a longer grid.
_SHARP_STEPS = 200  # grid steps across each warp (sharp place)
_POOLED_FROM = 5000  # With more rows than this, the sites are pooled before curves are drawn.
_OUTER_BINS = 150


@dataclass(frozen=True)
class Estimate:
    """A number with its interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Features:
    """The area under a curve, and its peak or dip."""

    area: Estimate
    position: Estimate  # of the peak
    height: Estimate
    at_edge: bool  # whether the curve is most extreme at an end of the range


def features(
    fit: Fit,
    low: float | None = None,
    high: float | None = None,
    level: float = 0.95,
    *,
    dip: bool = False,
) -> Features:
    """The features between two x, or over all the data. With `dip`, the peak is the minimum."""
    deviations(level)
    x = _grid(fit, *span(fit, low, high))
    prediction = fit.predict(x)
    mean = prediction.median
    curves = _curves(fit, x)
    areas = np.asarray(np.trapezoid(curves, x))
    area = float(np.median(areas))
    if all(each is IDENTITY for each in prediction.transforms):  # The mean area is then exact.
        area = float(np.trapezoid(prediction.mean, x))
        areas += area - areas.mean()
    sign = -1 if dip else 1
    positions, peaks = _peaks(x, sign * np.vstack([mean, curves]))

    def estimate(value: float, draws: Array) -> Estimate:
        """The interval is widened to hold the estimate, as most samples peak above the median."""
        below, above = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2]).tolist()
        return Estimate(float(value), min(below, value), max(above, value))

    position = estimate(float(positions[0]), positions[1:])
    height = estimate(float(sign * peaks[0]), sign * peaks[1:])
    at_edge = int((sign * mean).argmax()) in (0, len(x) - 1)
    return Features(estimate(area, areas), position, height, at_edge)


def span(fit: Fit, low: float | None, high: float | None) -> tuple[float, float]:
    """Validate a range of x for a fit with one input. It defaults to the ends of the data."""
    data = fit.data
    if not data.is_series:
        raise InputError("This needs a fit with one input, of numbers or dates.")
    if not len(data) and None in (low, high):
        raise InputError("With no points, give both ends of the range.")
    low = float(data.x.min()) if low is None else low
    high = float(data.x.max()) if high is None else high
    if not low < high:
        raise InputError("The range must run from a lower x to a higher one.")
    if not reaches(fit.model, 0, low):
        raise InputError("On a log scale, the range must lie above 0.")
    return low, high


def _grid(fit: Fit, low: float, high: float) -> Array:
    """Steps that resolve every model's curve between two x, and vary in size only gradually."""
    models = [component.model for component in fit.model.components]
    time = Timeline.of(fit.data) if fit.model.training == "series" else None
    grids = [grid for model in models for grid in _grids(model, low, high, time)]
    # Each grid is a density of points. The result follows the highest of them at every x.
    x = np.unique(np.concatenate([[low, high], *grids]).clip(low, high))
    rises = [np.diff(np.interp(x, grid, np.arange(len(grid)))) for grid in grids]
    counts = np.append(0, np.max(rises, axis=0).cumsum())
    return np.asarray(np.interp(np.linspace(0, counts[-1], round(counts[-1]) + 1), counts, x))


def _grids(model: Model, low: float, high: float, time: Timeline | None) -> Iterator[Array]:
    """Even steps as x is modelled, and further ones across each sharp place."""
    if low < 0 and model.log_inputs:  # The model is level below 0, where it has no scale.
        yield np.linspace(low, high, _STEPS[0] + 1)
    first, last = model.placed(np.array([[low], [high]]))[:, 0]
    factors = [factor for factor in model.kernel.factors if factor.family.kind != "warp"]
    held = [f for term in model.kernel.terms if term.is_step for f in term.factors]
    # A sudden change point affects only one step of the grid, so it does not count as detail.
    detail = finest_detail(*(f for f in factors if f.family.kind != "gate"))
    # A series shows no detail finer than its own step.
    resolved = time and (high - low) / time.step <= _STEPS[1]
    if (last - first) / detail > _STEPS[1] / 4 and not resolved:
        raise InputError("The curve has too much detail over this range. Choose a shorter one.")
    # Nor does a series' held step call for a finer grid.
    detail = finest_detail(*(f for f in factors if f not in held))
    steps = np.clip(_STEPS_PER_LENGTH * (last - first) / detail, *_STEPS)
    if time:
        steps = min(steps, max(_STEPS[0], _PER_ROW * (high - low) / time.step))
    placed = [np.linspace(first, last, int(steps) + 1)]
    for warp in (factor for factor in model.kernel.factors if factor.family.kind == "warp"):
        across = np.tan(np.linspace(-np.pi / 2, np.pi / 2, _SHARP_STEPS)[1:-1])
        placed.append(warp.number("position") + warp.number("length") * across)
    yield from (model.unplaced(each[:, None])[:, 0] for each in placed)


def _curves(fit: Fit, x: Array) -> Array:
    """Draws on the grid `x`, of which each model of the mixture has its share."""
    count = _FEWER_CURVES if fit.model.training == "series" and len(x) > _LONG else _CURVES
    if len(fit.data) <= _POOLED_FROM:
        return fit.draw(x[:, None], BulkPaths(range(count)))
    shares = np.cumsum([0, *(component.weight for component in fit.model.components)])
    paths = (BulkPaths(range(*ends)) for ends in pairwise(round(count * s) for s in shares))
    return np.vstack([_pooled(one, x, own) for one, own in zip(fit.singles, paths, strict=True)])


def _pooled(fit: Fit, x: Array, paths: Paths) -> Array:
    """One model's draws on long data: the full fit's mean, plus scatter from pooled sites.

    That scatter depends only on where the sites lie and on their variances, and hardly changes
    when the sites in each step of the grid, or in wider bins beyond it, are pooled.
    """
    data, kernel = fit.modelled, fit.model.kernel
    grid, x, sites = x[:, None], fit.model.placed(x[:, None])[:, 0], data.sites
    step = np.ptp(x) / len(x) or data.span[0]
    beyond = np.geomspace(1, 1 + max(data.span[0], np.ptp(x)) / step, _OUTER_BINS)
    edges = np.concatenate([x[0] - step * beyond[::-1], x, x[-1] + step * beyond])
    bins = np.unique(edges.searchsorted(sites.x[:, 0]), return_inverse=True)[1]
    variances = 1 / sites.total(1 / fit.row_variances)
    if kernel.batch_inputs:
        variances += kernel.variance(sites.x) - kernel.of_function.variance(sites.x)
    total = np.bincount(bins, 1 / variances)
    places = np.bincount(bins, sites.x[:, 0] / variances) / total
    summary = fit.summarised(places[:, None], 1 / total)
    scatter = summary.draw(grid, paths, fit.transform) - summary.predict(grid).centre
    return fit.transform.inverse(fit.predict(grid).centre + scatter)


def _peaks(x: Array, curves: Array) -> tuple[Array, Array]:
    """Each curve's highest point, refined by a parabola through its neighbours."""
    rows, top = np.arange(len(curves)), curves.argmax(axis=1)
    before, at, after = (curves[rows, np.clip(top + i, 0, len(x) - 1)] for i in (-1, 0, 1))
    inner = (top > 0) & (top < len(x) - 1)
    shift = np.where(inner, (after - before) / np.maximum(2 * (2 * at - before - after), 1e-300), 0)
    return x[top] + shift * np.gradient(x)[top], at + shift * (after - before) / 4
