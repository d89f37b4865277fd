"""Checks that there are enough rows, that the fit predicts y, and that each input has an effect."""

from dataclasses import replace

import numpy as np

from gpdesk.analysis.checks.finding import (
    LEAST_ROWS,
    SIGNIFICANCE,
    Finding,
    with_all_learned,
)
from gpdesk.analysis.checks.scores import trusted_rows
from gpdesk.analysis.effects.detection import detect
from gpdesk.analysis.statistics import p_value_of_share
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import thinned
from gpdesk.text import points

_NO_GAIN = 0.98  # an error below this share of a plain average's is a gain, however few the rows
_ROWS = 20_000  # enough to measure the information
ROWS_TO_GAIN = 30  # with fewer, a sound model of a real curve often fails to beat the average


def average_rmse(y: Array) -> float:
    """The error of predicting each of two or more values by the mean of the others."""
    return float(y.std()) * len(y) / (len(y) - 1)


def information(fit: Fit, left_out: Prediction) -> float:
    """By how much a hidden row's log probability exceeds that under one level for all rows.

    The level and its scatter are fitted by maximum likelihood, less Akaike's penalty. For normal
    errors, this would be minus the log of the ratio of the two typical errors.
    """
    from scipy.optimize import minimize

    rows = thinned(fit.inlier_rows(), _ROWS)
    own, y, modelled = left_out.part(rows), fit.data.y[rows], fit.modelled
    keys = np.column_stack([v for v in (y, own.trials, own.censored) if v is not None])
    _, first, counts = np.unique(keys, axis=0, return_index=True, return_counts=True)
    distinct, ones = own.part(first), np.ones((1, len(first)))
    level = replace(distinct, weights=ones, transforms=[fit.transform], tails=(), offsets=())

    def loss(point: Array) -> float:
        mean, sd = modelled.y.mean() + modelled.spread * point[0], modelled.spread * point[1]
        flat = replace(level, means=mean * ones, variances=0 * ones, noises=sd**2 * ones)
        return -float(counts @ flat.log_density(y[first]))

    best = minimize(loss, [0.1, 1.0], method="Nelder-Mead", options={"xatol": 0.01, "fatol": 0.01})
    penalty = 1 if fit.is_yes_no else 2
    return float(own.log_density(y).sum() + best.fun + penalty) / len(rows)


def too_few(fit: Fit) -> Finding | None:
    count, model = len(fit.data), fit.model
    if count >= LEAST_ROWS:
        return None
    if count and model.training == "ml" and not all(value.held for value in model.hyperparameters):
        return Finding(
            "too few points",
            f"With only {points(count)} the best values are uncertain, and the band ignores that.",
            "Average over values",
            lambda model: replace(model, training="averaged"),
        )
    sentence = (
        f"With only {points(count)} there is too little to check: the band rests on assumptions."
        if count
        else "There are no points to check yet."
    )
    return Finding("too few points", sentence, alarm=False)


def no_gain(fit: Fit, left_out: Prediction) -> Finding | None:
    """Compares the leave-one-out error with a plain average's, without any discounted rows.

    Many rows pin down a curve that is far smaller than the noise. It hardly lowers the error of a
    single row, so a gain also counts if it is significant for the number of hyperparameters.
    """
    data = fit.inliers
    if not data.spread_about(data.y.mean()):
        return None
    if data.is_gaussian:
        ratio = data.spread_about(left_out.centre[trusted_rows(fit)]) / average_rmse(data.y)
    else:
        ratio = float(np.exp(-max(information(fit, left_out), 0)))
    p_value = p_value_of_share(1 - min(ratio, 1.0) ** 2, len(data), len(fit.model.hyperparameters))
    if ratio < _NO_GAIN or p_value < SIGNIFICANCE:
        return None
    sentence = "The curve predicts a hidden point no better than a plain average does"
    if fit.model.training == "series" and not fit.model.noise.held:
        # The average is then the right forecast, and the model has found that.
        return Finding("no better than average", f"{sentence}.", alarm=False)
    alarm = len(data) >= ROWS_TO_GAIN
    finding = Finding("no better than average", f"{sentence}.", alarm=alarm, choice="kernel")
    if not fit.model.automatic and any(value.held for value in fit.model.kernel.hyperparameters):
        return replace(finding, remedy="Learn every value", changes=with_all_learned)
    return replace(finding, sentence=f"{sentence}: the data show no pattern that it can use.")


def idle_inputs(fit: Fit, left_out: Prediction, names: list[str]) -> list[Finding]:
    if fit.data.dimensions == 1:
        return []
    idle = np.flatnonzero(detect(fit, left_out).idle)
    return [Finding("no effect", no_effect(names[j]), alarm=False) for j in idle]


def no_effect(name: str) -> str:
    return f"{name} has no detectable effect."
