"""The default model, on made-up data of each kind that the plain model gets wrong."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.inference.twins import has_copies
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.selection import learn
from tests.gp.textbook import plain_fit

GRID = np.linspace(0, 1, 400)


def seeded(seed=0):
    return np.random.default_rng(seed)


def held(prediction, y, level=0.95, observed=True):
    low, high = prediction.interval(level, observed)
    return np.mean((low <= y) & (y <= high))


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


def growth(rows=80):
    x = seeded().uniform(0, 1, rows)
    return x, np.exp(5 * x + np.sin(9 * x) + seeded(1).normal(0, 0.3, rows))


@pytest.mark.parametrize("rows", [0, 1, 5, 7])
def test_few_rows_keep_the_plain_model(rows):
    x, y = growth(rows)
    assert_allclose(*(f(x, y).predict(GRID).interval() for f in (gpdesk.fit, plain_fit)))


def test_plain_data_seldom_leave_the_plain_curve():
    x, gaps = np.linspace(0, 1, 40), []
    distance = np.sqrt(5) * abs(x[:, None] - x) / 0.3
    root = np.linalg.cholesky(
        (1 + distance + distance**2 / 3) * np.exp(-distance) + np.eye(40) / 25
    )
    for seed in range(8):
        y = root @ seeded(seed).normal(size=40)
        ours, plain = (f(x, y).predict(GRID) for f in (gpdesk.fit, plain_fit))
        gaps.append(np.max(abs(ours.median - plain.median) / plain.sd))
    assert np.median(gaps) < 0.01


def test_growth_by_percentages_gets_a_positive_band_that_holds_at_both_ends():
    fit, new = (
        gpdesk.fit(*growth()),
        np.exp(5 * GRID + np.sin(9 * GRID) + seeded(2).normal(0, 0.3, 400)),
    )
    assert fit.model.likelihood.transform == "log"
    assert fit.predict(GRID).interval(observed=True)[0].min() > 0
    for end in slice(100), slice(300, None):
        assert held(fit.predict(GRID[end]), new[end]) > 0.85


def test_an_option_that_is_given_is_obeyed_by_every_model_of_the_mixture():
    options = {"transform": "none", "noise": "constant", "robust": False, "mean": "zero"}
    fit = gpdesk.fit(*growth(), **options, log_inputs=[])
    for each in (component.model for component in fit.model.components):
        assert not any([each.likelihood.transform, each.likelihood.adapts, each.log_inputs])
        assert (each.mean, each.tails) == ("zero", ())


def test_the_band_of_four_tenfold_doses_does_not_swell_between_them():
    fit = gpdesk.fit([0, 0.1, 1, 10, 100] * 2, [100, 95, 60, 20, 3, 98, 92, 63, 22, 5])
    assert_allclose(fit.predict([50]).interval(0.95), 6, atol=20)


def test_a_dilution_series_with_a_blank_is_followed_between_its_top_doses():
    def curve(dose):
        return 2 * dose / (dose + 3) - 1

    dose = np.repeat([0, *0.01 * 3.0 ** np.arange(9)], 2)
    fit = gpdesk.fit(dose, curve(dose) + seeded().normal(0, 0.02, 20))
    asked = np.array([0, 0.005, 1.5, 40])
    prediction = fit.predict(asked)
    assert fit.model.log_inputs == (0,)
    assert_allclose(prediction.median, curve(asked), atol=0.05)
    assert prediction.sd.max() < 0.06
    assert_allclose(fit.model.unplaced(fit.model.placed(asked[:, None]))[:, 0], asked, atol=1e-12)
    assert fit.slope([1.5]).mean == pytest.approx(6 / 4.5**2, rel=0.15)


@pytest.mark.parametrize(
    ("curve", "near"),
    [
        (lambda x: x - 1.5 * np.exp(-(((x - 0.3) / 0.015) ** 2)), 0.3),
        (lambda x: np.cos(2 * x) + np.tanh((x - 0.72) / 0.006), 0.72),
        (lambda x: np.sin(3 * x) - 2 * np.exp(-x / 0.015), 0.02),
    ],
    ids=["dip", "step", "fast start"],
)
def test_a_sharp_place_is_followed_and_the_rest_stays_smooth(curve, near):
    x = np.linspace(0, 1, 130)
    close, shares = GRID[abs(GRID - near) < 0.03], []
    for seed in range(3):
        y = curve(x) + seeded(seed).normal(0, 0.07, 130)
        ours, plain = gpdesk.fit(x, y), plain_fit(x, y)
        errors = [rmse(fit.predict(GRID).median, curve(GRID)) for fit in (ours, plain)]
        assert errors[0] < 0.7 * errors[1]
        assert not len(ours.outliers)
        shares.append(held(ours.predict(close), curve(close), observed=False))
    assert np.mean(shares) > 0.8


def test_copies_count_once():
    x = seeded().uniform(0, 8, 30)
    y = np.cos(x) + seeded(1).normal(0, 0.25, 30)
    once, thrice = gpdesk.fit(x, y), gpdesk.fit(np.repeat(x, 3), np.repeat(y, 3))
    assert_allclose(*(fit.predict(8 * GRID).interval(observed=True) for fit in (once, thrice)))


@pytest.mark.parametrize(("sites", "each", "noise"), [(6, 5, 0.6), (5, 200, 2), (40, 3, 0.3)])
def test_rounded_replicates_are_no_copies(sites, each, noise):
    x = np.repeat(np.arange(float(sites)), each)
    assert not has_copies(Data(x[:, None], np.round(10 * x + seeded().normal(0, noise, len(x)))))


def test_a_band_allows_for_a_new_batch_and_the_curve_does_not_follow_the_old_ones():
    settings = np.linspace(0, 4, 15)
    x = np.repeat(settings, 4)
    y = np.cos(x) + np.repeat(seeded().normal(0, 0.2, 15), 4) + seeded(1).normal(0, 0.03, 60)
    fit, again = gpdesk.fit(x, y), np.tile(settings, 100)
    assert held(fit.predict(again), np.cos(again) + seeded(2).normal(0, 0.2, 1500)) > 0.9
    at, beside = fit.predict(settings), fit.predict(settings + 1e-6)
    assert_allclose([at.median, at.sd], [beside.median, beside.sd], atol=1e-4)
    assert_allclose(fit.at_sites.median, at.median)
    assert_allclose(fit.sample(settings, 600).std(axis=0), at.sd, rtol=0.25)


def test_whole_holes_are_left_out_and_new_ones_are_predicted_honestly():
    def holes(count, rng):
        place, depth = np.repeat(rng.uniform(0, 50, (count, 2)), 8, 0), np.tile(range(8), count)
        offset = np.repeat(rng.normal(0, 0.4, count), 8)
        return np.c_[place, depth], np.sqrt(depth) - 1 + offset + rng.normal(0, 0.05, 8 * count)

    fit, (x, y) = gpdesk.fit(*holes(16, seeded())), holes(150, seeded(1))
    assert held(fit.predict(x), y) > 0.85
    left_out = rmse(fit.left_out(with_twins=True).median, fit.data.y)
    assert left_out == pytest.approx(rmse(fit.predict(x).median, y), rel=0.35)


@pytest.mark.parametrize("places", [1, 2])
def test_leaving_out_twins_equals_refitting_without_them(places):
    x = np.c_[np.repeat(seeded().random((6, 2)), 4, 0), seeded(1).random(24)][:, : 2 * places - 1]
    y, options = seeded(2).normal(size=24), {"kernel": "rbf(length=0.4, amplitude=1)", "noise": 0.3}
    left_out = gpdesk.fit(x, y, mean="zero", **options).left_out(with_twins=True)
    expected = gpdesk.fit(x[4:], y[4:], mean="zero", **options).predict(x[:4])
    assert_allclose([left_out.mean[:4], left_out.sd[:4]], [expected.mean, expected.sd], atol=1e-8)


def test_two_instruments_share_one_curve_and_differ_by_an_offset():
    time, second = np.sort(seeded().uniform(0, 30, 70)), np.arange(70) >= 40
    y = 20 * np.sin(time) + 5000 * second + seeded(1).normal(0, 3, 70)
    fit = gpdesk.fit(np.c_[time, second], y, categories=[2])
    unseen = fit.predict(np.c_[time[:40], np.ones(40)])
    assert rmse(unseen.median, 20 * np.sin(time[:40]) + 5000) < 12
    assert unseen.sd.max() < 20


def test_a_skewed_map_has_no_hot_spot_where_nobody_measured():
    along, across = seeded().random((2, 120))
    x = np.c_[along + 0.15 * across, along - 0.15 * across]
    y = np.exp(3 * across + np.sin(9 * along) / 2 + seeded(1).normal(0, 0.4, 120))
    grid = np.stack(np.meshgrid(*np.linspace(x.min(0), x.max(0), 25).T), -1).reshape(-1, 2)
    assert gpdesk.fit(x, y).predict(grid).median.max() < 1.3 * y.max()


def test_heavy_tailed_noise_gets_bands_that_hold_at_each_level():
    x, new = np.linspace(0, 1, 300), np.tile(GRID, 10)
    fit = gpdesk.fit(x, np.sin(5 * x) + 0.1 * seeded().standard_t(3, 300))
    y, prediction = np.sin(5 * new) + 0.1 * seeded(1).standard_t(3, 4000), fit.predict(new)
    assert held(prediction, y, 0.5) == pytest.approx(0.5, abs=0.06)
    assert held(prediction, y) == pytest.approx(0.95, abs=0.025)
    assert_allclose(prediction.chance_above(prediction.quantile(0.9, True), True), 0.1, rtol=1e-4)


def test_the_stored_mixture_gives_the_same_fit_and_a_drag_keeps_its_models():
    x, y = growth(30)
    request, data = ModelOptions().model(), Data(x[:, None], y)
    fit = learn(request, data)
    assert fit.model.others
    again = Fit.of(fit.model, data)
    assert_allclose(*(each.predict(GRID).interval(observed=True) for each in (fit, again)), 1e-6)
    dragged = learn(request, Data(data.x, y * np.append(1.2, np.ones(29))), near=fit.model)
    for before, after in zip(fit.model.components, dragged.model.components, strict=True):
        assert (after.model.names, after.weight) == (
            before.model.names,
            pytest.approx(before.weight),
        )
    assert dragged.model.numbers != fit.model.numbers


def test_one_gross_outlier_is_no_sharp_place():
    x = np.linspace(0, 1, 50)
    y = np.cos(7 * x) + seeded().normal(0, 0.05, 50) + 6 * (np.arange(50) == 31)
    fit = gpdesk.fit(x, y)
    assert fit.outliers.tolist() == [31]
    assert fit.predict(x[31:32]).median == pytest.approx(np.cos(7 * x[31]), abs=0.1)


def test_a_cycle_that_the_plain_curve_can_follow_is_still_carried_on():
    def curve(x):
        return np.cos(2 * x) + 0.6 * np.sin(2 * np.pi * x / 0.14)

    x, ahead = seeded().uniform(size=120), np.linspace(1, 1.15, 30)
    fit = gpdesk.fit(x, curve(x) + seeded(1).normal(0, 0.25, 120))
    assert np.corrcoef(fit.predict(ahead).median, curve(ahead))[0, 1] > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_power_law_over_decades_is_modelled_in_logs(seed):
    x = np.geomspace(0.1, 500, 36)
    model = gpdesk.fit(x, x**0.7 * seeded(seed).lognormal(0, 0.25, 36)).model
    assert (model.log_inputs, model.likelihood.transform) == ((0,), "log")
    assert model.noise.number == pytest.approx(0.25, rel=0.5)


@pytest.mark.parametrize("y", [np.round(seeded().normal(4, 0.45, 90)), seeded().random(90) < 0.12])
def test_ratings_and_rare_events_keep_their_scatter(y):
    fit = gpdesk.fit(seeded(1).random(90), y * 1.0)
    prediction = fit.predict(GRID)
    assert prediction.mean.mean() == pytest.approx(y.mean(), abs=0.05)
    assert prediction.sd_observed.min() > 0.7 * y.std()
    assert not len(fit.outliers)


@pytest.mark.parametrize("seed", range(3))
def test_more_inputs_than_rows_get_no_trend_and_a_finite_band(seed):
    x = seeded(seed).random((40, 16))
    y = np.exp(x[:, 0] + seeded(9).normal(0, 0.1, 40))
    assert gpdesk.fit(x[:11], y[:11]).predict(x[11:]).interval(observed=True)[1].max() < 5 * y.max()


def test_noise_is_seldom_taken_for_a_cycle():
    fits = (
        gpdesk.fit(seeded(seed).random(80), seeded(-seed % 97).normal(size=80))
        for seed in range(20)
    )
    assert sum("period" in fit.kernel for fit in fits) <= 1


def test_a_log_input_that_was_not_asked_for_still_reaches_zero_and_below():
    x = np.geomspace(0.2, 30, 24)
    fit = gpdesk.fit(x, 50 / (1 + x) + seeded().normal(0, 0.3, 24))
    prediction = fit.predict([0, -5])
    assert fit.model.log_inputs == (0,)
    assert prediction.median[0] == pytest.approx(50, rel=0.2)
    assert prediction.sd[1] > 2 * prediction.sd[0]


def test_three_replicated_doses_give_a_useful_band_between_them():
    dose = np.repeat([1.0, 2, 3], 12)
    y = np.repeat([10, 20, 25], 12) + np.random.default_rng(0).normal(0, 2, 36)
    low, high = gpdesk.fit(dose, y).predict([2.5]).interval()
    assert 17 < low[0] < 23 < high[0] < 29
