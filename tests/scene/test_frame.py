"""Frames and clouds: what is drawn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk.scene.edits import tables
from gpdesk.scene.frames.cloud import SHADES, cloud
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.trained import Trained, recipe_of
from gpdesk.scene.view import View
from gpdesk.table.table import Use
from tests.scene.examples import MANUAL_MEAN, PLACES, TRAINED_MEAN, primer, scene_of, table_of


def render(scene, trained=None):
    return Renderer().render(scene, recipe_of(scene, trained), View())


def mean_of(curve):
    return np.interp(PLACES, curve.x, curve.prediction.mean)


def test_prior_ignores_the_points():
    assert_allclose(render(primer("prior")).main.function.high, 1.959964, atol=1e-6)


def test_trained_is_drawn_over_the_pins_and_the_manual_fit():
    scene = tables.with_display(primer("trained"), overlay_manual=True)
    scene = tables.pin(scene, scene.manual)
    pin, manual, main = render(scene, Trained(scene.model.at([0.6641, 1.7916, 1e-4]))).curves
    assert_allclose([mean_of(pin), mean_of(manual)], [MANUAL_MEAN] * 2, atol=1e-6)
    assert_allclose(mean_of(main), TRAINED_MEAN, atol=1e-3)
    assert (len(pin.samples), len(main.samples)) == (0, 3)


def test_a_pan_keeps_the_fit_and_the_sample_curves():
    scene, renderer = primer(), Renderer()
    a, b = (renderer.render(scene, scene.manual, View(left, left + 10)) for left in (-5, -3.3))
    _, in_a, in_b = np.intersect1d(a.main.x, b.main.x, return_indices=True)
    assert a.fit is b.fit
    assert len(in_a) > 100
    assert_allclose(a.main.samples[:, in_a], b.main.samples[:, in_b], atol=1e-6)


@pytest.mark.parametrize("x", [[], [7], [7, 7]])
def test_few_or_coincident_points_give_a_picture(x):
    frame = render(scene := scene_of(table_of(x=x, y=x)))
    assert np.isfinite(frame.main.function.high).all()
    assert Renderer().tidy_view(scene, frame.recipe).resolvable


def test_an_impossible_fit_becomes_a_sentence():
    frame = render(scene_of(table_of(x=[1, 1], y=[3, 5]), noise=0))
    assert frame.main is None
    assert "1 and 2" in frame.problem


def test_many_points_become_a_picture_and_markers_again_when_zoomed_in():
    scene = scene_of(table_of(x=[2] * 5000 + [8], y=[3] * 5000 + [9]))
    scene = tables.use_rows(scene, np.array([5000]), Use.MASKED)
    pixels = cloud(scene, View(0, 10, 0, 10, 100, 100)).pixels
    assert np.count_nonzero(pixels) == 18  # two dots of 3 x 3
    assert (pixels[70, 20], pixels[10, 80]) == (SHADES - 1, SHADES + 1)
    assert cloud(scene, View(5, 10, 0, 10)).rows.tolist() == [5000]
