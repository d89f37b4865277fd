"""The parts of a fit, against the textbook's formulas and against the curves that made the data."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process.kernels import RBF, ExpSineSquared

import gpdesk
from gpdesk.analysis.parts.parts import parts, remarks, residuals
from gpdesk.gp.kernels.families import FAMILIES
from tests.analysis.mixtures import mixture
from tests.gp.structures import series, wave

GRID = np.linspace(-5, 110, 40)


def test_bands_follow_the_textbook_with_the_cycles_average_moved_to_the_level():
    data = series("cycle + jagged variation", rows=50)
    kernel = "rbf(length=9, amplitude=1) + periodic(length=1.2, period=6, amplitude=2)"
    fit = gpdesk.fit(data.x, data.y, kernel=kernel, noise=0.3)
    n, everywhere = len(data), np.vstack([data.x, GRID[:, None]])
    slow = RBF(9)(everywhere) + (10 * data.y.std()) ** 2
    cycle = 4 * ExpSineSquared(1.2, 6)(everywhere)
    at_grid, average = np.eye(len(everywhere))[n:], (np.arange(len(everywhere)) < n) / n
    inverse = np.linalg.inv((slow + cycle)[:n, :n] + 0.09 * np.eye(n))
    # Each part as a linear map of the slow curve and of the cycle.
    maps = (at_grid, average + 0 * at_grid), (0 * at_grid, at_grid - average)
    for part, (a, b), level in zip(fit.parts(GRID), maps, (data.y.mean(), 0), strict=True):
        cross = (a @ slow + b @ cycle)[:, :n]
        covariance = a @ slow @ a.T + b @ cycle @ b.T - cross @ inverse @ cross.T
        mean = level + cross @ inverse @ (data.y - data.y.mean())
        assert_allclose(part.prediction.mean, mean, atol=1e-7)
        assert_allclose(part.prediction.sd, covariance.diagonal() ** 0.5, atol=1e-6)
        assert part.exact


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("mean", ["zero", "constant", "linear"])
def test_parts_add_up_and_have_a_sentence(name, mean):
    data = series("trend + cycle", rows=12)
    fit = gpdesk.fit(data.x, data.y, kernel=f"{name} + cosine(period=11)", mean=mean, training="ml")
    for each in fit, fit.without_data():
        found = each.parts(GRID)
        total = sum(part.prediction.centre for part in found)
        assert_allclose(total, each.predict(GRID).centre, atol=1e-8)
        for part in found:
            assert np.isfinite(part.prediction.sd).all()
            assert re.fullmatch(r"[A-Z].*\.", part.sentence())
            assert "nan" not in part.sentence()


def test_sentences_give_sizes_in_the_users_units():
    x = np.linspace(1960, 2000, 400)
    y = 300 + 1.5 * (x - 1960) + 2.4 * wave(x, 1) - 8 * (x > 1985)
    y += np.random.default_rng(0).normal(0, 0.05, len(x))
    kernel = "cosine(period=~1) + after(at=~1985, width=~0.01)"
    found = gpdesk.fit(x, y, kernel=kernel, mean="linear").parts(x[:3])
    assert [p.sentence("{:.2f} year".format, "{:.0f}".format, "ppm", ()) for p in found] == [
        "A steady rise of about 60 ppm between 1960 and 2000.",
        "A cycle of 1.00 year, with peaks up to 4.8 ppm above its troughs.",
        "A step down of about 8 ppm at 1985.",
    ]


def test_sizes_under_the_log_are_percentages():
    x = np.linspace(0, 50, 200)
    y = 80 * 0.5 ** (x / 50) * 1.2 ** wave(x, 5)
    fit = gpdesk.fit(x, y, kernel="cosine(period=5)", noise=0.01, mean="linear", transform="log")
    assert [part.sentence(unit="kg") for part in fit.parts(x)] == [
        "A steady fall of about 50% between 0 and 50.",
        "A cycle of 5, with peaks up to 44% above its troughs.",
    ]


def test_several_inputs_are_called_by_name():
    x = np.random.default_rng(0).random((60, 2))
    y = np.sin(6 * x[:, 0]) + 0.1 * np.cos(5 * x[:, 1])
    fit = gpdesk.fit(x, y, kernel="rbf(inputs=1) + rbf(inputs=2)", noise=0.01)
    _, first, _ = fit.parts(x)
    size = np.sin(6 * x[:, 0]).std()
    assert first.sentence(names=["heat", "time"]) == (
        f"A smooth effect of heat, about {size:.2g} in size."
    )


def test_long_data_have_exact_means_and_say_that_the_bands_are_not():
    x = np.linspace(0, 100, 60_000)
    y = wave(x, 3) + wave(x, 40) + np.random.default_rng(0).normal(0, 0.1, len(x))
    kernel = "cosine(period=3, amplitude=1) + matern32(length=30, amplitude=1)"
    slow, cycle = gpdesk.fit(x, y, kernel=kernel, noise=0.1).parts(x[::200])
    assert not cycle.exact
    for part, period in (slow, 40), (cycle, 3):
        assert_allclose(part.prediction.mean, wave(x[::200], period), atol=0.03)
        assert part.prediction.sd.max() < 0.1


def test_residuals_are_in_the_order_of_the_rows():
    x, y = np.array([3.0, 1, 2, 1, 5]), np.array([2.0, 1, 4, 2, 3])
    fit = gpdesk.fit(x, y, kernel="matern52", transform="log")
    assert_allclose(residuals(fit), np.log(y) - fit.predict(x).centre, atol=1e-8)


def test_titles_use_the_names_of_the_inputs():
    x = np.random.default_rng(0).random((20, 2))
    fit = gpdesk.fit(x, x.sum(axis=1), kernel="rbf(length=1, amplitude=1)", noise=0.1)
    assert [part.title for part in parts(fit, x, ["pH", "time"])] == [
        "smooth effect of pH and time"
    ]


@pytest.mark.parametrize("noise", [1e-7, 1e-8, 1e-9, 1e-10])
def test_parts_add_up_with_fewer_rows_than_the_mean_has_coefficients(noise):
    x = np.array([[0.0, 0, 0], [1, 1, 1]])
    fit = gpdesk.fit(
        x, [1, 2], kernel=f"rbf(length=1, amplitude={noise})", noise=noise, mean="linear"
    )
    assert_allclose(sum(part.prediction.mean for part in fit.parts(x)), [1, 2], atol=1e-6)


def test_a_mixture_shows_its_leader_and_leaves_batches_in_the_residuals():
    x = np.arange(12.0).repeat(3)
    y = np.sin(x / 2) + np.random.default_rng(0).normal(0, 0.2, 12).repeat(3)
    leader = {"kernel": "rbf(length=4, amplitude=1) + batch(amplitude=0.2)", "noise": 0.01}
    fit, curve = mixture(x, y, leader, {}), mixture(x, y, leader).predict(x).mean
    (part,) = parts(fit, x)
    assert_allclose(part.prediction.mean, curve, atol=1e-8)
    assert_allclose(residuals(fit), y - curve, atol=1e-8)
    assert list(remarks(fit, "kg")) == [
        "Each batch is off by about 0.2 kg, which is error and not part of the curve.",
        "The fit blends 2 models. These parts are from one with a weight of 50%.",
    ]


def test_the_gap_between_offsets_is_stated():
    x = np.column_stack([np.linspace(0, 6, 30), np.arange(30) % 2])
    y = 18 * np.sin(x[:, 0]) + 6697 * x[:, 1]
    fit = gpdesk.fit(x, y, kernel="rbf(inputs=1) + offset(inputs=2)", noise=0.1, categories=[2])
    assert fit.parts(x)[-1].sentence(unit="m/s", names=["time", "telescope"]) == (
        "An offset for each value of telescope: the highest is about 6,697 m/s above the lowest."
    )


def test_sizes_under_the_square_root_are_in_the_units_of_y():
    x = np.linspace(0, 50, 51)
    fit = gpdesk.fit(x, (2 + x / 10) ** 2, kernel="linear", noise=0.001, transform="sqrt")
    assert fit.parts(x)[0].sentence(unit="kg") == "A steady rise of about 45 kg between 0 and 50."


def test_a_sharp_place_and_a_blank_are_placed_in_the_users_units():
    x = np.append(0, np.geomspace(1, 1000, 10))
    kernel = "matern52(length=2, amplitude=1) * warp(at=2, width=0.1, length=0.1)"
    options = {"kernel": kernel, "noise": 0.1, "log_inputs": [1]}
    (part,) = gpdesk.fit(x, x > 99, **options).parts(x)
    assert part.sentence().endswith("a factor of 100, with a sharp place near 100.")
    trend, _ = gpdesk.fit(x, x > 99, mean="linear", **options).parts(x)
    assert trend.sentence().endswith("between 0 and 1000.")
