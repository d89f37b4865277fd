"""A table too long for markers, or for training to be instant."""

import re
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint

import gpdesk
from gpdesk.cancel import checkpoint
from gpdesk.gp.kernels import formula
from gpdesk.gp.training.optimise import train
from gpdesk.scene.edits import models
from gpdesk.scene.frames import frame
from gpdesk.scene.frames.cloud import Density, Markers
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import Source
from gpdesk.ui.controllers import fits
from tests.scene.examples import scene_of, table_of
from tests.ui.driver import wait_until

X = np.arange(20_000) / 200
Y = np.sin(X) + 0.1 * np.cos(37 * np.arange(len(X)) ** 2.0) + 5 * (X == 50)


def endless(model, data, report=None, near=None):
    """Training that never ends, except for the frames of a live drag."""
    while near is None:
        threading.Event().wait(0.001)
        checkpoint()
    return train(model, data, near=near)


def test_after_a_drag_and_cancel_the_curve_is_that_of_the_values_shown(primer, monkeypatch):
    primer.click("Trained")
    monkeypatch.setattr(fits, "learn", endless)
    with primer.hurried():
        with primer.holding((2, 3.3)) as move:
            move((3, -1))
            wait_until(lambda: not primer.busy)
        primer.press("Ctrl+.")
    primer.settle()
    assert primer.picture.frame.fit.model == primer.window.fits.recipe.model


def test_a_draft_band_shows_while_training_and_cancel_gives_the_whole_one(user, monkeypatch):
    monkeypatch.setattr(fits, "learn", endless)
    measurements = Measurements(table_of(x=X, y=Y), Roles())
    user.window.workspace.open(Scene.imported(measurements, Source("log")))
    wait_until(lambda: user.picture.frame and user.window.status.cancel.isVisible())
    assert "draft" in user.curve.label
    user.click("Cancel")
    assert len(user.picture.frame.fit.data) == len(X)


def test_a_spike_stays_in_the_density_picture_and_zooming_brings_back_points(user):
    kernel = "matern32(length=1, amplitude=1)"
    user.window.workspace.open(scene_of(table_of(x=X, y=Y), kernel=kernel, noise=0.1))
    user.settle()
    cloud, spike = user.picture.cloud, (50, Y.max())
    assert isinstance(cloud, Density)
    assert cloud.pixels[int(user.view.down(spike[1])), int(user.view.across(spike[0]))]
    user.wheel((50, 0), 14)
    assert isinstance(user.picture.cloud, Markers)
    fit = gpdesk.fit(X, Y, kernel=kernel, noise=0.1, mean="zero")
    assert_allclose(user.curve.prediction.mean, fit.predict(user.curve.x).mean, atol=1e-6)


def test_the_wheel_keeps_the_height_of_a_long_table_and_shift_with_an_arrow_changes_it(user, plain):
    user.paste("t\tlevel\n" + "".join(f"{i}\t{i % 7}\n" for i in range(5000)))
    whole = user.view
    user.wheel((2500, 3), 5)
    assert (user.view.bottom, user.view.top) == pytest.approx((whole.bottom, whole.top))
    assert np.ptp(user.view.ends) < np.ptp(whole.ends) / 2
    ends = user.view.ends
    user.press("Shift+Up")
    assert user.view.top - user.view.bottom == pytest.approx((whole.top - whole.bottom) / 1.4)
    assert user.view.ends == pytest.approx(ends)


def test_where_the_curve_is_finer_than_the_plot_the_readout_gives_its_range(user, plain):
    user.paste("x\ty\n" + "".join(f"{i}\t{np.sin(i * np.pi / 4):.3f}\n" for i in range(12_000)))
    user.press("Ctrl+2")
    user.window.workspace.edit("Kernel", models.with_kernel, formula.parse("cosine(period=8)"))
    user.settle()
    user.hover((6000, 0))
    assert re.search(
        r"y -(0\.9\d|1\.0)\d* to (0\.9\d|1\.0)\d* near", user.window.status.readout.text()
    )


def test_a_draft_follows_a_slider_over_many_inputs_and_all_rows_follow_its_release(
    user, monkeypatch
):
    monkeypatch.setattr(frame, "_DRAFT_ROWS", 100)
    a, b, c = np.random.default_rng(0).uniform(size=(3, 500))
    user.window.workspace.open(scene_of(table_of(a=a, b=b, c=c, y=a + b * c), Roles((0, 1, 2), 3)))
    user.settle()
    slider = user.find("noise slider")
    handle = slider.mapTo(user.window, slider.rect().center())
    with user.holding(handle) as move:
        move(handle + QPoint(12, 0))
        assert user.picture.frame.recipe == user.scene.manual
        assert not user.picture.frame.whole
    assert len(user.picture.frame.fit.data) == 500
