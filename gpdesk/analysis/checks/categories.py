"""Does a category that is not an input explain the errors that the fit makes?

This is the Kruskal-Wallis test on the leave-one-out residuals. It works on ranks, so a level with
one outlier in it does not pass for a level that differs. A category that each subject has just one
of is tested on the subjects' mean residuals, since their rows are not independent.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gpdesk.analysis.checks.finding import EXACT, LEAST_ROWS, SIGNIFICANCE, Finding
from gpdesk.analysis.statistics import p_value_of_share, ranks
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample
from gpdesk.table.studies import is_constant_within

_ROWS = 10_000  # enough to detect the share below, even among 500 levels
_NOTABLE = 0.05  # a category that explains a smaller share of the ranks' variance is not reported
_ROWS_PER_LEVEL = 3  # labels that repeat less than this on average name rows, and not groups
_FILLED = 0.8  # as an input, a column with more empty cells would cost too many rows
_MOST_INFLATION = 3.0  # about the gain of a second difference at the highest frequency, 16 / 6


@dataclass(frozen=True, eq=False)
class Category:
    """A column of labels that could be an input, or mark the subjects."""

    column: int  # its index in the table
    name: str
    levels: Sequence[str]
    codes: Array  # for each row of the table; NaN where the cell is empty
    role: Literal["input", "groups", "subject"] = "input"  # the one to offer it


@dataclass(frozen=True)
class _Difference:
    category: Category
    share: float  # of the ranks' variance, beyond what chance would explain
    p_value: float
    lowest: int  # the code of a level
    highest: int


def category_finding(
    fit: Fit, alone: Prediction, z: Array, unused: Sequence[Category]
) -> Finding | None:
    """Names only the category that explains most, since the others may merely go along with it."""
    data = fit.data
    if not (unused and len(data)) or np.std(data.y - alone.median) <= EXACT * data.spread:
        return None
    rows = subsample(len(data), _ROWS)
    in_table = rows if data.rows is None else data.rows[rows]
    inflation, ranked = _inflation(alone.part(rows)), ranks(z[rows])

    def difference(category: Category) -> _Difference | None:
        codes = category.codes[in_table]
        if data.subjects is None or not is_constant_within(codes, data.subjects[rows]):
            return _difference(category, codes, ranked, inflation)
        _, first, subject = np.unique(data.subjects[rows], return_index=True, return_inverse=True)
        misses = fit.modelled.y[rows] - fit.best_curve(fit.modelled.x[rows])
        means = np.bincount(subject, misses) / np.bincount(subject)
        return _difference(category, codes[first], ranks(means), 1.0)

    tested = list(filter(None, map(difference, unused)))
    clear = [d for d in tested if d.share > _NOTABLE and d.p_value < SIGNIFICANCE / len(tested)]
    if not clear:
        return None
    # Groups can only be tested fairly once the subjects are known.
    best = max(clear, key=lambda each: (each.category.role == "subject", each.share))
    if best.category.role == "subject":
        why = "Rows with the same “{}” go together, so the band for the true curve is too narrow."
        return subject_offer(best.category, why)
    name, levels = best.category.name, best.category.levels
    sentence = (
        f"“{name}” matters, but is not an input: the points of “{levels[best.highest]}” tend to "
        f"lie above the curve, and those of “{levels[best.lowest]}” below it."
    )
    grouped, column = best.category.role == "groups", best.category.column
    remedy = f"Use “{name}” as groups" if grouped else f"Add “{name}” as an input"
    return Finding("category left out", sentence, remedy, alarm=False, new_input=column)


def subject_offer(category: Category, why: str) -> Finding:
    """`why` has a place for the column's name."""
    sentence, remedy = why.format(category.name), f"Use “{category.name}” as the subject"
    return Finding("subject left out", sentence, remedy, alarm=False, new_subject=category.column)


def _inflation(alone: Prediction) -> float:
    """A bound on how much the residuals' correlation can inflate the variance of a contrast.

    Neighbours' residuals tend to have opposite signs, which favours labels that alternate along x.
    No eigenvalue of C^-1 exceeds 1 / noise, and its diagonal is 1 / the leave-one-out variance.
    """
    noise_share = 1 - float(np.mean((alone.spread / alone.spread_observed) ** 2))
    return 1 / max(noise_share, 1 / _MOST_INFLATION)


def _difference(
    category: Category, codes: Array, ranked: Array, inflation: float
) -> _Difference | None:
    """None if the column cannot be tested, or should not become an input."""
    filled = np.isfinite(codes)
    present, level = np.unique(codes[filled].astype(np.intp), return_inverse=True)
    rows, count = len(level), len(present)
    each = 2 if category.role == "subject" else _ROWS_PER_LEVEL
    if count < 2 or rows < max(LEAST_ROWS, each * count, _FILLED * len(codes)):
        return None
    centred = ranked[filled] - ranked[filled].mean()
    if not centred.any():
        return None
    # Each level's mean in its own standard errors, so that a tiny level is not the one named.
    scores = np.bincount(level, centred) / np.sqrt(np.bincount(level))
    share = float(scores @ scores / (centred @ centred))
    p_value = p_value_of_share(share / inflation, rows, count - 1)
    adjusted = 1 - (1 - share) * (rows - 1) / (rows - count)
    lowest, highest = present[[scores.argmin(), scores.argmax()]].tolist()
    return _Difference(category, adjusted, p_value, lowest, highest)
