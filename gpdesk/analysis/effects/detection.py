"""Can the data show an input's effect, or rule one out? Used by both Check and Effects."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from gpdesk.analysis.blends import Blend, blend_of, within
from gpdesk.analysis.checks.finding import LEAST_ROWS, SIGNIFICANCE
from gpdesk.analysis.groups import sharing
from gpdesk.arrays import Array, Indices, Mask
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.model import Model
from gpdesk.gp.prediction import Prediction, deviations
from gpdesk.gp.sampling import even_points, thinned
from gpdesk.table.studies import is_constant_within

CURVES = 80  # the number of sample curves behind a verdict or a share
COLLINEAR = 0.1  # the usual limit on 1 - R^2, which is a variance inflation factor of 10
_PROBES = 128  # sites at which each input is varied
# A first look with few probes settles all inputs but those within this factor of the threshold.
_FIRST_PROBES, _MARGIN = 24, 1.5
_AVERAGED = 100  # With more rows, averaging over hyperparameters adds a tenth to an effect at most.
FAINT = 0.005  # an effect below this share of y's spread would not show in a plot
STANDARD_ERRORS = 2.5  # fitting noise can produce an effect of this many standard errors of a mean
_HIDDEN = 0.3  # no input is called idle if an effect of this share of y's spread could go unseen
_SITES = 500  # enough sites to estimate collinearity, and to trust the best curve without samples
_CONTRASTED = 16  # rows over which a main effect is averaged
_LEVELS = 20  # only this many of an input's commonest categories enter a regression
_SITES_TO_BEND = 8  # with this many sites for each input, the regressions get quadratic terms


@dataclass(frozen=True, eq=False)
class Detection:
    """Each input's effect, as a standard deviation of modelled y, and whether it is detectable."""

    effect: Array  # the change in the best curve when the input takes another site's value
    independence: Array  # the share of its variation that the other inputs do not predict
    least: Array  # the smallest effect that is neither chance nor too faint to see
    contrasts: Mask  # the curve clearly differs between the input's two ends, on average
    idle: Mask  # no effect is seen, although a large one would have been
    used: Mask  # the function depends on the input, or the search was free to make it
    batch: Mask  # the input tells batches apart, and does nothing else

    @property
    def shown(self) -> Mask:
        """Whether the effect is detectable, counting only variation that is the input's own."""
        return self.effect * np.sqrt(self.independence) >= self.least


def detect(fit: Fit, left_out: Prediction, blends: Sequence[Blend] = ()) -> Detection:
    """Measure each input's effect and whether it is detectable. The fit needs two rows or more."""
    data = fit.modelled
    effect = _effects(fit, fit.best_curve, blends, np.arange(data.dimensions))
    independence = _independence(data, blends)
    # A fit to few rows may understate the noise, but not its errors on rows that it has not seen.
    errors = np.delete(data.y - left_out.centre, fit.outliers)
    error = np.linalg.norm(errors) / len(errors)
    if not data.is_gaussian:  # Such a y is only a rough estimate, so the rows' precisions are used.
        error = (1 / fit.row_variances).sum() ** -0.5
    standard_error = np.hypot(error, _batch_errors(fit))
    least = np.maximum(FAINT * data.spread, STANDARD_ERRORS * standard_error)
    # Among collinear inputs, the prior decides which one gets the credit.
    contrasts = _contrasts(fit, blends) & (independence >= COLLINEAR)
    if (j := data.group_input) is not None:
        contrasts[j] |= sharing(fit) not in (None, "same")
    # Those tests are sharper than a comparison of sizes.
    least = np.where(contrasts, np.minimum(least, effect * np.sqrt(independence)), least)
    used = np.any([_used(c.model, data) for c in fit.model.components], axis=0)
    labels = [j for inputs in fit.model.kernel.batch_inputs for j in inputs or ()]
    batch = np.isin(range(data.dimensions), labels) & ~used
    used |= ("kernel" in fit.model.automatic) & ~batch
    for own in (list(blend.inputs) for blend in blends):  # Each component moves the others.
        used[own] = used[own].any()
    idle = used & (effect < least) & (least < _hidden(data) * np.sqrt(independence))
    if idle.any() and len(data.sites) <= _SITES:  # With few rows, sample curves must agree too.
        idle[idle] = _possible(fit, blends, np.flatnonzero(idle)) < 1
    return Detection(effect, independence, least, contrasts, idle, used, batch)


def _hidden(data: Data) -> Array:
    """For each input, an effect too large to be missed if it is called idle.

    How far subjects lie apart says nothing about an input that varies within them.
    """
    spreads = np.full(data.dimensions, data.spread)
    if data.subjects is not None:
        subject = np.unique(data.subjects, return_inverse=True)[1]
        means = np.bincount(subject, data.y) / np.bincount(subject)
        inner = [not is_constant_within(column, data.subjects) for column in data.x.T]
        spreads[inner] = data.spread_about(means[subject]) or data.spread
    return np.asarray(_HIDDEN * spreads)


