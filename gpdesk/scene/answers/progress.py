"""How far a campaign has come, and how much more it is likely to gain."""

from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.planning.objectives import Objective, Within, meets_limits
from gpdesk.analysis.planning.reasons import why_fill
from gpdesk.analysis.planning.tradeoffs import Outlook, likely_gain, predicted_front
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import thinned
from gpdesk.scene.answers.next_runs import Campaign
from gpdesk.scene.answers.trade_off import limits_of, misses_limits
from gpdesk.scene.frames.scatter import Marks, Scatter
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column
from gpdesk.text import quoted

_MOST_RUNS, _RIVALS, _SPREAD = 3000, 60, 300  # runs drawn, runs that may be best, other settings
_LITTLE = 0.02  # a gain, as a share of the range of the results


@dataclass(frozen=True, eq=False)
class CampaignProgress:
    charts: tuple[Scatter, ...]  # one for each objective, those that are optimised first
    sentences: tuple[str, ...]


def progress(campaign: Campaign) -> CampaignProgress:
    """A run's number is that of its row. Each goal's best counts only within the limits."""
    objectives, (rows, values) = campaign.objectives, campaign.results
    if not len(rows):
        raise InputError(f"There are no results yet. {campaign.pending}")
    x, runs = campaign.scene.measurements.places(rows), (rows + 1).astype(float)
    within, missed = meets_limits(objectives, values), misses_limits(objectives, values)
    limits = [each for each in objectives if isinstance(each.goal, Within)]
    met = f"Of {wording.count(len(rows), 'run')} with results, {within.sum():,} met the limits."
    charts, sentences = [], [campaign.pending, met * bool(limits)]
    every = zip(objectives, campaign.columns, values, strict=True)
    for objective, column, y in sorted(every, key=lambda each: not each[0].aim):
        marks = [
            Marks("outside", "Misses a limit", *_drawn(runs[missed], y[missed])),
            Marks("run", "Run", *_drawn(runs[~missed], y[~missed])),
        ]
        if isinstance(objective.model, Fit) and objective.model.is_yes_no:  # No run is the best.
            yes, tried = np.count_nonzero(y == 1), wording.count(int(np.isfinite(y).sum()), "run")
            sentences.append(f"For {column.name}, {yes:,} of {tried} gave a yes.")
        elif objective.aim and len(own := np.flatnonzero(within & np.isfinite(y))):
            utility = objective.aim.utility(y[own])
            records = own[np.unique(np.maximum.accumulate(utility), return_index=True)[1]]
            steps = np.append(runs[records].repeat(2)[1:], runs[-1]), y[records].repeat(2)
            marks.append(Marks("predicted", "Best so far", *steps, line=True))
            marks.append(Marks("best", "", runs[records], y[records]))
            best, run = quoted([y[records[-1]]], column.unit, digits=5), rows[records[-1]] + 1
            gain = _gain(campaign, [objective, *limits], x[own], column)
            sentences.append(f"The best {column.name} measured is {best}, in run {run}. {gain}")
        ends = np.empty(0), limits_of(objective)
        if np.isfinite(y).any():
            charts.append(Scatter(Column("Run", Cells.of(runs)), column, tuple(marks), ends))
    if sum(bool(each.aim) for each in objectives) > 1:
        sentences.append("Each gain is for that goal alone, and may cost something in the others.")
    return CampaignProgress(tuple(charts), tuple(filter(None, sentences)))


def _drawn(x: Array, y: Array) -> tuple[Array, Array]:
    return thinned(x, _MOST_RUNS), thinned(y, _MOST_RUNS)


def _gain(campaign: Campaign, objectives: list[Objective], measured: Array, y: Column) -> str:
    """A sentence on how much the first objective may still gain, within the others' limits."""
    fit, region = objectives[0].model, campaign.region
    if not isinstance(fit, Fit):
        return ""
    if why_fill(fit) or not all(each.has_results for each in objectives):
        return "It is too early to say how much more can be gained."
    quick = [each.guide for each in objectives]
    measured = measured[np.argsort(-Outlook.at(quick, measured).utilities[:, 0])[:_RIVALS]]
    if not region.size:
        return "No other setting is left to try."
    peak = predicted_front(objectives, region, measured).x
    others = np.vstack([peak, campaign.suggestions.x[:_RIVALS], region.spread(_SPREAD)])
    others = others[Outlook.at(quick, others).feasible]
    _, likely, most = likely_gain(objectives[0], measured, others)
    about, at_most = (quoted([gain], y.unit, digits=2) for gain in (likely, most))
    if y.unit == "%":
        about, at_most = (f"{text[:-1]} percentage points" for text in (about, at_most))
    if most < _LITTLE * np.ptp(fit.data.y):
        return "Further runs are unlikely to gain much."
    if likely < _LITTLE * np.ptp(fit.data.y) / 10:
        return f"It may well be the best there is, with a 10% chance of gaining {at_most} or more."
    return f"Further runs are likely to gain about {about}, with a 10% chance of {at_most} or more."
