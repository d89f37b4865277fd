"""Which kind of outcome y is: yes or no, counts, a number with natural limits, or any number."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from gpdesk.errors import NumericalError
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.likelihoods.transforms import IDENTITY
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import runs_and_singles
from gpdesk.gp.training.optimise import best_posterior

_CEILINGS = 1.0, 100.0  # of a proportion and of a percentage
# Counts that never come this low are as good as continuous, and a root or a log describes them.
_SMALL_COUNT = 30
_LEAST_ROWS, _ROWS = 6, 200  # for the comparison of counts with numbers
_MISSING_NEGATIVES = 3.0  # To see none of so many has a chance of 5%.
_MOST_FLOORED = 100_000  # rows, beyond which leaving each out takes seconds
_BENEFIT = 2.0  # the lead in left-out log probability that numbers need, to beat counts


def recognised(plain: Model, data: Data) -> Model:
    """The plain model with the outcome that the data show, unless an option rules it out."""
    y, likelihood = data.y, plain.likelihood
    if not (_is_open(plain) and len(y) and y.min() >= 0 and np.ptp(y)) or data.trials is not None:
        return plain
    whole = data.error is None and data.censored is None and bool((y == np.rint(y)).all())
    whole &= not likelihood.heteroscedastic
    if whole and y.max() == 1:
        return plain.with_likelihood(outcome="binary")
    low, high = natural_limits(data)
    number = plain.with_likelihood(low=low, high=high)
    if high is None and whole and y.min() <= _SMALL_COUNT and len(y) >= _LEAST_ROWS:
        with suppress(NumericalError):
            if _are_counts(counts := plain.with_likelihood(outcome="counts"), number, data):
                return counts
    return number


def natural_limits(data: Data) -> tuple[float | None, float | None]:
    """The floor and the ceiling that the values show.

    What is too little to detect, such as <0.5, is an amount, and so has a floor of 0 as well.
    """
    if not len(y := data.y) or y.min() < 0:
        return None, None
    if y.max() in _CEILINGS and np.count_nonzero(y == y.max()) > 1:
        return 0.0, float(y.max())
    undetected = data.censored is not None and bool((data.censored < 0).any())
    return 0.0 if undetected or not y.min() else None, None


def floored(fit: Fit) -> Fit:
    """With a floor of 0, if the fit expects several negative values where there is not one."""
    data, model = fit.data, fit.model
    plain = any(each.model.likelihood.scale is IDENTITY for each in model.components)
    near_zero = 0 < len(data) <= _MOST_FLOORED and 0 < data.y.min() < 3 * data.spread
    if not (plain and near_zero and _is_open(model)):
        return fit
    if np.sum(1 - fit.left_out().chance_above(0.0, observed=True)) < _MISSING_NEGATIVES:
        return fit
    others = tuple(replace(o, model=o.model.with_likelihood(low=0.0)) for o in model.others)
    return Fit.of(replace(model.with_likelihood(low=0.0), others=others), data)


def _is_open(model: Model) -> bool:
    return {"outcome", "transform", "robust"} <= set(model.automatic) and not model.noise.held


def _are_counts(counts: Model, number: Model, data: Data) -> bool:
    """Whether they scatter at least as counts must, judged by rows that are left out.

    Without a zero, they must also not scatter far more: they are then more likely measurements.
    """
    if len(data) > _ROWS:
        data = data.take(
            data.sites.of_row.argsort(kind="stable")[runs_and_singles(len(data), _ROWS)]
        )
    as_counts = _trained(counts, data)
    if (positive := data.y.min() > 0) and as_counts.model.noise.number**2 * np.median(data.y) > 2:
        return False
    rivals = number, *[number.with_likelihood(transform="log")] * bool(positive)
    rival = max(_rounded_score(_trained(each, data)) for each in rivals)
    return bool(as_counts.left_out().log_density(data.y).sum() + _BENEFIT > rival)


def _trained(model: Model, data: Data) -> Fit:
    return Fit.single(best_posterior(replace(model, direction=None), data), data)


def _rounded_score(fit: Fit) -> float:
    """The log chance that each row, when left out, is predicted as a number that rounds to it."""
    left_out = fit.left_out()
    low, high = (left_out.chance_above(fit.data.y + half, observed=True) for half in (-0.5, 0.5))
    return float(np.log(np.maximum(low - high, 1e-12)).sum())
