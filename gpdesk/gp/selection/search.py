"""The search: models compete on a subsample, and the best go on to ever more rows."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import NumericalError
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.inference.reweighting import condition
from gpdesk.gp.inference.twins import has_copies
from gpdesk.gp.model import Model
from gpdesk.gp.selection import maps, proposals, repertoire, stacking
from gpdesk.gp.selection.comparison import Entry, ModelComparison, Rows
from gpdesk.gp.selection.moves.fields import LARGE, may_be_map
from gpdesk.gp.selection.moves.parent import Parent
from gpdesk.gp.selection.moves.terms import remove_term
from gpdesk.gp.selection.recognition import floored, recognised
from gpdesk.gp.selection.series import SeriesSearch
from gpdesk.gp.selection.structure import has_clear_batches, has_slow_difference, in_order
from gpdesk.gp.solvers.choice import LONG_STEP
from gpdesk.gp.solvers.neighbours.solver import Neighbours
from gpdesk.gp.training.optimise import Progress, Report, best_posterior, propagable, train
from gpdesk.gp.training.space import ties_lengths
from gpdesk.gp.training.starts import subsamples

_LEAST_ROWS = 8  # fewer cannot tell one model from another
# The plain model is kept alone unless a rival scores 1 more, or its loss on left-out rows is this
# share above the mixture's. Both margins are multiplied by 1 + _FEW_ROWS / rows.
_CLEARLY_WORSE, _FEW_ROWS = 0.05, 40
_FAR_BEHIND = 30.0  # a model that scores this much less than the best is ruled out
_RULED_OUT = 8.0  # the same, where the two have different numbers of hyperparameters
# Work is counted in the solvers' nominal seconds, so the result does not depend on the machine.
_QUICK, _THOROUGH = 0.35, 3.5
_FIRST_SHARE = 0.3  # of the budget, for the smallest subsample if there is more to come
_QUICK_PER_SITE = 1e-5  # what a step on all of a long series may take beyond that
_SITES_FOR_MOVES = 5000  # on more, the finalists are only trained and scored
_SITES_FOR_ANY = 1500  # the dense solver is quick enough for any model
_SITES_FOR_MIXTURE = 2000  # with more, the best model is as good as a mixture, and much quicker
_SITES_AT_ONCE = 500  # a quick search of no more begins on all rows
_VERY_LONG = 100_000  # sites, beyond which a quick search takes a subsample's hyperparameters
_FINALISTS = 4
_PARENTS = 3  # of a thorough search: the leader, and then the next best
_WORTH_REPEATING = 4.0  # the gain in score after which a quick search makes a move again
_PROPOSALS = 4.0  # the work of reading a parent's residuals, in steps
_SLIGHT = 0.1  # of a left-out row's variance: a noise below this is next to none
_PLAIN_SHARE = 0.15  # of the progress that is reported


def learn(model: Model, data: Data, report: Report | None = None, near: Model | None = None) -> Fit:
    """Make the choices that the model leaves open, and learn its hyperparameters.

    With `near`, an earlier answer, its choices and weights stay and only hyperparameters move.
    """
    if not model.automatic:
        return train(model, data, report, near)
    if near is not None:
        each = near.components
        data = near.counted(data)
        best = (best_posterior(component.model, data, near=component.model) for component in each)
        fits = [Fit.around(posterior, data, leads=not i) for i, posterior in enumerate(best)]
        return Fit.mixture(fits, [component.weight for component in each])
    return floored(_chosen(model, data, report))


def _chosen(model: Model, data: Data, report: Report | None) -> Fit:
    tell = report or (lambda _: None)
    plain = recognised(model.plain_for(data), data).bound_to(data)
    along_one = data.is_series or data.group_input is not None
    if plain.likelihood.outcome == "binary" and along_one and "mean" in model.automatic:
        plain = replace(plain, mean="linear")  # Probit regression is the usual start.
    gaussian = not plain.likelihood.counted and plain.likelihood.sides(data) is None
    plain = replace(plain, copies_once=gaussian and not plain.noise.held and has_copies(data))
    data = plain.counted(data)
    series = SeriesSearch.of(plain, data)
    if not (gaussian or series) and (part := propagable(Problem.of("zero", data)).data) is not data:
        return Fit.of(learn(model, part, report).model, data)
    if not series and (fit := _of_large_map(plain, data, tell)):
        return fit
    rows = series.rows.data if series else data
    first = best_posterior(
        plain, rows, lambda p: tell(replace(p, fraction=p.fraction * _PLAIN_SHARE))
    )
    if len(data) < _LEAST_ROWS or not (first.problem.unexplained or rows is not data):
        return Fit.around(first, data)
    # On four public tables of yes and no with many inputs, a search took twice as long for no gain.
    if ties_lengths(plain, data) and not (series or model.thorough):
        return Fit.around(first, data)
    claim, begun = None, _PLAIN_SHARE
    if series:
        with suppress(NumericalError):
            for stage, leader in enumerate(series.run(), 2):
                tell(Progress(leader, None, begun := stage * _PLAIN_SHARE))
            claim = series.claim(first)
    if claim and claim.settled and not model.thorough:
        return claim.fit
    search = _Search(first if rows is data else best_posterior(plain, data), data)
    for comparison, done in search.run():
        leader = comparison.ranking[0].model
        tell(Progress(leader, None, begun + (0.95 - begun) * done))
    fit = search.result()
    if claim and search.score(claim.fit) + claim.benefit > search.score(fit):
        return claim.fit
    worthwhile = len(data) <= _VERY_LONG or fit.model.likelihood.robust
    # Single rows say nothing about the tails of a new subject's spread.
    worthwhile &= data.subjects is None
    if "robust" not in model.automatic or not (worthwhile and gaussian):
        return fit
    tails = stacking.tails(fit, plain=fit.model == first.model)
    return replace(fit, model=replace(fit.model, tails=tails))


def _of_large_map(plain: Model, data: Data, tell: Report) -> Fit | None:
    """None unless the sites are many, and are named as a map's or have a rough surface."""
    if len(data.sites) <= LARGE or not (data.coordinates or may_be_map(data)):
        return None
    sparse = maps.sparse(data)
    search, leader = _Search(best_posterior(plain, sparse), sparse, data), plain
    for comparison, done in search.run():
        tell(Progress(leader := comparison.ranking[0].model, None, done / 2))
    if not (data.coordinates or maps.is_rough(leader)):
        return None
    return Fit.of(maps.refined(leader, data), data)


