"""The sentences on a time series. Its terms are always there, so they tell what the curve does."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from gpdesk.analysis.description.account import MOST_NAMES
from gpdesk.analysis.description.scatter import ScatterAccount
from gpdesk.analysis.description.shape import NO_PATTERN, ShapeAccount
from gpdesk.analysis.parts import series, structure
from gpdesk.analysis.parts.structure import Piece, Role, TermGroup, Trace
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.sampling import runs_and_singles
from gpdesk.text import in_words

_ROWS = 500  # A longer series is judged on a sample, which leaves more in doubt but is quick.
_FAINT = 0.02  # A piece is named only if it is over this share of y's spread.
_NOTABLE = 0.1  # the share of a cycle's size at which a change in it is worth naming
_MOST_STEPS = 2  # More are counted, and not spelled out.
_SURE = 2.0  # standard deviations
_STEADY = 0.95  # A trend with this share of its spread in a line grows, whatever made it do so.


class SeriesAccount(ShapeAccount, ScatterAccount):
    def sentences(self) -> Iterator[str]:
        y, growth = self.y.name, self.growth()
        features = [*self.seasons(), *self.drift(bool(growth)), *self.steps()]
        if len(features) > MOST_NAMES + 1:
            features[MOST_NAMES:] = [f"{len(features) - MOST_NAMES} more such features"]
        if self.clear("passing") and not features:
            features.append("short-lived ups and downs")
        if any(" that " in feature for feature in features[:-1]):
            features[-2] += ","
        if growth:
            yield f"{y} {growth}{f', with {in_words(features)}' if features else ''}."
        elif features:
            yield f"{y} has {in_words(features)}."
        sweeps = (each for piece in self.of("drivers") for each in piece.sweeps.items())
        found = [does for j, sweep in sweeps if (does := series.response(sweep, self.inputs[j]))]
        if len(found) > MOST_NAMES:
            found = [f"depends on {len(found)} other inputs"]
        if found:
            yield f"{'It' if growth or features else y} {in_words(found)}."
        elif not (growth or features):
            yield NO_PATTERN.format(y)
        yield self.scatter()

    @cached_property
    def time(self) -> int:
        return structure.time_input(self.fit.model) or 0

    @cached_property
    def sample(self) -> Fit:
        data = self.fit.data
        order = np.argsort(data.x[:, self.time], kind="stable")
        rows = np.union1d(runs_and_singles(len(data), min(_ROWS, len(data))), [0, len(data) - 1])
        return self.fit.restricted(order[rows] if len(data) > _ROWS else order)

    @cached_property
    def pieces(self) -> list[Piece]:
        return self.measured(structure.term_groups(self.fit, self.time))

    def measured(self, groups: list[TermGroup]) -> list[Piece]:
        return structure.pieces(self.sample, self.time, groups, self.fit.data.x[:0])

    def of(self, role: Role) -> list[Piece]:
        return [piece for piece in self.pieces if piece.group.role == role]

    def clear(self, role: Role) -> list[Piece]:
        return [piece for piece in self.of(role) if self.shows(piece.over_time)]

    def shows(self, trace: Trace) -> bool:
        return trace.is_clear and trace.mean.std() > _FAINT * self.sample.modelled.spread

    def growth(self) -> str:
        """Empty unless the trend is nearly straight, or rises by more than its drift could."""
        trend, kernel = self.pieces[0], self.fit.model.kernel
        trace, line = trend.over_time, trend.over_time.line
        terms = [kernel.terms[t] for t in trend.group.terms]
        drift = replace(kernel, terms=tuple(t for t in terms if TermSummary(t, 1).kind == "wander"))
        ends = np.outer(trace.x[[0, -1]], np.ones(len(self.inputs)))
        k = drift.matrix(ends, ends) if drift.terms else np.zeros((2, 2))
        luck = math.sqrt(max(k[0, 0] + k[1, 1] - 2 * k[0, 1], 0))
        rise, span = line[-1] - line[0], float(np.ptp(trace.x))
        sure = abs(rise) > _SURE * luck or line.std() > _STEADY * trace.mean.std()
        if not (sure and self.shows(replace(trace, mean=line))):
            return ""
        distance, words = self.inputs[self.time].pace(span)
        rate = self.amount(np.array([rise * distance / span]), self.fit.model, digits=2)
        return f"{'grows' if rise > 0 else 'falls'} by about {rate.removeprefix('-')} {words}"

    def drift(self, grows: bool) -> Iterator[str]:
        trace = self.pieces[0].over_time
        if self.shows(replace(trace, mean=trace.mean - grows * trace.line)):
            yield "a drifting level"

    def steps(self) -> Iterator[str]:
        level = float(self.sample.modelled.y.mean())
        for piece in self.of("steps"):
            words = series.PieceDescription(self.fit.model, piece, self.inputs, level)
            steps = list(words.steps(self.y.unit))
            if len(steps) > _MOST_STEPS:
                yield f"{len(steps)} steps (the largest is {max(steps)[1]})"
            else:
                yield from (text for _, text in steps)

    def seasons(self) -> Iterator[str]:
        """One phrase for all the terms of each period, which names what they clearly add to it."""
        terms, cycles = self.fit.model.kernel.terms, self.clear("cycle")
        extras = [(c, t) for c in cycles for t in c.group.terms if terms[t].factors[1:]]
        alone = [replace(cycle.group, terms=(t,)) for cycle, t in extras]
        others = tuple(t for t in range(len(terms)) if all(t != own for _, own in extras))
        rest = TermGroup("trend", others, (self.time,))
        found = zip(extras, self.measured([rest, *alone])[1:] if alone else [], strict=True)
        shown = [
            t
            for (cycle, t), piece in found
            if piece.over_time.mean.std()
            > max(piece.over_time.doubt, _NOTABLE * cycle.over_time.mean.std())
        ]
        for cycle in cycles:
            own = cycle.group.terms
            ways = list(dict.fromkeys(self.variation(t) for t in own if t in shown))
            factor = next((f for t in own for f in terms[t].factors if f.family.kind == "cycle"), 0)
            period = self.value(factor, "period")[1] if factor else np.array([cycle.group.period])
            name = self.inputs[self.time].cycle(period)
            yield f"{name} that {in_words(ways[-2:])}" if ways else name

    def variation(self, t: int) -> str:
        summary = TermSummary(self.fit.model.kernel.terms[t], len(self.inputs))
        if structure.has_weekend(summary.term):
            return "differs at weekends"
        if drivers := [j for j in summary.inputs if j != self.time]:
            return f"depends on {self.listed(drivers) if len(drivers) == 1 else 'the other inputs'}"
        slow = any(factor.family.growth for factor in summary.term.factors)
        return "changes slowly" if slow else "varies from one to the next"

    def typical_noise(self) -> str:
        """Short-lived changes that cannot be told from the noise count as scatter."""
        model, hidden = self.fit.model, [] if self.clear("passing") else self.of("passing")
        sizes = [model.kernel.terms[t].amplitude.number for p in hidden for t in p.group.terms]
        return self.size(math.hypot(model.noise.number, *sizes))
