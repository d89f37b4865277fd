"""How the curves of groups differ, and how much they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gpdesk.analysis.curves import draws, places
from gpdesk.analysis.features import span
from gpdesk.analysis.statistics import ranks
from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.likelihoods.transforms import CHANCE
from gpdesk.gp.prediction import central_quantiles, deviations

Sharing = Literal["same", "offset", "factor", "shapes"]
_MOST_GROUPS, _PLACES = 8, 6  # `sharing` looks at so many groups, each at so many places.
_NEGLIGIBLE = 1e-6  # A difference of this share of the values may be only rounding.


@dataclass(frozen=True, eq=False)
class Difference:
    """A group's curve minus the control's, where both have rows, with a simultaneous band."""

    x: Array
    median: Array
    low: Array
    high: Array
    change: Array  # of the difference from the first x to the last, and the ends of its interval

    def stretches(self, sign: int) -> list[slice]:
        """The runs of x where the band lies wholly above 0, or with a sign of -1 below it."""
        clear = (self.low if sign > 0 else -self.high) > 0
        edges = np.flatnonzero(np.diff(clear, prepend=False, append=False))
        return [slice(*run) for run in edges.reshape(-1, 2).tolist()]


def differences(
    fit: Fit, control: int, others: Sequence[int], level: float = 0.95
) -> dict[int, Difference]:
    """The difference of each group that shares a range of x with the control.

    The bands hold all these curves everywhere at once, with a chance of `level`. They are a number
    of standard deviations wide, which is that quantile of the largest standardised deviation in
    each joint draw (the sup-t band).
    """
    data, ends, scale = fit.data, ranges(fit.data), fit.transform
    ends = ends.clip(*ends[control])
    groups = sorted({control, *others})
    if not (others := [g for g in others if ends[g, 0] < ends[g, 1]]):
        return {}
    drawn = draws(fit, groups, *span(fit, None, None))
    curves = dict(zip(groups, drawn.curves, strict=True))
    grids, changes, largest = [], [], np.zeros(drawn.curves.shape[1])
    floor = _NEGLIGIBLE * np.abs(drawn.median).max() + 1e-300
    for g in others:
        checkpoint()
        grids.append(np.unique(drawn.x.clip(*ends[g])))
        first, last = drawn.x.searchsorted(ends[g])
        gaps = (curves[g] - curves[control])[:, first : last + 1]
        changes.append(np.quantile(gaps[:, -1] - gaps[:, 0], [0.5, *central_quantiles(level)]))
        scores = np.abs(gaps - np.median(gaps, axis=0)) / (gaps.std(axis=0) + floor)
        if scale.closed:  # Near a limit the draws are far from normal, so their ranks are used.
            scores = np.abs(CHANCE.forward(np.apply_along_axis(ranks, 0, gaps)))
        largest = np.maximum(largest, scores.max(axis=1))
    critical = max(deviations(level), float(np.quantile(largest, level, method="higher")))
    x, sizes = np.concatenate(grids), [len(grid) for grid in grids]
    found = fit.difference(places(data, x, np.repeat(others, sizes)), places(data, x, control))
    half = critical * found.sd + floor
    rows = np.array([x, found.median, found.median - half, found.median + half])
    if scale.closed:
        rows[2:] = found.at_probit(-critical) - floor, found.at_probit(critical) + floor
        rows[1:] = rows[1:].clip(scale.low - scale.high, scale.high - scale.low)
    parts = np.split(rows, np.cumsum(sizes)[:-1], axis=1)
    return {
        g: Difference(x, median, low, high, change)
        for g, (x, median, low, high), change in zip(others, parts, changes, strict=True)
    }


def ranges(data: Data) -> Array:
    """Each group's first and last x: (groups, 2). With no rows, the first lies above the last."""
    j = data.group_input
    assert j is not None
    ends, group = np.tile([np.inf, -np.inf], (data.levels[j], 1)), data.x[:, j].astype(int)
    np.minimum.at(ends[:, 0], group, data.x[:, 1 - j])
    np.maximum.at(ends[:, 1], group, data.x[:, 1 - j])
    return ends


def sharing(fit: Fit, level: float = 0.95) -> Sharing | None:
    """The simplest relation between the groups that the leading model does not clearly reject.

    It is None unless two groups have rows over a common range. The largest group is compared with
    others from the lowest to the highest, with Bonferroni's correction. No curves are drawn.
    """
    data, fit = fit.data, fit.singles[0]
    if (j := data.group_input) is None or not len(data):
        return None
    group, ends = data.x[:, j].astype(int), ranges(data)
    counts = np.bincount(group, minlength=len(ends))
    base = int(np.where(ends[:, 0] < ends[:, 1], counts, 0).argmax())
    ends = ends.clip(*ends[base])
    order = (np.bincount(group, data.y, len(ends)) / np.maximum(counts, 1)).argsort()
    others = [g for g in order if g != base and ends[g, 0] < ends[g, 1]]
    if not others:
        return None
    chosen = np.unique(np.linspace(0, len(others) - 1, _MOST_GROUPS).round().astype(int))
    pairs, along = np.empty((len(chosen), 2, _PLACES, 2)), np.unique(data.x[:, 1 - j])
    for pair, g in zip(pairs, np.take(others, chosen), strict=True):
        within = along[(ends[g, 0] <= along) & (along <= ends[g, 1])]
        pair[..., j] = [[g], [base]]
        pair[..., 1 - j] = np.quantile(within, np.linspace(0, 1, _PLACES))
    x = pairs.reshape(-1, 2)
    centre, covariance = fit.predict(x).centre, fit.covariance(x)
    y = fit.transform.inverse(centre)
    rate = fit.transform.stretch(y)
    if latent := fit.transform.closed and fit.model.likelihood.link in (None, "probit"):
        y, rate = centre, np.ones(len(x))  # A shift flattens out at the limits.

    floor = _NEGLIGIBLE * np.abs(y).max() + 1e-300
    covariance = rate[:, None] * covariance * rate  # converted to first order
    blocks = (slice(i, i + 2 * _PLACES) for i in range(0, len(x), 2 * _PLACES))
    each = [_misfits(y[block], covariance[block, block], floor) for block in blocks]
    same, offset, factor = np.max(each, axis=0)
    clear = deviations(1 - (1 - level) / (len(chosen) * _PLACES))
    if same < clear:
        return "same"
    factor = np.inf if latent else factor
    return "shapes" if min(offset, factor) > clear else "offset" if offset <= factor else "factor"


def _misfits(y: Array, covariance: Array, floor: float) -> tuple[float, float, float]:
    """The largest z-scores against a = b, a = b + c and a = c b, where y holds a and then b.

    Each c is fitted by weighted least squares, so that a vague place cannot hide a misfit at the
    others. No ratio is taken, since b may be near 0.
    """
    (a, b), one = np.split(y, 2), np.eye(len(y) // 2)

    def sds(weights: Array) -> Array:
        return np.asarray(np.sqrt(np.abs((weights @ covariance * weights).sum(axis=1))) + floor)

    def score(factor: float, free: Array | None = None) -> float:
        """That of a - factor * b, less the multiple of `free` that fits it best."""
        weights = np.hstack([one, -factor * one])
        if free is not None:
            spread = sds(weights)
            weighted = free * (spread.min() / spread) ** 2
            weights = weights - np.outer(free, weighted @ weights) / (weighted @ free)
        return float((np.abs(weights @ y) / sds(weights)).max())

    scaled = score(float(a @ b / (b @ b)), b) if a @ b > 0 else np.inf
    return score(1), score(1, np.ones(len(b))), scaled
