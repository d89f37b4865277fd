"""The best of the measured settings, and the chance that a setting meets a limit."""

from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.planning.region import Region, peak_width
from gpdesk.analysis.planning.request import Aim, Goal, is_number
from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction

_INCUMBENTS = 16  # the number chosen by their mean, and again by their upper confidence bound
_SLACK = 1e-5  # less than the step between two shares of trials


@dataclass(frozen=True, eq=False)
class Best:
    """The measured setting that the model rates highest."""

    row: int  # its position in the fit's data; the first, if it was measured more than once
    x: Array  # (d,)
    prediction: Prediction  # of shape (1,)


def best_so_far(fit: Fit, goal: Goal, region: Region | None = None) -> Best | None:
    """The best measured setting, or None. The model ranks them, since readings include noise."""
    if (aim := Aim.of(goal, fit.model)) is None or not len(fit.data):
        return None
    sites, rows = fit.at_sites, _first_rows(fit)
    misses = (
        -aim.sign * sites.centre if aim.target is None else np.abs(sites.estimate - float(goal))
    )
    allowed = np.flatnonzero(region.contains(fit.data.x[rows])) if region else np.arange(len(rows))
    if not len(allowed):
        return None
    site = int(allowed[misses[allowed].argmin()])
    row = int(rows[site])
    return Best(row, fit.data.x[row].copy(), sites.part(slice(site, site + 1)))


def incumbents(fit: Fit, aim: Aim, region: Region) -> Array:
    """The measured settings that may be the best within the bounds, the likeliest first.

    If none lies within the bounds there is nothing to beat, so the worst setting is returned.
    """
    x, utilities = fit.data.x[_first_rows(fit)], aim.utility(fit.at_sites.centre)
    if not len(inside := np.flatnonzero(region.contains(x))):
        return x[[utilities.argmin()]]
    if width := peak_width(fit):  # Keep one per peak, or all would lie on the highest peak.
        inside = inside[np.argsort(-utilities[inside], kind="stable")]
        inside = inside[np.unique(fit.modelled.sites.x[inside, 0] // width, return_index=True)[1]]
    upper = utilities + 2 * fit.at_sites.spread
    sites = np.union1d(*(inside[np.argsort(-u[inside])[:_INCUMBENTS]] for u in (utilities, upper)))
    return x[sites[np.argsort(-utilities[sites], kind="stable")]]


def chance(prediction: Prediction, limit: float, goal: Goal, observed: bool = False) -> float:
    """The chance that the function, or a new measurement if `observed`, meets the limit.

    That means at least the limit for "max", at most for "min", and within it of a target.
    """
    if (aim := Aim.of(goal)) is None:
        raise InputError("A limit needs a goal of a maximum, a minimum or a target.")
    if not is_number(limit):
        raise InputError(f"The limit must be a finite number, not {limit!r}.")
    if aim.target is not None and limit < 0:
        raise InputError(f"The distance allowed from the target must be 0 or more, not {limit:g}.")
    if prediction.centre.size != 1:
        raise InputError(f"A chance is for one setting, not {prediction.centre.size}.")

    def reaching(value: float) -> float:
        """A count, or a measurement at a natural limit, can also equal the value."""
        slack = _SLACK if prediction.outcome else np.spacing(abs(value))
        return float(prediction.chance_above(value - observed * slack, observed).item())

    if aim.target is None and aim.sign > 0:
        return reaching(limit)
    exceeds = prediction.chance_above((aim.target or 0) + limit, observed).item()
    return float((1 if aim.target is None else reaching(aim.target - limit)) - exceeds)


def _first_rows(fit: Fit) -> Indices:
    """The first row at each distinct x, preferring rows that are not outliers."""
    order = np.append(np.delete(np.arange(len(fit.data)), fit.outliers), fit.outliers)
    return order[np.unique(fit.modelled.sites.of_row[order], return_index=True)[1]]