class _Search:
    """From the plain model, which has been trained on `data`: all rows, or some of the `whole`."""

    def __init__(self, plain: Posterior, data: Data, whole: Data | None = None) -> None:
        self._whole = whole or data
        self._data, self._all, self._model = data, Rows(data), plain.model
        self._plain = self._all.entry(plain)
        self._plain_step = self._all.step_work(plain.model)
        modelled = plain.problem.data
        self._peaks = proposals.peaks(modelled) if data.is_series else []
        self._last = ModelComparison(self._all, 0, self._is_quick)
        self._last.add(self._plain)

    def run(self) -> Iterator[tuple[ModelComparison, float]]:
        """Yield the comparison whenever its leader changes, with the share of the budget spent."""
        thorough, spent = self._model.thorough, 0.0
        budget = _THOROUGH if thorough else _QUICK * (1 + (len(self._data.sites) > _SITES_AT_ONCE))
        parts = [part.data for part in subsamples(Problem.of("zero", self._data))]
        if not thorough and len(self._data.sites) <= _SITES_AT_ONCE:
            parts = parts[-1:]
        if not thorough and len(self._data.sites) > _VERY_LONG:
            parts = [part for part in parts if len(part.sites) < _VERY_LONG]
        for i, part in enumerate(parts):
            rows = self._all if part is self._data else Rows(part)
            finalists = [entry.model for entry in self._last.ranking[:_FINALISTS]]
            finalists.append(self._plain.model)
            if i and rows.step_work(finalists[0]) > LONG_STEP:
                return
            if len(part.sites) > _SITES_FOR_MOVES and not thorough:
                finalists = finalists[:1]
            share = _FIRST_SHARE if i == 0 < len(parts) - 1 else 1 / (len(parts) - i)
            allowance = max(budget - spent, budget / 5) * share
            comparison = ModelComparison(rows, allowance, self._is_quick)
            if rows is self._all:
                comparison.add(self._plain)
            list(comparison.enter(finalists))
            if comparison.ranking:
                self._last = comparison
                for _ in self._improvements(comparison):
                    yield comparison, min((spent + comparison.work) / budget, 1.0)
            spent += comparison.work

    def result(self) -> Fit:
        entries = self._last.ranking
        if self._last.rows is not self._all:
            leader = self._for_all_rows(entries)
            with suppress(NumericalError):
                if leader is self._plain.model:
                    found = self._plain.posterior
                elif leader.thorough or len(self._data.sites) <= _VERY_LONG:
                    found = best_posterior(leader, self._data, near=leader, restart=True)
                else:
                    found = condition(leader, self._all.problem(leader).data)
                entries = [self._all.entry(found)]
            entries = [e for e in entries if len(e.posterior.problem.data) == len(self._data)]
            entries = [e for e in entries if e.posterior is not self._plain.posterior]
            entries = sorted([*entries, self._plain], key=lambda entry: -entry.score)
        caution = 1 + _FEW_ROWS / len(self._data)
        close = entries[0].score < self._plain.score + caution and not self._must_be_positive
        close &= not has_slow_difference(entries[0].model, self._data)
        entries = [entry for entry in entries if _is_plausible(entry, entries, self._plain)]
        logs = self._all.dilutions.intersection(entries[0].model.log_inputs)
        entries = [entry for entry in entries if logs <= set(entry.model.log_inputs)]
        # Stacking needs each row's value, which a count or a limit does not give.
        stackable = self._data.censored is None and not self._model.likelihood.counted
        if len(self._data.sites) > _SITES_FOR_MIXTURE or not stackable:
            return self._fit(self._plain if close else entries[0])
        if len(entries) == 1:
            return self._fit(self._plain) if close else self._mixture(entries, np.ones(1))
        if close and self._plain not in entries:
            entries.append(self._plain)
        posteriors, scores = zip(*((e.posterior, e.score) for e in entries), strict=True)
        most = maps.most_models(entries[0].model, self._data)
        weights, losses = stacking.weights(posteriors, np.array(scores), self._data.y, most)
        if close and losses[entries.index(self._plain)] < 1 + _CLEARLY_WORSE * caution:
            return self._fit(self._plain)
        return self._mixture([entries[i] for i in np.flatnonzero(weights)], weights[weights > 0])

    def _mixture(self, entries: list[Entry], weights: Array) -> Fit:
        entries, weights = maps.hedged(entries, weights, self._last)
        fits = [self._fit(entry, leads=entry is entries[0]) for entry in entries]
        return Fit.mixture(fits, weights.tolist())

    def _for_all_rows(self, entries: list[Entry]) -> Model:
        """The best of a subsample's models, or the plain one if that has nothing more to learn."""
        solver = self._plain.posterior.solver
        if solver.name == Neighbours.name:
            # They cannot tell whether so smooth a kernel holds from afar, and where the noise is
            # slight they would take their own errors for noise that varies.
            entries = [e for e in entries if not _is_analytic(e.model)] or entries
            if _is_nearly_noiseless(self._plain.posterior):
                entries = [e for e in entries if not e.model.likelihood.heteroscedastic] or entries
        if not solver.exact and self._last.alike(entries[0].model, self._plain.model):
            return self._plain.model
        return in_order(entries[0].model)

    def score(self, fit: Fit) -> float:
        return self._all.score(fit._best)

    @property
    def _must_be_positive(self) -> bool:
        """Whether the plain model would go below 0, or be cut off there with a corner."""
        chooses = "transform" in self._model.choices
        undetected = self._data.censored is not None and self._model.likelihood.low == 0
        return chooses and (undetected or stacking.dips_below_zero(self._plain.posterior))

    def _fit(self, entry: Entry, *, leads: bool = True) -> Fit:
        """As `Fit.of` would make it from the stored model."""
        model, posterior = in_order(entry.model), entry.posterior
        iterated = model.likelihood.adapts or not posterior.problem.data.is_gaussian
        if model != entry.model or (iterated and self._last.rows is self._all):
            posterior = condition(model, self._all.problem(model).data)
        return Fit.around(posterior, self._data, leads=leads)

    def _improvements(self, comparison: ModelComparison) -> Iterator[object]:
        """Make each move in turn on the leader. A thorough search then turns to the next best."""
        yield comparison
        if len(comparison.rows.data.sites) > _SITES_FOR_MOVES:
            return
        thorough = self._model.thorough
        made: dict[Hashable, float] = {}  # the score of the parent that each move was last made on
        rank, parent = 0, None
        while rank < (_PARENTS if thorough else 1):
            leader = comparison.ranking[0]
            for move, most in repertoire.moves(self._model, self._data):
                ranking = comparison.ranking
                entry = ranking[min(rank, len(ranking) - 1) if ranking[0] is leader else 0]
                key = (move, entry.model) if thorough or move is remove_term else move
                if comparison.spent:
                    return
                if entry.score > made.get(key, -np.inf) + _WORTH_REPEATING:
                    made[key] = entry.score
                    if parent is None or parent.posterior is not entry.posterior:
                        posterior = comparison.charge(entry.posterior, _PROPOSALS)
                        parent = Parent(posterior, comparison.rows, self._whole, self._peaks)
                    with suppress(NumericalError, np.linalg.LinAlgError):
                        for found in comparison.enter(move(parent), parent.posterior, most):
                            if found is comparison.ranking[0]:
                                yield comparison
            rank = rank + 1 if comparison.ranking[0] is leader else 0

    def _is_quick(self, model: Model) -> bool:
        """On a long series, whether a fast exact solver takes the model."""
        sites = len(self._data.sites)
        if self._data.dimensions > 1 or sites <= _SITES_FOR_ANY:
            return True
        limit = _QUICK_PER_SITE * sites if self._model.thorough else 2 * self._plain_step
        return self._all.step_work(model) <= LONG_STEP + limit


