"""Reading x from y, held against curves whose inverses are known."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gpdesk
from gpdesk.analysis.inversion import _inverse

X = np.repeat(np.linspace(0, 10, 21), 2)
NOISE = np.random.default_rng(0).normal(size=len(X))


def logistic(x):
    return 1 / (1 + np.exp(-1.5 * (x - 4)))


@pytest.fixture(scope="module")
def sigmoid():
    return gpdesk.fit(X, logistic(X) + 0.01 * NOISE, kernel="matern52")


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("width", [0.0, 0.3])
def test_a_straight_band_is_inverted_exactly(sign, width):
    x, wanted = np.linspace(0, 10, 6), np.array([1.0, 4.0, 7.3])
    line = 2 * sign * x
    found = _inverse(x, line, line - width, line + width, 2 * sign * wanted)
    expected = [wanted, wanted - width / 2, wanted + width / 2]
    assert np.allclose([found.value, found.low, found.high], expected)
    assert not any(found.remarks)


def test_wiggles_within_one_interval_are_one_answer():
    x, curve = np.arange(6.0), np.array([0, 1, 2.1, 1.9, 3, 4])
    found = _inverse(x, curve, curve - 0.5, curve + 0.5, np.array([2.0]))
    assert found.low < found.value == 2.5 < found.high


def test_the_band_for_a_new_measurement_meets_the_reading_at_both_ends(sigmoid):
    y = np.linspace(0.2, 0.8, 10_000)
    found = sigmoid.invert(y, 0.9)
    assert np.allclose(logistic(found.value), y, atol=0.02)
    assert np.allclose(sigmoid.predict(found.low).interval(0.9, True)[1], y, atol=1e-4)
    assert np.allclose(sigmoid.predict(found.high).interval(0.9, True)[0], y, atol=1e-4)
    assert sigmoid.invert(0.5).value.shape == (1,)
    assert sigmoid.invert([]).value.shape == (0,)


def test_readings_outside_the_range_have_no_value(sigmoid):
    top = sigmoid.predict(np.linspace(0, 10, 999)).median.max()
    found = sigmoid.invert([top + 0.005, 2, -1, np.nan])
    assert np.isnan(found.value).all()
    assert 5 < found.low[0] < 9
    assert found.low[1:3].tolist() == [10, -np.inf]
    assert found.high[:3].tolist() == [np.inf, np.inf, 0]
    assert [remark.split()[0] for remark in found.remarks] == ["Above", "Above", "Below", "No"]


def test_both_sides_of_a_peak_are_answers():
    found = gpdesk.fit(X, 25 - (X - 5) ** 2 + 0.1 * NOISE, kernel="rbf").invert([16, 40])
    assert np.isnan([*found.value, found.low[1], found.high[1]]).all()
    assert found.pair[0] == pytest.approx([2, 8], abs=0.05)
    assert found.remarks[0] == "More than one answer"


def test_half_the_rise(sigmoid):
    half, level = sigmoid.invert_rise(), sigmoid.invert(0.5, observed=False)
    for found in half, level:
        assert 3.8 < found.low[0] < 4 < found.high[0] < 4.2
        assert not found.remarks[0]
    line = gpdesk.fit(X, -X + 0.01 * NOISE, kernel="rbf").invert_rise(0.2)
    assert line.value == pytest.approx(2, abs=0.05)
    assert "not levelled off" in line.remarks[0]
    with pytest.raises(gpdesk.InputError, match="between 0% and 100%"):
        sigmoid.invert_rise(50)


def test_each_group_has_its_own_answer(sigmoid):
    groups = pd.Categorical(["a", "b"] * 21, ["a", "b", "none"])
    y = X + 2 * (groups == "b") + 0.01 * NOISE
    fit = gpdesk.fit(pd.DataFrame({"g": groups, "x": X}), y, kernel="rbf")
    assert [fit.invert(5, group=g).value[0] for g in "ab"] == pytest.approx([5, 3], abs=0.05)
    for group, words in (None, "give one as group"), ("c", "no category"), ("none", "two or more"):
        with pytest.raises(gpdesk.InputError, match=words):
            fit.invert(5, group=group)
    with pytest.raises(gpdesk.InputError, match="no groups"):
        sigmoid.invert(0.5, group="a")
    with pytest.raises(gpdesk.InputError, match="one input"):
        gpdesk.fit(np.c_[X, NOISE], y, kernel="rbf").invert(5)


def test_log_inputs_and_dates():
    y = X + 0.01 * NOISE
    logs = gpdesk.fit(10**X, y, kernel="rbf", log_inputs=[1]).invert([0.7, 9.2])
    assert np.log10(logs.value) == pytest.approx([0.7, 9.2], abs=0.02)
    dates = np.datetime64("1970-02-01") + (2 * X).astype("m8[D]")
    assert gpdesk.fit(dates, y, kernel="rbf").invert(5).value == pytest.approx(41, abs=0.05)


def test_dnase_agrees_with_a_four_parameter_logistic():
    path = Path(os.environ.get("GPDESK_REFERENCE_DATA", "")) / "curves" / "dnase.csv"
    if not path.exists():
        pytest.skip("needs GPDESK_REFERENCE_DATA")
    run = pd.read_csv(path).query("Run == 1")
    found = gpdesk.fit(run.conc, run.density).invert([0.25, 0.9, 1.5])
    assert found.value == pytest.approx([0.48, 2.7, 8.0], rel=0.05)
