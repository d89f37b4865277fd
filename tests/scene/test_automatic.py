"""Frames of a mixture whose models differ in their detail and in their scales."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk.gp.model import EVERY_CHOICE, Component
from gpdesk.gp.options import ModelOptions
from gpdesk.scene.answers.predictions import command_table
from gpdesk.scene.answers.where import places_of
from gpdesk.scene.edits import models, tables
from gpdesk.scene.frames.covariances import joint
from gpdesk.scene.frames.envelope import detail_of
from gpdesk.scene.frames.frame import Renderer, fit_of
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Display, Recipe
from gpdesk.scene.trained import admitting
from gpdesk.scene.view import View
from gpdesk.table.measurements import Roles
from tests.scene.examples import primer, scene_of, table_of


def model(kernel, **options):
    held = ModelOptions(kernel, 0.1, **options).model().bound(1).held()
    return replace(held, automatic=EVERY_CHOICE)


def mixture(leader, *others):
    return replace(leader, others=tuple(Component(0.2, other) for other in others))


def test_a_light_members_fine_cycle_is_drawn_as_an_envelope():
    x = np.linspace(0, 100, 50)
    scene = scene_of(table_of(x=x, y=np.sin(x / 9)))
    both = mixture(model("rbf(length=10)"), model("cosine(period=0.05)"))
    recipe = Recipe(scene.measurements, both, "trained")
    assert detail_of(fit_of(recipe)) < 0.05
    frame = Renderer().render(tables.with_display(scene, samples=9), recipe, View(0, 100))
    assert frame.main.sample_envelopes


def test_the_joint_gaussian_is_that_of_the_leading_model():
    leader, measurements = model("rbf(length=1)"), primer().measurements
    both = mixture(leader, model("rbf(length=30)"))
    fits = (fit_of(Recipe(measurements, each, "trained")) for each in (leader, both))
    alone, mixed = (joint(fit, (-1.0, 3.0), Display()) for fit in fits)
    assert_allclose(mixed.ellipse, alone.ellipse)


def test_rows_rule_out_the_models_that_cannot_take_them():
    plain, rough = model("rbf"), model("matern12")
    every = mixture(model("rbf", transform="log"), plain, model("rbf", log_inputs=[1]), rough)
    data = primer().measurements.data()  # One x is negative.
    assert len(admitting(every, data).components) == 3
    left = admitting(every, data.with_y(-data.y, None))
    assert left.components == (Component(0.5, plain), Component(0.5, rough))
    assert admitting(model("rbf", transform="log"), data.with_y(-data.y, None)) is None


@pytest.mark.parametrize("layout", ["profiler", "map"])
def test_a_log_input_with_blanks_is_drawn_and_tabulated_from_zero(layout):
    dose, heat = np.tile([0, 0.1, 1, 10], 3), np.repeat([1, 2, 3], 4)
    scene = scene_of(table_of(dose=dose, heat=heat, y=9 / (1 + dose)), Roles((0, 1), 2))
    scene = tables.with_display(models.with_log_inputs(scene, (0,)), layout=layout)
    scene = tables.with_setting(scene, 0, 0.0)
    frame = Renderer().render(scene, scene.manual, View())
    view = frame.maps.view if frame.maps else frame.slices[0].view
    assert view.ends[0] < 0 < 10 < view.ends[1]
    assert frame.at_setting.mean == pytest.approx([9], abs=0.05)
    x = places_of(Where("grid", count=3), scene.measurements, (0,))
    assert command_table(scene.measurements, x, frame.fit, 0.95).columns[2].values[
        0
    ] == pytest.approx(9, abs=0.05)
