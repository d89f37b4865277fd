"""The cycles that a model has along time, or along its only input."""

import math
from dataclasses import dataclass

from gpdesk.gp.kernels.kernel import Hyperparameter, Term
from gpdesk.gp.model import Model
from gpdesk.gp.timeline import WEEK

_SAME = 0.03  # Terms whose periods differ by less than this share make one cycle.


@dataclass(frozen=True)
class ModelCycle:
    period: float
    terms: tuple[int, ...]  # positions in the kernel
    learned: int | None  # the period's position among the hyperparameters, unless it is held


def cycles_of(model: Model, along: int = 0) -> list[ModelCycle]:
    """The leading model's cycles, the largest first. A weekend belongs to the weekly cycle."""
    found: list[ModelCycle] = []
    terms = () if along in model.log_inputs else model.kernel.terms
    for t, term in enumerate(terms):
        values = _periods(term, along)
        if not (values or term.has_weekend):
            continue
        period = values[0].number if values else WEEK
        free = (i for i, h in enumerate(model.hyperparameters) if values and h is values[0])
        new = ModelCycle(period, (t,), next(free) if values and not values[0].held else None)
        if old := next((c for c in found if same_period(c.period, period)), None):
            found.remove(old)
            lead = new if old.learned is None and new.learned is not None else old
            new = ModelCycle(lead.period, (*old.terms, t), lead.learned)
        found.append(new)
    return sorted(found, key=lambda cycle: -max(terms[t].amplitude.number for t in cycle.terms))


def same_period(one: float, other: float, within: float = _SAME) -> bool:
    return abs(math.log(one / other)) < within


def _periods(term: Term, along: int) -> list[Hyperparameter]:
    values = (value for factor in term.factors for value in factor.hyperparameters)
    return [v for v in values if v.parameter.role == "period" and v.input in (along, None)]