def _contrasts(fit: Fit, blends: Sequence[Blend]) -> Mask:
    """Whether each input's main effect is significant, by the leading model's posterior.

    Some rows are moved from a low value of the input to a high one, or from its lowest category
    to its highest. With many sites, `least` is so small that this test adds nothing.
    """
    data, leader = fit.data, fit.singles[0]
    clear = np.zeros(data.dimensions, bool)
    if len(data) < LEAST_ROWS or len(data.sites) > _SITES:
        return clear
    rows = thinned(data.sites.x, _CONTRASTED)
    weights = np.repeat([-1.0, 1.0], len(rows)) / len(rows)
    for j in (j for j in range(data.dimensions) if not blend_of(blends, j)):
        values, pairs = np.quantile(data.x[:, j], [0.1, 0.9], method="nearest"), 1
        if data.categorical[j]:
            values = np.unique(data.x[:, j])
            pairs = max(1, math.comb(len(values), 2))
        x = np.tile(rows, (len(values), 1, 1))
        x[..., j] = values[:, None]
        curves = leader.predict(np.vstack(list(x))).centre.reshape(len(values), -1)
        levels = curves.mean(axis=1)
        ends = np.vstack(list(x[[levels.argmin(), levels.argmax()]]))
        sd = math.sqrt(max(weights @ leader.covariance(ends) @ weights, 0))
        critical = deviations(1 - SIGNIFICANCE / pairs)
        clear[j] = np.ptp(levels) > max(critical * sd, FAINT * fit.modelled.spread)
    return clear


def _possible(fit: Fit, blends: Sequence[Blend], inputs: Indices) -> Array:
    """The effect that a tenth of the sample curves exceed, as a multiple of the `_HIDDEN` one."""

    def measured(own: Fit, inputs: Indices, probes: int) -> Array:
        curves = partial(own.independent_curves, count=CURVES)
        effects = _effects(own, curves, blends, inputs, probes)
        return np.asarray(np.quantile(effects, 0.9, axis=1) / _hidden(fit.modelled)[inputs])

    optima = fit.with_each(lambda one: one.at_best)
    found = measured(optima if len(fit.data) > _AVERAGED else fit, inputs, _FIRST_PROBES)
    if (close := (found > 1 / _MARGIN) & (found < _MARGIN)).any():
        found[close] = measured(fit, inputs[close], _PROBES)
    return found


def _batch_errors(fit: Fit) -> Array:
    """For each input that is constant within batches, the standard error of their mean."""
    x, errors = fit.modelled.sites.x, np.zeros(fit.data.dimensions)
    for term in fit.model.kernel.terms:
        if term.of_subjects and (subjects := fit.modelled.sites.subjects) is not None:
            moved = [is_constant_within(column, subjects) for column in x.T]
            inputs = sorted({*np.flatnonzero(moved).tolist(), *term.inputs(len(errors))})
            variance = fit.model.kernel.with_terms([term]).variance(x).mean()
            errors[inputs] = np.hypot(errors[inputs], np.sqrt(variance / len(np.unique(subjects))))
            continue
        for factor in TermSummary(term, len(errors)).of("batch"):
            inputs = list(factor.inputs(len(errors)))
            batches = len(np.unique(x[:, inputs], axis=0))
            errors[inputs] = np.hypot(errors[inputs], term.amplitude.number / batches**0.5)
    return errors


def _used(model: Model, data: Data) -> Mask:
    terms = (TermSummary(term, data.dimensions) for term in model.kernel.terms)
    factors = (f for each in terms if not each.of("batch") for f in each.term.factors)
    inputs = [j for f in factors if f.family.kind != "level" for j in f.inputs(data.dimensions)]
    return np.isin(range(data.dimensions), inputs) | (model.mean == "linear") & ~data.categorical


def varied_rows(fit: Fit, blends: Sequence[Blend]) -> Data:
    """The rows whose inputs are recombined. Components are summed in the user's own units."""
    return fit.data if blends else fit.modelled


def probed(fit: Fit, blends: Sequence[Blend], x: Array) -> Array:
    """Recombined `varied_rows` as modelled x, at blends that exist."""
    return fit.model.placed(within(blends, x, fit.data.sites.x)) if blends else x


def _effects(
    fit: Fit,
    function: Callable[[Array], Array],
    blends: Sequence[Blend],
    inputs: Indices,
    count: int = _PROBES,
) -> Array:
    """These inputs' effects as an sd: (inputs,), or (inputs, curves) for several curves."""
    data = varied_rows(fit, blends)
    x = thinned(data.sites.x, _PROBES)
    here, there = x[(even_points(count, 2).T * len(x)).astype(np.intp)]
    probes = [here, *(np.where(np.arange(data.dimensions) == j, there, here) for j in inputs)]
    values = np.array(np.split(function(probed(fit, blends, np.concatenate(probes))), len(probes)))
    return np.asarray(np.sqrt(((values[1:] - values[0]) ** 2).mean(axis=1) / 2))


def _independence(data: Data, blends: Sequence[Blend]) -> Array:
    """1 - R^2 of each input, regressed on those that do not move with it; 0 if it never varies."""
    x = thinned(data.sites.x, _SITES)
    bend = len(x) >= _SITES_TO_BEND * data.dimensions
    own, terms = [], []
    for column, category in zip(((x - data.centre) / data.span).T, data.categorical, strict=True):
        own.append(_indicators(column) if category else column[:, None])
        terms.append(np.hstack([own[-1], own[-1] ** 2]) if bend and not category else own[-1])
    independence = np.zeros(data.dimensions)
    for j in np.flatnonzero(np.ptp(x, axis=0)).tolist():
        apart = (t for i, t in enumerate(terms) if i != j and not blend_of(blends, i, j))
        others = np.hstack([np.ones((len(x), 1)), *apart])
        left = own[j] - others @ np.linalg.lstsq(others, own[j], rcond=1e-9)[0]
        independence[j] = left.var(axis=0).sum() / own[j].var(axis=0).sum()
    # An input that rarely varies may be constant in the subsample. It counts as independent.
    independence[(np.ptp(x, axis=0) == 0) & (np.ptp(data.sites.x, axis=0) > 0)] = 1.0
    return independence


def _indicators(column: Array) -> Array:
    levels, counts = np.unique(column, return_counts=True)
    commonest = levels[np.argsort(-counts, kind="stable")[:_LEVELS]]
    return np.asarray(column[:, None] == commonest, float)
