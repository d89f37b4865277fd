"""What one goal costs in another: the runs, the fronts, and one recommended setting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.analysis.planning.failures import Failures
from gpdesk.analysis.planning.objectives import (
    Objective,
    Within,
    fits_of,
    measured_settings,
    meets_limits,
)
from gpdesk.analysis.planning.reasons import for_failing, why_fill
from gpdesk.analysis.planning.tradeoffs import Outlook, measured_front, predicted_front
from gpdesk.arrays import Array, Mask
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import thinned
from gpdesk.scene.answers.next_runs import Campaign
from gpdesk.scene.answers.objectives import runs_of
from gpdesk.scene.frames.scatter import Marks, Role, Scatter
from gpdesk.table.table import Use
from gpdesk.text import in_percent, in_words, quoted

_MOST_RUNS = 3000  # are drawn, besides those on the front
_LIKELY = 0.5  # the chance of giving a result, for a setting on the predicted front
_NAMES: dict[Role, str] = {
    "outside": "Misses a limit",
    "run": "Run",
    "predicted": "Predicted best",
    "best": "Best runs",
    "suggested": "Suggested",
    "recommended": "Recommended",
}


@dataclass(frozen=True, eq=False)
class Point:
    role: Role
    x: Array  # the setting
    values: Array  # of each objective
    title: str
    outcome: str  # what was measured there, or is predicted


@dataclass(frozen=True, eq=False)
class TradeOff:
    campaign: Campaign
    points: tuple[Point, ...]  # The recommended one is last, if there is one.
    note: str

    def words(self, point: Point) -> str:
        return f"{point.title}: {self.campaign.setting(point.x)}. {point.outcome}"

    def scatter(self, across: int, up: int, chosen: Point | None) -> Scatter:
        def marks(role: Role, points: Sequence[Point]) -> Marks:
            x, y = (np.array([point.values[i] for point in points]) for i in (across, up))
            return Marks(role, _NAMES.get(role, ""), x, y)

        every = [marks(role, [p for p in self.points if p.role == role]) for role in _NAMES]
        every.append(marks("chosen", [chosen] if chosen else []))
        columns, objectives = self.campaign.columns, self.campaign.objectives
        limits = limits_of(objectives[across]), limits_of(objectives[up])
        return Scatter(columns[across], columns[up], tuple(every), limits)


def trade_off(campaign: Campaign) -> TradeOff:
    objectives, (rows, values) = campaign.objectives, campaign.results
    if lacking := [each.name for each in objectives if not each.has_results]:
        raise InputError(f"The trade-off needs results for {in_words(lacking)}. {campaign.pending}")
    x, best = campaign.scene.measurements.places(rows), measured_front(objectives, values.T)
    points, missed = [], misses_limits(objectives, values)
    for i in np.union1d(thinned(np.arange(len(rows)), _MOST_RUNS), thinned(best, _MOST_RUNS)):
        pairs = zip(campaign.columns, values[:, i], strict=True)
        parts = (f"{y.name}: {quoted([v], y.unit, digits=5)}" for y, v in pairs if np.isfinite(v))
        role: Role = "outside" if missed[i] else "best" if i in best else "run"
        outcome = f"Measured {'; '.join(parts)}."
        points.append(Point(role, x[i], values[:, i], f"Row {rows[i] + 1}", outcome))
    suggested = campaign.suggestions.x
    if len(suggested):
        outlook = Outlook.at(objectives, suggested)
        points += _predicted(campaign, "suggested", outlook, "Suggested run {}")
    if unsure := [o.name for o in objectives if isinstance(o.model, Fit) and why_fill(o.model)]:
        note = f"No setting is recommended yet: {in_words(unsure)} cannot be predicted well enough."
        return TradeOff(campaign, tuple(points), note)
    region = campaign.region
    if not (region.size or region.contains(x).any()):
        return TradeOff(campaign, tuple(points), "No run or candidate lies within the bounds.")
    front = predicted_front(objectives, region, thinned(x, _MOST_RUNS))
    if (likely := _chance_of_success(campaign, front.x) >= _LIKELY).any():
        front = front.take(np.flatnonzero(likely))
    points += _predicted(campaign, "predicted", front, "Predicted best")
    if not front.feasible.any():
        points.append(replace(points.pop(), role="recommended", title="The likeliest"))
        return TradeOff(campaign, tuple(points), "No setting is likely to meet all limits.")
    choice = points[front.recommended - len(front.x)]
    points.append(replace(choice, role="recommended", title="Recommended"))
    return TradeOff(campaign, tuple(points), "")


def limits_of(objective: Objective) -> Array:
    goal = objective.goal
    ends = np.array([goal.low, goal.high] if isinstance(goal, Within) else [])
    return ends.compress(np.isfinite(ends))


def misses_limits(objectives: Sequence[Objective], values: Array) -> Mask:
    """The runs that were measured outside a limit. A missing result misses none."""
    pairs = zip(objectives, values, strict=True)
    return np.asarray(np.any([np.isfinite(y) & ~meets_limits([o], [y]) for o, y in pairs], axis=0))


def _chance_of_success(campaign: Campaign, x: Array) -> Array:
    scene, objectives = campaign.scene, campaign.objectives
    failed = scene.measurements.places(np.flatnonzero(runs_of(scene, Use.FAILED)))
    failures = Failures.of(fits_of(objectives)[0], measured_settings(objectives), failed)
    return failures.chance_of_success(x) if failures else np.ones(len(x))


def _predicted(campaign: Campaign, role: Role, outlook: Outlook, title: str) -> list[Point]:
    limited, points = any(isinstance(each.goal, Within) for each in outlook.objectives), []
    risks = list(map(for_failing, _chance_of_success(campaign, outlook.x)))
    for i, sentence in enumerate(campaign.predicted(outlook.x)):
        chance = f" The chance of meeting all limits is {in_percent(outlook.chance[i])}." * limited
        own = outlook.x[i], outlook.values[:, i]
        points.append(Point(role, *own, title.format(i + 1), sentence + chance + risks[i]))
    return points
