from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.gp.fit import Fit
from gpdesk.gp.solvers.base import Gradient
from gpdesk.gp.training.objective import Evaluation
from gpdesk.gp.training.space import SearchSpace
from tests.benchmarks import coverage
from tests.gp.textbook import plain_fit

NEW_X = np.linspace(-0.3, 1.3, 17)


def noisy_sine(n):
    rng = np.random.default_rng(n)
    x = rng.random(n)
    return x, np.sin(6 * x) + rng.normal(0, 0.15, n)


@pytest.mark.parametrize("n", [6, 25, 120])
def test_the_members_stand_for_a_fine_grid_over_the_values(n):
    fit = plain_fit(*noisy_sine(n))
    problem = fit._best.problem
    space = SearchSpace(fit.model, problem)
    centre = space.point(fit.model)
    reach = {6: (3, 3, 5), 25: (2, 2.5, 0.8), 120: (1.6, 2, 0.3)}[n]
    steps = product(*(np.linspace(-r, r, 11) for r in reach))
    trials = [Evaluation(space, problem, centre + step) for step in steps]
    weights = np.exp([trial.log_posterior - fit._best.evidence for trial in trials])
    moments = [trial.posterior.predict(NEW_X[:, None]) for trial in trials]
    mean = np.average([m.mean for m in moments], 0, weights)
    sd = np.sqrt(np.average([m.variance + (m.mean - mean) ** 2 for m in moments], 0, weights))
    prediction = fit.predict(NEW_X)
    assert_allclose((prediction.mean - mean) / sd, 0, atol=0.15)
    assert_allclose(prediction.sd, sd, rtol=0.2)


@pytest.mark.parametrize("n", [5, 10, 20])
def test_the_band_holds_about_95_percent_of_new_measurements(n):
    inside, _ = coverage.score(coverage.ours, coverage.cases(coverage.smooth, n, 80))
    assert 0.92 < inside < 0.98


def test_the_band_moves_smoothly_as_a_point_is_dragged_between_explanations():
    x = np.linspace(0, 1, 8)
    y, bands = np.sin(6 * x), []
    for y[3] in np.linspace(-2, 2, 120):
        prediction = plain_fit(x, y).predict(NEW_X)
        bands.append([prediction.mean, prediction.sd])
    bands = np.array(bands)
    assert abs(np.diff(bands, 2, axis=0) / bands[1:-1, 1:]).max() < 0.06


@pytest.mark.filterwarnings("error")
def test_a_line_whose_origin_is_far_from_the_data_is_averaged_like_a_near_one():
    fit = gpdesk.fit(*noisy_sine(8), kernel="linear")
    far = Fit.of(fit.model.at([1000, 1e-3, 0.5]), fit.data)
    assert_allclose(far.predict(NEW_X).sd, fit.predict(NEW_X).sd, rtol=0.3)


def test_sample_curves_come_from_the_same_average():
    fit = plain_fit(*noisy_sine(6))
    curves, prediction = fit.sample(NEW_X, 2000), fit.predict(NEW_X)
    assert_allclose(curves.std(axis=0), prediction.sd, rtol=0.12)
    best = Fit.of(fit.model.held(), fit.data).predict(NEW_X)
    assert (prediction.sd / best.sd).mean() > 1.2


def test_with_many_rows_the_best_fit_stands_alone():
    assert len(plain_fit(*noisy_sine(450))._members) == 1


@pytest.mark.parametrize("options", [{}, {"robust": True, "noise": "varying"}])
def test_a_fit_is_rebuilt_from_its_model_and_data_alone(options):
    fit = plain_fit(*noisy_sine(30), **options)
    again, first = Fit.of(fit.model, fit.data).predict(NEW_X), fit.predict(NEW_X)
    assert_allclose([again.mean, again.sd_observed], [first.mean, first.sd_observed], atol=1e-9)


def test_information_that_swamps_the_prior_still_gives_a_spread(monkeypatch):
    swamped = Gradient(np.zeros(3), np.full((3, 3), 1e40))
    x, y = np.arange(8.0), np.sin(np.arange(8.0))
    best = plain_fit(x, y)
    monkeypatch.setattr(Evaluation, "gradient", swamped)
    fit = Fit.of(best.model, best.data)
    assert np.isfinite(fit.predict(x[:, None] + 0.5).sd).all()


def ridge_with_a_step(n, seed=1):
    rng = np.random.default_rng(seed)
    x = rng.random((n, 2))
    y = (x[:, 0] > 0.5) + x[:, 1]
    return x, y + rng.normal(0, 0.003 * y.std(), n)


def test_a_band_that_leave_one_out_finds_too_narrow_is_widened():
    x, y = ridge_with_a_step(2150)
    fit, new_x = plain_fit(x[:150], y[:150]), x[150:]
    plain = Fit.of(fit.model.held(), fit.data)
    errors = [(y[150:] - p.mean) / p.sd_observed for p in (f.predict(new_x) for f in (fit, plain))]
    assert (fit.widening > 1.2, plain.widening) == (True, 1)
    assert np.mean(errors[0] ** 2) < 0.75 * np.mean(errors[1] ** 2)


def test_a_band_that_suits_the_data_is_left_alone():
    rng = np.random.default_rng(0)
    x = rng.random((450, 3))
    fit = plain_fit(x, np.sin(3 * x).sum(axis=1) + rng.normal(0, 0.05, 450))
    assert fit.widening == 1
    assert fit._members[0].posterior is fit._best


def test_the_curve_through_five_points_has_no_corners():
    fit = gpdesk.fit([-3.4, -2.2, -1, 0.35, 3.4], [-3.7, -1, 0.2, -2.1, -1.4], kernel="rbf")
    found = fit.predict(x := np.linspace(-4, 4, 801))
    mean, median = (
        np.abs(np.diff(y, 2)).max() / (x[1] - x[0]) ** 2 for y in (found.estimate, found.median)
    )
    assert mean < 15 < median  # The points themselves ask for a curvature of about 2.
