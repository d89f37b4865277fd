"""The goal and the limits for planning the next experiments."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from gpdesk.table.table import Scaling

Goal = Literal["max", "min", "target", "within", "learn", "none"]


@dataclass(frozen=True)
class Limits:
    """The values that planned runs may give one input. An end of None means the data's end."""

    column: int
    low: float | None = None
    high: float | None = None
    step: float | None = None  # 0 allows any value, and None leaves the step to the data
    barred: tuple[int, ...] = ()  # the codes of the categories that may not be used


@dataclass(frozen=True)
class Plan:
    """A response's goal, together with the scene's number of runs and limits on the inputs."""

    goal: Goal = "max"
    target: float = 0.0
    count: int = 3
    limit: float | None = None  # a limit on y; the chance that the best run meets it is reported
    limits: tuple[Limits, ...] = ()
    low: float | None = None  # the ends of the goal "within"
    high: float | None = None
    priority: float = 1.0  # counts only in recommending one setting

    def limits_of(self, column: int) -> Limits:
        return next((each for each in self.limits if each.column == column), Limits(column))

    def with_limits(self, column: int, **changes: Any) -> "Plan":
        others = (each for each in self.limits if each.column != column)
        return replace(self, limits=(*others, replace(self.limits_of(column), **changes)))

    def with_scaled_input(self, column: int, scaling: Scaling) -> "Plan":
        old = self.limits_of(column)
        if old not in self.limits:
            return self
        low, high = _scaled(old.low, scaling), _scaled(old.high, scaling)
        step = old.step and float(old.step * scaling.factor)
        return self.with_limits(column, low=low, high=high, step=step)

    def with_scaled_y(self, scaling: Scaling) -> "Plan":
        """Convert the target and the limits. With a target, `limit` is a distance from it."""
        of_limit = Scaling(0.0, scaling.factor) if self.goal == "target" else scaling
        low, high = _scaled(self.low, scaling), _scaled(self.high, scaling)
        target, limit = float(scaling(self.target)), _scaled(self.limit, of_limit)
        return replace(self, target=target, limit=limit, low=low, high=high)


def _scaled(end: float | None, scaling: Scaling) -> float | None:
    return None if end is None else float(scaling(end))
