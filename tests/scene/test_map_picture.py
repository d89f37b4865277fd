"""What a survey's map shows: its axes, its fading, its colours and its further layers."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from gpdesk.analysis.spatial.polygon import Polygon
from gpdesk.scene.edits import columns, tables
from gpdesk.scene.edits.survey import with_colours, with_survey
from gpdesk.scene.frames.contours import labelled_contours
from gpdesk.scene.frames.coverage import coverage_of
from gpdesk.scene.frames.frame import fit_of
from gpdesk.scene.frames.maps import maps
from gpdesk.scene.ground import ground_of
from gpdesk.table.measurements import Roles
from tests.scene.examples import scene_of, table_of

X, Y = np.random.default_rng(0).uniform(0, 10, (2, 150))
SQUARE = Polygon.of(np.array([[2, 2], [8, 2], [8, 8], [2, 8]]))


def survey(x=X, y=Y, kernel="rbf(length=3, amplitude=1)", **model):
    table = table_of(x=x, y=y, z=np.sin(x / 2) + y / 5, w=x * y, u=100 * x, v=500 + y)
    return scene_of(table, Roles((0, 1), 2), kernel, **model)


def drawn(scene, **options):
    return maps(scene, "", fit_of(scene.manual), **options)


def opacity(scene, places):
    return coverage_of(ground_of(scene), fit_of(scene.manual)).opacity(np.array(places, float))


def test_a_survey_across_the_date_line_is_whole_with_north_up_and_one_scale():
    table = table_of(depth=X % 1, lat=55 + Y, lon=(355 + X) % 360 - 180, z=X)
    scene = scene_of(table, Roles((0, 1, 2), 3))
    found = drawn(scene, size=(400, 200))
    assert scene.mapped
    assert [each.column.name for each in found.inputs] == ["lon", "lat"]
    assert_allclose(found.points[:, 0], 175 + X)
    seen = found.extent
    assert (seen.right - seen.left) / (seen.top - seen.bottom) == pytest.approx(4, rel=0.01)


def test_a_noisy_rough_field_is_solid_between_its_samples_and_fades_outside():
    scene = survey(kernel="matern12(length=0.2, amplitude=0.3)", noise=1.0)
    assert opacity(scene, np.mgrid[1:9:20j, 1:9:20j].reshape(2, -1).T).min() > 0.9
    assert not opacity(scene, [[14, 5], [5, -4]]).any()


def test_only_a_smooth_field_is_solid_between_lines_of_close_samples():
    x, y = np.mgrid[0:9:4j, 0:10:60j].reshape(2, -1)
    smooth, rough = survey(x, y), survey(x, y, "matern12(length=0.2, amplitude=1)")
    assert_allclose(opacity(smooth, [[4.4, 5], [20, 5]]), [1, 0])
    assert opacity(rough, [[4.4, 5]]) == 0


def test_extrapolation_does_not_set_the_colours_but_a_typed_end_does():
    scene = survey(mean="linear")
    near, far = (drawn(scene, size=size).surfaces[0] for size in (None, (100, 900)))
    assert far.values.max() > 2 * far.high
    assert (far.low, far.high) == (near.low, near.high)
    assert far.high == pytest.approx(scene.measurements.y.values.max(), abs=0.2)
    typed = drawn(with_colours(scene, None, 1.5)).surfaces[0]
    assert (typed.low, typed.high) == (near.low, 1.5)


def test_chances_and_quantiles_follow_from_the_estimate_and_its_uncertainty():
    scene = with_survey(survey(noise=0.5), threshold=1.0, quantile=0.2)
    mean, sd = (each.values for each in drawn(scene).surfaces)
    for name, expected in ("chance", norm.sf(1, mean, sd)), ("quantile", norm.ppf(0.2, mean, sd)):
        second = drawn(tables.with_display(scene, second_map=name)).surfaces[1]
        assert_allclose(second.values, expected, atol=1e-9)


def test_a_contour_s_label_lies_on_it():
    across, up = (np.indices((60, 60)) + 0.5) / 60 - 0.5
    _, labels = labelled_contours(np.hypot(across, up), [0.005, 0.2, 0.4], np.ones((60, 60)))
    assert [label.level for label in labels] == [0.4, 0.2]
    for label in labels:
        assert_allclose(np.linalg.norm(label.places - 0.5, axis=1), label.level, atol=1e-3)


def test_each_result_keeps_its_own_limit_and_colours():
    first = tables.with_results(with_survey(survey(), threshold=1.0, colour_high=2.0), [3])
    second = first.showing(1)
    assert (second.survey.threshold, second.survey.colour_high) == (None, None)
    assert second.showing(0) == first
    assert with_survey(second, threshold=9.0).showing(0).showing(1).survey.threshold == 9


def test_a_boundary_follows_a_change_of_units_but_not_of_coordinates():
    scene = with_survey(survey(), boundary=SQUARE)
    scaled = columns.scale_to(scene, 0, 100 * X.min(), 100 * X.max())
    assert_allclose(scaled.survey.boundary.bounds, [[200, 2], [800, 8]])
    roles = replace(scene.measurements.roles, surface="plane")
    assert tables.with_roles(scene, replace(roles, x=(1, 0, 3))).survey.boundary == SQUARE
    assert tables.with_roles(scene, replace(roles, x=(4, 5))).survey.boundary is None


def test_the_empty_corners_of_a_survey_do_not_set_the_colours_of_its_uncertainty():
    sd = drawn(survey(X + Y, X - Y, noise=0.1)).surfaces[1]
    assert sd.high < 0.5 < 0.9 < sd.values.max()
