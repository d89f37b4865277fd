"""Edits of the columns must keep what the user has said about each input."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk import InputError
from gpdesk.gp.kernels import formula
from gpdesk.scene.edits import columns, models, tables
from gpdesk.scene.frames.contours import contours
from gpdesk.scene.frames.frame import fit_of
from gpdesk.scene.frames.maps import maps
from gpdesk.scene.inputs import setting_of
from gpdesk.scene.plan import Limits
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import Roles
from gpdesk.table.roles import likely_roles
from tests.scene.examples import scene_of, table_of

TABLE = table_of(a=[10, 20, 30], b=[1, 5, 2], c=[7, 7, 8], y=[0, 50, 100])


def plane(kernel="rbf"):
    return scene_of(TABLE, Roles((0, 1), 3), kernel)


def test_the_plan_and_the_setting_are_scaled_with_their_columns():
    scene = tables.with_plan(plane(), target=25, limit=75, limits=(Limits(0, 15, None, 5),))
    scene = tables.with_display(scene, setting=(25, 4))
    scene = columns.scale_to(columns.scale_to(scene, 0, 0, 10), 3, 0, 25)
    assert scene.plan.limits == (Limits(0, 2.5, None, 2.5),)
    assert (scene.plan.target, scene.plan.limit, scene.display.setting) == (6.25, 18.75, (7.5, 4))


def test_a_log_input_stays_above_zero():
    scene = models.with_log_inputs(tables.with_setting(plane(), 1, -1), (1,))
    assert setting_of(scene)[1] > 0
    with pytest.raises(InputError, match="log scale"):
        columns.standardise(scene, 1)
    assert columns.as_category(scene, 1).model.log_inputs == ()


@pytest.mark.parametrize(
    ("inputs", "kernel", "logs"),
    [
        ((1, 0), "rbf(length=[4, 3]) + cosine(period=2, inputs=[1])", (0,)),
        ((2, 1), "rbf(length=[~1, 4]) + cosine(period=2, inputs=[2])", (1,)),
        ((1,), "rbf(length=4) + cosine(period=2)", (0,)),
        ((0,), "rbf(length=3) + cosine", ()),
    ],
)
def test_terms_hyperparameters_and_logs_follow_their_input(inputs, kernel, logs):
    scene = models.with_log_inputs(plane(), (1,))
    scene = models.with_kernel(
        scene, formula.parse("rbf(length=[3, 4]) + cosine(period=2, inputs=[2])")
    )
    model = tables.with_roles(scene, Roles(inputs, 3)).model
    expected = formula.parse(kernel).bound(len(inputs))
    held = [
        [(v.input, v.held and v.number) for v in k.hyperparameters]
        for k in (model.kernel, expected)
    ]
    assert (held[0], model.log_inputs) == (held[1], logs)


def test_a_cycle_leaves_out_a_category_that_joins_the_inputs():
    scene = tables.with_roles(columns.as_category(plane("periodic"), 2), Roles((2, 0, 1), 3))
    assert scene.model.kernel.terms[0].factors[0].chosen_inputs == (1, 2)


def test_an_empty_map_is_coloured_on_the_scale_of_the_prior():
    scene = Scene.blank(2)
    mean, _ = maps(scene, "", fit_of(scene.manual)).surfaces
    assert_allclose([mean.low, mean.high], [-1.959964, 1.959964])


def test_under_a_log_transform_colours_are_spaced_by_ratios():
    scene = scene_of(table_of(a=[0, 1, 2], b=[2, 0, 1], y=[1, 10, 100]), Roles((0, 1), 2))
    scene = models.with_transform(scene, "log")
    mean, spread = maps(scene, "", fit_of(scene.manual)).surfaces
    assert_allclose(np.diff(mean.shares(np.array([1, 10, 100])), 2), 0, atol=1e-12)
    assert spread.title == "Uncertainty (1 sd, in % of the value)"


def test_a_contour_of_a_cone_is_a_circle():
    across, up = (np.indices((60, 60)) + 0.5) / 60 - 0.5
    ends = contours(np.hypot(across, up), [0.3]) - 0.5
    assert_allclose(np.linalg.norm(ends, axis=2), 0.3, atol=1e-3)
    length = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum()
    assert length == pytest.approx(2 * np.pi * 0.3, rel=1e-3)


@pytest.mark.parametrize(
    ("table", "roles"),
    [
        (table_of(x=[1, 2, 3], y=[4, 1, 2], z=[5, 6, 9]), Roles((0, 1), 2)),
        (table_of(x=[1801, 1830, 1812], y=[3301, 3290, 3333], lead=[5, 6, 9]), Roles((0, 1), 2)),
        (table_of(lat=[1, 2, 3], lon=[4, 1, 2], rain=[5, 6, 9]), Roles((1, 0), 2)),
        (table_of(x=[1, 2, 3], y=[4, 1, 2], weight=[5, 6, 9]), Roles((0,), 1)),
        (table_of(heat=[1, 2, 3], time=[4, 5, 6], mass=[9, 6, 5]), Roles((0,), 2)),
    ],
)
def test_coordinates_are_offered_as_a_map_and_time_never_as_the_result(table, roles):
    assert likely_roles(table) == roles
