"""The Automatic model in the window. No test depends on the exact mixture that is chosen."""

import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from gpdesk.cancel import checkpoint
from gpdesk.gp.model import EVERY_CHOICE
from gpdesk.gp.training.optimise import Progress
from gpdesk.scene.edits import columns, models, tables
from gpdesk.table.measurements import Roles
from gpdesk.table.table import Use
from gpdesk.ui.controllers import fits
from gpdesk.ui.controllers.fits import FitState
from tests.ui.driver import wait_until


@pytest.fixture
def opened(user, wave):
    user.drop(wave(40))
    return user


@pytest.fixture
def growth(user):
    """It grows by percentages, from 1 to 400, so every model of the mixture is one of log y."""
    x = np.linspace(0, 6, 30)
    y = np.exp(x + 0.5 * np.sin(2 * x) + np.random.default_rng(0).normal(0, 0.1, 30))
    user.paste("day\tcells\n" + "\n".join(f"{a:.3f}\t{b:.3f}" for a, b in zip(x, y, strict=True)))
    assert shown(user).likelihood.transform == "log"
    return user


def shown(user):
    return user.window.frames.frame.recipe.model


def forms(model):
    return [(each.weight, each.model.names) for each in model.components]


def test_opened_data_get_a_model_that_is_described_in_their_words(growth):
    user, panel = growth, growth.window.model
    assert (user.scene.mode, user.scene.model.automatic) == ("trained", EVERY_CHOICE)
    assert user.curve.label == "Fitted curve"
    assert re.match("cells follows .* It changes by percentages", panel.description.text())
    assert not panel.kernel.isVisible()
    user.window.resize(1350, 728)
    user.click("Set it by hand")
    user.click("More options")
    assert user.find("y varies by").currentText() == "Automatic: percentages"
    (side,) = (a for a in user.window.findChildren(QScrollArea) if a.isAncestorOf(panel))
    assert not side.verticalScrollBar().maximum()


def test_changing_a_value_makes_the_leader_the_users_model_until_undo(growth):
    user, mixture = growth, shown(growth)
    user.click("Set it by hand")
    user.set_values({"noise": 0.3})
    own = user.scene.model
    assert (own.automatic, own.others, own.names) == ((), (), mixture.names)
    assert (own.likelihood.transform, own.noise.number, own.noise.held) == ("log", 0.3, True)
    assert user.find("Model").currentText() == "Set by hand"
    user.menu("Edit", "Undo Set noise")
    assert shown(user) == mixture


def test_a_slider_stays_under_the_mouse_while_the_model_becomes_the_users(opened):
    opened.click("Set it by hand")
    QTest.qWait(50)  # The layouts inside the fold are worked out one level at a time.
    slider = opened.find("noise slider")
    top = slider.mapTo(opened.window, QPoint())
    slider.setSliderDown(True)
    slider.setValue(600)
    opened.settle()
    assert (opened.scene.model.automatic, slider.mapTo(opened.window, QPoint())) == ((), top)
    slider.setSliderDown(False)
    opened.press("Ctrl+Z")
    assert opened.scene.model.automatic


def test_one_choice_is_fixed_and_opened_again_while_the_rest_stay_automatic(growth):
    user = growth
    user.click("Set it by hand")
    user.click("More options")
    for name, option, choice in (
        ("y varies by", "Growing amounts (fits √y)", "transform"),
        ("Outliers", "Count in full", "robust"),
        ("Noise", "The same everywhere", "noise"),
        ("Mean", "Linear", "mean"),
    ):
        with user.hurried():
            user.choose(name, option)
        assert choice not in user.scene.model.automatic
    user.window.workspace.edit("Log", models.with_log_inputs, ())
    user.settle()
    assert user.scene.model.automatic == ("kernel", "outcome")
    blend = [each.model for each in shown(user).components]
    assert {(m.likelihood.transform, m.mean, m.log_inputs) for m in blend} == {
        ("sqrt", "linear", ())
    }
    user.choose("y varies by", "Automatic")
    user.window.workspace.edit("Log", models.left_to_data, "log_inputs")
    user.settle()
    assert user.scene.model.automatic == ("kernel", "transform", "log_inputs", "outcome")
    assert shown(user).likelihood.transform == "log"


def test_clicked_points_keep_their_kernel_until_automatic_is_chosen(primer):
    own = primer.scene.model
    assert not own.automatic
    primer.choose("Model", "Automatic")
    assert (primer.scene.mode, shown(primer).automatic) == ("trained", EVERY_CHOICE)
    primer.press("Ctrl+Z")
    assert primer.scene.model == own


def test_prior_and_manual_show_the_leader_also_after_an_edit(growth):
    user = growth
    user.click("Manual")
    user.window.workspace.edit("Mask", tables.use_rows, np.array([3]), Use.MASKED)
    user.settle()
    leader = user.window.fits.result.model.held()
    assert (shown(user), user.curve.label) == (leader, "Curve from the manual values")
    user.click("Prior")
    assert (shown(user), len(user.picture.frame.fit.data)) == (leader, 0)


def test_the_training_tab_shows_the_plain_models_steps_and_the_leaders_map(growth):
    user, leader = growth, shown(growth)
    user.click("Training")
    tab = user.window.tabs.pages["Training"]
    assert len(tab.curve.yData) > 1
    assert "for the plain model" in tab.text.text()
    assert tab.map.pair[0].count() == len(leader.names)
    user.click(tab.map.pane.mapTo(user.window, tab.map.pane.rect().center()))
    assert (user.scene.mode, user.scene.model.automatic) == ("manual", ())
    assert user.scene.model.names == leader.names


