"""The structural model of a time series (Harvey, 1989), and the moves that add to it.

Its lengths and periods are held, so that training only shares the variance out among its terms.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.gp.data import Data
from gpdesk.gp.events import Event
from gpdesk.gp.kernels.families import FAMILIES
from gpdesk.gp.kernels.kernel import Factor, Term
from gpdesk.gp.model import Model
from gpdesk.gp.selection import proposals
from gpdesk.gp.selection.moves.options import LEAST_RATIO
from gpdesk.gp.selection.moves.parent import Parent, factor_of, term_of, with_terms
from gpdesk.gp.timeline import DAY, WEEK, Timeline
from gpdesk.gp.training.series_priors import beat
from gpdesk.gp.training.space import SearchSpace

_SMOOTH, _ROUGH = 3, 12  # harmonics
_WHOLE = 6  # A cycle that can show no more harmonics than this has one term for them all.
_MANY_CYCLES = 20  # With this many, each cycle may also differ from the last for a short while.
_DENSE = 30  # steps in a beat, beyond which there is room for quick changes between the rows
# Periods in steps that plain numbers often have, and their prices in log likelihood.
_RARE = 5.0
_USUAL = {4: 0.5, 12: 0.5, 7: 2.0, 24: 2.0} | dict.fromkeys((5, 48, 52, 96, 168, 365.25), _RARE)
_ROUND = 1, 7, 24, 168, 1440, 86_400  # days and weeks, where x is in other units of time
_VARYING_SLOPES = 3
_SLIP = 0.1  # A period that gains less than this share of a cycle on a usual one is that one.


@dataclass(frozen=True)
class Structure:
    """Builds the terms for one timeline."""

    time: Timeline
    long: bool  # whether the terms must suit the solvers that take linear time

    def model(self, base: Model, periods: Sequence[float], data: Data) -> Model:
        """A line, a level and a slope that drift, passing swings, and these cycles."""
        time, unit = self.time, beat(self.time.span + self.time.step, periods)
        terms = [
            self._term(("linear", time.first + time.span / 2)),
            self._term(("damped", unit, time.first)),
            self._term(("walk", time.first)),
            self._term(("matern32", 2 * unit)),
            self._term(("matern12", unit / 5)),
        ]
        for period in periods:
            spread = base.modelled(data).spread
            first, *rest = self._cycle(period, periods, spread)
            # Counts say so little that a wander would take over a cycle that started small.
            terms += (
                term_of(spread / 2, *first.factors) if base.likelihood.counted else first,
                *rest,
            )
        quick = replace(
            factor_of("matern32", math.sqrt(time.step * unit / 5)), chosen_inputs=self._on
        )
        if dense := unit > _DENSE * time.step:
            terms.append(Term((quick,)))
        if time.has_drivers:
            terms += self._effects(data, periods, quick if dense else None)
        return replace(with_terms(base, terms), training="series")

    def regression(self, model: Model) -> Model:
        """The model's steady cycles, steps and drivers alone, with the rest as scatter.

        Rows that follow each other closely tell the full model little of what a driver does over
        days. Here every row counts alike, as in least squares.
        """
        on_time = (self.time.input,)
        steady = (
            term
            for term in model.kernel.terms
            if not any(
                f.family.kind == "wander" and f.chosen_inputs == on_time for f in term.factors
            )
            if term.factors[0].family.kind != "line" or term.factors[0].chosen_inputs != on_time
        )
        return with_terms(model, (*steady, self._term(("matern12", self.time.step / 2))))

    def _effects(
        self, data: Data, periods: Sequence[float], quick: Factor | None
    ) -> Iterator[Term]:
        drivers = tuple(j for j in range(data.dimensions) if j != self.time.input)
        effect, numeric = factor_of("rbf"), ~data.categorical
        graded = [j for j in drivers if numeric[j] and len(np.unique(data.x[:, j])) > 2]
        for j in graded:  # The line carries the effect on to values that have not been seen.
            yield Term((replace(self._factor("linear", data.centre[j]), chosen_inputs=(j,)),))
        if self.long:
            yield from (Term((replace(effect, chosen_inputs=(j,)),)) for j in drivers)
            return
        yield Term((effect := replace(effect, chosen_inputs=drivers),))
        if periods:
            yield Term((self._season(periods[0], _WHOLE), effect))
        if not quick:
            return
        # A driver seldom acts at once, or always alike. Without a slope that comes and goes, its
        # lasting effect would be judged by its quickest changes, and found far too small.
        for j in graded[:_VARYING_SLOPES]:
            line = factor_of("linear", data.centre[j] - data.span[j] * 0.7)
            yield Term((quick, replace(line, chosen_inputs=(j,))))

    def _cycle(self, period: float, periods: Sequence[float], spread: float) -> Iterator[Term]:
        dated, drift = self.time.dated, self._factor("walk", self.time.first)
        if dated and period == WEEK and DAY in periods:
            if self.long:
                yield from (Term((self._season(WEEK, count),)) for count in (_SMOOTH, 28))
            else:
                weekend = self._factor("weekend")
                yield Term((self._season(WEEK, _SMOOTH),))
                yield from (Term((weekend,)), Term((self._season(DAY, _ROUGH), weekend)))
            return
        whole = self._most(period) <= _WHOLE or not self.is_exact(period)
        smooth = self._season(period, _WHOLE if whole else _SMOOTH)
        if self.is_exact(period):
            yield Term((smooth,))
        else:  # Only a cycle that starts large holds on to its period while it is learned.
            length, given = smooth.hyperparameters
            learned = replace(smooth, hyperparameters=(length, given.at(period, "guess")))
            yield term_of(spread / 2, learned)
        yield Term((smooth, drift))
        if not whole:
            yield Term((self._season(period, _ROUGH),))
        if not self.is_exact(period):
            # One that follows no clock, as of predators and prey, also slips in phase and size.
            yield Term((self._season(period, 1), self._factor("matern12", 2 * period)))
        elif self.time.span > _MANY_CYCLES * period:
            yield Term((smooth, self._factor("matern12", 2 * period)))

    def is_common(self, period: float) -> bool:
        return self.is_exact(period) and self.price(period) < _RARE

    def price(self, period: float) -> float:
        """The gain in evidence that a usual period needs. The calendar's need none."""
        return self._usual.get(period, 0.0)

    def is_exact(self, period: float) -> bool:
        return period in self._usual or period in self.time.calendar

    @property
    def _usual(self) -> dict[float, float]:
        if self.time.in_years:  # The calendar has no cycle that is longer than a year.
            steps = round(1 / self.time.step)
            return {steps * self.time.step: _USUAL[steps]} if steps > 1 else {}
        if self.time.counts:
            return {steps * self.time.step: price for steps, price in _USUAL.items()}
        rounds = () if self.time.dated else _ROUND
        return {period: _RARE for period in rounds if period > 1.9 * self.time.step}

    def _most(self, period: float) -> int:
        """The number of harmonics that the rows can show."""
        return max(1, math.floor(period / self.time.step / 2 + 0.1))

    def _season(self, period: float, harmonics: int) -> Factor:
        return self._factor("season", 1 / min(harmonics, self._most(period)), period)

    def _term(self, factor: tuple[str, float] | tuple[str, float, float]) -> Term:
        return Term((self._factor(*factor),))

    def _factor(self, name: str, *numbers: float) -> Factor:
        factor = Factor.of(FAMILIES[name])
        held = (h.at(n, "held") for h, n in zip(factor.hyperparameters, numbers, strict=True))
        return Factor(factor.family, tuple(held), self._on)

    @property
    def _on(self) -> tuple[int, ...] | None:
        return (self.time.input,) if self.time.has_drivers else None

    def next_periods(self, parent: Parent, known: Sequence[float]) -> list[float]:
        """The usual period, and the other period, that the residuals support best, if they do."""
        time, luck = self.time, math.log(len(parent.whole)) + 3
        # A peak may be an overtone.
        peaks = [peak for peak in parent.peaks if not any(_is_overtone(peak, p) for p in known)]
        prices = {peak * m: luck + 3 * (m - 1) for peak in peaks for m in (1, 2, 3)}
        prices = {
            period: price
            for period, price in (prices | self._usual).items()
            if period * (1.9 if self.is_exact(period) else 3) <= time.span + time.step
            if not any(_is_overtone(period, other) for other in known)
        }
        counts = [min(self._most(period), _WHOLE) for period in prices]
        gains = proposals.seasons(parent.posterior, time.input, list(prices), counts)
        net = {period: gain - prices[period] for period, gain in zip(prices, gains, strict=True)}
        worthy = sorted((period for period in net if net[period] > 0), key=lambda p: -net[p])
        usual = [period for period in worthy if self.is_exact(period)][:1]
        others = [period for period in worthy if not self.is_exact(period)]
        apart = [p for p in others if all(abs(1 / p - 1 / u) * time.span > _SLIP for u in usual)]
        # A common period stands for its overtones too, but a rare one must compete with them.
        common = usual and self.is_common(usual[0])
        return usual if common and apart[:1] != others[:1] else usual + apart[:1]

    def with_steps(self, model: Model, steps: Sequence[Event]) -> Model:
        added = []
        for step in steps:
            term = self._term(("after", step.time - self.time.step / 2, self.time.step / 50))
            added.append(replace(term, amplitude=term.amplitude.at(abs(step.shift), "guess")))
        return with_terms(model, (*model.kernel.terms, *added))


def _is_overtone(period: float, fundamental: float) -> bool:
    ratio = fundamental / period
    return ratio < 2 * _ROUGH and abs(ratio - max(round(ratio), 1)) < 0.03 * ratio**0.5


def take_logs(parent: Parent) -> Iterator[Model]:
    """With each value as far from its prior as it is in the parent."""
    y = parent.whole.y
    if 0 < LEAST_RATIO * y.min() < y.max() and not parent.model.noise.held:
        point = SearchSpace(parent.model, parent.rows.problem(parent.model)).point(parent.model)
        model = parent.model.with_likelihood(transform="log")
        yield SearchSpace(model, parent.rows.problem(model)).model_at(point)
