"""The sentences on a time series. Its terms are always there, so they tell what the curve does."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from gpdesk.analysis.description.account import MOST_NAMES, shortened
from gpdesk.analysis.description.scatter import ScatterAccount
from gpdesk.analysis.description.shape import ShapeAccount, shows_pattern
from gpdesk.analysis.effects.local import local_effects
from gpdesk.analysis.parts import series, structure
from gpdesk.analysis.parts.sentences import level_of
from gpdesk.analysis.parts.structure import SURE, Piece, Role, Sweep, TermGroup
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.kernel import Term
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.sampling import thinned
from gpdesk.text import in_words

_ROWS = 500  # A longer series is judged on a sample, which leaves more in doubt but is quick.
_FAINT = 0.02  # A piece is named only if it is over this share of y's spread.
_NOTABLE = 0.1  # the share of a cycle's size at which a change in it is worth naming
_PROBES = 60  # rows at which a cycle is compared between a driver's low and high values
_MOST_STEPS, _MOST_WAYS = 2, 2  # that are spelled out: steps, and ways in which a cycle varies
_STEADY = 0.95  # A trend with this share of its spread in a line grows, whatever made it do so.


class SeriesAccount(ShapeAccount, ScatterAccount):
    def sentences(self) -> Iterator[str]:
        y, growth = self.y.name, self.growth()
        features = shortened([*self.seasons(), *self.drift(bool(growth)), *self.steps()])
        if self.clear("passing") and not features:
            features.append("short-lived ups and downs")
        if any(" that " in feature for feature in features[:-1]):
            features[-2] += ","
        if growth:
            growth += " between steps" * any(self.steps())
            yield f"{y} {growth}{f', with {in_words(features)}' if features else ''}."
        elif features:
            yield f"{y} has {in_words(features)}."
        effects = local_effects(self.fit, self.time).items()
        found = [does for j, effect in effects if (does := series.response(effect, self.inputs[j]))]
        if len(found) > MOST_NAMES:
            found = [f"depends on {len(found)} other inputs"]
        if found:
            yield f"{'It' if growth or features else y} {in_words(found)}."
        elif not (growth or features):
            # A pattern may be clear as a whole, although each of its parts is in doubt.
            moves = shows_pattern(self.sample)
            yield f"{y} rises and falls over time." if moves else self.no_pattern()
        yield self.scatter()

    @cached_property
    def time(self) -> int:
        return structure.time_input(self.fit.model) or 0

    @cached_property
    def sample(self) -> Fit:
        return structure.on_sample(self.fit, self.time, _ROWS)

    @cached_property
    def drivers(self) -> list[int]:
        return [j for j in range(len(self.inputs)) if j != self.time]

    @cached_property
    def pieces(self) -> list[Piece]:
        """Each is predicted at some rows with each driver in turn set low, and then high."""
        rows = self.sample.data.x
        x = np.tile(np.resize(thinned(rows, _PROBES), (_PROBES, len(self.inputs))), (2, 1))
        moved = np.tile(x, (len(self.drivers), 1, 1))
        for each, j in zip(moved, self.drivers, strict=True):
            each[:, j] = np.quantile(rows[:, j], [0.1, 0.9], method="nearest").repeat(_PROBES)
        groups = structure.term_groups(self.fit, self.time)
        return structure.pieces(self.sample, self.time, groups, moved.reshape(-1, x.shape[1]))

    def of(self, role: Role) -> list[Piece]:
        return [piece for piece in self.pieces if piece.group.role == role]

    def clear(self, role: Role) -> list[Piece]:
        return [piece for piece in self.of(role) if self.shows(piece.over_time)]

    def shows(self, trace: Sweep) -> bool:
        return trace.is_clear and trace.mean.std() > _FAINT * self.sample.modelled.spread

    def growth(self) -> str:
        """Empty unless the trend is nearly straight, or rises by more than its drift could."""
        trend, kernel = self.pieces[0], self.fit.model.kernel
        trace, line = trend.over_time, trend.over_time.line
        terms = (kernel.terms[t] for t in trend.group.terms)
        drift = tuple(term for term in terms if TermSummary(term, 1).kind == "wander")
        drift_sd = self.change(drift, np.outer(trace.x[[0, -1]], np.ones(len(self.inputs))))
        rise, span = line[-1] - line[0], float(np.ptp(trace.x))
        sure = abs(rise) > SURE * drift_sd or line.std() > _STEADY * trace.mean.std()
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
        level = level_of(self.sample)
        for piece in self.of("steps"):
            words = series.PieceDescription(self.fit.model, piece, self.inputs, level)
            steps = list(words.steps(self.y.unit))
            if len(steps) > _MOST_STEPS:
                yield f"{len(steps)} steps (the largest is {max(steps)[1]})"
            else:
                yield from (text for _, text in steps)

    def seasons(self) -> Iterator[str]:
        """One phrase for all the terms of each period, which names what they clearly add to it."""
        terms = self.fit.model.kernel.terms
        for cycle in self.clear("cycle"):
            factors = [f for t in cycle.group.terms for f in terms[t].factors]
            factor = next((f for f in factors if f.family.kind == "cycle"), None)
            period = self.value(factor, "period")[1] if factor else np.array([cycle.group.period])
            name, ways = self.inputs[self.time].cycle(period), self.variations(cycle)
            yield f"{name} that {in_words(ways[:_MOST_WAYS])}" if ways else name

    def variations(self, cycle: Piece) -> list[str]:
        terms, least = self.fit.model.kernel.terms, _NOTABLE * cycle.over_time.mean.std()
        ways, own = [], cycle.prediction
        means, sds = (np.reshape(each, (-1, 2, _PROBES)) for each in (own.mean, own.sd))
        changes, typical_sds = np.diff(means, axis=1).std(axis=(1, 2)) / 2, sds.mean(axis=(1, 2))
        if acting := np.compress(changes > np.maximum(typical_sds, least), self.drivers).tolist():
            ways.append(f"depends on {self.listed(acting)}")
        for t in cycle.group.terms:
            if terms[t].factors[1:] and TermSummary(terms[t], 1).inputs == [self.time]:
                rest = TermGroup("trend", tuple(i for i in range(len(terms)) if i != t), ())
                groups = [rest, replace(cycle.group, terms=(t,))]
                alone = structure.pieces(self.sample, self.time, groups, self.fit.data.x[:0])[1]
                if alone.over_time.mean.std() > max(alone.over_time.typical_sd, least):
                    ways.append(_variation(terms[t]))
        return sorted(
            dict.fromkeys(ways), key=lambda way: not way.startswith(("depends", "differs"))
        )

    def typical_noise(self) -> str:
        """Changes that come and go between one row and the next count as scatter too."""
        data, model = self.fit.data, self.fit.model
        terms = tuple(model.kernel.terms[t] for p in self.of("passing") for t in p.group.terms)
        pair = np.tile(data.x[self.typical_row], (2, 1))
        pair[1, self.time] += data.span[self.time] / len(data)
        sd = math.hypot(model.noise.number, self.change(terms, pair) / 2**0.5)
        return f"about {self.size(sd)}"

    def change(self, terms: tuple[Term, ...], pair: Array) -> float:
        """The prior standard deviation of the terms' change between two x."""
        k = self.fit.model.kernel.with_terms(terms).matrix(pair, pair)
        return math.sqrt(max(float(k.ravel() @ [1, -1, -1, 1]), 0))


def _variation(term: Term) -> str:
    if term.has_weekend:
        return "differs at weekends"
    slow = any(factor.family.growth for factor in term.factors)
    return "changes slowly" if slow else "varies from one to the next"