@pytest.mark.parametrize("live_rows", [60, 3])
def test_a_drag_keeps_the_models_and_the_picture_changes_once_after_it(
    opened, monkeypatch, live_rows
):
    monkeypatch.setattr(fits, "_LIVE_ROWS", live_rows)
    user, before, seen = opened, shown(opened), []
    user.press("Ctrl+E")
    user.window.frames.framed.connect(lambda frame: seen.append(forms(frame.recipe.model)))
    with user.holding(tuple(user.points[5])) as move:
        move((1.7, -0.5))
        assert (shown(user).numbers != before.numbers) == (live_rows == 60)
        assert all(each == forms(before) for each in seen)
    assert all(each in (forms(before), forms(shown(user))) for each in seen)
    assert user.window.fits.state is FitState.TRAINED


def test_a_point_can_be_dragged_below_zero_although_the_log_was_chosen(growth):
    growth.press("Ctrl+E")
    with growth.holding(tuple(growth.points[20])) as move:
        move((4, -8))
        assert growth.scene.measurements.data().y.min() < 0
        assert (bool(growth.curve), growth.notices) == (True, "")
    assert shown(growth).likelihood.transform is None


def test_look_harder_is_an_edit_and_its_cycle_is_among_the_parts(user, wave):
    user.drop(wave(70))
    quick = shown(user)
    user.click("Look harder")
    user.click("Parts")
    assert (user.scene.model.thorough, shown(user).thorough) == (True, True)
    assert re.search(r"cycle of 6\.[23]", user.window.tabs.pages["Parts"].text.toPlainText())
    user.menu("Edit", "Undo Look harder")
    assert (shown(user), user.find("Look harder").isChecked()) == (quick, False)


def test_cancel_keeps_the_leader_so_far(user, wave, monkeypatch):
    learn, leaders = fits.learn, []

    def endless(model, data, report):
        learn(model, data, lambda progress: (report(progress), leaders.append(progress.model)))
        leaders.append(None)
        while True:
            checkpoint()

    monkeypatch.setattr(fits, "learn", endless)
    with user.hurried():
        user.drop(wave(40))
        wait_until(
            lambda: leaders and leaders[-1] is None and user.window.status.cancel.isVisible()
        )
        user.settle()
    assert user.window.status.progress.format() == "Choosing"
    user.click("Cancel")
    assert (user.window.fits.state, shown(user)) == (FitState.STOPPED, leaders[-2])
    assert "best so far" in user.notices


@pytest.mark.parametrize(("fraction", "overtaken"), [(0.2, False), (0.8, True)])
def test_cancelling_a_harder_look_keeps_its_leader_only_once_it_has_got_far(
    opened, monkeypatch, fraction, overtaken
):
    quick, controller = shown(opened), opened.window.fits
    leader = replace(opened.scene.model, mean="linear", thorough=True)

    def endless(_model, _data, report):
        report(Progress(leader, None, fraction))
        while True:
            checkpoint()

    monkeypatch.setattr(fits, "learn", endless)
    with opened.hurried():
        opened.click("Look harder")
        wait_until(lambda: controller.training_progress == fraction)
        assert controller.recipe.model == quick
    opened.press("Ctrl+.")
    assert shown(opened) == (leader if overtaken else quick)


def test_the_window_closes_during_a_search(opened):
    with opened.hurried():
        opened.click("Look harder")


def test_a_project_and_its_pin_open_without_another_search(growth, tmp_path, monkeypatch):
    user, mixture, median = growth, shown(growth), growth.curve.prediction.estimate
    user.press("Ctrl+P")
    with user.naming(tmp_path / "kept.gpdesk"):
        user.menu("File", "Save")
    user.menu("File", "New")
    monkeypatch.setattr(fits, "learn", None)
    user.drop(tmp_path / "kept.gpdesk")
    assert (shown(user), user.scene.pins[0].recipe.model) == (mixture, mixture)
    assert user.window.fits.state is FitState.TRAINED
    pin, main = user.picture.frame.curves
    assert_allclose(pin.prediction.estimate, main.prediction.estimate)
    assert_allclose(main.prediction.estimate.max(), median.max(), rtol=1e-6)


def test_rows_columns_and_roles_can_be_edited(user):
    dose, batch = np.tile([0, 0.1, 1, 10, 100], 4), np.repeat([1, 2, 3, 4], 5)
    y = 9 / (1 + dose) + 1 + batch / 5 + np.random.default_rng(0).normal(0, 0.1, 20)
    rows = zip(dose, batch, y.round(3), strict=True)
    user.paste("dose\tbatch\tsize\n" + "\n".join("\t".join(map(str, row)) for row in rows))
    user.window.documents.importer.preview.accept()
    user.settle()
    for change, *arguments in (
        (tables.with_roles, Roles((0, 1), 2)),
        (columns.as_category, 1),
        (columns.type_cells, 20, 0, [["5", "new", "3"]]),
        (tables.with_roles, Roles((1, 0), 2)),
        (columns.standardise, 2),
        (columns.standardise, 0),
        (tables.with_roles, Roles((0,), 2)),
    ):
        assert user.window.workspace.edit("Edit", change, *arguments)
        user.settle()
        frame = user.window.frames.settled
        assert (frame.problem, frame.fit.model.automatic) == ("", EVERY_CHOICE)
