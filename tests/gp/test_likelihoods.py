"""Noise that varies, and resistance to outliers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.gp.inference import reweighting
from tests import reference
from tests.gp.textbook import plain_fit

GRID = np.linspace(0.05, 0.95, 19)


def sine(n, noise=lambda x: 0.1, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random(n)
    return x, np.sin(8 * x) + noise(x) * rng.standard_normal(n)


def noise_of(fit):
    prediction = fit.predict(GRID)
    return np.sqrt(prediction.sd_observed**2 - prediction.sd**2)


def error_of(fit):
    return np.sqrt(np.mean((fit.predict(GRID).mean - np.sin(8 * GRID)) ** 2))


def test_varying_noise_follows_the_true_noise():
    def noise(x):
        return 0.03 * 20**x

    assert_allclose(noise_of(plain_fit(*sine(600, noise), noise="varying")), noise(GRID), rtol=0.25)


def test_varying_noise_stays_flat_where_the_noise_is():
    assert_allclose(noise_of(plain_fit(*sine(300), noise="varying")), 0.1, rtol=0.15)


def test_varying_noise_is_the_scatter_beyond_the_error_bars():
    x, y = sine(800, lambda x: np.hypot(0.1, 0.4 * x))
    found = noise_of(plain_fit(x, y, error=0.1, noise="varying"))
    assert_allclose(found, np.hypot(0.1, 0.4 * GRID), rtol=0.25)


def test_varying_noise_finds_the_input_that_it_depends_on():
    rng = np.random.default_rng(0)
    x = rng.random((300, 2))
    fit = plain_fit(x, x[:, 0] + rng.normal(0, 0.02 * 10 ** x[:, 1]), noise="varying")
    corners = fit.predict([[0.1, 0.1], [0.9, 0.1], [0.1, 0.9]]).sd_observed
    assert_allclose(corners, 0.02 * 10 ** np.array([0.1, 0.1, 0.9]), rtol=0.35)


@pytest.mark.parametrize("name", ["mcycle", "lidar", "bike"])
def test_varying_noise_predicts_held_out_rows_better(name):
    if name == "bike":
        x, y = (column[reference.BIKE_TRAINING] for column in reference.bike())
    else:
        x, y = np.loadtxt(
            reference.folder() / "tables" / f"{name}.csv", delimiter=",", skiprows=1
        ).T
    test = np.arange(len(x)) % 4 == 0
    constant, varying = (
        plain_fit(x[~test], y[~test], noise=noise).predict(x[test]).log_density(y[test]).mean()
        for noise in (None, "varying")
    )
    assert varying > constant + 0.03


@pytest.mark.parametrize(("n", "size"), [(50, 3), (50, 1e4), (200, 1.5), (500, 30)])
def test_a_tenth_of_gross_outliers_barely_moves_a_robust_fit(n, size):
    x, y = sine(n)
    spoiled = y.copy()
    spoiled[: n // 10] += size * np.resize([1, -1.5, 2], n // 10)
    robust, clean = plain_fit(x, spoiled, robust=True), plain_fit(x[n // 10 :], y[n // 10 :])
    assert set(range(n // 10)) <= set(robust.outliers)
    assert len(robust.outliers) <= 1.1 * n / 10
    assert error_of(robust) < 1.2 * error_of(clean) < 0.6 * error_of(plain_fit(x, spoiled))
    assert_allclose(noise_of(robust), noise_of(clean), rtol=0.1)


def test_a_robust_fit_of_clean_data_discounts_nothing():
    x, y = sine(200)
    robust = plain_fit(x, y, robust=True)
    assert len(robust.outliers) == 0
    assert_allclose(robust.predict(GRID).mean, plain_fit(x, y).predict(GRID).mean, atol=0.005)


@pytest.mark.filterwarnings("error")
def test_an_outlier_among_exact_measurements_is_discounted():
    x = np.linspace(0, 1, 60)
    y = np.sin(8 * x) + 5 * (np.arange(60) == 20)
    fit = plain_fit(x, y, noise=0, robust=True)
    assert 20 in fit.outliers
    assert error_of(fit) < 0.01


def test_outliers_are_discounted_at_held_values_too():
    x, y = sine(40)
    y[7] += 5
    fit = gpdesk.fit(x, y, kernel="rbf(length=0.2, amplitude=1)", noise=0.1, robust=True)
    assert list(fit.outliers) == [7]


@pytest.mark.parametrize("y", [[], [1], [1, 2], [3] * 9, [0] * 8 + [9], list(range(9))])
@pytest.mark.parametrize("spread", [0, 1])
@pytest.mark.parametrize("training", ["ml", "averaged"])
def test_degenerate_data_still_give_finite_bands(y, spread, training):
    fit = plain_fit(spread * np.arange(len(y)), y, noise="varying", robust=True, training=training)
    assert np.isfinite(fit.predict(GRID).interval(observed=True)).all()


@pytest.mark.filterwarnings("error")
def test_a_robust_fit_withstands_one_astronomical_value():
    x, y = sine(40)
    y[0] = 1e80
    assert list(plain_fit(x, y, robust=True).outliers) == [0]


def test_rows_that_accuse_each_other_settle_whatever_the_limit_on_rounds(monkeypatch):
    x, y = sine(200, seed=1)
    held = {"kernel": "matern12(length=1, amplitude=1)", "noise": 0.02, "robust": True}
    means = []
    for rounds in 24, 25:
        monkeypatch.setattr(reweighting, "_ROUNDS", rounds)
        means.append(plain_fit(x, y, **held).predict(x).mean)
    assert_allclose(*means)


def test_varying_noise_does_not_jump_at_replicated_settings():
    x = np.repeat([1.0, 2, 3, 4], 40)
    y = x + np.random.default_rng(0).normal(0, 0.1 * 2**x)
    fit = gpdesk.fit(x, y, kernel="rbf", noise="varying")
    before, at = fit.predict([3 - 1e-9, 3]).sd_observed
    assert before == pytest.approx(at)
