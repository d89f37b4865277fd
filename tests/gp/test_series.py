"""Forecasts of made-up series, whose futures are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import norm

import gpdesk
from gpdesk.gp.data import Data
from gpdesk.gp.timeline import DAY, WEEK, YEAR, Timeline

T = np.arange(120)
MONTHS = np.datetime64("2010-01") + T
PATTERN = np.array([-8, -9, 0, 2, 4, 12, 20, 19, 6, -3, -14, -6]) / 100


def noise(size, seed=0):
    return np.random.default_rng(seed).normal(size=size)


def timeline(x, dated=False):
    x = np.asarray(x, float).reshape(len(x), -1)
    return Timeline.of(Data(x, np.zeros(len(x)), dates=(0,) * dated))


def test_what_is_a_series():
    uneven = np.sort(np.random.default_rng(0).uniform(0, 100, 50))
    design = np.column_stack([np.random.default_rng(j).permutation(30) for j in range(2)])
    assert timeline(np.delete(T, [5, 40, 41])).counts
    assert timeline(np.round(1949 + T / 12, 3)).counts
    assert not timeline(T * 0.3).counts
    assert timeline(uneven, dated=True)
    assert [timeline(x) for x in (uneven, design, T.repeat(3), T[:8])] == [None] * 4


def test_the_calendar_has_the_cycles_that_the_rows_can_show():
    assert timeline(np.arange(24 * 30) / 24, dated=True).calendar == [DAY, WEEK]
    assert timeline(np.arange(800), dated=True).calendar == [WEEK, YEAR]
    assert timeline(365 * np.arange(20), dated=True).calendar == []


@pytest.mark.parametrize("x", [MONTHS, T + 1, 2010 + T / 12], ids=["dates", "counts", "years"])
def test_growth_and_a_season_go_on(x):
    truth = 100 * np.exp(0.01 * T + PATTERN[T % 12])
    found = gpdesk.fit(x[:96], (truth * np.exp(0.02 * noise(120)))[:96]).predict(x[96:])
    low, high = found.interval(0.95)
    assert found.median == pytest.approx(truth[96:], rel=0.08)
    assert ((low < truth[96:]) & (truth[96:] < high)).all()


def test_the_band_of_random_walks_grows_and_holds():
    inside = []
    for seed in range(12):
        y = noise(120, seed).cumsum()
        low, high = gpdesk.fit(MONTHS[:96], y[:96]).predict(MONTHS[96:]).interval(observed=True)
        assert (high - low)[-1] > 2 * (high - low)[0]
        inside.append((low < y[96:]) & (y[96:] < high))
    assert np.mean(inside) > 0.88


@pytest.mark.parametrize("period", [11.3, 16.4, 26])
def test_a_period_is_not_rounded_to_a_usual_one(period):
    t = np.arange(170)
    truth = np.sin(2 * np.pi * t / period) + 0.01 * t
    found = gpdesk.fit(t[:150], (truth + 0.3 * noise(170))[:150]).predict(t[150:])
    assert found.median == pytest.approx(truth[150:], abs=0.4)


def test_weekends_keep_their_own_daily_pattern():
    times = pd.date_range("2024-01-01", periods=8 * 35, freq="3h")
    truth = np.where(times.day_of_week < 5, 5, 1) * np.sin(times.hour.to_numpy() * np.pi / 12)
    fit = gpdesk.fit(times[:224], (truth + 0.3 * noise(280))[:224])
    assert fit.predict(times[224:]).median == pytest.approx(truth[224:], abs=0.6)


def test_a_driver_with_idle_quick_changes_keeps_its_lasting_effect():
    hours = pd.date_range("2024-01-01", periods=12 * 32, freq="2h")
    weather = np.convolve(noise(len(hours) + 23), np.hanning(24), "valid")
    heat = weather + noise(len(hours), 1)  # Its quick changes do nothing.
    x, y = pd.DataFrame({"time": hours, "heat": heat}), 50 + weather + 0.3 * noise(len(hours), 2)
    found = gpdesk.fit(x[:336], y[:336]).predict(x[336:]).median
    assert np.std(found - y[336:]) < 0.6 * np.std(y[336:])


def test_a_step_is_in_the_model_of_a_long_log():
    minutes = np.arange(4000)
    truth = np.sin(2 * np.pi * minutes / 1440) + 3 * (minutes >= 2666)
    x = np.datetime64("2024-01-01T00:00") + minutes
    fit = gpdesk.fit(x, truth + 0.2 * noise(4000))
    assert fit.predict(x[2660:2672]).median == pytest.approx(truth[2660:2672], abs=0.15)
    assert not len(fit.outliers)


def test_a_smooth_curve_at_whole_numbers_stays_smooth():
    x = np.arange(50)
    assert gpdesk.fit(x, np.sin(x / 7) + 0.02 * noise(50)).model.training == "averaged"


def test_a_stored_series_model_gives_the_same_forecast():
    y = 100 * np.exp(0.01 * T + PATTERN[T % 12] + 0.02 * noise(120))
    fit = gpdesk.fit(MONTHS[:96], y[:96])
    again = gpdesk.fit(MONTHS[:96], y[:96], mixture=fit.models)
    bands = [np.array(each.predict(MONTHS[96:]).interval()) for each in (fit, again)]
    assert bands[0] == pytest.approx(bands[1], rel=1e-6)


def test_yearly_readings_get_no_cycle_of_four_or_twelve_years_by_chance():
    for seed in range(8):
        y = noise(60, seed) + 0.3 * np.cos(np.pi / 2 * np.arange(60))
        assert "period=4" not in gpdesk.fit(np.arange(1950, 2010), y).kernel


def test_a_cycle_that_slips_in_phase_is_forecast_better_than_by_its_spread_alone():
    y = lfilter(
        [1], [1, -1.96 * np.cos(2 * np.pi / 9.5), 0.98**2], noise(150, 8) * (np.arange(150) > 1)
    )
    past, future = y[30:130], y[130:]
    forecast = gpdesk.fit(np.arange(1850, 1950), past).predict(np.arange(1950, 1970))
    assert forecast.log_density(future).sum() > norm.logpdf(future, 0, past.std()).sum()
