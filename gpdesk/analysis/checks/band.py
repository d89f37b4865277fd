"""Does the band hold the rows that are left out, overall and in each part of the data?"""

import numpy as np

from gpdesk.analysis.checks.finding import EXACT, LEAST_ROWS, SIGNIFICANCE, Finding
from gpdesk.analysis.checks.remedies import USE_AUTOMATIC, made_automatic
from gpdesk.analysis.checks.scores import holds
from gpdesk.arrays import Indices, Mask
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction

_LEVEL = 0.95  # whichever band is shown
_OVERALL, _IN_PART = 0.9, 0.85  # a band that holds more than this is near enough
_ROWS = 20_000  # enough to tell those shares from the level
_THIRDS = "low", "middle", "high"


def band_finding(fit: Fit, left_out: Prediction, names: list[str]) -> Finding | None:
    """Find where the band is too narrow. A robust fit's outliers do not count."""
    data = fit.data
    if fit.is_yes_no or data.spread_about(left_out.median) < EXACT * data.spread:
        return None
    own = left_out.part(rows := fit.inlier_rows(_ROWS))
    outside = ~holds(*own.interval(_LEVEL, observed=True), data.y[rows], own.censored)
    groups = rows if fit.twins is None else fit.twins[rows]
    if _fails(outside, groups, _OVERALL, SIGNIFICANCE):
        return _finding(outside, "")
    columns = [(names[j], data.x[rows, j]) for j in np.flatnonzero(~data.categorical)]
    if data.dimensions > 1:
        columns.append(("the prediction", own.median))
    failing = []
    for name, column in columns:
        third = np.quantile(column, [1 / 3, 2 / 3]).searchsorted(column)
        for i, word in enumerate(_THIRDS):
            part = third == i
            if _fails(outside[part], groups[part], _IN_PART, SIGNIFICANCE / (3 * len(columns))):
                failing.append((outside[part], f" at {word} values of {name}"))
    return _finding(*max(failing, key=lambda each: each[0].mean())) if failing else None


def _fails(outside: Mask, groups: Indices, enough: float, chance: float) -> bool:
    """A binomial test. Twins tend to miss together, so a group counts as one trial."""
    from scipy.special import betainc

    if len(outside) < LEAST_ROWS or 1 - outside.mean() >= enough:
        return False
    trials = len(np.unique(groups))
    misses = trials * outside.mean()
    return bool(betainc(misses, trials - misses + 1, 1 - _LEVEL) < chance)


def _finding(outside: Mask, where: str) -> Finding:
    sentence = (
        f"The band is too narrow{where}: "
        f"it holds {1 - outside.mean():.0%} of the points when each is hidden, not {_LEVEL:.0%}."
    )
    return Finding("band too narrow", sentence, USE_AUTOMATIC, made_automatic, choice="noise")
