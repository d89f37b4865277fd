"""Areas, sections, variograms, blocks and plans on a map."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import gpdesk
from gpdesk.analysis.checks.check import check
from gpdesk.analysis.planning.batch import suggest
from gpdesk.analysis.planning.objectives import Objective
from gpdesk.analysis.planning.request import Request
from gpdesk.analysis.spatial.areas import area
from gpdesk.analysis.spatial.ground import Ground
from gpdesk.analysis.spatial.polygon import Polygon
from gpdesk.analysis.spatial.sections import section
from gpdesk.analysis.spatial.variogram import variogram
from gpdesk.gp.coordinates import Coordinates
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.options import ModelOptions

PLANE, GLOBE = Coordinates(), Coordinates(lonlat=True)
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]])
ROUGH = "matern12(length=0.2, amplitude=1)"


def rough(n, noise=0.3):
    rng = np.random.default_rng(0)
    x = rng.random((n, 2))
    covariance = np.exp(-cdist(x, x) / 0.2) + noise**2 * np.eye(n)
    return x, np.linalg.cholesky(covariance) @ rng.standard_normal(n)


def fitted(x, y, kernel=ROUGH, coordinates=PLANE):
    model = ModelOptions(kernel, 0.3, "zero").model()
    return Fit.of(model, Data(x, y, coordinates=coordinates))


def ground(fit):
    return Ground.of(fit.data.x, fit.data.coordinates, fit.data.x[0])


def test_an_average_and_its_interval_are_those_of_block_kriging():
    x, y = rough(60)
    grid = (np.indices((40, 40)).reshape(2, -1).T + 0.5) / 40
    cross = np.exp(-cdist(x, grid) / 0.2).mean(axis=1)
    weights = np.linalg.solve(np.exp(-cdist(x, x) / 0.2) + 0.09 * np.eye(60), cross)
    sd = np.sqrt(np.exp(-cdist(grid, grid) / 0.2).mean() - weights @ cross)
    found = gpdesk.fit(x, y, kernel=ROUGH, noise=0.3, mean="zero").area(SQUARE).average
    assert found.value == pytest.approx(weights @ y, abs=0.1 * sd)
    assert found.high - found.low == pytest.approx(3.92 * sd, rel=0.15)


def test_under_a_log_the_average_is_the_mean_and_the_limit_applies_to_the_map():
    rng = np.random.default_rng(0)
    x = 10 * rng.random((400, 2))
    y = np.exp(x[:, 0] / 10 + rng.standard_normal(400))
    options = {"noise": 1.0, "mean": "linear", "transform": "log"}
    fit = gpdesk.fit(x, y, kernel="rbf(length=5, amplitude=0.01)", **options)
    found = fit.area(10 * SQUARE, np.exp(0.5))
    assert found.size == pytest.approx(100)
    assert 0.8 * (mean := (np.e - 1) * np.exp(0.5)) < found.average.low < mean < found.average.high
    assert found.total.value == pytest.approx(100 * found.average.value)
    assert 25 < found.above.low < 50 < found.above.high < 75


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((SQUARE[:2],), "from 3 to"),
        (([[0, 0], [1, 1], [2, 2]],), "too thin"),
        ((None, "high"), "must be a number"),
    ],
)
def test_a_bad_area_is_refused(arguments, words):
    with pytest.raises(gpdesk.InputError, match=words):
        gpdesk.fit(*rough(20), kernel=ROUGH, noise=0.3).area(*arguments)


@pytest.fixture(scope="module")
def pacific():
    x, y = rough(40)
    return fitted(np.c_[(350 + 20 * x[:, 0]) % 360 - 180, 50 + 20 * x[:, 1]], y, "rbf", GLOBE)


def test_areas_and_distances_are_real_across_the_date_line(pacific):
    own = ground(pacific)
    box = own.within(np.array([[170, 50], [-170, 50], [-170, 70], [170, 70.0]]))
    zone = 6371**2 * np.radians(20) * np.diff(np.sin(np.radians([50, 70]))).item()
    assert area(pacific, own, box).size == pytest.approx(zone, rel=1e-3)
    line = section(pacific.data, own, np.array([[170, 60], [190, 60], [190, 70.0]]))
    assert line.distances[-1] == pytest.approx(2 * 1111.95, rel=1e-4)
    assert line.x[-1] == pytest.approx([-170, 70])


def test_an_area_ends_at_the_boundary():
    fit = fitted(*rough(40))
    fenced = replace(ground(fit), boundary=Polygon.of(SQUARE[:3]))
    assert area(fit, fenced, Polygon.of(SQUARE + np.r_[0.5, 0])).size == pytest.approx(
        3 / 8, rel=0.01
    )
    for away in [-0.6, 0.6], [3, 0]:
        with pytest.raises(gpdesk.InputError, match="inside the boundary"):
            area(fit, fenced, Polygon.of(SQUARE + away))


@pytest.mark.parametrize("side", [1, -1])
def test_a_survey_around_a_pole_spans_the_whole_cap(side):
    x, y = rough(40)
    fit = fitted(np.c_[360 * x[:, 0] - 180, side * (80 + 8 * x[:, 1])], y, "rbf", GLOBE)
    polygon = ground(fit).polygon
    rim = np.abs(polygon.bounds[:, 1]).min()
    assert 79 < rim < 80
    cap = 2 * np.pi * 6371**2 * (1 - np.sin(np.radians(rim)))
    assert area(fit, ground(fit), polygon).size == pytest.approx(cap, rel=0.005)


def test_a_plan_stays_inside_a_boundary_across_the_date_line(pacific):
    boundary = Polygon.of(np.array([[178, 55], [186, 55], [178, 65.0]]))
    request = Request(6, ground=replace(ground(pacific), boundary=boundary))
    lon, lat = suggest([Objective(pacific, "learn")], request).x.T
    assert lon.min() < 0 < lon.max() <= 180
    assert (lat > 55).all()
    assert (lon % 360 > 178).all()
    assert ((lon % 360 - 178) / 8 + (lat - 55) / 10 < 1).all()


def test_a_section_places_the_nearby_rows_along_the_line():
    fit = fitted(*rough(300))
    line = section(fit.data, ground(fit), np.array([[0, 0.5], [1, 0.5]]))
    assert set(line.rows) == set(np.flatnonzero(np.abs(fit.data.x[:, 1] - 0.5) < 0.025))
    assert line.along == pytest.approx(fit.data.x[line.rows, 0], abs=0.002)


def test_the_variogram_is_matherons_and_the_curve_is_the_textbooks():
    x, y = rough(200)
    (bins,) = variogram(fitted(x, y), PLANE).each
    halves = pdist(y[:, None], "sqeuclidean")[pdist(x).argsort()] / 2
    each = np.split(halves, bins.pairs.cumsum())[:-1]
    assert bins.empirical == pytest.approx([own.mean() for own in each])
    assert bins.model == pytest.approx(1.09 - np.exp(-bins.lags / 0.2), rel=0.02)


def test_the_variogram_tells_directions_apart_if_the_model_does():
    found = variogram(fitted(*rough(200), "matern12(length=[0.6, 0.1], amplitude=1)"), PLANE)
    assert found.bearing == pytest.approx(90, abs=5)
    assert found.each[0].model[4] < 0.7 * found.each[1].model[4]


def test_hidden_blocks_are_harder_than_single_points_but_raise_no_alarm():
    found = check(fitted(*rough(400)))
    assert found.sound
    assert found.blocks.count == 400
    assert found.blocks.rmse > 1.05 * found.scores.rmse
    assert found.blocks.inside == pytest.approx(380, abs=15)
    assert "whole blocks of the map" in found.summary[-1]


def test_the_default_area_is_the_convex_hull_of_the_points():
    x = np.array([[0, 0], [4, 0], [0, 3], [1, 1], [2, 0.5]])
    assert gpdesk.fit(x, x.sum(axis=1), kernel="rbf").area().size == pytest.approx(6, rel=0.005)
