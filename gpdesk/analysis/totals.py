"""Totals of new measurements over runs of places, each with an interval.

Errors at neighbouring places go together, so a total's interval comes from joint sample curves,
with noise added. The curves supply only that dependence: at each place they are moved and scaled
to the prediction's own mean and spread, which also removes most of their sampling error. With
subjects, all the measurements are of one new subject.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from gpdesk.analysis.curves import BulkPaths, departures
from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.gp.arguments import as_inputs
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction, central_quantiles
from gpdesk.gp.sampling import subsample

MAX_PERIODS = 2000
_CURVES = 1000  # With their mirror images, a 95% interval's ends are good to about 3%.
# Curves of one seed share a few hundred waves, too few for the slow part of a rough kernel.
_SEEDS = 5
_PLACES = 2000  # With more places, curves are drawn at a sample of them.
_ROWS = 500  # On more rows than twice this, curves follow this many late rows and as many others.
_MOST_EVENTS = 1e15  # NumPy draws no Poisson counts far beyond this.


@dataclass(frozen=True, eq=False)
class Totals:
    """One number for each period, and a last one for all the places together."""

    value: Array  # the expected total
    low: Array
    high: Array


def totals(fit: Fit, x: ArrayLike, periods: ArrayLike | None = None, level: float = 0.95) -> Totals:
    """The totals of one new measurement at each x. Neighbours with equal `periods` are summed."""
    tails = central_quantiles(level)
    places = as_inputs(x, fit.data.dimensions)
    labels = np.zeros(len(places)) if periods is None else np.asarray(periods)
    if not len(places) or labels.shape != (len(places),):
        raise InputError("A total needs at least one place, and one period for each place.")
    starts = starts_of(labels)
    if len(starts) > MAX_PERIODS:
        raise InputError(f"That is more than {MAX_PERIODS:,} periods. Take longer ones.")
    whole = prediction = fit.predict(places)
    if outcome := whole.outcome:  # The extra scatter of a count leaves its mean as it is.
        prediction = replace(whole, means=whole.means + np.c_[list(whole.offsets)], offsets=())
    # The places are cut into runs that lie within one period, and one place stands for each run.
    runs = np.union1d(starts, np.linspace(0, len(places), _PLACES, endpoint=False).astype(np.intp))
    sizes = np.diff(runs, append=len(places))
    chosen = runs + np.random.default_rng(0).integers(sizes)
    scatter = _scatter(fit, places[chosen], prediction.part(chosen), sizes)
    draws = scatter * sizes + np.add.reduceat(_expected(prediction), runs)
    if (scale := fit.transform).closed:
        draws = draws.clip(scale.low * sizes, scale.high * sizes)
    if outcome:
        draws = _counted(fit, draws, sizes)
    draws = np.add.reduceat(draws, runs.searchsorted(starts), axis=1)
    draws = np.column_stack([draws, draws.sum(axis=1)])
    low, high = np.quantile(draws, tails, axis=0, method="nearest" if outcome else "linear")
    value = np.add.reduceat(whole.mean, starts)
    value = np.append(value, value.sum())
    # A rare event's expected count rightly lies above an interval of 0 to 0.
    return Totals(value if outcome else value.clip(low, high), low, high)


def _counted(fit: Fit, expected: Array, sizes: Indices) -> Array:
    """What is counted in runs of `sizes` measurements, given their expected totals."""
    random, trials = np.random.default_rng(2), int(fit.data.typical_trials)
    if fit.model.likelihood.outcome == "counts":
        return np.asarray(random.poisson(np.minimum(expected, _MOST_EVENTS)), float)
    return np.asarray(random.binomial(trials * sizes, expected / sizes) / trials)


def starts_of(labels: np.ndarray) -> Indices:
    """Where each run of equal labels begins."""
    return np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))


def _scatter(fit: Fit, x: Array, at: Prediction, sizes: Indices) -> Array:
    """Draws (curves, m) of the average of `sizes` measurements at each x, less its mean."""
    if (rows := len(fit.data)) > 2 * _ROWS:
        order = fit.data.x[:, (fit.data.dates or (0,))[0]].argsort(kind="stable")
        fit = fit.restricted(np.union1d(order[subsample(rows, _ROWS)], order[-_ROWS:]))
    if fit.size >= _SEEDS:  # Each member then has a seed of its own.
        curves = fit.independent_curves(fit.model.placed(x), _CURVES).T
    else:
        each = (BulkPaths(range(_CURVES // _SEEDS), seed) for seed in range(_SEEDS))
        curves = np.vstack([fit.draw(x, paths, at.transform) for paths in each])
    curves = departures(curves, at)
    curves -= curves.mean(axis=0)
    curves *= at.spread / np.maximum(curves.std(axis=0), 1e-300)
    noise = np.random.default_rng(1).standard_normal(curves.shape)
    own = _of_subject(fit, x, at.noise_variance)
    rest = np.maximum(at.noise_variance - own.var(axis=0), 0)
    curves += own + noise * np.sqrt(rest / sizes)
    expected = at.transform.mean(at.centre, at.spread**2 + own.var(axis=0) + rest / sizes)
    return at.transform.inverse(at.centre + np.vstack([curves, -curves])) - expected


def _of_subject(fit: Fit, x: Array, most: Array) -> Array:
    """Draws (curves, m) of how one new subject departs from the curve, up to `most` variance."""
    own = fit.model.kernel.of_subjects
    draws = BulkPaths(range(_CURVES), _SEEDS).prior(own, fit.model.placed(x), np.zeros(len(x))).T
    draws *= np.sqrt(np.minimum(most / np.maximum(draws.var(axis=0), 1e-100), 1))
    return draws


def _expected(at: Prediction) -> Array:
    return at.transform.mean(at.centre, at.spread**2 + at.noise_variance)
