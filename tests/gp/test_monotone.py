"""Curves that only rise or only fall."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.errors import InputError

X = np.sort(np.random.default_rng(0).uniform(0, 10, 30))
TRUTH = 2 + np.tanh(X - 5)
Y = TRUTH + np.random.default_rng(1).normal(0, 0.2, 30)
GRID = np.linspace(-20, 30, 700)


@pytest.mark.parametrize(("direction", "sign"), [("rising", 1), ("falling", -1)])
@pytest.mark.parametrize("options", [{}, {"kernel": "matern32", "transform": "log"}])
def test_the_curve_its_bands_and_its_samples_go_one_way(direction, sign, options):
    fit = gpdesk.fit(sign * X, Y, direction=direction, **options)
    x = sign * GRID
    found = fit.predict(x)
    curves = [found.median, found.mean, *found.interval(), *found.interval(0.5, observed=True)]
    assert np.diff([*curves, *fit.sample(x, 20), *fit.without_data().sample(x, 2)]).min() >= 0
    assert np.min(sign * np.array(fit.slope(x).interval())) >= 0
    low, high = fit.predict(sign * X).interval()
    assert np.mean((low < TRUTH) & (high > TRUTH)) > 0.85
    assert_allclose(fit.sample(x[::50], 3), fit.sample(x, 3)[:, ::50])
    assert_allclose(found.chance_above(found.quantile(0.8))[290:410], 0.2, atol=0.06)


def test_a_gap_in_the_data_has_a_narrower_band():
    x, y = [0, 1, 2, 8, 9, 10], [0, 0.1, 0.2, 0.8, 0.9, 1]
    options = {"kernel": "rbf(length=1, amplitude=1)", "noise": 0.02}
    low, high = gpdesk.fit(x, y, direction="rising", **options).predict([5]).interval()
    assert 0 < low < 0.3 < 0.7 < high < 1
    assert np.ptp(gpdesk.fit(x, y, **options).predict([5]).interval()) > 3


def test_each_group_rises_on_its_own():
    x = [[place, group] for group in "ab" for place in X]
    fit = gpdesk.fit(x, np.append(Y, Y - 1.5), direction="rising")
    a, b = (fit.predict([[place, group] for place in GRID]).median for group in "ab")
    assert min(np.diff(a).min(), np.diff(b).min()) >= 0
    assert_allclose((a - b)[290:410], 1.5, atol=0.15)


def test_a_direction_needs_one_input_of_numbers():
    with pytest.raises(InputError, match="exactly one input"):
        gpdesk.fit(np.column_stack([X, Y]), Y, direction="rising")
    with pytest.raises(InputError, match='"rising" or "falling"'):
        gpdesk.fit(X, Y, direction="up")
