from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import gpdesk
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels import formula
from gpdesk.gp.likelihoods.likelihood import Likelihood
from gpdesk.gp.model import Model
from tests.gp.textbook import KERNELS, plain_fit

X = np.array([0.0, 1, 2.5, 3, 4.5, 6])
SHARES = np.array([0.02, 0.2, 0.7, 0.9, 0.97, 0.6])
NEW_X = np.array([-1, 0.4, 3, 9.0])
HELD = {"kernel": "rbf(length=1.5, amplitude=2)", "noise": 0.2}
TRANSFORMS = [
    ("log", np.log, np.exp, SHARES),
    ("logit", special.logit, special.expit, SHARES * (1 - SHARES)),
]


@pytest.mark.parametrize(("name", "forward", "back", "stretch"), TRANSFORMS)
def test_a_transformed_fit_is_the_plain_fit_of_transformed_values(name, forward, back, stretch):
    fit = plain_fit(X, SHARES, error=0.01, transform=name, **HELD)
    plain = plain_fit(X, forward(SHARES), error=0.01 / stretch, **HELD)
    ours, theirs = fit.predict(NEW_X), plain.predict(NEW_X)
    assert_allclose(ours.median, back(theirs.mean))
    measurements = map(stats.norm, theirs.mean, theirs.sd_observed)
    assert_allclose(ours.mean, [z.expect(back, lb=-30, ub=30) for z in measurements], rtol=1e-5)
    assert_allclose(ours.interval(0.9, observed=True), back(theirs.interval(0.9, observed=True)))
    assert_allclose(2 * ours.sd, back(theirs.mean + theirs.sd) - back(theirs.mean - theirs.sd))
    expected = plain.log_marginal_likelihood - np.log(stretch).sum()
    assert fit.log_marginal_likelihood == pytest.approx(expected)
    assert_allclose(fit.sample(NEW_X, 2), back(plain.sample(NEW_X, 2)))


def test_the_density_under_the_log_is_lognormal():
    prediction = plain_fit(X, SHARES, transform="log", training="ml").predict(NEW_X)
    expected = stats.lognorm.logpdf(0.3, prediction.spread_observed, scale=prediction.median)
    assert_allclose(prediction.log_density(np.full(4, 0.3)), expected)


@pytest.mark.parametrize(("name", "bad"), [("log", 0), ("log", -1), ("logit", 1), ("logit", 0)])
def test_a_value_that_a_transform_cannot_take_is_named(name, bad):
    with pytest.raises(gpdesk.InputError, match=f"{name} transform .* row 2 has {bad}"):
        plain_fit([0, 1, 2], [0.5, bad, 0.5], transform=name)


@pytest.mark.parametrize("mean", ["zero", "linear"])
@pytest.mark.parametrize("along", [1, 2])
@pytest.mark.parametrize(
    "kernel",
    [
        "rbf(length=[1, 3])",
        "matern32(length=2)",
        "matern52(length=2) + constant",
        "rq(length=2, alpha=0.7)",
        "periodic(length=1.2, period=[4, 7])",
        "cosine(period=[5, 9]) * rbf(length=4, inputs=[1])",
        "linear(origin=1) * linear(origin=-2) * rbf(length=5)",
    ],
)
def test_the_slope_and_its_band_are_those_of_small_differences(kernel, along, mean):
    x = np.column_stack([X, X[::-1] ** 1.5 / 3])
    fit = gpdesk.fit(x, SHARES, kernel=kernel, noise=0.1, mean=mean, training="ml")
    new, step = np.column_stack([NEW_X, NEW_X / 2]), 1e-3 * (np.arange(2) == along - 1)
    slope = fit.slope(new, along)
    expected = (fit.predict(new + step).mean - fit.predict(new - step).mean) / 2e-3
    assert_allclose(slope.mean, expected, atol=1e-4)
    step *= 10
    ends = [np.vstack([fit.sample(new + s, 150, seed) for seed in range(4)]) for s in (step, -step)]
    assert_allclose(slope.sd, ((ends[0] - ends[1]) / 2e-2).std(axis=0), rtol=0.15)


def test_the_slope_under_a_transform_is_in_the_users_units():
    x = np.linspace(0, 3, 20)
    slope = plain_fit(x, np.exp(2 * x), transform="log", mean="linear").slope([1.0])
    assert slope.mean[0] == pytest.approx(2 * np.exp(2), rel=1e-3)


@pytest.mark.parametrize("kernel", ["matern12", "rbf + white"])
def test_a_jagged_kernel_has_no_slope_and_says_so(kernel):
    with pytest.raises(gpdesk.InputError, match="too jagged"):
        gpdesk.fit(X, SHARES, kernel=kernel).slope(NEW_X)


def test_a_series_has_the_slope_of_its_smooth_terms():
    text, (smooth, rough) = zip(KERNELS["rbf"], KERNELS["matern12"], strict=True)
    kernel = formula.parse(" + ".join([*text, "after(at=0.4, width=0.01)"]))
    model, x = Model(kernel, Likelihood().with_noise(0.1), "zero", "ml"), X[:, None]
    assert not Fit.of(model, Data(x, SHARES)).has_slope
    fit = Fit.of(replace(model.held(), training="series"), Data(x, SHARES))
    covariance = smooth(x, x) + rough(x, x) + np.outer(X > 0.4, X > 0.4) + 0.01 * np.eye(len(X))
    cross = smooth(NEW_X[:, None], x) * (X - NEW_X[:, None]) / 0.7**2
    gain = cross @ np.linalg.inv(covariance)
    assert fit.has_slope
    assert_allclose(fit.slope(NEW_X).mean, gain @ SHARES, atol=1e-9)
    assert_allclose(fit.slope(NEW_X).sd ** 2, 0.7**-2 - (gain * cross).sum(axis=1))
