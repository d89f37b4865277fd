"""Why each run was suggested, and why there are not more, in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from gpdesk.analysis.checks.check import check
from gpdesk.analysis.checks.finding import LEAST_ROWS
from gpdesk.analysis.checks.skill import no_gain
from gpdesk.analysis.planning import pareto
from gpdesk.analysis.planning.best import chance
from gpdesk.analysis.planning.objectives import Objective, Within, meets_limits, utilities
from gpdesk.analysis.planning.request import Goal
from gpdesk.analysis.planning.rules import Rule
from gpdesk.analysis.planning.tradeoffs import Outlook
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.text import figure, in_percent

_NEAR = 0.1  # a distance, as a share of the range along every input
_LIKELY, _SAFE = 0.6, 0.8  # chances: of a gain that is called likely, and of a run's success
_LOTS, _SHUFFLES = 20, 10  # quantiles of each response, and how often they are paired anew
_WORDS = "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"


def for_filling(first: bool, repeat: bool) -> str:
    if repeat:
        return "Repeats a measured setting, to show how much results scatter."
    return "Part of a first design." if first else "Fills a gap between the other runs."


def for_learning(prediction: Prediction, repeat: bool) -> str:
    unsure = f"the prediction may well be off by {figure(prediction.sd.item())}"
    if repeat:
        return f"Repeats a measured setting to average out noise: {unsure}."
    return f"Narrows the band the most overall: here {unsure}."


def for_improving(
    prediction: Prediction, goal: Goal, best: float | None, distance: float, repeat: bool
) -> str:
    """`best` is the best so far within the bounds, and `distance` is from its setting."""
    if repeat:
        return "Repeats a measured setting, since noise leaves it unclear which is best."
    if best is None:
        return "Promising, and nothing has been measured within these bounds yet."
    share = chance(prediction, best if isinstance(goal, str) else abs(best - goal), goal)
    percent = in_percent(share)
    if share >= _LIKELY:
        return f"Likely to beat the best so far ({percent} chance)."
    if distance < _NEAR:
        return f"Near the best so far, and may beat it ({percent} chance)."
    return f"Explores further afield, and may beat the best so far ({percent} chance)."


def for_trading(objectives: Sequence[Objective], x: Array, measured: Outlook) -> Iterator[str]:
    """For each setting, its chance of adding to the front of the `measured` ones, and how."""
    rng, predictions = np.random.default_rng(0), [each.model.predict(x) for each in objectives]
    lots = (np.arange(_LOTS) + 0.5) / _LOTS
    quantiles = (np.array([each.quantile(q) for q in lots]) for each in predictions)
    values = [own[rng.permutation(_LOTS * _SHUFFLES) % _LOTS] for own in quantiles]
    found, meets = utilities(objectives, values), meets_limits(objectives, values)
    front = measured.front.utilities[measured.front.feasible]
    gains = (meets & (pareto.times_beaten(found, front) == 0)).mean(axis=0)
    aimed = [each.name for each in objectives if each.aim]
    limited = any(isinstance(each.goal, Within) for each in objectives)
    outlook = Outlook.at(objectives, x)
    for gain, own, within in zip(gains, outlook.utilities, outlook.chance, strict=True):
        limits = f" The chance that it meets the limits is {in_percent(within)}." * limited
        if not (aimed and len(front)):
            yield f"Seeks a setting that meets the limits ({in_percent(within)} chance)."
            continue
        verb = "Likely to" if gain >= _LIKELY else "May"
        what = f"beat the best {aimed[0]} so far"
        if len(aimed) > 1:
            span = np.ptp(measured.utilities, axis=0) + 1e-300
            favoured = aimed[((own - front.max(axis=0)) / span).argmax()]
            what = f"add a better trade-off, favouring {favoured}"
        yield f"{verb} {what} ({in_percent(gain)} chance).{limits}"


def for_mixture(rule: Rule) -> str:
    return f"Every run so far has {rule.text}, and so do these."


def for_failing(success: float) -> str:
    return f" It may fail ({in_percent(1 - success)} chance)." * bool(success < _SAFE)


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
