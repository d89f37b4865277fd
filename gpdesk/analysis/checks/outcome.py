"""Is yes or no, or a count, fitted as if it were any number?"""

from dataclasses import replace
from functools import partial

import numpy as np

from gpdesk.analysis.checks.finding import Finding
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.families import AMPLITUDE
from gpdesk.gp.kernels.kernel import Hyperparameter
from gpdesk.gp.likelihoods.outcomes import OutcomeName
from gpdesk.gp.model import Model
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample

_ROWS = 2000
_OFTEN = 0.1  # the share of the rows at which the band must leave the possible range
_BEYOND = 0.05  # by this share of y's spread


def outcome_finding(fit: Fit, left_out: Prediction) -> Finding | None:
    """Whole numbers without a zero may well be measurements, and are left alone."""
    data, y = fit.data, fit.data.y
    plain = data.error is None and data.censored is None and not fit.transform.closed
    if not (plain and y.min() == 0 < y.max() and (y == np.rint(y)).all()):
        return None
    low, high = left_out.part(subsample(len(y), _ROWS)).interval(observed=True)
    binary = bool(y.max() == 1)
    if np.mean(np.maximum(-low, binary * (high - 1)) > _BEYOND * data.spread) < _OFTEN:
        return None
    kind, fault = ("yes or no", "leaves 0 to 1") if binary else ("counts", "goes below 0")
    sentence = f"The values look like {kind}, but are fitted as numbers, so the band {fault}."
    change = partial(_counted, outcome="binary" if binary else "counts")
    return Finding("wrong outcome", sentence, f"Fit as {kind}", change)


def _counted(model: Model, outcome: OutcomeName) -> Model:
    """The amplitudes start afresh, since they are then on another scale."""
    afresh = (
        Hyperparameter(AMPLITUDE) if h.parameter is AMPLITUDE else h for h in model.hyperparameters
    )
    return replace(
        model.with_hyperparameters(afresh),
        likelihood=model.likelihood.with_outcome(outcome),
        automatic=tuple(choice for choice in model.automatic if choice != "outcome"),
        others=(),
        tails=(),
    )
