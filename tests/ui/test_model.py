import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

import gpdesk
from gpdesk.gp.model import CHOICES

# The primer's four points, as scikit-learn fits them.
PLACES = [-3, -1, 0.5, 1.5, 3]
MANUAL_MEAN = [0.11520305, 1.39910743, 0.69558938, 2.05647291, 2.77467858]
MANUAL_SD = [0.78990635, 0.52241168, 0.13045462, 0.13316123, 0.72032544]
TRAINED_MEAN = [0.15622, 0.59072, 0.80383, 2.24022, 1.11926]
TRAINED_SD = [1.69626, 1.58707, 0.64003, 0.64009, 1.68622]


def drawn(curve):
    return [np.interp(PLACES, curve.x, y) for y in (curve.prediction.mean, curve.prediction.sd)]


def shown(user, name):
    return float(user.find(f"{name} value").text())


def train(primer):
    primer.set_values({"noise": "1e-4"})
    primer.click("noise lock")
    primer.click("Trained")


def test_manual_draws_the_primers_numbers(primer):
    assert_allclose(drawn(primer.curve), [MANUAL_MEAN, MANUAL_SD], atol=1e-7)
    assert "-12.08" in primer.window.status.summary.text()


def test_prior_ignores_the_points_and_draws_them_faint(primer):
    primer.press("Ctrl+1")
    assert_allclose(drawn(primer.curve), [[0] * 5, [1] * 5], atol=1e-12)
    assert primer.picture.faint


def test_trained_learns_what_is_unlocked_and_keeps_the_manual_values(primer):
    train(primer)
    assert_allclose(drawn(primer.curve), [TRAINED_MEAN, TRAINED_SD], atol=1e-3)
    assert shown(primer, "rbf length") == pytest.approx(0.6641, abs=1e-3)
    assert shown(primer, "noise") == 1e-4
    primer.press("Ctrl+2")
    assert shown(primer, "rbf length") == 1


def test_the_loss_curve_runs_from_the_manual_values_to_the_best(primer):
    train(primer)
    primer.click("Training")
    losses = primer.window.tabs.pages["Training"].curve.yData
    assert (losses[0], losses[-1]) == pytest.approx((12.09 / 4, 7.893354 / 4), abs=2e-3)


def test_copy_to_manual_goes_on_from_the_best_values(primer):
    train(primer)
    primer.click("Copy to manual")
    assert primer.scene.mode == "manual"
    assert_allclose(drawn(primer.curve), [TRAINED_MEAN, TRAINED_SD], atol=1e-3)


def test_the_manual_fit_can_be_overlaid_in_another_colour(primer):
    primer.click("Trained")
    primer.click("Overlay the manual fit")
    (manual, colour), (_, main_colour) = primer.picture.coloured_curves()
    assert_allclose(drawn(manual), [MANUAL_MEAN, MANUAL_SD], atol=1e-7)
    assert colour != main_colour


def test_a_pin_outlasts_edits_until_it_is_cleared(primer):
    primer.click("Pin")
    primer.click((-4, -2))
    primer.set_values({"rbf length": 3})
    assert_allclose(drawn(primer.picture.frame.curves[0]), [MANUAL_MEAN, MANUAL_SD], atol=1e-7)
    primer.menu("View", "Clear pins")
    assert len(primer.picture.frame.curves) == 1


@pytest.mark.parametrize("training", CHOICES["training"])
def test_a_drag_in_trained_settles_on_the_cores_answer(primer, training):
    primer.set_model(training=training)
    train(primer)
    primer.drag((2, 3.3), (3, -1))
    fit = gpdesk.fit(*primer.points.T, kernel="rbf", noise=1e-4, mean="zero", training=training)
    assert_allclose(primer.curve.prediction.sd, fit.predict(primer.curve.x).sd, atol=1e-3)


def test_setting_a_value_in_trained_locks_it(primer):
    primer.click("Trained")
    primer.set_values({"rbf length": 2})
    assert primer.find("rbf length lock").isChecked()
    assert primer.picture.frame.fit.parameters["rbf.length"] == 2


def test_a_slider_morphs_the_samples_in_one_step_of_undo(user):
    before, slider = user.curve.samples, user.find("rbf amplitude slider")
    handle = slider.mapTo(user.window, slider.rect().center())
    user.drag(handle, handle + QPoint(20, 0))
    amplitude = shown(user, "rbf amplitude")
    assert amplitude > 2
    assert_allclose(user.curve.samples, amplitude * before, atol=1e-9)
    user.press("Ctrl+Z")
    assert shown(user, "rbf amplitude") == 1


def test_a_field_takes_a_millionth_refuses_a_word_and_lets_undo_through(user):
    user.set_values({"noise": "1e-6"})
    user.set_values({"noise": "much"})
    assert "not a number" in user.notices
    assert shown(user, "noise") == user.scene.model.noise.number == 1e-6
    user.press("Ctrl+Z")
    assert shown(user, "noise") == 0.1


def test_both_bands_are_drawn_at_the_chosen_level(user):
    user.choose("Band level", "95.45% (2 sd)")
    user.click("a new measurement")
    assert_allclose(user.curve.function.high, 2)
    assert_allclose(user.curve.observed.high, 2 * np.hypot(1, 0.1))


def test_the_builder_makes_sums_and_products(primer):
    primer.choose("Kernel", "Matérn 3/2")
    primer.click("Multiply this term by another kernel")
    primer.menu("Periodic")
    primer.menu("Model", "Add a term", "RBF")
    primer.set_values({"periodic period": 3, "periodic length": 2})
    primer.set_values({"rbf length": 5, "rbf amplitude": 0.5})
    kernel = (
        "matern32(length=1, amplitude=1) * periodic(length=2, period=3)"
        " + rbf(length=5, amplitude=0.5)"
    )
    expected = gpdesk.fit(*primer.points.T, kernel=kernel, noise=0.01, mean="zero").predict(PLACES)
    assert_allclose(drawn(primer.curve), [expected.mean, expected.sd], atol=1e-8)
    primer.click("Remove this Periodic kernel")
    assert "periodic" not in primer.picture.frame.fit.kernel


def test_a_mistaken_formula_stays_to_be_mended(user):
    user.click("More options")
    user.fill("Kernel formula", "rq(length=2")
    assert user.notices
    user.type(")")
    user.press("Return")
    assert shown(user, "rq length") == 2
    assert not user.notices


def test_tab_follows_the_layout_after_the_kernel_is_rebuilt(user):
    user.choose("Kernel", "Matérn 3/2")
    names = []
    for _ in range(30):
        names.append(QApplication.focusWidget().accessibleName())
        user.press("Tab")
    order = ["Kernel", "matern32 length slider", "noise lock", "Band level", "Plot"]
    assert [name for name in dict.fromkeys(names) if name in order] == order


def test_an_edit_of_the_formula_leaves_a_locked_place_where_it_was(primer):
    primer.click("More options")
    primer.fill("Kernel formula", "rbf * after(at=1700000305.25)")
    primer.fill("Kernel formula", primer.find("Kernel formula").text() + " + constant")
    assert 1700000305.25 in primer.scene.model.numbers
