"""Sample curves for intervals, which are drawn by the thousand and never shown one by one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.kernel import Factor
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.likelihoods.transforms import IDENTITY
from gpdesk.gp.model import Model
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.timeline import Timeline

_CURVES = 1000  # the ends of a 95% interval are then good to a tenth of a standard deviation
_STEPS_PER_LENGTH = 20
_STEPS = 400, 4000
_PER_ROW = 2  # grid steps for each step of a series
_LONG, _FEWER_CURVES = 1000, 200  # A series' model is slow to draw from on a longer grid.
_SHARP_STEPS = 200  # grid steps across each warp (sharp place)
_POOLED_FROM = 5000  # With more rows than this, the sites are pooled before curves are drawn.
_OUTER_BINS = 150
_GROUP_PLACES = 800  # Groups thin their grid until they have about so many places in all.
_SEEDS = 4  # The curves of one seed share their waves, which are too few for several groups.
_FAR = 8  # standard deviations


class BulkPaths(Paths):
    """The curves share one random stream, since starting one for each takes most of the time."""

    def normal(self, purpose: str, size: int) -> Array:
        if self.take is None or not len(self.curves):
            return super().normal(purpose, size)
        stream = self._stream(purpose, self.curves[0], self.take)
        return stream.standard_normal((size, len(self.curves)))


@dataclass(frozen=True, eq=False)
class Draws:
    """Joint sample curves of some groups. A fit without groups counts as one."""

    x: Array  # (m,)
    median: Array  # (groups, m)
    mean: Array | None  # (groups, m), if no model has a transform
    curves: Array  # (groups, count, m)


# The last draws from each fit with groups, which serve its features and all its differences.
_DRAWN: WeakKeyDictionary[Fit, tuple[tuple[float, ...], Draws]] = WeakKeyDictionary()


def places(data: Data, x: Array, group: int | Array = 0) -> Array:
    """The inputs (m, d) at each x, with the category held at `group` if there is one."""
    return np.where(data.categorical, np.reshape(group, (-1, 1)), x[:, None])


def draws(fit: Fit, groups: Sequence[int], low: float, high: float) -> Draws:
    if (last := _DRAWN.get(fit)) and last[0] == (low, high, *groups):
        return last[1]
    found = draws_on(fit, groups, _grid(fit, len(groups), low, high))
    if fit.data.levels:
        _DRAWN[fit] = (low, high, *groups), found
    return found


def draws_on(fit: Fit, groups: Sequence[int], x: Array) -> Draws:
    count = len(groups)
    at = np.vstack([places(fit.data, x, group) for group in groups])
    prediction = fit.predict(at)
    plain = all(each is IDENTITY for each in prediction.transforms)
    mean = prediction.mean.reshape(count, -1) if plain else None
    curves = sample_curves(fit, at).reshape(-1, count, len(x)).swapaxes(0, 1)
    return Draws(x, prediction.estimate.reshape(count, -1), mean, curves)


def _grid(fit: Fit, groups: int, low: float, high: float) -> Array:
    """Steps that resolve every model's curve between two x, and vary in size only gradually."""
    models = [component.model for component in fit.model.components]
    time = Timeline.of(fit.data) if fit.model.training == "series" else None
    grids = [grid for model in models for grid in _grids(model, fit.data, low, high, time)]
    # Each grid is a density of points. The result follows the highest of them at every x.
    x = np.unique(np.concatenate([[low, high], *grids]).clip(low, high))
    rises = [np.diff(np.interp(x, grid, np.arange(len(grid)))) for grid in grids]
    counts = np.append(0, np.max(rises, axis=0).cumsum())
    steps = round(counts[-1])
    if any(fit.data.levels):  # A third keeps six steps to a length.
        steps = min(steps, max(steps // 3, _GROUP_PLACES // groups))
    return np.asarray(np.interp(np.linspace(0, counts[-1], steps + 1), counts, x))


def _grids(
    model: Model, data: Data, low: float, high: float, time: Timeline | None
) -> Iterator[Array]:
    """Even steps as x is modelled, and further ones across each sharp place."""
    if low < 0 and model.log_inputs:  # The model is level below 0, where it has no scale.
        yield np.linspace(low, high, _STEPS[0] + 1)
    j, kernel = data.along, model.kernel.of_function
    first, last = model.placed(places(data, np.array([low, high])))[:, j]
    factors = [factor for factor in kernel.factors if factor.family.kind != "warp"]

    def finest_detail(*factors: Factor) -> float:
        return min((d for factor in factors for i, d in factor.details if i == j), default=np.inf)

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
    yield from (model.unplaced(places(data, each))[:, j] for each in placed)


def sample_curves(fit: Fit, x: Array) -> Array:
    """Draws at the inputs `x` (m, d), of which each model of the mixture has its share."""
    if fit.data.levels or fit.data.subjects is not None:  # Their sites cannot be pooled.
        many = len(fit.data) + len(x) > _POOLED_FROM
        seeds, count = (1, _FEWER_CURVES) if many else (_SEEDS, _CURVES // _SEEDS)
        return np.vstack([fit.draw(x, BulkPaths(range(count), seed)) for seed in range(seeds)])
    count = _FEWER_CURVES if fit.model.training == "series" and len(x) > _LONG else _CURVES
    if len(fit.data) <= _POOLED_FROM:
        return fit.draw(x, BulkPaths(range(count)))
    shares = np.cumsum([0, *(component.weight for component in fit.model.components)])
    paths = (BulkPaths(range(*ends)) for ends in pairwise(round(count * s) for s in shares))
    return np.vstack([_pooled(one, x, own) for one, own in zip(fit.singles, paths, strict=True)])


def _pooled(fit: Fit, grid: Array, paths: Paths) -> Array:
    """One model's draws on long data: the full fit's mean, plus scatter from pooled sites.

    That scatter depends only on where the sites lie and on their variances, and hardly changes
    when the sites in each step of the grid, or in wider bins beyond it, are pooled.
    """
    data, kernel = fit.modelled, fit.model.kernel
    x, sites = fit.model.placed(grid)[:, 0], data.sites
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


def departures(curves: Array, at: Prediction) -> Array:
    """Curves on the modelled scale, less the centre of the prediction at their places.

    They are clipped, since a curve that leaves the range of a transform lies infinitely far away.
    """
    return np.asarray((curves - at.centre).clip(-_FAR * at.spread, _FAR * at.spread))
