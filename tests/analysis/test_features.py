import numpy as np
import pytest

import gpdesk
from gpdesk.analysis.features import features
from tests.analysis.mixtures import mixture


def bump(seed, transform=None, n=40):
    """A Gaussian of height 3 at 4.2, over a level of 1: its area on [0, 10] is 10 + 3 sqrt(pi)."""
    rng = np.random.default_rng(seed)
    x = np.linspace(0, 10, n)
    y = 1 + 3 * np.exp(-((x - 4.2) ** 2)) + rng.normal(0, 0.1, n)
    return gpdesk.fit(x, y, kernel="matern52", transform=transform)


@pytest.mark.parametrize("transform", [None, "log"])
def test_the_intervals_usually_hold_the_truth_and_are_narrow(transform):
    found = [bump(seed, transform).features() for seed in range(6)]
    for name, truth, width in ("area", 15.317, 2), ("position", 4.2, 1), ("height", 4, 2):
        estimates = [getattr(each, name) for each in found]
        assert sum(e.low < truth < e.high for e in estimates) >= 5
        assert all(e.low <= e.value <= e.high < e.low + width for e in estimates)


def test_the_area_under_the_prior_of_a_constant_is_its_width_times_its_band():
    area = gpdesk.fit([], [], kernel="constant(amplitude=2)", mean="zero").features(1, 4).area
    assert (area.low, area.value, area.high) == pytest.approx((-11.76, 0, 11.76), abs=1)


def test_a_dip_and_a_peak_at_the_edge_are_told_apart():
    x = np.linspace(-1, 2, 30)
    fit = gpdesk.fit(x, x**2)
    assert fit.features().at_edge
    dip = fit.features(dip=True)
    assert not dip.at_edge
    assert (dip.position.value, dip.height.value) == pytest.approx((0, 0), abs=2e-3)


def test_a_backward_range_is_refused():
    with pytest.raises(gpdesk.InputError, match="lower x to a higher"):
        bump(0).features(5, 1)


def test_long_data_give_the_textbook_interval_for_the_area():
    # Well inside dense data, the area's error is that of the mean of the rows in the range.
    x = np.linspace(0, 10, 8001).round(1)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.5, len(x))
    area = gpdesk.fit(x, y, kernel="matern52").features(1, 9).area
    assert area.high - area.low == pytest.approx(2 * 1.96 * 8 * 0.5 / 6400**0.5, rel=0.12)
    assert area.low < np.cos(1) - np.cos(9) < area.high


@pytest.mark.parametrize("replicates", [3, 400])
def test_a_mixture_of_scales_gives_the_area_from_a_blank_on(replicates):
    x = np.append(0, np.geomspace(0.05, 10, 15)).repeat(replicates)
    y = 1 + x / (1 + x) + np.random.default_rng(0).normal(0, 0.03, len(x))
    models = [{"transform": each, "log_inputs": [1]} for each in (None, "log", "sqrt")]
    area = features(mixture(x, y, *models), level=0.99).area
    assert area.low < 20 - np.log(11) < area.high < area.low + 3 / replicates**0.5


def test_long_data_draw_from_every_model_and_count_batches_and_not_rows():
    x = np.arange(10.0).repeat(600)
    y = np.random.default_rng(0).normal(0, 0.01, len(x))
    level = "constant(amplitude=1)"
    fit = mixture(x, y, {"kernel": level}, {"kernel": f"{level} + batch(amplitude=1)"})
    area = features(fit).area
    # Half of the curves have no scatter to speak of, so the rest give their 90% interval.
    assert area.high - area.low == pytest.approx(2 * 1.645 * 9 / 10**0.5, rel=0.15)


def test_a_peak_far_narrower_than_the_range_is_resolved():
    x = np.append(np.linspace(0, 1000, 30), np.linspace(400, 401, 41))
    kernel = "matern52(length=1000, amplitude=1) * warp(at=400.5, width=0.3, length=0.2)"
    found = gpdesk.fit(
        x, np.exp(-(((x - 400.5) / 0.15) ** 2)), kernel=kernel, noise=1e-4
    ).features()
    assert (found.position.value, found.height.value) == pytest.approx((400.5, 1), abs=0.005)


def test_the_steepest_slope_is_found_unless_the_curve_is_jagged():
    x = np.linspace(-6, 6, 40)
    y = -np.tanh((x - 1) / 2) + np.random.default_rng(0).normal(0, 0.02, len(x))
    found = gpdesk.fit(x, y, kernel="matern52").features()
    assert -0.6 < found.slope.low < -0.5 < found.slope.high < -0.4
    assert 0 < found.slope_position.low < 1 < found.slope_position.high < 2
    assert gpdesk.fit(x, y, kernel="matern12").features().slope is None
    assert features(mixture(x, y, {"kernel": "matern52"}, {"kernel": "matern12"})).slope.low > -0.6


def test_rough_sample_curves_do_not_inflate_a_steady_slope_or_a_plateau():
    x = np.linspace(0, 10, 30)
    y = np.minimum(x, 6) / 6 + np.random.default_rng(0).normal(0, 0.05, (10, len(x)))
    found = [gpdesk.fit(x, own, kernel="matern32").features() for own in y]
    assert sum(0.05 < each.slope.low < 1 / 6 < each.slope.high for each in found) >= 8
    assert sum(0.9 < each.height.low < 1 < each.height.high for each in found) >= 8


def test_the_change_over_a_line_has_the_textbook_interval():
    x = np.linspace(0, 10, 50)
    change = gpdesk.fit(x, 2 * x, kernel="linear", noise=1).features(2, 7).change
    margin = 5 * 1.96 / np.sqrt(len(x) * x.var())
    assert (change.low, change.high) == pytest.approx((10 - margin, 10 + margin), abs=0.06)
