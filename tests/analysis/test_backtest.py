"""Forecasts from past dates, and the data folded on a cycle."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk.analysis.checks.backtest import backtest
from gpdesk.analysis.checks.check import check
from gpdesk.analysis.checks.finding import with_all_learned
from gpdesk.analysis.cycles import cycles_of
from gpdesk.analysis.folding import folded
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.selection import learn
from gpdesk.gp.timeline import YEAR, Timeline

MONTHS = np.arange("2010-01", "2020-01", dtype="M8[M]").astype("M8[D]").astype(float)
SEASON = 10 * np.sin(2 * np.pi * np.arange(120) / 12)
SALES = 100 + 0.5 * np.arange(120) + SEASON + np.random.default_rng(0).standard_normal(120)


def fitted(y, kernel="auto", x=MONTHS, **options):
    data = Data(x.reshape(len(y), -1), y, dates=(0,))
    return learn(ModelOptions(kernel, **options).model(), data)


@pytest.fixture(scope="module")
def sales():
    return fitted(SALES)


def test_the_comparison_is_with_the_same_month_of_the_year_before(sales):
    found = check(sales, horizon=YEAR)
    naive = np.abs(SALES[60:] - SALES[48:-12]).mean()
    assert [each.origin for each in found.backtest.forecasts] == MONTHS[59:-1:12].tolist()
    assert_allclose(found.backtest.naive_error, naive)
    assert found.summary[-2].startswith("From 5 past dates, forecasts up to 1 year ahead missed by")
    assert f"against {naive:.2g} for repeating the year before." in found.summary[-2]
    assert found.sound
    assert not found.findings
    assert found.verdict.endswith("did better than repeating the year before.")


def test_a_short_series_forecast_knows_nothing_of_what_followed(sales):
    other = fitted(SALES + 30 * (np.arange(120) >= 108))
    one, two = (backtest(fit, Timeline.of(fit.data), YEAR) for fit in (sales, other))
    assert one.relearned == two.relearned == "model"
    assert_allclose(one.forecasts[-1].median, two.forecasts[-1].median, rtol=1e-3)


def test_a_horizon_that_the_data_cannot_test_is_shortened(sales):
    found = check(Fit.of(sales.model.held(), sales.data), horizon=20 * YEAR)
    assert "up to 40 months ahead" in found.summary[-2]
    assert "too short" in found.summary[-1]
    assert "values that are set" in found.summary[-1]


def test_a_forecast_without_the_season_is_an_alarm_that_automatic_clears():
    fit = fitted(SALES + 2 * SEASON, "matern52", training="ml")
    found = check(fit, horizon=YEAR)
    alarm = found.findings[0]
    assert (alarm.kind, alarm.remedy, found.sound) == ("poor forecasts", "Use Automatic", False)
    assert found.verdict == alarm.sentence
    assert check(learn(alarm.changes(fit.model), fit.data), horizon=YEAR).sound


def test_a_flat_noisy_series_raises_no_alarm():
    found = check(fitted(np.random.default_rng(1).standard_normal(60), x=MONTHS[:60]))
    assert found.sound
    assert not any(finding.alarm for finding in found.findings)
    assert found.naive == "repeating the last value"


def test_a_series_set_by_hand_keeps_its_lengths_and_needs_no_remedy(sales):
    model = with_all_learned(sales.model.held())
    assert all(
        h.held == (h.parameter.name not in ("amplitude", "noise")) for h in model.hyperparameters
    )
    assert not check(Fit.of(model, sales.data), horizon=0).findings


def test_drivers_are_given_their_true_values_and_logs_are_undone():
    heat = np.random.default_rng(2).standard_normal(120)
    y = np.exp(5 + 0.3 * heat + 0.01 * np.random.default_rng(3).standard_normal(120))
    fit = fitted(y, "linear", np.c_[MONTHS, heat], transform="log")
    found = check(fit, names=["month", "heat"], horizon=YEAR)
    assert found.backtest.error < 0.02 * y.mean()
    assert found.summary[-1].endswith("It was told the true heat.")


def test_a_long_series_keeps_its_values_and_says_so():
    x = 18_000 + np.arange(20_000) / 24
    y = np.sin(2 * np.pi * x) + 0.1 * np.random.default_rng(4).standard_normal(len(x))
    model = ModelOptions("cosine(period=1, amplitude=~1)").model().with_noise(0.1)
    fit = Fit.of(replace(model, training="ml"), Data(x[:, None], y, dates=(0,)))
    test = backtest(fit, Timeline.of(fit.data), 7.0)
    assert (test.relearned, test.sampled) == ("nothing", True)
    assert_allclose(test.error, 0.1 * np.sqrt(2 / np.pi), rtol=0.1)


def test_even_numbers_that_are_not_time_are_not_backtested():
    x = np.linspace(0, 6, 40)
    fit = learn(ModelOptions("matern52").model(), Data(x[:, None], np.sin(x)))
    assert check(fit).backtest is None


def test_folding_takes_out_the_trend_and_leaves_the_season():
    fit = fitted(SALES, transform="none")
    assert [cycle.period for cycle in cycles_of(fit.model)] == [YEAR]
    assert np.std(folded(fit, 0, YEAR).y - SEASON) < 1.5
