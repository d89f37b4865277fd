"""How the curves of groups differ, and how much they share."""

from typing import Literal

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import deviations

Sharing = Literal["same", "offset", "factor", "shapes"]
_MOST_GROUPS, _PLACES = 8, 6  # `sharing` looks at so many groups, each at so many places.
_NEGLIGIBLE = 1e-6  # A difference of this share of the values may be only rounding.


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
    x, along = np.empty((len(chosen), 2, _PLACES, 2)), np.unique(data.x[:, 1 - j])
    for pair, g in zip(x, np.take(others, chosen), strict=True):
        within = along[(ends[g, 0] <= along) & (along <= ends[g, 1])]
        pair[..., j] = [[g], [base]]
        pair[..., 1 - j] = np.quantile(within, np.linspace(0, 1, _PLACES))
    x = x.reshape(-1, 2)
    y, covariance = fit.predict(x).median, fit.covariance(x)
    rate = fit.transform.stretch(y)

    def score(values: Array, rates: Array, over_x: Array) -> float:
        """The largest z-score of the differences, which are converted to first order."""
        weights = np.kron(np.eye(len(chosen)), np.kron([1, -1], over_x))
        variances = ((weights * rates) @ covariance * (weights * rates)).sum(axis=1)
        floor = _NEGLIGIBLE * np.abs(values).max() + 1e-300
        return float((np.abs(weights @ values) / (np.sqrt(np.abs(variances)) + floor)).max())

    clear = deviations(1 - (1 - level) / (len(chosen) * _PLACES))
    if score(y, rate, np.eye(_PLACES)) < clear:
        return "same"
    centred = np.eye(_PLACES) - 1 / _PLACES
    offset = score(y, rate, centred)
    factor = score(np.log(y), rate / y, centred) if (y > 0).all() else np.inf
    return "shapes" if min(offset, factor) > clear else "offset" if offset <= factor else "factor"
