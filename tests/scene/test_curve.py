"""Curves stay truthful where they are finer than the pixels."""

import numpy as np
import pytest

import gpdesk
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.options import ModelOptions
from gpdesk.scene.frames.curve import curve_of, group_curves
from gpdesk.scene.frames.groups import Group, Grouping
from gpdesk.scene.scene import Display
from gpdesk.scene.view import View

DISPLAY = Display(samples=0)


def test_a_spike_between_two_points_of_the_grid_is_kept():
    x, y = np.arange(600.0), np.zeros(600)
    y[301] = 10
    fit = gpdesk.fit(x, y, kernel="matern12(length=50, amplitude=5)", noise=0.01)
    curve = curve_of("", "main", fit, DISPLAY, View(0, 600, width=100))
    assert curve.prediction.mean.max() < 0.1
    assert curve.envelope.high.max() == pytest.approx(10, abs=0.01)
    assert abs(curve.x[curve.envelope.high.argmax()] - 301) <= 8
    assert (curve.function.high >= curve.envelope.high).all()


def test_a_fast_cycle_fills_its_range_even_in_step_with_the_grid():
    x = np.linspace(0, 2, 30)
    kernel = f"cosine(period={1 / 3}, amplitude=1)"  # the fine grid has steps of 2^k / 3
    fit = gpdesk.fit(x, np.sin(6 * np.pi * x), kernel=kernel, noise=0.01)
    curve = curve_of("", "main", fit, DISPLAY, View(1000, 5000))
    assert np.ptp(curve.prediction.mean) < 1e-6
    assert np.median(curve.envelope.high) > 0.85
    assert np.median(curve.envelope.low) < -0.85


def test_a_smooth_curve_through_dense_data_stays_a_line():
    x = np.linspace(-5, 5, 600)
    fit = gpdesk.fit(x, np.sin(x), kernel="rbf(length=1, amplitude=1)", noise=0.1)
    assert curve_of("", "main", fit, DISPLAY, View(width=300)).envelope is None


def test_many_groups_with_fine_detail_share_a_budget_of_places(monkeypatch):
    x, codes = np.tile([0.0, 1.0], 500), np.repeat(np.arange(500.0), 2)
    data = Data(np.column_stack([x, codes]), x, levels=(0, 500))
    fit = Fit.prior(ModelOptions("rbf(length=0.001)").model(), data)
    groups = tuple(Group(code, str(code), str(code), code) for code in range(500))
    asked, predict = [], Fit.predict
    monkeypatch.setattr(Fit, "predict", lambda own, x: asked.append(len(x)) or predict(own, x))
    grouping = Grouping(1, groups, groups, apart=True)
    assert len(group_curves("", "main", fit, Display(samples=0), View(0, 1), grouping)) == 500
    assert sum(asked) <= 50_000
