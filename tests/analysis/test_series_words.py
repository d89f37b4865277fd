"""A time series' description and parts, held against what was simulated."""

import re

import numpy as np
import pandas as pd
import pytest

import gpdesk
from gpdesk.analysis.description import Quantity
from gpdesk.analysis.parts.series import response
from gpdesk.analysis.parts.structure import Sweep

T = np.arange(96)
MONTHS = pd.DataFrame({"month": pd.date_range("2000", periods=len(T), freq="MS")})
NOISE = np.random.default_rng(0).normal(size=len(T))
YEARLY = np.sin(T * np.pi / 6)


def number(pattern, text):
    return float(re.search(pattern.replace("#", r"([\d.]*\d)"), text)[1])


@pytest.mark.parametrize("seed", range(4))
def test_noise_about_a_level_is_called_just_that(seed):
    y = np.random.default_rng(seed).normal(size=len(T))
    said = gpdesk.fit(MONTHS, y, noise="constant").description
    assert said.startswith("No pattern shows: y only scatters about one level. Readings")
    assert number("by about #", said) == pytest.approx(y.std(), rel=0.2)


def test_growth_is_a_rate_and_a_period_is_named_once():
    y = 100 * 1.12 ** (T / 12) * np.exp(0.2 * YEARLY + 0.02 * NOISE)
    fit = gpdesk.fit(MONTHS, y, transform="log")
    assert fit.description.startswith("y grows by about 12% a year, with a yearly cycle. Readings")
    parts = fit.parts(MONTHS)
    assert [part.title for part in parts] == ["trend", "yearly cycle", "short-lived changes"]
    total = sum(part.prediction.mean for part in parts)
    assert total == pytest.approx(np.log(fit.predict(MONTHS).median), abs=1e-3)
    assert parts[1].prediction.mean == pytest.approx(0.2 * YEARLY, abs=0.03)
    assert [part.title for part in fit.without_data().parts(MONTHS)] == [p.title for p in parts]


def test_a_step_has_its_time_and_its_size():
    said = gpdesk.fit(MONTHS, NOISE - 30 * (T >= 50)).description
    assert number("a step down of about # near 2004-0[23]", said) == pytest.approx(30, rel=0.1)


def test_a_weekend_is_part_of_the_cycles_and_is_no_batch():
    times = pd.date_range("2024-01-01", periods=8 * 28, freq="3h")
    swing = np.where(times.day_of_week < 5, 5, 1) * np.sin(times.hour.to_numpy() * np.pi / 12)
    y = swing + np.random.default_rng(0).normal(0, 0.3, len(times))
    said = gpdesk.fit(pd.DataFrame({"time": times}), y).description
    assert "a daily cycle that differs at weekends" in said
    assert "batch" not in said


def test_a_driver_is_found_and_one_that_only_follows_it_is_not():
    rng = np.random.default_rng(1)
    heat = rng.normal(size=len(T))
    x = MONTHS.assign(heat=heat, sun=heat + rng.normal(0, 0.7, len(T)))
    fit = gpdesk.fit(x, 3 * YEARLY + 2 * heat + 0.3 * NOISE)
    assert "y has a yearly cycle. It rises with heat. " in fit.description
    assert [each.verdict == "matters" for each in fit.effects().inputs] == [True, True, False]
    (effects,) = (part.effects for part in fit.parts(x) if part.effects)
    assert np.polyfit(effects[1].x, effects[1].mean, 1)[0] == pytest.approx(2, abs=0.2)


def test_a_lopsided_u_is_not_told_as_a_rise():
    x = np.linspace(10, 40, 11)
    sweep = Sweep(x, np.where(x < 22, 22 - x, 1.5 * (x - 22)), np.full(11, 0.1))
    assert response(sweep, Quantity("heat")).startswith("is lowest when heat is near 2")


def test_a_slow_swing_under_passing_weather_is_not_called_level():
    day = np.arange(90)
    for rng in map(np.random.default_rng, range(3)):
        weather = np.convolve(rng.normal(0, 7, 98), 0.7 ** np.arange(9), "valid")
        y = 50 + 18 * np.sin(np.pi * day / 90) + weather + rng.normal(0, 4, 90)
        assert "No pattern" not in gpdesk.fit(np.datetime64("2020-04-01") + day, y).description