def _is_analytic(model: Model) -> bool:
    return any(factor.family.name == "rbf" for factor in model.kernel.factors)


def _is_nearly_noiseless(posterior: Posterior) -> bool:
    """Whether the noise is a small part of what the other rows leave unknown about a row."""
    unknown = 1 / np.median(posterior.leave_one_out().diagonal)
    return bool(np.median(posterior.variances) < _SLIGHT * unknown)


def _is_plausible(entry: Entry, entries: list[Entry], plain: Entry) -> bool:
    """Whether a model may enter the mixture. Scores reveal faults that leave-one-out cannot."""
    leader = entries[0]
    batches = has_clear_batches(leader.model, leader.posterior.problem)
    if (batches and not entry.model.kernel.batch_inputs) or entry.overshoot > leader.overshoot + 2:
        return False
    data = leader.posterior.problem.data
    if has_slow_difference(leader.model, data) and not has_slow_difference(entry.model, data):
        return False
    # A noise profile can gain much in score and yet give a worse curve, so it rules nothing out.
    varying = entry.model.likelihood.heteroscedastic
    entries = [each for each in entries if varying or not each.model.likelihood.heteroscedastic]
    behind = entries[0].score - entry.score
    if behind > _FAR_BEHIND and not stacking.dips_below_zero(leader.posterior):
        return False
    scale, size = entry.model.likelihood.transform, entry.size
    rivals = [other for other in entries if other.model.likelihood.transform == scale]
    # An extra term has seen the rows that are left out, which flatters it. So its score decides.
    simpler = (other for other in (*rivals, leader) if other.size < size)
    picked = any(
        h.parameter.starts in ("periodogram", "places") for h in entry.model.hyperparameters
    )
    if (picked or size > plain.size) and any(other.score > entry.score for other in simpler):
        return False
    return not any(o.size != size and o.score > entry.score + _RULED_OUT for o in rivals)
