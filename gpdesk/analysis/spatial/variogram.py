"""The empirical variogram (Matheron's estimator), beside what the model expects of the same pairs.

Taking the model's value pair by pair suits any kernel, and any pattern of sites.
"""

from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError
from gpdesk.gp.coordinates import Coordinates
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.sampling import subsample

_ALL_PAIRS = 1200  # rows, each of which is paired with every other
_ANCHORS, _NEAREST, _THINNING = 4000, 12, 8  # for the short lags of more rows than that
_CUTOFF = 0.4  # of the survey's diagonal; longer lags join only its edges
_BINS, _LEAST_PAIRS = 16, 15
_SECTOR = np.radians(30)  # either side of a direction
_ANISOTROPY = 0.15  # Directions are shown apart if they move the semivariance by this share.


@dataclass(frozen=True, eq=False)
class Bins:
    lags: Array  # the average distance of each bin's pairs
    pairs: Indices
    empirical: Array
    model: Array


@dataclass(frozen=True, eq=False)
class Variogram:
    each: tuple[Bins, ...]  # for all directions, or along `bearing` and then across it
    bearing: float | None  # of the slowest change, in degrees east of north
    nugget: float
    detrended: list[int]  # the inputs whose linear trend was taken out
    subsampled: bool


def variogram(fit: Fit, coordinates: Coordinates) -> Variogram:
    """The variogram for the leading model, on its scale of y, and without outliers."""
    if fit.model.likelihood.counted:
        raise InputError(
            "Counts, and yes or no, have no variogram: the model is of a rate or a chance, which "
            "is never measured itself."
        )
    rows = fit.inlier_rows()
    if len(rows) < _LEAST_PAIRS:
        raise InputError(f"A variogram needs at least {_LEAST_PAIRS} points.")
    data, places = fit.modelled.take(rows), coordinates.places(fit.data.x[rows])
    points, inputs = coordinates.points(places), range(data.dimensions)
    a, b = _pairs(points)
    lags = np.linalg.norm(points[a] - points[b], axis=1)
    cutoff = _CUTOFF * np.linalg.norm(np.ptp(points, axis=0))
    a, b, lags = (own[lags < cutoff] for own in (a, b, lags))
    if len(lags) < _LEAST_PAIRS:
        raise InputError("Too few of the points lie near each other for a variogram.")
    detrended = [j for j in inputs if fit.model.mean == "linear" or j not in coordinates.pair]
    residuals = _about_trend(data.y, data.x[:, detrended], data.categorical[detrended])
    kernel = fit.model.kernel
    spatial = (t for t in kernel.terms if t.inputs(data.dimensions) & {*coordinates.pair})
    kernel = kernel.with_terms(spatial)
    noise = fit.at_best.left_out().noises[0, rows]
    expected = (noise[a] + noise[b]) / 2
    if kernel.terms:
        own = kernel.variance(data.x)
        expected += (own[a] + own[b]) / 2 - kernel.covariance(Pairs(data.x[a], data.x[b]))
    halves = (residuals[a] - residuals[b]) ** 2 / 2
    # The bins are narrower at short lags, which decide the map.
    edges = cutoff * np.linspace(0, 1, _BINS + 1)[1:-1] ** 1.7
    bins = edges[edges > np.sort(lags)[_LEAST_PAIRS - 1]].searchsorted(lags)
    angles = _bearings(places[a], places[b], coordinates)
    bearing, each = _slowest(angles, expected, bins), []
    for direction in [None] if bearing is None else [bearing, bearing + np.pi / 2]:
        kept = np.abs(np.cos(angles - (direction or 0))) >= np.cos(_SECTOR)
        kept |= direction is None
        counts = np.bincount(bins[kept])
        full = counts >= _LEAST_PAIRS / 3
        sums = (np.bincount(bins[kept], own[kept])[full] for own in (lags, halves, expected))
        lag, empirical, model = (own / counts[full] for own in sums)
        each.append(Bins(lag, counts[full], empirical, model))
    degrees = None if bearing is None else float(np.degrees(bearing) % 180)
    return Variogram(tuple(each), degrees, float(noise.mean()), detrended, len(rows) > _ALL_PAIRS)


def _pairs(points: Array) -> tuple[Indices, Indices]:
    """All pairs of some rows. If those are not all, also neighbours in ever thinner samples."""
    from scipy.spatial import KDTree

    n, some = len(points), subsample(len(points), _ALL_PAIRS)
    a, b = some[np.array(np.triu_indices(len(some), 1))]
    keys, size = [a * n + b], n
    while size > _ALL_PAIRS:
        checkpoint()
        rows = subsample(n, size)
        anchors = rows[subsample(size, _ANCHORS)]
        near = rows[KDTree(points[rows]).query(points[anchors], _NEAREST + 1)[1]].T
        keys.append((np.minimum(anchors, near) * n + np.maximum(anchors, near))[anchors != near])
        size //= _THINNING
    return np.divmod(np.unique(np.concatenate(keys)), n)


def _about_trend(y: Array, x: Array, categorical: Mask) -> Array:
    """The residuals of least squares. Each category's averages are taken out first."""
    columns = np.column_stack([y, x[:, ~categorical]])
    for codes in (np.zeros(len(y), np.intp), *x[:, categorical].T.astype(np.intp)):
        sizes = np.maximum(np.bincount(codes), 1)
        columns -= np.array([np.bincount(codes, own) / sizes for own in columns.T]).T[codes]
    y, x = columns[:, 0], columns[:, 1:] / (columns[:, 1:].std(axis=0) + 1e-300)
    return np.asarray(y - x @ np.linalg.lstsq(x, y)[0])


def _bearings(a: Array, b: Array, coordinates: Coordinates) -> Array:
    east, north = (b - a).T
    if coordinates.lonlat:
        east = ((east + 180) % 360 - 180) * np.cos(np.radians(a[:, 1] + north / 2))
    return np.asarray(np.arctan2(east, north))


def _slowest(angles: Array, expected: Array, bins: Indices) -> float | None:
    """The direction in which the model's semivariance is least, if it matters at the short lags.

    That is from a regression on the doubled angle, in which each of those bins counts alike.
    """
    counts = np.maximum(np.bincount(bins), 1)
    excess = expected / (np.bincount(bins, expected) / counts + 1e-300)[bins] - 1
    weights = (bins <= bins.max() / 2) / np.sqrt(counts[bins])
    design = np.column_stack([np.cos(2 * angles), np.sin(2 * angles), np.ones(len(angles))])
    cosine, sine, _ = np.linalg.lstsq(design * weights[:, None], excess * weights)[0]
    return float(np.arctan2(-sine, -cosine) / 2) if np.hypot(cosine, sine) > _ANISOTROPY else None
