"""Why each run was suggested, and why there are not more, in plain words.

A reason must be short enough for a table's column.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from gpdesk.analysis.checks.check import check
from gpdesk.analysis.checks.finding import LEAST_ROWS
from gpdesk.analysis.checks.skill import no_gain
from gpdesk.analysis.planning.best import chance
from gpdesk.analysis.planning.objectives import Objective, Within, meets_limits, utilities
from gpdesk.analysis.planning.region import Region
from gpdesk.analysis.planning.request import Goal
from gpdesk.analysis.planning.rules import Rule
from gpdesk.analysis.planning.tradeoffs import Outlook
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import thinned
from gpdesk.text import in_percent

_NEAR = 0.1  # a distance, as a share of the range along every input
_SAFE = 0.8  # A lower chance of success, or of meeting the limits, is mentioned.
_SPACED = 500  # measured settings from which their usual spacing is taken
_LOTS, _SHUFFLES = 20, 10  # quantiles of each response, and how often they are paired anew
_WORDS = "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"
REPEAT_FOR_IMPROVING = "Repeats a run, to tell which is best."


def for_filling(first: bool, repeat: bool) -> str:
    if repeat:
        return "Repeats a run, to show the scatter."
    return "Part of a first design." if first else "Spreads the runs evenly."


def for_learning(repeat: bool) -> str:
    return "Repeats a run, to narrow the band." if repeat else "Narrows the band."


def for_improving(fit: Fit, goal: Goal, region: Region, best: Array, x: Array) -> Iterator[str]:
    """For each new setting, its chance of beating the `best` one (1, d), and where it lies."""
    if not region.contains(best)[0]:
        yield from ["Nothing is measured within these bounds."] * len(x)
        return
    found, best_y = fit.predict(x), fit.predict(best).estimate.item()
    limit = best_y if isinstance(goal, str) else abs(best_y - goal)
    near = region.distances(x, best)[:, 0] * region.zoom < _NEAR
    for i, unexplored in enumerate(_unexplored(region, fit.data.sites.x, x)):
        odds = _chance(chance(found.part(slice(i, i + 1)), limit, goal), "to beat the best")
        yield odds + (" Close to it." if near[i] else " Far from past runs." if unexplored else "")


def _unexplored(region: Region, measured: Array, x: Array) -> Iterator[bool]:
    """Whether each x is farther from all measured settings than those usually lie apart."""
    some = thinned(measured, _SPACED)
    spacing = np.median(np.sort(region.distances(some, some), axis=1)[:, :2].max(axis=1))
    for run in x[:, None]:
        # The sample settles most runs without a look at all of a long table.
        gaps = (region.distances(run, others).min() for others in (some, measured))
        yield all(gap > max(_NEAR, spacing) for gap in gaps)


def for_trading(objectives: Sequence[Objective], x: Array, measured: Outlook) -> Iterator[str]:
    """For each setting, its chance of adding to the front of the `measured` ones, and how."""
    rng, predictions = np.random.default_rng(0), [each.model.predict(x) for each in objectives]
    lots = (np.arange(_LOTS) + 0.5) / _LOTS
    quantiles = (np.array([each.quantile(q) for q in lots]) for each in predictions)
    values = [own[rng.permutation(_LOTS * _SHUFFLES) % _LOTS] for own in quantiles]
    found, meets = utilities(objectives, values), meets_limits(objectives, values)
    front = measured.front.utilities[measured.front.feasible]
    # A measured setting that is as good counts with its own chance of meeting the limits.
    matched = (measured.utilities >= found[..., None, :]).all(axis=-1)
    gains = (meets * (1 - matched * measured.chance).prod(axis=-1)).mean(axis=0)
    aimed = [each.name for each in objectives if each.aim]
    limited = any(isinstance(each.goal, Within) for each in objectives)
    outlook = Outlook.at(objectives, x)
    for gain, own, within in zip(gains, outlook.utilities, outlook.chance, strict=True):
        limits = _chance(within, "to meet the limits")
        if not (aimed and len(front)):
            yield limits
            continue
        what = f"to beat the best {aimed[0]}"
        if len(aimed) > 1:
            span = np.ptp(measured.utilities, axis=0) + 1e-300
            favoured = aimed[((own - front.max(axis=0)) / span).argmax()]
            what = f"of a new trade-off, favouring {favoured}"
        yield _chance(gain, what) + (f" {limits}" if limited and within < _SAFE else "")


def _chance(share: float, what: str) -> str:
    return f"{in_percent(share).capitalize()} chance {what}."


def for_mixture(rule: Rule) -> str:
    return f"Every run so far has {rule.text}, and so do these."


def for_failing(success: float) -> str:
    return f" {_chance(1 - success, 'to fail')}" if success < _SAFE else ""


def shortfall(found: int, asked: int, *, listed: bool = False) -> str:
    """`listed` is whether the runs come from a list of candidates."""
    number = _WORDS[found - 1] if 0 < found <= len(_WORDS) else str(found)
    left = f"only {number} remain{'s' * (found == 1)}" if found else "none remain"
    why = (
        "every other candidate has been run, is pending, or breaks a bound, step or rule."
        if listed
        else "every other setting is measured or pending. Widen the bounds or use finer steps."
    )
    return f"You asked for {asked} run{'s' * (asked > 1)}, but {left}: {why}"


_SPARE_SITES = 2  # d + 2 settings are needed, since a plane fits d + 1 exactly
_GROSS_MISS = 2.0  # a median |residual| in standard deviations; a calibrated band has 0.67
_OVERCONFIDENT = ("noise too small", "error bars too small")


def why_fill(fit: Fit) -> str:
    """The reason for a space-filling design, or "" if the model is good enough to guide.

    Outliers, varying noise, a missed trend or cycle and a slightly narrow band are routine near an
    optimum, and leave the curve a better guide than none.
    """
    data, remedy = fit.modelled, "so these runs fill the space evenly."
    needed = data.dimensions + _SPARE_SITES
    if not len(data):
        return f"There are no results yet, {remedy}"
    if len(data.sites) < needed:
        return f"The model needs results at {needed} settings to guide the search, {remedy}"
    if not data.spread_about(data.y.mean()):
        return f"All results are the same so far, {remedy}"
    left_out = fit.left_out()
    useless = len(data) >= LEAST_ROWS and (found := no_gain(fit, left_out)) and found.alarm
    gross = np.median(np.abs(left_out.standardised(fit.data.y))) > _GROSS_MISS
    # The full check is slow on a large fit, so it runs only if one of these cheap tests fails.
    findings = check(fit, horizon=0).findings if useless or gross else ()
    alarms = [finding.kind for finding in findings if finding.alarm]
    if "no better than average" in alarms:
        return f"Check finds that the model predicts no better than a plain average, {remedy}"
    if "curve" in alarms:
        return f"Check finds that the model misses the shape of the data, {remedy}"
    if gross and any(kind in _OVERCONFIDENT for kind in alarms):
        return f"Check finds that the model's band is far too narrow, {remedy}"
    return ""
