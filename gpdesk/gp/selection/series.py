"""The search for a time series' model, which is built up from the structural one.

Leave-one-out cannot judge a forecast, and neither can a few noisy backtests. So the scales of y
are blended with nearly equal weights, and the priors do the rest.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import NumericalError
from gpdesk.gp.data import Data
from gpdesk.gp.events import Event, find_events
from gpdesk.gp.fit import Fit
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.propagation import posterior_of
from gpdesk.gp.inference.reweighting import condition
from gpdesk.gp.kernels.kernel import Term
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import runs_and_singles
from gpdesk.gp.selection import proposals
from gpdesk.gp.selection.comparison import Entry, ModelComparison, Rows
from gpdesk.gp.selection.moves import options
from gpdesk.gp.selection.moves.parent import Move, Parent, with_terms
from gpdesk.gp.selection.moves.structural import Structure, take_logs
from gpdesk.gp.solvers.dense import keeping_correlations
from gpdesk.gp.timeline import Timeline
from gpdesk.gp.training.restarts import ripples

_WHOLE_ROWS, _SAMPLE = 1000, 800  # A longer series is searched on a sample, by the dense solver.
_LONG = 2500  # rows, beyond which the dense solver is too slow for the result
_MOST_FOUND, _MOST_STEPS = 2, 6  # cycles besides the calendar's, and steps
_TEMPER = 10.0  # the gain in score that makes a scale's weight e times as large, tuned on M3
_LEAST_WEIGHT = 0.12
_BLENDED_ROWS = 600  # With more, one scale is as good as a blend, and twice as quick.
_CLEARLY = 5.0  # the lead in score that the log scale then needs
_TESTED, _TOLERATED = 0.2, 1.1  # the share of the span that is forecast, and a ratio of errors
_SCANNED_ROWS = 100_000  # On more, a scan for steps takes seconds, and the walk follows them.
_HINT = 3.0  # the gain that a short series' likeliest step must promise, to be worth the scan
_AFFORDABLE = 1.0  # the solver's nominal seconds for one pass over a long series
# In a sample of 156 series of the M3 competition, the plain model never led the structural one by 3
# in score, and the general search's best model led it by 12 in about one of forty.
_SMOOTHER, _BENEFIT = 3.0, 12.0
_PER_ROW = 0.02  # more benefit, since dense rows reward a model for its shortest predictions alone
_RIPPLE = 0.005  # the gain for each row that shows that a sample has missed something
_LEAST_COUNTED = 16  # Fewer rows at x = 1, 2, 3 are as likely to be doses.


@dataclass(frozen=True, eq=False)
class Claim:
    """A series' fit, and its standing against the general search.

    That search finds patterns in a random walk that do not go on. So where x is likely to be time,
    it must score better by `benefit`.
    """

    fit: Fit
    benefit: float
    settled: bool  # whether that search need not be made at all


class SeriesSearch:
    def __init__(self, base: Model, data: Data, time: Timeline) -> None:
        self._data, self._time, self._base = data, time, base
        self._structure = Structure(time, long=len(data) > _LONG)
        if len(data) > _WHOLE_ROWS:
            order, rows = data.order_along(time.input), runs_and_singles(len(data), _SAMPLE)
            data = replace(data.take(rows if isinstance(order, slice) else order[rows]), bins=None)
        self.rows = Rows(data)
        self.entries: list[Entry] = []  # one for each scale of y, the best first
        self._weights = np.ones(1)

    @classmethod
    def of(cls, plain: Model, data: Data) -> "SeriesSearch | None":
        """None unless the data are a series, and the user's choices leave room for its model."""
        chooses = "kernel" in plain.automatic and plain.training != "ml" and not plain.log_inputs
        time = Timeline.of(data) if chooses else None
        if time and plain.likelihood.outcome == "binary" and not time.dated:
            return None
        return cls(plain.bound_to(data), data, time) if time and np.ptp(data.y) else None

    def run(self) -> Iterator[Model]:
        """Yield each new leader."""
        with keeping_correlations(self.rows.data.sites.x):
            best = self._pruned(self._with_cycles())
            logs = "transform" in self._base.choices and self._moved(best, take_logs)
            blended = len(self._data) <= _BLENDED_ROWS
            worthy = logs and (blended or logs.score > best.score + _CLEARLY)
            self._rank([best, logs] if logs and worthy else [best])
            yield self._usable(self.entries[0])
            if self._structure.long:
                self._rank([self._affordable(self.entries[0])])
            if steps := self._steps():
                self._rank([self._with_steps(entry, steps) for entry in self.entries])
            for move in self._moves():
                new = self._moved(self.entries[0], move)
                if new and new.score > self.entries[0].score:
                    self._rank([new, *(self._moved(e, move) or e for e in self.entries[1:])])
            if self._structure.long and self.entries[0].model.likelihood.robust:
                self._rank([self._affordable(self.entries[0], passes=3)])
            self._weights = _tempered(self.entries)
            if self._time.has_drivers and (steady := self._regression()):
                self.entries, self._weights = [self.entries[0], steady], np.array([0.5, 0.5])
            yield self._usable(self.entries[0])

    def claim(self, plain: Posterior) -> Claim | None:
        """The result, given the plain model on the same rows. None if it is not worth finishing."""
        time, leader = self._time, self.entries[0]
        lead = leader.score - self.rows.score(plain)
        periods = [h.number for h in leader.model.hyperparameters if h.parameter.role == "period"]
        seasonal = any(map(self._structure.is_exact, periods))
        is_time = time.dated or time.in_years
        likely = is_time or (time.counts and len(self._data) >= _LEAST_COUNTED)
        trusted = lead > -_SMOOTHER if likely else seasonal and lead > 0
        trusted |= time.dated and time.has_drivers  # The evidence undervalues a driver's effect.
        trusted &= is_time or not self._base.thorough  # To look harder is to ask for the evidence.
        if self.rows.data is self._data:
            # A spike or a cycle of no usual length may be what the general search is good at.
            spiky = not time.dated and options.has_suspect(leader.posterior)
            common = any(map(self._structure.is_common, periods))
            fit, settled = self._fit(), trusted and (common or not (periods or spiky))
        elif trusted or (lead > _SMOOTHER and not periods):
            fit = self._fit()
            settled = not ripples(fit._best, [[time.input]], _RIPPLE * len(self._data))
        else:
            return None
        return Claim(fit, trusted * (_BENEFIT + seasonal * _PER_ROW * len(self._data)), settled)

    def _fit(self) -> Fit:
        with keeping_correlations(self.rows.data.sites.x):
            models = map(self._usable, self.entries)
            each = (condition(model, model.modelled(self._data)) for model in models)
            fits = [Fit.around(best, self._data, leads=not i) for i, best in enumerate(each)]
        return Fit.mixture(fits, self._weights.tolist())

    def _moves(self) -> Iterator[Move]:
        if "robust" in self._base.choices:
            yield options.resist_gross_outliers
        if "noise" in self._base.choices and self.rows.data is self._data:
            yield options.change_noise

    def _steps(self) -> list[Event]:
        """The clearest steps among all rows."""
        posterior, data = self.entries[0].posterior, self._data
        if len(data) > _SCANNED_ROWS or not posterior.problem.data.is_gaussian:
            return []
        if self.rows.data is not data:
            model = self._usable(self.entries[0])
            posterior = Posterior(model, Rows(data).problem(model))
        elif data.is_series and proposals.jump(posterior, in_slope=False).gain < _HINT:
            return []
        steps = [event for event in find_events(posterior, self._time.input) if event.is_step]
        return sorted(steps, key=lambda step: -abs(step.shift / step.error))[:_MOST_STEPS]

    def _with_steps(self, entry: Entry, steps: list[Event]) -> Entry:
        """The steps' sizes are on the leader's scale, which is only a start for another."""
        ratio = entry.posterior.problem.data.spread / self.entries[0].posterior.problem.data.spread
        steps = [replace(step, shift=step.shift * ratio) for step in steps]
        return self._trained([self._structure.with_steps(entry.model, steps)], entry) or entry

    def _usable(self, entry: Entry) -> Model:
        return replace(entry.posterior.model, solver=self._base.solver)

    def _regression(self) -> Entry | None:
        """`Structure.regression`, if a blend with it forecasts the last rows about as well."""
        leader, time = self.entries[0], self._time
        if not (steady := self._trained([self._structure.regression(leader.model)])):
            return None
        data = leader.posterior.problem.data
        late = data.x[:, time.input] > time.last - _TESTED * time.span
        own, other = (
            Posterior(each.model, each.problem.take(np.flatnonzero(~late))).predict(data.x[late])
            for each in (leader.posterior, steady.posterior)
        )
        alone, blend = (
            np.abs(m - data.y[late]).sum() for m in (own.mean, (own.mean + other.mean) / 2)
        )
        return steady if blend < _TOLERATED * alone else None

    def _rank(self, entries: list[Entry]) -> None:
        self.entries = sorted(entries, key=lambda entry: -entry.score)
        if _tempered(self.entries)[-1] < _LEAST_WEIGHT or len(self._data) > _BLENDED_ROWS:
            del self.entries[1:]

    def _with_cycles(self) -> Entry:
        time, data, structure = self._time, self._data, self._structure
        base, periods = replace(self._base, solver="dense"), time.calendar
        if not (best := self._trained([structure.model(base, periods, data)])):
            raise NumericalError("The series cannot be fitted.")
        peaks = proposals.peaks(data if data.is_series else Data(data.x[:, [time.input]], data.y))
        for _ in range(_MOST_FOUND):
            parent = Parent(best.posterior, self.rows, data, peaks)
            tried = {
                entry: period
                for period in structure.next_periods(parent, periods)
                if (entry := self._trained([structure.model(base, [*periods, period], data)]))
            }
            if not tried:
                break
            new = max(tried, key=lambda entry: entry.score - structure.price(tried[entry]))
            gain = new.posterior.evidence - best.posterior.evidence
            exact = structure.is_exact(tried[new])
            if not (gain > structure.price(tried[new]) if exact else new.score > best.score):
                break
            best, periods = new, [*periods, tried[new]]
        return best

    def _pruned(self, entry: Entry) -> Entry:
        """Without idle cycles and drivers' slopes. The rest stay, for the doubt that they add."""
        best = entry.posterior
        for term in reversed(best.model.kernel.terms):
            summary = TermSummary(term, self._data.dimensions)
            if summary.kind in ("cycle", "offset") or (
                summary.of("line") and summary.inputs != [self._time.input]
            ):
                best = max(self._without(best, term), best, key=lambda each: each.evidence)
        return entry if best is entry.posterior else self.rows.entry(best)

    def _affordable(self, entry: Entry, passes: int = 1) -> Entry:
        """Drops the terms that give least for their work, until all rows take little enough."""
        whole = Rows(self._data)

        def work(posterior: Posterior) -> float:
            return min(whole.step_work(posterior.model.held()), 1e9)

        while (now := work(best := entry.posterior)) > _AFFORDABLE / passes:
            # The walk stays, or the band would not grow.
            terms = [t for t in best.model.kernel.terms if t.factors[0].family.name != "walk"]
            trials = [self._without(best, term) for term in terms]
            savings = [max(math.log(now / work(trial)), 1e-3) for trial in trials]
            losses = [max(best.evidence - trial.evidence, 0.1) for trial in trials]
            fewer = trials[int(np.argmin(np.divide(losses, savings)))] if terms else None
            if not (fewer and (new := self._trained([fewer.model.guessed()], entry))):
                break
            entry = new
        return entry

    def _without(self, posterior: Posterior, term: Term) -> Posterior:
        others = (other for other in posterior.model.kernel.terms if other != term)
        model = with_terms(posterior.model, others)
        model = model.bound(self._data.dimensions, self._data.levels)
        return posterior_of(model, posterior.problem)

    def _moved(self, entry: Entry, move: Move) -> Entry | None:
        return self._trained(move(Parent(entry.posterior, self.rows, self._data, [])), entry)

    def _trained(self, starts: Iterable[Model], parent: Entry | None = None) -> Entry | None:
        comparison = ModelComparison(self.rows, math.inf, lambda _: True)
        return next(comparison.enter(starts, parent.posterior if parent else None), None)


def _tempered(entries: list[Entry]) -> Array:
    weights = np.exp([(entry.score - entries[0].score) / _TEMPER for entry in entries])
    return np.asarray(weights / weights.sum())
