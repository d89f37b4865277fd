"""What each driver of a time series does to the curve: its accumulated local effect.

A driver is moved only a little, and only at rows where it has about that value, so the curve is
never asked about a heat wave on a cool night (Apley & Zhu, arXiv:1612.08468).
"""

from itertools import pairwise

import numpy as np

from gpdesk.analysis.parts.structure import Sweep, on_sample
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import thinned

_EDGES, _MOVES = 11, 160  # the values of a driver, and the rows that are moved between them
_BUDGET, _LEAST_ROWS = 5000, 500  # rows times drivers; a longer series is judged on a sample


def local_effects(fit: Fit, time: int) -> dict[int, Sweep]:
    """For each driver that varies, on the leading model's scale of y. Each averages zero."""
    drivers = [j for j in range(fit.data.dimensions) if j != time]
    if not (drivers and len(fit.data)):
        return {}
    fit = on_sample(fit, time, max(_BUDGET // len(drivers), _LEAST_ROWS))
    return {j: _accumulated(fit, j) for j in drivers if np.ptp(fit.data.x[:, j])}


def _accumulated(fit: Fit, j: int) -> Sweep:
    x, category = fit.data.x, fit.data.categorical[j]
    edges = np.unique(x[:, j])
    if not category and len(edges) > _EDGES:
        low, high = np.quantile(edges, [0.01, 0.99])
        edges = np.linspace(low, high, _EDGES)
    count, blocks = max(_MOVES // (len(edges) - 1), 1), []
    for pair in pairwise(edges):
        distances = np.abs(x[:, j] - np.clip(x[:, j], *pair))
        rows = np.resize(thinned(np.flatnonzero(distances == distances.min()), count), count)
        blocks.append(np.tile(x[rows], (2, 1)))
        blocks[-1][:, j] = np.repeat(pair, count)
    moved = np.vstack(blocks)
    # Each value of the effect is a weighted sum of the curve at the moved rows.
    sums = np.tri(len(edges), len(edges) - 1, -1)
    weights = np.kron(sums - sums.mean(axis=0), np.repeat([-1, 1], count) / count)
    variances = ((weights @ fit.covariance(moved)) * weights).sum(axis=1)
    return Sweep(edges, weights @ fit.best_curve(moved), np.sqrt(np.maximum(variances, 0)))
