"""Yes or no, counts and limits, against draws from the prior weighted by their likelihood."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binom, kstest, norm, poisson

import gpdesk
from gpdesk.errors import InputError
from gpdesk.gp.data import Data
from gpdesk.gp.design import dilutions
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.selection.recognition import floored
from gpdesk.gp.training.optimise import train

X, NEW = np.array([0.0, 0.6, 0.6, 1.5, 2.2, 3.0]), np.array([0.3, 1.9, 3.6])
SIDES = np.array([-1, 0, -1, 0, 0, 1])
TRIALS = np.array([4, 2, 6, 3, 5, 3])
NOISE = 0.6


def censored(y, g, sides):
    beyond = norm.logcdf(sides * (g - y) / NOISE)
    return np.where(sides, beyond, norm.logpdf(y, g, NOISE))


# Each case has y, the options, the extra scatter, each row's log likelihood, and the inverse link.
CASES = {
    "yes or no": (
        [0, 0, 1, 1, 0, 1],
        {"outcome": "binary"},
        0,
        lambda y, g: binom.logpmf(y, 1, norm.cdf(g)),
        norm.cdf,
    ),
    "k of n": (
        [0, 1, 2, 3, 4, 1],
        {"trials": TRIALS, "noise": NOISE},
        NOISE,
        lambda y, g: binom.logpmf(y, TRIALS, norm.cdf(g)),
        norm.cdf,
    ),
    "counts": (
        [0, 1, 0, 3, 5, 2],
        {"outcome": "counts", "noise": NOISE},
        NOISE,
        lambda y, g: poisson.logpmf(y, np.exp(g - NOISE**2 / 2)),
        np.exp,
    ),
    "below and above": (
        [-0.3, 0.1, -0.3, 0.4, 1.1, 1.2],
        {"below": SIDES < 0, "above": SIDES > 0, "noise": NOISE},
        0,
        lambda y, g: censored(y, g, SIDES),
        lambda g: g,
    ),
    "natural limits": (
        [0, 0.1, 0, 0.4, 1.1, 1.2],
        {"limits": (0, 1.2), "noise": NOISE},
        0,
        lambda y, g: censored(y, g, SIDES),
        lambda g: g.clip(0, 1.2),
    ),
}


def summary(values, logs):
    """The quantiles at 10%, 50% and 90% of each column, and the log of the mean weight."""
    weights = np.exp(logs)
    found = np.quantile(values, [0.1, 0.5, 0.9], 0, weights=weights, method="inverted_cdf")
    return found, np.log(weights.mean())


@pytest.mark.parametrize("case", CASES)
def test_the_posterior_agrees_with_a_brute_force_sampler(case):
    y, options, scatter, log_likelihood, inverse = CASES[case]
    rng, places = np.random.default_rng(0), np.r_[X, NEW]
    covariance = np.exp(-(np.subtract.outer(places, places) ** 2) / 2)
    f = rng.multivariate_normal(0 * places, covariance, 300_000)
    g = f[:, :6] + scatter * rng.standard_normal((len(f), 6))
    logs = log_likelihood(np.array(y), g)
    quantiles, evidence = summary(inverse(f[:, 6:]), logs.sum(axis=1))
    close = {"rtol": 0.04, "atol": 0.02}

    fit = gpdesk.fit(X, y, kernel="rbf(length=1, amplitude=1)", mean="zero", **options)
    assert_allclose([fit.predict(NEW).quantile(q) for q in (0.1, 0.5, 0.9)], quantiles, **close)
    assert fit.log_marginal_likelihood == pytest.approx(evidence, abs=0.03)
    assert_allclose(np.median(fit.sample(NEW, 2000), axis=0), quantiles[1], rtol=0.08, atol=0.06)
    without = [np.log(np.exp(logs.sum(axis=1) - own).mean()) for own in logs.T]
    assert_allclose(fit.left_out().log_density(fit.data.y), evidence - np.array(without), atol=0.08)


def drawn(outcome, x, rng):
    """y and its options, and the true curve."""
    g = np.sin(x if x.ndim == 1 else x.sum(axis=1))
    noisy = g + 0.3 * rng.standard_normal(len(g))
    return {
        "binary": (rng.random(len(g)) < norm.cdf(g), {"outcome": "binary"}, norm.cdf(g)),
        "trials": (rng.binomial(9, norm.cdf(g)), {"trials": 9}, norm.cdf(g)),
        "counts": (rng.poisson(np.exp(g)), {"outcome": "counts"}, np.exp(g)),
        "below": (noisy.clip(-0.4), {"below": noisy < -0.4}, g),
        "limits": (noisy.clip(-0.8, 0.7), {"limits": (-0.8, 0.7)}, g.clip(-0.8, 0.7)),
    }[outcome]


OUTCOMES = "binary", "trials", "counts", "below", "limits"


@pytest.mark.parametrize("outcome", ["binary", "below"])
@pytest.mark.parametrize("kernel", ["matern32", "rbf"])
def test_the_fast_solvers_agree_with_the_dense_one(outcome, kernel):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 900)
    y, options, _ = drawn(outcome, x, rng)
    options |= {"kernel": f"{kernel}(length=1.5, amplitude=1)", "noise": 0.3}
    fast, dense = (gpdesk.fit(x, y, solver=solver, **options) for solver in ("auto", "dense"))
    assert fast.solver != dense.solver
    assert_allclose(fast.predict(NEW).interval(), dense.predict(NEW).interval(), atol=2e-3)
    assert fast.log_marginal_likelihood == pytest.approx(dense.log_marginal_likelihood, abs=0.02)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_automatic_finds_the_curve_and_leaves_normal_residuals(outcome):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, 150)
    y, options, truth = drawn(outcome, x, rng)
    fit = gpdesk.fit(x, y, **options)
    low, high = fit.predict(x).interval()
    assert np.mean((low <= truth) & (truth <= high)) > 0.85
    assert np.std(fit.predict(x).median - truth) < 0.35 * truth.std()
    assert kstest(fit.left_out().standardised(fit.data.y), "norm").pvalue > 0.01
    again = gpdesk.fit(x, y, mixture=fit.models, **_of_rows(options))
    assert_allclose(again.predict(NEW).mean, fit.predict(NEW).mean, rtol=1e-4, atol=1e-6)


def _of_rows(options):
    return {name: options[name] for name in ("trials", "below") if name in options}


@pytest.mark.parametrize(
    ("make", "outcome", "limits"),
    [
        (lambda g, rng: rng.random(80) < norm.cdf(g), "binary", (None, None)),
        (lambda g, rng: rng.poisson(2 * np.exp(g)), "counts", (None, None)),
        (lambda g, rng: rng.negative_binomial(2, 1 / (1 + 2 * np.exp(g))), "counts", (None, None)),
        (lambda g, rng: np.rint(20 + 8 * g + rng.normal(0, 0.7, 80)), "number", (None, None)),
        (lambda g, rng: (g + rng.normal(0.5, 0.2, 80)).clip(0), "number", (0, None)),
        (lambda g, rng: (50 + 60 * g + rng.normal(0, 5, 80)).clip(0, 100), "number", (0, 100)),
    ],
    ids=["0 and 1", "Poisson", "more scatter", "rounded readings", "zeros", "percentages"],
)
def test_automatic_recognises_the_outcome(make, outcome, limits):
    rng = np.random.default_rng(2)
    x = rng.uniform(0, 10, 80)
    fit = gpdesk.fit(x, y := make(np.sin(x), rng))
    own, wide = fit.model.likelihood, np.linspace(-10, 20, 50)
    assert (own.outcome, own.low, own.high) == (outcome, *limits)
    if y.min() == 0:
        shown = [*fit.predict(wide).interval(observed=True), *fit.sample(wide, 20)]
        assert 0 <= np.min(shown) <= np.max(shown) <= (1 if y.max() == 1 else limits[1] or np.inf)


def test_a_series_that_decays_below_a_limit_keeps_a_positive_band():
    day = np.arange(16.0)
    y = np.maximum(1, 9 * np.exp(-day / 5 + np.random.default_rng(0).normal(0, 0.1, 16)))
    low, high = gpdesk.fit(day, y, below=y == 1).predict([15]).interval()
    assert 0 < low[0] < 9 * np.exp(-3) < high[0] < 1


def test_separated_classes_give_a_finite_steep_curve():
    x = np.arange(20.0)
    fit = gpdesk.fit(x, np.where(x < 10, "alive", "dead"))
    low, middle, high = fit.predict([2, 9.5, 17]).mean
    assert fit.labels == ("alive", "dead")
    assert 0 < low < 0.05 < 0.95 < high < 1
    assert middle == pytest.approx(0.5, abs=0.02)


def test_a_yearly_cycle_in_yes_and_no_is_forecast():
    weeks = np.arange(226)
    dates, chance = np.datetime64("2020") + 7 * weeks.astype("m8[D]"), np.sin(weeks / 8.3)
    y = np.random.default_rng(0).random(200) < norm.cdf(1.5 * chance[:200])
    ahead = gpdesk.fit(dates[:200], y).predict(dates[200:]).mean
    assert np.abs(ahead - norm.cdf(1.5 * chance[200:])).mean() < 0.12


def test_a_single_label_gives_a_chance_near_one():
    assert 0.8 < gpdesk.fit(np.arange(20), ["yes"] * 20).predict([10]).mean[0] < 1


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, 2.5, 3], {"outcome": "counts"}, "whole numbers, but row 2 has 2.5"),
        ([1, -2, 3], {"outcome": "counts"}, "cannot be negative"),
        ([1, 5, 3], {"trials": 4}, "Row 2 has more successes than trials: 5 of 4"),
        (["a", "b", "c"], {}, "3 labels"),
        ([0, 1, 2], {"outcome": "binary"}, "must be 1 or 0"),
        ([0, 50, 101], {"limits": (0, 100)}, "cannot be below 0 or above 100"),
        ([0, 1, 2], {"below": [1, 0, 1], "above": [0, 0, 1]}, "Row 3 is marked as both"),
        ([0, 1, 1], {"outcome": "binary", "transform": "log"}, "takes no transform"),
    ],
)
def test_values_that_the_outcome_cannot_take_are_named(y, options, message):
    with pytest.raises(InputError, match=message):
        gpdesk.fit([1, 2, 3], y, **options)


def test_an_amount_that_falls_steadily_below_its_limit_is_never_negative():
    x = np.linspace(0, 10, 40)
    y = np.maximum(6 - x + np.random.default_rng(0).normal(0, 0.3, 40), 0.5)
    assert gpdesk.fit(x, y, below=y == 0.5).predict(x).interval(observed=True)[0].min() >= 0


def test_limits_that_are_written_in_y_equal_masks():
    x, y = np.arange(6), np.array([0.5, 0.5, 1.2, 2.9, 4.1, 5])
    written = gpdesk.fit(x, ["<0.5", "< 0.5", "1.2", 2.9, "4.1", ">5"]).predict(x)
    masked = gpdesk.fit(x, y, below=y == 0.5, above=y == 5).predict(x)
    np.testing.assert_array_equal(written.median, masked.median)


@pytest.mark.parametrize(("scatter", "floor"), [(3.0, 0.0), (0.3, None)])
def test_a_floor_is_set_where_negative_values_are_conspicuously_missing(scatter, floor):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 200)
    data = Data(x[:, None], np.abs(1.5 + x + rng.normal(0, scatter, 200)))
    fit = floored(train(ModelOptions().model().plain.bound_to(data), data))
    assert fit.model.likelihood.low == floor
    assert fit.predict(data.x).interval(observed=True)[0].min() >= 0


def test_doses_are_a_dilution_series_within_their_groups_or_in_an_assay():
    own = np.column_stack([np.outer([1, 1.2], 2.0 ** np.arange(5)).ravel(), np.repeat([0, 1], 5)])
    assert dilutions(Data(own, np.zeros(10), levels=(0, 2))) == (0,)
    uneven, even = np.array([[1, 5, 20, 30, 40, 50, 200.0]]).T, np.arange(1.0, 15, 2)[:, None]
    assert dilutions(Data(uneven, np.zeros(7), trials=np.full(7, 20.0))) == (0,)
    assert dilutions(Data(uneven, np.zeros(7))) == ()
    assert dilutions(Data(even, np.zeros(7), trials=np.full(7, 20.0))) == ()


def test_a_decay_below_its_limit_tails_off_and_is_not_cut_off_at_zero():
    day = np.arange(0, 30, 2.5)
    y = np.maximum(1, 9 * np.exp(-day / 8 + np.random.default_rng(0).normal(0, 0.06, 12)))
    found = gpdesk.fit(day + day**2 / 300, y, below=y == 1).predict([28]).estimate[0]
    assert 0.15 < found < 0.8
