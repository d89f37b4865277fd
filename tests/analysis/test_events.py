"""Spikes and steps: the scan, what the fit adds to it, and how Check names a step."""

import numpy as np
import pytest

import gpdesk
from gpdesk.analysis.checks import steps
from gpdesk.analysis.checks.check import check
from gpdesk.gp.events import events_of
from gpdesk.gp.interventions import _inverse_bands, scan

SEASONAL = "matern52 + season(length=0.2, period=12)"


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def scanned(y):
    return [(e.is_step, e.first, e.last) for e in scan(np.arange(len(y), dtype=float), y)]


def found(fit):
    return [(event.is_step, event.rows.tolist()) for event in events_of(fit)]


def test_the_bands_of_the_inverse_are_those_of_the_dense_inverse():
    bands = np.array([[8.0], [-3], [1]]) + 0.2 * noise(27).reshape(3, 9)
    dense = sum(np.diag(bands[abs(k), : 9 - abs(k)], k) for k in range(-2, 3))
    for k, band in enumerate(_inverse_bands(bands)):
        assert band[: 9 - k] == pytest.approx(np.linalg.inv(dense).diagonal(k))


@pytest.mark.parametrize("background", [np.asarray, np.cumsum])
def test_a_short_run_is_a_spike_and_a_long_one_is_two_steps(background):
    y = background(noise(4000))
    y[50] += 1e5
    y[100:104] -= 12
    y[200:225] += 12
    y[2000:] -= 1000  # where two blocks meet
    y[-1] += 15
    spikes = (False, 50, 50), (False, 100, 103)
    steps = ((True, row, row) for row in (200, 225, 2000))
    assert scanned(y) == [*spikes, *steps, (False, 3999, 3999)]


@pytest.mark.parametrize("n", [12, 100, 2500])
def test_clean_series_have_no_events(n):
    wave = 20 * np.sin(np.arange(n) / 5)
    for seed in range(5):
        scatter = noise(n, seed)
        assert not any(map(scanned, (scatter, scatter.cumsum(), wave + scatter)))
    assert not any(map(scanned, (np.zeros(n), np.arange(n) / 3)))


def test_a_spike_leaves_no_echo_in_other_cycles():
    x = np.arange(96.0)
    y = 30 * (x % 12 < 4) + noise(96) + 10 * (x >= 66) + 80 * (x == 30)
    assert found(gpdesk.fit(x, y, kernel=SEASONAL)) == [(False, [30]), (True, [66])]


def test_a_jump_that_a_driver_explains_is_no_step():
    x = np.column_stack([np.arange(120.0), np.arange(120) // 25 % 2])
    y = 20 * x[:, 1] + noise(120) + 9 * (x[:, 0] >= 90)
    fit = gpdesk.fit(x, y, kernel="matern52(inputs=[1]) + rbf(inputs=[2])")
    assert found(fit) == [(True, [90])]


def test_the_last_digit_of_a_steady_instrument_makes_no_spikes():
    y = np.round(20 + noise(300) / 5)
    assert found(gpdesk.fit(np.arange(300.0), y, kernel="matern52")) == []


def test_sizes_are_in_the_units_of_y_under_a_log():
    x = np.arange(80.0)
    y = np.where(x < 40, 100, 150) * np.exp(noise(80) / 100)
    fit = gpdesk.fit(x, y, kernel="matern52", transform="log")
    size, low, high = events_of(fit)[0].sizes(fit.transform, 0.95)
    assert 47 < low < size < high < 53


@pytest.mark.parametrize(("n", "robust"), [(150, False), (150, True), (3000, False)])
def test_check_names_a_step(n, robust):
    x = np.arange(float(n))
    y = np.sin(5 * x / n) + noise(n) / 20 + (x >= 90)
    (finding,) = check(gpdesk.fit(x, y, kernel="matern52", robust=robust), names=["day"]).findings
    assert (finding.kind, finding.remedy) == ("step", "Use Automatic")
    assert finding.sentence.startswith("The level steps up by ")
    assert "at day 90." in finding.sentence


def test_check_finds_a_small_step_among_larger_spikes_in_a_long_shuffled_series(monkeypatch):
    monkeypatch.setattr(steps, "_SCANNED", 4000)
    x = np.random.default_rng(0).permutation(20_000).astype(float)
    y = np.sin(x / 3000) + noise(len(x)) / 20 + 0.3 * (x >= 12_345) + 2 * (x % 500 == 7)
    fit = gpdesk.fit(x, y, kernel="matern52(length=5000, amplitude=1)", noise=0.05)
    (step,) = steps.missed_steps(fit)
    assert step.time == x[step.rows[0]] == 12_345


def test_a_gradual_step_of_the_model_is_listed():
    x = np.arange(100.0)
    y = 6 / (1 + np.exp((50.5 - x) / 4)) + noise(100) / 5
    fit = gpdesk.fit(x, y, kernel="after(at=50.5, width=4)")
    assert found(fit) == [(True, [51])]
    assert events_of(fit)[0].shift == pytest.approx(6, abs=0.2)


def test_an_uneven_dropout_is_one_spike_and_hides_no_step():
    y = noise(400)
    y[100:106] -= [90, 90, 80, 80, 70, 70]
    y[300:303] += 100
    y[303:] += 10
    assert scanned(y) == [(False, 100, 105), (False, 300, 302), (True, 303, 303)]


@pytest.mark.parametrize(
    ("curve", "expected"),
    [(lambda t: 10 + 3 * np.sin(t / 12), []), (lambda t: 11.6 - 2.5 * (t >= 65), [(True, [65])])],
)
def test_a_rise_towards_a_limit_is_no_step_but_a_jump_is(curve, expected):
    t = np.arange(90.0)
    y = curve(t) + 0.4 * noise(90, seed=[0, 1])
    fit = gpdesk.fit(t, y.clip(8.5, 12), kernel="matern52", below=y < 8.5, above=y > 12)
    assert found(fit._core) == expected
