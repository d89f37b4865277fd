"""The dense solver, which is the oracle for all others, against the textbook on the raw rows."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process.kernels import Matern

from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.families import NOISE
from gpdesk.gp.kernels.kernel import Hyperparameter
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.likelihoods.likelihood import Likelihood
from gpdesk.gp.model import Model
from gpdesk.gp.solvers.base import Observations
from gpdesk.gp.solvers.dense import Dense, keeping_correlations
from tests.gp.textbook import Regression

MEANS = ["zero", "constant", "linear"]
NUMBERS = np.array([0.9, 1.4, 0.3])  # length, amplitude, noise
NEW_X = np.array([[-2.0], [0.0], [1.3], [2.0], [4.9], [9.0]])
TREND_WIDTH = 10  # the coefficients' prior, in standard deviations of y
STEP = 1e-4  # central differences are then good to about 1e-6


def rows(x, error_bars=False):
    rng = np.random.default_rng(0)
    y = 3 + x / 2 + np.sin(2 * x) + rng.normal(0, 0.3, len(x))
    return Data(x[:, None], y, rng.uniform(0, 0.5, len(x)) if error_bars else None)


DISTINCT = np.random.default_rng(1).uniform(0, 5, 200)
REPEATED = np.array([2.0, 0, 2, 5, 1, 2, 0, 3.5, 4, 4])
DATA = {
    "no rows": rows(DISTINCT[:0]),
    "distinct": rows(DISTINCT[:12]),
    "several panels": rows(DISTINCT),
    "error bars": rows(DISTINCT[:12], error_bars=True),
    "replicates": rows(REPEATED),
    "replicates with error bars": rows(REPEATED, error_bars=True),
}


def textbook(fit, numbers=NUMBERS):
    (length, amplitude, noise), data = numbers, fit.data
    count = MEANS.index(fit.model.mean) if len(data) else 0
    centre, span, spread = (data.x.mean(), np.ptp(data.x), data.y.std()) if count else (0, 1, 0)

    def design(x):
        return ((x - centre) / span) ** np.arange(count)

    def covariance(a, b):
        trend = (TREND_WIDTH * spread) ** 2 * design(a) @ design(b).T
        return trend + amplitude**2 * Matern(length, nu=1.5)(a, b)

    line = np.linalg.lstsq(design(data.x), data.y)[0]
    error = np.zeros(len(data)) if data.error is None else data.error
    return Regression(lambda x: design(x) @ line, covariance, data.x, data.y, noise**2 + error**2)


@pytest.fixture(params=list(product(MEANS, DATA)), ids="-".join)
def fit(request):
    mean, data = request.param
    model = Model(
        formula.parse("matern32").bound(1), Likelihood(Hyperparameter(NOISE)), mean, "ml", "dense"
    )
    return Fit.of(model.at(NUMBERS), DATA[data])


def test_mean_and_band_are_the_textbooks(fit):
    mean, covariance = textbook(fit).predict(NEW_X)
    prediction = fit.predict(NEW_X)
    assert_allclose(prediction.mean, mean, atol=1e-8)
    assert_allclose(prediction.sd**2, covariance.diagonal(), atol=1e-8)


def test_the_covariance_between_new_points_is_the_textbooks(fit):
    assert_allclose(fit.covariance(NEW_X), textbook(fit).predict(NEW_X)[1], atol=1e-8)


def test_evidence_is_the_density_of_all_rows(fit):
    assert fit.log_marginal_likelihood == pytest.approx(textbook(fit).evidence, abs=1e-7)


def test_gradient_matches_finite_differences_and_leaves_out_held_values(fit):
    expected = np.array(
        [
            (textbook(fit, NUMBERS * nudge).evidence - textbook(fit, NUMBERS / nudge).evidence)
            for nudge in np.exp(STEP * np.eye(3))
        ]
    ) / (2 * STEP)
    assert_allclose(fit._best.gradient().vector, expected, atol=1e-4)
    for held in range(3):
        values = list(fit.model.hyperparameters)
        values[held] = values[held].at(NUMBERS[held], "held")
        slope = Fit.of(fit.model.with_hyperparameters(values), fit.data)._best.gradient().vector
        assert_allclose(slope, np.delete(expected, held), atol=1e-4)


def test_leave_one_out_matches_refitting_without_the_row(fit):
    inverse = fit._best.leave_one_out()
    for row in range(min(len(fit.data), 10)):
        found = np.array([inverse.weights[row], 1]) / inverse.diagonal[row]
        assert_allclose(found, textbook(fit).left_out(row), atol=1e-7)


def test_samples_have_the_posteriors_mean_and_covariance(fit):
    mean, covariance = textbook(fit).predict(NEW_X)
    draws = np.vstack([fit.sample(NEW_X, 200, seed) for seed in range(3)])
    sd = np.sqrt(covariance.diagonal())
    # Four standard errors of 600 draws.
    assert_allclose((draws.mean(axis=0) - mean) / sd, 0, atol=0.17)
    assert_allclose((np.cov(draws.T) - covariance) / np.outer(sd, sd), 0, atol=0.24)


def test_samples_stay_the_same_curves_at_other_x_and_in_larger_numbers(fit):
    elsewhere = np.vstack([[[-50.0]], NEW_X[::-1]])
    curves = fit.draw(elsewhere, Paths(range(1, 4)))[:2, :0:-1]
    assert_allclose(curves, fit.sample(NEW_X, 3)[1:], atol=1e-4)  # waves are in single precision


def test_kept_correlations_change_no_answer():
    x = np.column_stack([np.sort(DISTINCT), np.arange(200) % 3])
    text = (
        "season(length=0.25, period={0}, inputs=1, amplitude=~{1}) * walk(origin=0, inputs=1)"
        " + rbf(length=~{1}) + rbf(length={0}, inputs=1) + rbf(length={0}, inputs=2)"
    )

    def answers():
        for sites, *numbers in product([x, x + np.array([0.1, 0])], [1, 2], [0.5, 3]):
            kernel = formula.parse(text.format(*numbers)).bound(2, (0, 3))
            solver = Dense(kernel, Observations(sites, np.sin(x[:, :1]), np.ones(200)), 0.1)
            gradient = solver.gradient(np.eye(1), np.ones(200))
            yield [solver.log_determinant, *gradient.vector, *gradient.information.flat]

    with keeping_correlations(x):
        kept = list(answers())
    assert_allclose(kept, list(answers()), rtol=1e-9)
