"""A structural time series model's many terms, as the few pieces that a forecaster knows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.kernel import Term
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.model import Model
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import runs_and_singles, subsample
from gpdesk.gp.timeline import WEEK

Role = Literal["trend", "cycle", "steps", "drivers", "passing"]

SURE = 2.0  # A change of this many standard deviations is stated as a fact.
_PROBES = 300  # rows at which a piece is measured
_SLOW = 1 / 7  # of the span: the structural model's slow swings are longer, and its others shorter
_SAME_PERIOD = 0.1  # A learned period moves less than this from the one that its drift keeps.
# A piece is clear if it is this many times as large as its own uncertainty. Pieces fitted to
# simulated noise stay below it.
_CLEAR = 1.5


@dataclass(frozen=True)
class TermGroup:
    role: Role
    terms: tuple[int, ...]
    inputs: tuple[int, ...]  # time, or the drivers
    period: float = 0.0


@dataclass(frozen=True, eq=False)
class Sweep:
    """A piece's posterior along one input, on the modelled scale."""

    x: Array  # in order
    mean: Array
    sd: Array

    @property
    def typical_sd(self) -> float:
        return float(np.sqrt(np.mean(self.sd**2)))

    @property
    def is_clear(self) -> bool:
        return bool(self.mean.std() > _CLEAR * self.typical_sd)

    @property
    def prediction(self) -> Prediction:
        return Prediction.gaussian(self.mean, self.sd**2)

    @property
    def line(self) -> Array:
        """The least-squares line through the mean."""
        basis = np.vander(self.x - self.x.mean(), 2)
        return np.asarray(basis @ np.linalg.lstsq(basis, self.mean, rcond=None)[0])


@dataclass(frozen=True, eq=False)
class Piece:
    group: TermGroup
    prediction: Prediction  # where it was asked for
    over_time: Sweep  # at a sample of the rows


def time_input(model: Model) -> int | None:
    """The input that a structural model takes for time. None for any other model."""
    if model.training != "series" or model.log_inputs:
        return None
    return next((f.inputs(1)[0] for f in model.kernel.factors if f.family.growth), None)


def group_terms(fit: Fit) -> list[int]:
    """The terms by which groups depart from their shared curve. Empty if only levels differ."""
    if (j := fit.data.group_input) is None:
        return []
    terms = fit.model.kernel.terms
    own = [
        t
        for t, term in enumerate(terms)
        if term.separates(j) and not TermSummary(term, 2).of("batch")
    ]
    return own if any(1 - j in terms[t].inputs(2) for t in own) else []


def term_groups(fit: Fit, time: int) -> list[TermGroup]:
    """The trend comes first, even with no terms, since it holds the mean."""
    each = [TermSummary(term, fit.data.dimensions) for term in fit.model.kernel.terms]
    # The prior has no rows, but its slow swings are a quarter of their span long.
    longest = max((_length(one.term) for one in each if one.inputs == [time]), default=0.0)
    slow = _SLOW * (fit.data.span[time] if len(fit.data) else 4 * longest)
    own = [_period(one) for one in each if len(one.term.factors) == 1 and _period(one)]
    found: dict[tuple[Role, tuple[int, ...], float], list[int]] = {("trend", (time,), 0.0): []}
    for t, one in enumerate(each):
        role: Role = "passing"
        period = _period(one)
        if one.of("batch"):
            continue
        if one.kind != "level" and time not in one.inputs:
            role, period = "drivers", 0.0
        elif period:
            misses = {abs(math.log(other / period)): other for other in own}
            role = "cycle"
            period = misses[min(misses)] if min(misses, default=1) < _SAME_PERIOD else period
        elif one.kind == "gate":
            role = "steps"
        elif one.kind == "level" or (one.inputs == [time] and _lasts(one.term, slow)):
            role = "trend"
        inputs: tuple[int, ...] = (time,)
        if role == "drivers":  # A driver's line joins the wider term that bends it.
            wider = (
                o.inputs for o in each if time not in o.inputs and {*o.inputs} >= {*one.inputs}
            )
            inputs = max(map(tuple, wider), key=len)
        found.setdefault((role, inputs, period), []).append(t)
    groups = (TermGroup(role, tuple(ts), on, period) for (role, on, period), ts in found.items())
    return sorted(groups, key=lambda group: (get_args(Role).index(group.role), group.period))


def pieces(fit: Fit, time: int, groups: Sequence[TermGroup], x: Array) -> list[Piece]:
    """The groups' posteriors at modelled x. The first holds the mean; the others average zero."""
    sites = fit.modelled.sites.x
    if len(sites):
        ends = [sites[:, time].argmin(), sites[:, time].argmax()]
        sites = sites[np.union1d(subsample(len(sites), _PROBES), ends)]
    probes = sites[np.argsort(sites[:, time])]
    wholes = fit.components([group.terms for group in groups], np.vstack([x, probes]), len(probes))
    ats = (whole.part(slice(len(x), None)) for whole in wholes)
    return [
        Piece(group, whole.part(slice(len(x))), Sweep(probes[:, time], at.mean, at.sd))
        for group, whole, at in zip(groups, wholes, ats, strict=True)
    ]


def on_sample(fit: Fit, time: int, size: int) -> Fit:
    """The leading model at its optimum, on about this many rows at most, with both ends."""
    order, n = np.argsort(fit.data.x[:, time], kind="stable"), len(fit.data)
    rows = np.union1d(runs_and_singles(n, size), [0, n - 1]) if n > size else np.arange(n)
    return fit.restricted(order[rows])


def _period(summary: TermSummary) -> float:
    cycles = summary.of("cycle")
    return cycles[0].number("period") if cycles else WEEK * summary.term.has_weekend


def _lasts(term: Term, slow: float) -> bool:
    return any(factor.family.growth for factor in term.factors) or _length(term) >= slow


def _length(term: Term) -> float:
    return min((h.number for h in term.hyperparameters if h.parameter.role == "length"), default=0)
