"""The average and the total over an area of a map, and how much of it lies above a limit.

Each value is a sum of predictions over many places. Its interval comes from sample curves at some
of them, since errors at neighbouring places go together.
"""

from dataclasses import astuple, dataclass

import numpy as np

from gpdesk.analysis.curves import departures
from gpdesk.analysis.features import Estimate
from gpdesk.analysis.spatial.ground import Ground
from gpdesk.analysis.spatial.polygon import Polygon
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction, central_quantiles

_DRAWN = 1500  # places at which curves are drawn
_PER_ROW, _MOST_PLACES = 4, 20_000  # The map has more detail the more rows there are.
_CURVES, _FEWEST_CURVES, _WORK = 600, 120, 3_000_000  # The work is curves times rows.
# A batch's curves share a few hundred waves, of which only the longest few move an average.
_PER_BATCH = 60
_PARTS = 8  # of the places, whose sums show the error of summing over so few


@dataclass(frozen=True)
class Area:
    size: float  # in km² on the globe, and otherwise in the square of the coordinates' unit
    average: Estimate  # of many measurements all over the area
    total: Estimate  # the average times the size
    above: Estimate | None  # the size of the part where the true map is above the threshold


def area(
    fit: Fit, ground: Ground, polygon: Polygon, threshold: float | None = None, level: float = 0.95
) -> Area:
    """The sums over the part of the polygon that lies inside the ground's boundary."""
    tails = central_quantiles(level)
    count = np.clip(_PER_ROW * len(fit.data), _DRAWN, _MOST_PLACES)
    places, cell = polygon.places(count, ground.boundary)
    weights, x = ground.coordinates.area_scale(places), ground.settings(places)
    if not fit.model.reaches(x).all():
        raise InputError("An input on a log scale is not above 0 in all of this area.")
    size, whole, scale = float(cell * weights.sum()), fit.predict(x), fit.transform
    at = whole.part(slice(_DRAWN))
    curves = _curves(fit, x[:_DRAWN], at)
    # Under a transform, a curve is the median of the measurements, and their noise adds to it.
    offset = np.asarray(at.offsets) @ at.weights if at.offsets else 0.0
    means = scale.mean(curves + offset, at.noise_variance)
    average = _estimate(whole.mean, means, weights, tails, (scale.low, scale.high))
    above = None
    if threshold is not None:
        passes = (scale.inverse(curves) > threshold).astype(float)
        share = _estimate(whole.chance_above(threshold), passes, weights, tails, (0, 1))
        above = _times(share, size)
    return Area(size, average, _times(average, size), above)


def _curves(fit: Fit, x: Array, at: Prediction) -> Array:
    """Curves (count, m) on the modelled scale. Their mirror images halve the work."""
    count = int(np.clip(_WORK // max(len(fit.data), 1), _FEWEST_CURVES, _CURVES))
    curves = fit.independent_curves(fit.model.placed(x), count, count // _PER_BATCH).T
    curves = departures(curves, at)
    return np.asarray(at.centre + np.vstack([curves, -curves]))


def _estimate(
    expected: Array,
    drawn: Array,
    weights: Array,
    tails: tuple[float, float],
    ends: tuple[float, float],
) -> Estimate:
    """The weighted average of `expected`, with the interval of curves `drawn` at its start."""
    value, first = np.average(expected, weights=weights), weights[: drawn.shape[1]]
    draws = drawn @ first / first.sum() + value - np.average(expected[: len(first)], weights=first)
    if len(expected) > len(first):  # Otherwise the curves have this error in them already.
        parts = np.array_split((expected - value) * weights / weights.mean(), _PARTS)
        error = np.std([part.mean() for part in parts], ddof=1) / _PARTS**0.5
        draws += error * np.random.default_rng(0).standard_normal(len(draws))
    return Estimate.around(value, *np.quantile(draws, tails).clip(*ends))


def _times(estimate: Estimate, factor: float) -> Estimate:
    return Estimate(*(factor * number for number in astuple(estimate)))
