import re

import numpy as np
import pandas as pd
import pytest

import gpdesk
from gpdesk.analysis.description import Quantity, describe
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.families import FAMILIES
from gpdesk.text import quoted

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X = np.linspace(0, 1, 80)
NOISE = np.random.default_rng(0).standard_normal(80)
WAVE = np.sin(5 * X) + 0.1 * NOISE
SMOOTH = "matern52(length=~0.4, amplitude=~1)"


def interval(description):
    low, high = re.search(r"\((\S+?)%? to (\S+?)%?\)", description).groups()
    return float(low.replace(",", "")), float(high.replace(",", ""))


def period(rng):
    x = rng.uniform(0, 60, 50)
    y = np.sin(x * np.pi / 6 + rng.uniform(0, 6)) + rng.normal(0, 0.5, 50)
    return gpdesk.fit(x, y, kernel="cosine(period=~12)", training="ml"), 12


def step(rng):
    at = rng.uniform(0.4, 0.6)
    y = 1 / (1 + np.exp((at - X) / 0.02)) + rng.normal(0, 0.1, 80)
    return gpdesk.fit(X, y, kernel="after(at=~0.5)", training="ml"), at


def peak(rng):
    at = rng.uniform(0.49, 0.51)
    y = np.exp(-(((X - at) / 0.03) ** 2)) + rng.normal(0, 0.05, 80)
    kernel = "matern52(length=2) * warp(at=~0.5, width=0.03, length=0.03)"
    return gpdesk.fit(X, y, kernel=kernel, training="ml"), at


def offset(rng):
    x = np.c_[rng.random(40), np.arange(40) % 2]
    y = 20 * np.sin(5 * x[:, 0]) + 6700 * x[:, 1] + rng.normal(0, 10, 40)
    kernel = "matern52(inputs=1) + offset(inputs=2)"
    return gpdesk.fit(x, y, kernel=kernel, categories=[2], training="ml"), 6700


@pytest.mark.parametrize("case", [period, step, peak, offset])
def test_an_interval_holds_the_truth_about_as_often_as_it_should(case):
    fits, truths = zip(*(case(np.random.default_rng(seed)) for seed in range(40)), strict=True)
    low, high = np.array([interval(fit.description) for fit in fits]).T
    assert np.mean((low <= truths) & (truths <= high)) >= 0.85
    errors = (low + high) / 2 - truths
    assert np.median(high - low) / 2 < 2 * 1.96 * np.sqrt(np.mean(errors**2))


@pytest.mark.parametrize(
    ("x", "y", "said"),
    [
        (X, WAVE, "y follows a smooth curve. Readings scatter by"),
        (X, NOISE, "No pattern shows"),
        (X**1.5, np.exp(4 * X**1.5 + 0.3 * NOISE), "It changes by percentages"),
        (X, np.exp(4 * X + 0.3 * NOISE), "% every 0.1 units of x"),
        (np.tile(X, 2), np.tile(WAVE, 2), "exact copies count once"),
        (X, np.ones(80), "y is the same in every row."),
        (X[:4], WAVE[:4], "With so few rows"),
        ([], [], "With no data yet"),
    ],
    ids=["plain", "noise", "growth", "rate", "copies", "level", "few", "none"],
)
def test_it_says_what_was_chosen(x, y, said):
    assert said in gpdesk.fit(x, y).description


@pytest.mark.parametrize(
    ("y", "options", "said"),
    [
        (np.sin(5 * X) + X * NOISE, {"noise": "varying"}, "as x rises"),
        (
            WAVE + 5 * (np.arange(80) % 30 == 9),
            {"robust": True},
            "3 rows lie far from the rest and are mostly ignored",
        ),
        (WAVE, {"log_inputs": [1]}, "x is taken on a log scale"),
        (WAVE, {"error": 0.15}, "error bars account for the scatter"),
        (WAVE, {"noise": 0}, "taken as exact"),
        (WAVE, {"kernel": "rbf + batch(amplitude=0.15)"}, "share an error of about 0.15"),
        (WAVE, {"kernel": "cosine(period=1.25)"}, "a cycle of 1.25."),
    ],
)
def test_a_model_that_is_set_by_hand_is_described_as_an_assumption(y, options, said):
    description = gpdesk.fit(X, y, **{"kernel": "matern52"} | options).description
    assert description.startswith("y is taken to")
    assert said in description


@pytest.mark.parametrize("kernel", FAMILIES)
def test_every_kernel_has_words_with_or_without_data(kernel):
    for x in X[:12], np.c_[X, WAVE][:12]:
        fit = gpdesk.fit(x, NOISE[:12], kernel=kernel, training="ml")
        for description in fit.description, fit.without_data().description:
            assert description.endswith(".")
            assert not re.search(r"\bnan\b|\binf\b|kernel", description)


