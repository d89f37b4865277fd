"""The data folded on a period: each point, less the rest of the curve, at its place in the cycle.

A cycle that drifts has no single shape in the model. So the curve through the folded points is a
small fit of its own, which gives the average shape, and a band for where the points lie.
"""

from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.cycles import cycles_of, same_period
from gpdesk.analysis.parts.parts import residuals
from gpdesk.arrays import Array, Mask
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.calendar import MOST_HARMONICS, is_weekend
from gpdesk.gp.kernels.kernel import finest_detail
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.selection import learn
from gpdesk.gp.timeline import DAY, WEEK

_ROWS = 1500
_PLACES = 336  # Phases are rounded to this many for the fit: the half hours of a week.
_DRAWN = 400
_SMOOTH = 3  # harmonics


@dataclass(frozen=True, eq=False)
class Folded:
    """Rows of a fit, without its outliers, and with the rest of its curve taken out."""

    x: Array
    y: Array  # in the units of y, or in percent if the model takes logs
    weekend: Mask | None  # only if the model gives weekends a daily cycle of their own
    steps: float  # how many of the usual gaps between rows make a period; infinite if uneven


@dataclass(frozen=True, eq=False)
class CycleShape:
    phase: Array  # in periods
    median: Array
    low: Array
    high: Array


def folded(fit: Fit, along: int, period: float, step: float = 0.0) -> Folded:
    """`step` is the gap between evenly spaced rows."""
    rows = fit.inlier_rows(_ROWS)
    terms = fit.model.kernel.terms
    dated = along in fit.data.dates
    daily = [c for c in cycles_of(fit.model, along) if dated and c.period == period == DAY]
    split = any(terms[t].has_weekend for cycle in daily for t in cycle.terms)
    kept = _kept(fit, along, WEEK if split else period)
    rest, data = [t for t in range(len(terms)) if t not in kept], fit.modelled.take(rows)
    curve = fit.components([rest, kept] if kept else [rest], data.x, len(rows))[0].mean
    left, scale, level = data.y - curve, fit.transform, np.array([np.median(curve)])
    if data.censored is not None:  # A limit is replaced by a likely value beyond it.
        left = fit.singles[0].best_curve(data.x) + residuals(fit)[rows] - curve
    if fit.model.likelihood.counted:
        y = fit.data.y[rows] - scale.inverse(curve)
    elif fit.model.likelihood.transform == "log":
        y = 100 * np.expm1(left)
    else:
        y = scale.inverse(level + left) - scale.inverse(level)
    x = fit.data.x[rows, along]
    return Folded(x, y, is_weekend(x) if split else None, period / step if step else np.inf)


def _kept(fit: Fit, along: int, period: float) -> list[int]:
    """The terms that stay in the points. The daily cycle is part of the shape of a week.

    A period that the model lacks may hide in any cycle or quick variation, so all of those stay.
    """
    cycles, terms = cycles_of(fit.model, along), fit.model.kernel.terms
    if any(same_period(cycle.period, period) for cycle in cycles):
        periods = (period, DAY) if along in fit.data.dates and period == WEEK else (period,)
        cycles = [c for c in cycles if any(same_period(c.period, p) for p in periods)]
        return [t for cycle in cycles for t in cycle.terms]
    summaries = (TermSummary(term, fit.data.dimensions) for term in terms)
    quick = (
        t
        for t, each in enumerate(summaries)
        if each.kind == "wander" and each.inputs == [along]
        if finest_detail(*each.term.factors) < period
    )
    return [*quick, *(t for cycle in cycles for t in cycle.terms)]


def shape_of(phase: Array, y: Array, steps: float, level: float, start: float = 0.0) -> CycleShape:
    """The curve through folded points, over the period from `start`."""
    finest = max(1, int(min(steps / 2 + 0.1, MOST_HARMONICS / 2)))
    counts = sorted({min(_SMOOTH, finest), min(3 * _SMOOTH, finest), finest})
    kernel = " + ".join(f"season(length={1 / count!r}, period=1)" for count in counts)
    places = _PLACES if steps > _PLACES / 2 else round(steps) * max(1, _PLACES // 2 // round(steps))
    data = Data(np.rint(places * phase)[:, None] / places, y)
    x = start + np.linspace(0, 1, _DRAWN)
    said = learn(ModelOptions(kernel, training="ml").model(), data).predict(x)
    return CycleShape(x, said.estimate, *said.interval(level, observed=True))
