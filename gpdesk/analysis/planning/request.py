"""What the user asks of the planner."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from gpdesk.analysis.planning.rules import MOST_RULES, Rule
from gpdesk.analysis.spatial.ground import Ground
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.model import Model

Goal = Literal["max", "min", "learn"] | float  # a number is a target
# Each run is conditioned on all earlier ones, so the work grows faster than linearly.
MOST_RUNS = 500


@dataclass(frozen=True)
class Request:
    """`bounds` and `steps` are empty, or have one entry for each input. `Region` checks them."""

    count: int = 1
    bounds: Sequence[Any] = ()  # (low, high), or a category's allowed codes; None follows the data
    steps: Sequence[float | None] = ()  # the achievable values are low + k * step
    pending: Array | None = None  # (p, d): runs that have no result yet
    failed: Array | None = None  # runs that gave no result
    candidates: Array | None = None  # if given, the only settings that can be run
    rules: Sequence[Rule] = ()
    keep_mixtures: bool = True  # whether inputs that have always had one sum must keep it
    ground: Ground | None = None  # if given, runs lie inside its polygon, at its setting

    def __post_init__(self) -> None:
        count = self.count
        if not (isinstance(count, Integral) and is_number(count) and 1 <= count <= MOST_RUNS):
            raise InputError(f"count must be a whole number from 1 to {MOST_RUNS}, not {count!r}.")
        if len(self.rules) > MOST_RULES:
            raise InputError(f"A plan may have up to {MOST_RULES} rules.")


@dataclass(frozen=True)
class Aim:
    """A goal as a utility of the function's value, on the modelled scale: higher is better."""

    sign: float = 1.0
    target: float | None = None

    @classmethod
    def of(cls, goal: Goal, model: Model | None = None) -> "Aim | None":
        """The aim on the model's scale, or on that of y if there is no model. None for "learn"."""
        if isinstance(goal, str) and goal in ("max", "min", "learn"):
            return None if goal == "learn" else cls(1.0 if goal == "max" else -1.0)
        if not is_number(goal):
            raise InputError(f'goal must be "max", "min", "learn" or a target value, not {goal!r}.')
        if model is None:
            return cls(target=float(goal))
        target, transform = np.array(float(goal)), model.likelihood.scale
        if transform.low < target < transform.high:
            return cls(target=float(transform.forward(target)))
        # The target lies at an end of the range or beyond it, so maximise or minimise.
        if transform.admits(target) or "transform" in model.automatic:
            return cls(-1.0 if target <= transform.low else 1.0)
        raise InputError(f"{transform.demand}, so it cannot reach a target of {goal:g}.")

    def utility(self, f: Array) -> Array:
        return self.sign * f if self.target is None else -np.abs(f - self.target)

    def slope(self, f: Array) -> Array:
        """The derivative of the utility by f."""
        return np.full_like(f, self.sign) if self.target is None else np.sign(self.target - f)


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