@pytest.mark.parametrize(("weights", "said"), [((4, 3, 3), False), ((3, 3, 4), True)])
def test_only_what_most_of_the_weight_supports_is_said(weights, said):
    cycle = f"{SMOOTH} + cosine(period=~0.2, amplitude=~0.1)"
    kernels = (SMOOTH, cycle, cycle) if said else (cycle, SMOOTH, SMOOTH)
    pairs = zip(weights, kernels, strict=True)
    mixture = [{"weight": w, "kernel": k, "noise": "~0.1"} for w, k in pairs]
    assert ("a cycle of" in gpdesk.fit(X, WAVE, mixture=mixture).description) == said


@pytest.mark.parametrize(
    ("x", "period", "said"),
    [
        (Quantity("day", date=True), [365.13, 365.09, 365.17], "a yearly cycle"),
        (Quantity("day", date=True), [29.53, 29.4, 29.7], "a cycle of 29.53 days (29.40 to 29.70)"),
        (Quantity("day", date=True), [7, 6, 8], "a cycle of 7.0 days (6.0 to 8.0)"),
        (Quantity("time", "h"), [24.02], "a daily cycle"),
        (Quantity("Year"), [10.7], "a cycle of 10.7 years"),
        (Quantity("depth", "m"), [1.0], "a cycle of 1 m"),
    ],
)
def test_a_period_is_named_after_the_calendar_only_if_it_is_surely_near(x, period, said):
    assert x.cycle(np.array(period, float)) == said


def test_an_input_that_does_nothing_is_not_named():
    x = np.c_[X, np.random.default_rng(1).uniform(1, 2, 80)]
    model = {"kernel": "rbf(length=[~0.4, ~50], amplitude=~1)", "noise": "~0.1", "log_inputs": [2]}
    description = gpdesk.fit(x, WAVE, mixture=[model]).description
    assert description.startswith("y depends on x1.")
    assert "x2" not in description


@pytest.mark.parametrize(("y", "said"), [(0.1 * NOISE, "."), (WAVE, " plus a smooth curve.")])
def test_a_curve_is_named_only_if_it_adds_to_the_trend(y, said):
    kernel = f"rbf(length=0.3, amplitude={0.01 if said == '.' else 1})"
    mixture = [{"kernel": kernel, "noise": "~0.1", "mean": "linear"}]
    assert f"y follows a trend{said}" in gpdesk.fit(X, 3 * X + y, mixture=mixture).description


def test_dates_labels_and_units_are_the_users():
    days, lab = np.arange(80), np.where(np.arange(80) % 3, "Oslo", "Bern")
    x = pd.DataFrame({"day": np.datetime64("2020-01-01") + days, "lab": lab})
    y = np.sin(days * 2 * np.pi / 7) + 3 * (days >= 40) + 50 * (lab == "Oslo") + 0.1 * NOISE
    kernel = "cosine(period=~7, inputs=1) + after(at=~18301.5, inputs=1) + offset(inputs=2)"
    fit = gpdesk.fit(x, y, kernel=kernel)
    assert "a weekly cycle" in fit.description
    assert "a step near 2020-02-" in fit.description
    assert "from lab Bern up to Oslo" in fit.description
    core = Fit.of(fit.model, fit.data)
    assert re.search(r"^mass .* difference of [\d.]+ kg \(", describe(core, Quantity("mass", "kg")))


@pytest.mark.parametrize(
    ("values", "unit", "text"),
    [
        ([6697.2, 6680.1, 6714.3], "m/s", "6,697 m/s (6,680 to 6,714)"),
        ([12.003, 11.9, 12.1], "", "12.00 (11.90 to 12.10)"),
        ([35.2, 30.1, 40.4], "%", "35% (30% to 40%)"),
        ([2.04e-9, 1.5e-9, 2.5e-9], "", "2e-9 (1.5e-9 to 2.5e-9)"),
        ([0.15349], "g", "0.153 g"),
        ([0, 0, 0], "", "0"),
    ],
)
def test_a_value_has_the_digits_that_its_interval_warrants(values, unit, text):
    assert quoted(values, unit) == text


def test_a_noise_that_few_rows_leave_open_is_given_as_a_range():
    said = gpdesk.fit([1, 2, 3, 4, 5, 6], [8, 10, 19, 16, 15, 20]).description
    low, high = map(float, re.search(r"anything from ([\d.]+) to ([\d.]+)\.", said).groups())
    assert low < 1 < 2.5 < high  # A line through these rows misses them by about 3.


def test_a_hill_that_few_rows_leave_in_doubt_is_not_called_level():
    said = []
    for x in np.random.default_rng(0).random((6, 9, 3)):
        y = 25 + 25 * np.exp(-20 * ((x[:, :2] - 0.5) ** 2).sum(axis=1))
        said.append(gpdesk.fit(x, y).description)
    assert any("too few to be sure" in each for each in said)
    assert not any("one level" in each for each in said)


def test_skewed_scatter_about_one_level_is_not_said_to_change():
    y = np.exp(np.random.default_rng(0).normal(0, 1, 80))
    said = gpdesk.fit(np.random.default_rng(1).random(80), y).description
    assert said.startswith("No pattern shows")
    assert "changes" not in said
