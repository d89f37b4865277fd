"""Where a fit's residuals point: to periods, and to places where something changes.

Each candidate is a few basis functions. Regressing on them under the fit's own covariance tells
what they would gain, for all candidates at the price of one factorisation.
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import attrgetter

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.sampling import thinned
from gpdesk.gp.training.periodogram import periods

_CROWDING = 20
_PEAKS = 4  # from each periodogram
_MULTIPLES = 1, 2, 3, 4  # a peak may be an overtone
_HARMONICS = 6
_LEAST_CYCLES = 2.5  # fewer are just the bends of a smooth curve
_PRICE = 1.5  # in log likelihood, of a basis function: noise alone gains a third of that
_RIDGE = 1e-6  # keeps a harmonic that is aliased onto another from gaining anything
_ALIKE = 0.05  # periods whose logs differ by less are one candidate
_PLACES = 200
_SHARP_PLACES = 3  # for each width
_EDGE = 3  # sites on either side of a change: fewer are outliers


@dataclass(frozen=True)
class Proposal:
    number: float  # a period, or a place
    gain: float  # in log likelihood
    size: float  # the amplitude that it suggests


def finest_gap(series: Data) -> float:
    """Half the shortest period that is sought. A few crowded rows cannot show a finer one."""
    return float(max(series.gaps[0, 0], series.span[0] / (_CROWDING * len(series.sites))))


def peaks(series: Data) -> list[float]:
    """Periods of y, and of its steps, in which a cycle stands out from slow wander."""
    if series.bins is not None:
        series = Data(series.sites.x, series.sites.total(series.y) / series.sites.counts)
    order = series.order_along(0)
    x, y, short_gap = series.x[order, 0], series.y[order], finest_gap(series)
    found = periods(x, y, short_gap, _PEAKS), periods(x[1:], np.diff(y), short_gap, _PEAKS)
    return [float(period) for period in np.concatenate(found)]


def cycles(posterior: Posterior, known: list[float]) -> list[Proposal]:
    """The likeliest periods first, among the `known` peaks and those of the residuals."""
    data = posterior.problem.data
    x, weights = data.sites.x[:, 0] - data.centre[0], posterior.leave_one_out().weights
    own = periods(data.x[:, 0], weights, finest_gap(data), _PEAKS).tolist()
    candidates = [peak * multiple for peak in known + own for multiple in _MULTIPLES]
    candidates = [period for period in candidates if period * _LEAST_CYCLES <= data.span[0]]
    if not candidates:
        return []
    angles = 2 * np.pi * x[:, None, None] / np.c_[candidates] * np.arange(1, _HARMONICS + 1)
    gram = _gram(posterior, np.stack([np.cos(angles), np.sin(angles)], -1).reshape(len(x), -1))
    tried = []
    for i, period in enumerate(candidates):
        first = 1 + 2 * _HARMONICS * i
        fits = (
            _regressed(gram, slice(first, first + 2 * h + 2), period) for h in range(_HARMONICS)
        )
        tried.append(max(fits, key=attrgetter("gain")))
    distinct: list[Proposal] = []
    for proposal in sorted(tried, key=attrgetter("gain"), reverse=True):
        if all(abs(np.log(proposal.number / other.number)) > _ALIKE for other in distinct):
            distinct.append(proposal)
    return distinct


def seasons(posterior: Posterior, j: int, periods: list[float], counts: list[int]) -> Array:
    """What the evidence would gain by a `season` of each period, with so many harmonics."""
    if not periods:
        return np.zeros(0)
    data, blocks = posterior.problem.data, []
    for period, k in zip(periods, (np.arange(1, count + 1) for count in counts), strict=True):
        angles = 2 * np.pi * np.outer(data.sites.x[:, j] - data.centre[j], k) / period
        blocks.append(np.hstack([np.cos(angles), np.sin(angles)]) / np.sqrt(np.tile(k, 2)))
    gram, gains = _gram(posterior, np.hstack(blocks)), []
    for first, last in pairwise(accumulate((2 * count for count in counts), initial=1)):
        sizes, axes = np.linalg.eigh(gram[first:last, first:last])
        variances = np.geomspace(0.01, 1e4, 25)[:, None] / max(sizes[-1], 1e-300)
        shares, pulls = 1 + variances * np.maximum(sizes, 0), gram[0, first:last] @ axes
        gains.append((variances * pulls**2 / shares - np.log(shares)).sum(axis=1).max() / 2)
    return np.array(gains)


def places(posterior: Posterior) -> Array:
    """Where a change is sought: evenly among the gaps between sites."""
    x = posterior.problem.data.sites.x[:, 0]
    gaps = (x[_EDGE - 1 : -_EDGE] + x[_EDGE : len(x) - _EDGE + 1]) / 2
    return thinned(gaps, _PLACES)


def jump(posterior: Posterior, *, in_slope: bool) -> Proposal:
    """The likeliest place for a step in the level, or in the slope."""
    candidates = places(posterior)
    beyond = np.maximum(posterior.problem.data.sites.x - candidates, 0)
    gram = _gram(posterior, beyond if in_slope else np.sign(beyond))
    tried = (_regressed(gram, slice(i + 1, i + 2), float(at)) for i, at in enumerate(candidates))
    return max(tried, key=attrgetter("gain"))


def change_of_scatter(posterior: Posterior) -> Proposal:
    """The likeliest place for the residuals to change in size; `size` is after over before."""
    inverse, x = posterior.leave_one_out(), posterior.problem.data.x[:, 0]
    order, candidates = np.argsort(x, kind="stable"), places(posterior)
    squares = (inverse.weights**2 / np.maximum(inverse.diagonal, 1e-300))[order]
    squares += 1e-6 * squares.mean() + 1e-300
    count, sums = x[order].searchsorted(candidates).clip(1, len(x) - 1), np.cumsum(squares)
    before, after = sums[count - 1] / count, (sums[-1] - sums[count - 1]) / (len(x) - count)
    gains = len(x) * np.log(squares.mean()) - count * np.log(before)
    gains -= (len(x) - count) * np.log(after)
    i = gains.argmax()
    return Proposal(float(candidates[i]), float(gains[i] / 2), float(np.sqrt(after[i] / before[i])))


def sharp_places(posterior: Posterior) -> list[tuple[Proposal, float]]:
    """For a few widths, the likeliest place for a wiggle that the curve has missed."""
    data = posterior.problem.data
    x, gap, found = data.sites.x, float(data.gaps[1, 0]), []
    widths = np.geomspace(max(gap, data.span[0] / 200), max(3 * gap, data.span[0] / 20), 3)
    sums = np.cumsum(np.append(0, posterior.site_scores()[0]))
    for width in widths:
        # Only where the residuals on either side, or in the middle, lean one way the most.
        edges = sums[x[:, 0].searchsorted(x + width * np.array([-3, -1, 0, 1, 3]))]
        leaning = np.abs(edges @ [[0.5, 1], [-1.5, 0], [0, -2], [1.5, 0], [-0.5, 1]])
        for _ in range(_SHARP_PLACES):
            at = x[leaning.max(axis=1).argmax(), 0]
            leaning[np.abs(x[:, 0] - at) < 2 * width] = 0
            found.append((float(at), float(width)))
    t = np.clip((x - [at for at, _ in found]) / [width for _, width in found], -30, 30)
    wavelets = np.stack([1 - t**2, t], axis=-1) * np.exp(-(t**2) / 2)[..., None]
    gram = _gram(posterior, wavelets.reshape(len(x), -1))
    tried = [
        (_regressed(gram, slice(2 * i + 1, 2 * i + 3), at), width)
        for i, (at, width) in enumerate(found)
    ]
    return sorted(tried, key=lambda pair: -pair[0].gain)


def sharpest_bend(posterior: Posterior, length: float) -> float:
    """Where the fitted curve bends most, among the places that the data span."""
    data = posterior.problem.data
    count = int(np.clip(4 * data.span[0] / length, 20, _PLACES))
    x = np.linspace(data.x.min(), data.x.max(), count)
    bends = np.diff(posterior.predict(x[:, None]).mean, 2) ** 2
    return float(x[1 + np.convolve(bends, [1, 2, 3, 2, 1], "same").argmax()])


def standardised(posterior: Posterior) -> Array:
    """Each row's leave-one-out residual, in standard deviations."""
    left_out = posterior.leave_one_out()
    return left_out.weights / np.sqrt(left_out.diagonal)


