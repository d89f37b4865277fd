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
from gpdesk.gp.sampling import subsample
from gpdesk.gp.timeline import WEEK

Role = Literal["trend", "cycle", "steps", "drivers", "passing"]

_PROBES, _SWEEP = 300, 15  # rows at which a piece is measured, and values of each driver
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
class Trace:
    """A piece's posterior along one input, on the modelled scale."""

    x: Array  # in order
    mean: Array
    sd: Array

    @property
    def doubt(self) -> float:
        return float(np.sqrt(np.mean(self.sd**2)))

    @property
    def is_clear(self) -> bool:
        return bool(self.mean.std() > _CLEAR * self.doubt)

    @property
    def line(self) -> Array:
        """The least-squares line through the mean."""
        basis = np.vander(self.x - self.x.mean(), 2)
        return np.asarray(basis @ np.linalg.lstsq(basis, self.mean, rcond=None)[0])


@dataclass(frozen=True, eq=False)
class Piece:
    group: TermGroup
    prediction: Prediction  # where it was asked for
    over_time: Trace  # at a sample of the rows
    sweeps: dict[int, Trace]  # along each of its drivers, with the other inputs at a central row's


def time_input(model: Model) -> int | None:
    """The input that a structural model takes for time. None for any other model."""
    if model.training != "series" or model.log_inputs:
        return None
    return next((f.inputs(1)[0] for f in model.kernel.factors if f.family.growth), None)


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
        inputs = tuple(one.inputs) if role == "drivers" else (time,)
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
    drivers = {j for group in groups for j in group.inputs if j != time and len(probes)}
    lines = {j: _sweep(probes, j, bool(fit.data.categorical[j])) for j in sorted(drivers)}
    blocks = [x, *lines.values(), probes]
    edges = np.cumsum([0, *map(len, blocks)])
    wholes = fit.components([group.terms for group in groups], np.vstack(blocks), len(probes))

    def trace(whole: Prediction, block: int, j: int) -> Trace:
        own = whole.part(slice(edges[block], edges[block + 1]))
        return Trace(blocks[block][:, j], own.mean, own.sd)

    return [
        Piece(
            group,
            whole.part(slice(len(x))),
            trace(whole, len(blocks) - 1, time),
            {j: trace(whole, i, j) for i, j in enumerate(lines, 1) if j in group.inputs},
        )
        for group, whole in zip(groups, wholes, strict=True)
    ]


def _sweep(probes: Array, j: int, category: bool) -> Array:
    """Copies of the most central row, with the values that input j takes in the data."""
    ranks = probes.argsort(axis=0, kind="stable").argsort(axis=0) - len(probes) / 2
    values = np.unique(probes[:, j])
    if not category and len(values) > _SWEEP:
        values = np.linspace(*np.quantile(values, [0.01, 0.99]), _SWEEP)
    x = np.tile(probes[np.abs(ranks).sum(axis=1).argmin()], (len(values), 1))
    x[:, j] = values
    return x


def has_weekend(term: Term) -> bool:
    return any(factor.family.name == "weekend" for factor in term.factors)


def _period(summary: TermSummary) -> float:
    cycles = summary.of("cycle")
    return cycles[0].number("period") if cycles else WEEK * has_weekend(summary.term)


def _lasts(term: Term, slow: float) -> bool:
    return any(factor.family.growth for factor in term.factors) or _length(term) >= slow


def _length(term: Term) -> float:
    return min((h.number for h in term.hyperparameters if h.parameter.role == "length"), default=0)
