"""The suggested runs and the best setting so far, in the table's column names and units."""

from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.planning.batch import score, suggest
from gpdesk.analysis.planning.best import Best, best_so_far, chance
from gpdesk.analysis.planning.objectives import Objective
from gpdesk.analysis.planning.region import Region
from gpdesk.analysis.planning.request import Goal, Request
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.scene.frames.envelope import Grid, detail_of
from gpdesk.scene.inputs import Input
from gpdesk.scene.plan import Plan
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, Table
from gpdesk.text import in_percent, quoted

_SCORED = 400  # the acquisition function is drawn at this many points
_FAR = 0.5  # A prediction is far out if it passes the measured y by this share of their range.
_LONGEST_SETTING = 160  # characters; a longer one would squeeze out the table of runs


@dataclass(frozen=True, eq=False)
class Advice:
    """The suggested runs and the acquisition function, to draw on a plot of one input."""

    runs: Array
    x: Array
    score: Array  # from 0 to 1


@dataclass(frozen=True, eq=False)
class NextRuns:
    """The suggested runs, and a sentence about the best run so far."""

    x: Array  # (runs, inputs)
    table: Table  # the runs with their predictions and reasons
    outlooks: tuple[str, ...]  # each run's reason and prediction, as sentences
    note: str
    best: str
    best_x: Array | None
    advice: Advice | None


def propose(
    fit: Fit, measurements: Measurements, inputs: tuple[Input, ...], plan: Plan, level: float
) -> NextRuns:
    request = _request(measurements, inputs, plan)
    goal = plan.target if plan.goal == "target" else plan.goal
    found = suggest([Objective(fit, goal)], request, [each.column.name for each in inputs])
    prediction = fit.predict(found.x)
    low, high = prediction.interval(level)
    y, percent = measurements.y, wording.percent(level)
    reasons = tuple(dict.fromkeys(found.reasons))
    codes = Cells.of(list(map(reasons.index, found.reasons)))
    table = Table.of(
        *measurements.inputs_at(found.x),
        Column(f"{y.name}: predicted", Cells.of(prediction.median), y.unit),
        Column(f"{y.name}: {percent} low", Cells.of(low), y.unit),
        Column(f"{y.name}: {percent} high", Cells.of(high), y.unit),
        Column("why", codes, kind="category", levels=reasons),
    )
    advice = None
    if len(inputs) == 1 and (ends := request.bounds[0]):
        log = inputs[0].log and ends[0] > 0
        detail = detail_of(fit, 0, log)
        first, last = np.log10(ends) if log else ends
        grid = Grid.between(first, last, log, detail, range(_SCORED, _SCORED))
        scores = score([Objective(fit, goal)], request, grid.places.clip(*ends)[:, None])
        advice = Advice(found.x[:, 0], grid.x, grid.envelope_of(scores).high)
    best, where = best_so_far(fit, goal), ""
    region = Region.of(fit, request)
    if best and not region.contains(best.x[None])[0]:
        within = best_so_far(fit, goal, region)
        best, where = within or best, f" {'within' if within else 'outside'} the bounds"
    sentence = ""
    if best:
        sentence = f"Best so far{where}: {_best(best, fit, inputs, y, plan, goal, level)}"
    bands = zip(prediction.median, low, high, strict=True)
    outlooks = tuple(
        f"{why} Predicted {y.name}: {quoted(band, y.unit)}.{_caution(band[0], fit.data.y)}"
        for why, band in zip(found.reasons, bands, strict=True)
    )
    return NextRuns(
        found.x, table, outlooks, found.note, sentence, best.x if best else None, advice
    )


def _request(measurements: Measurements, inputs: tuple[Input, ...], plan: Plan) -> Request:
    bounds, steps = [], []
    for index, each in zip(measurements.roles.x, inputs, strict=True):
        limits = plan.limits_of(index)
        low = each.low if limits.low is None else limits.low
        high = each.high if limits.high is None else limits.high
        codes = tuple(code for code in range(len(each.column.levels)) if code not in limits.barred)
        bounds.append(codes if each.category else (low, high))
        own_step = 1.0 if each.daily and float(low).is_integer() else None
        steps.append(None if each.category else limits.step or own_step)
    pending = measurements.places(np.flatnonzero(measurements.pending))
    return Request(plan.count, tuple(bounds), tuple(steps), pending)


def _caution(prediction: float, y: Array) -> str:
    far = len(y) > 1 and abs(prediction - (y.min() + y.max()) / 2) > (0.5 + _FAR) * np.ptp(y) > 0
    return " That is far beyond anything measured, so treat it as a guess." if far else ""


def _best(
    best: Best, fit: Fit, inputs: tuple[Input, ...], y: Column, plan: Plan, goal: Goal, level: float
) -> str:
    setting = ", ".join(
        f"{i.column.name} {i.text(v, measured=True)} {i.column.unit}".strip()
        for i, v in zip(inputs, best.x.ravel(), strict=True)
    )
    low, high = best.prediction.interval(level)
    estimate = quoted([best.prediction.median[0], low[0], high[0]], y.unit)
    place = f", at {setting}" if len(setting) <= _LONGEST_SETTING else ""
    sentence = f"{estimate} in row {fit.data.row_number(best.row)}{place}."
    if plan.limit is None:
        return sentence
    share = chance(best.prediction, plan.limit, goal, observed=not fit.is_yes_no)
    what = "the true share" if fit.is_yes_no else "a new run"
    return f"{sentence} The chance that {what} there meets the limit is {in_percent(share)}."
