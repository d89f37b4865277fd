"""What a report says about a campaign: its goals, the setting to use, and the runs to make next."""

from dataclasses import dataclass

from gpdesk.errors import InputError
from gpdesk.scene.answers.next_runs import Campaign, propose
from gpdesk.scene.answers.summary import TextTable
from gpdesk.scene.answers.trade_off import trade_off
from gpdesk.scene.scene import Response, Scene
from gpdesk.text import in_words


@dataclass(frozen=True)
class PlanSummary:
    sentences: tuple[str, ...]
    runs: TextTable | None = None


def is_campaign(scene: Scene) -> bool:
    """Whether the user has set about planning. Any opened table has one goal, which is no sign."""
    goals = [own.goal for own in scene.responses if own.has_goal]
    chosen = len(goals) > 1 or not set(goals) <= {"max", "learn"}
    listed = scene.has_candidates or scene.list_used_up or scene.measurements.pending.any()
    return bool(goals and (chosen or listed or scene.is_experiment or scene.rules or scene.limits))


def plan_summary(campaign: Campaign) -> PlanSummary:
    scene = campaign.scene
    try:
        found, recommendation = propose(campaign), _recommendation(campaign)
    except InputError as error:
        return PlanSummary((f"No runs were suggested. {error}",))
    goals = in_words([_goal(own) for own in scene.responses if own.has_goal])
    rules = f"Every run must obey: {'; '.join(scene.rules)}." * bool(scene.rules)
    sentences = f"The aim is to {goals}.", rules, recommendation, found.best, found.note
    rows = [[campaign.setting(x), why] for x, why in zip(found.x, found.outlooks, strict=True)]
    runs = TextTable(["Next run", "Why"], rows, len(rows), "") if rows else None
    return PlanSummary(tuple(filter(None, sentences)), runs)


def _recommendation(campaign: Campaign) -> str:
    """With several goals, the setting that balances them best."""
    if sum(each.goal != "learn" for each in campaign.objectives) < 2:
        return ""
    found = trade_off(campaign)
    chosen = (found.words(point) for point in found.points if point.role == "recommended")
    return " ".join([found.note, *chosen]).strip()


def _goal(response: Response) -> str:
    y = response.measurements.y

    def amount(value: float) -> str:
        return f"{value:.12g} {y.unit}".strip()

    if response.goal == "within":
        ends = ("at least", response.low), ("at most", response.high)
        limits = (f"{word} {amount(end)}" for word, end in ends if end is not None)
        return f"keep {y.name} {' and '.join(limits)}"
    if response.goal == "target":
        return f"bring {y.name} to {amount(response.target)}"
    verb = {"max": "maximise", "min": "minimise"}.get(response.goal, "learn about")
    return f"{verb} {y.name}"