def heteroscedasticity(posterior: Posterior) -> float:
    """Roughly what the evidence would gain if the log of the noise were a cubic in each input."""
    data = posterior.problem.data
    sizes, x = thinned(np.abs(standardised(posterior)), 3000), thinned(data.x, 3000)
    ranks = np.column_stack([np.sort(column).searchsorted(column) for column in x.T]) / len(x)
    design = np.hstack([ranks, ranks**2, ranks**3])
    design, sizes = design - design.mean(axis=0), sizes - sizes.mean()
    fitted = design @ np.linalg.lstsq(design, sizes, rcond=1e-6)[0]
    return float(len(x) * (fitted @ fitted) / (sizes @ sizes + 1e-300) - design.shape[1]) / 2


def _gram(posterior: Posterior, functions: Array) -> Array:
    """Of y and then the functions."""
    return posterior.gram(np.hstack([posterior.solver.observations.columns[:, :1], functions]))


def _regressed(gram: Array, columns: slice, number: float) -> Proposal:
    block, pull = gram[columns, columns], gram[columns, 0]
    ridge = _RIDGE * abs(block.trace()) + 1e-300
    coefficients = np.linalg.solve(block + ridge * np.eye(len(pull)), pull)
    size = float(np.linalg.norm(coefficients[:2]))
    return Proposal(number, float(pull @ coefficients) / 2 - _PRICE * len(pull), size)
