"""The Check and Shape tabs, and the models that real data need."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtWidgets import QApplication, QLabel

import gpdesk
from gpdesk.scene.edits import columns, models
from gpdesk.ui.widgets.keyboard import TAB_MODIFIERS
from tests.analysis import faults


@pytest.fixture
def opened(user, tmp_path):
    def open_(x, y, by_hand=True):
        np.savetxt(tmp_path / "data.csv", np.c_[x, y], "%.17g", ",", header="x,y", comments="")
        user.drop(tmp_path / "data.csv")
        if by_hand:
            user.settle()
            user.window.workspace.edit("Kernel", models.by_hand, user.scene.model)
        user.settle()
        return user

    return open_


def sine(n=120, noise=lambda x: 0.1):
    x = np.linspace(0, 6, n)
    return x, np.sin(x) + noise(x) * np.random.default_rng(1).standard_normal(n)


def text_of(user, tab):
    labels = user.window.tabs.pages[tab].findChildren(QLabel)
    return "\n".join(label.text() for label in labels if label.isVisible())


def test_a_hand_set_model_is_averaged(opened):
    x, y = sine(12)
    user = opened(x, y)
    assert user.picture.frame.fit.size > 1
    assert_allclose(user.curve.prediction.sd, faults.fit(x, y).predict(user.curve.x).sd)
    assert user.curve.extent == (-np.inf, 6)  # Nothing is marked below a blank at x = 0.


def test_well_behaved_data_get_a_clean_verdict(opened):
    user = opened(*sine(40), by_hand=False)
    user.click("Check")
    assert user.notices == ""
    assert "looks sound" in text_of(user, "Check")
    assert "of 40 points lie inside the 95% band" in text_of(user, "Check")
    drawn = user.window.tabs.pages["Check"].residuals.points.getData()[1]
    assert_allclose(drawn, gpdesk.fit(*sine(40)).check().residuals)


def test_varying_noise_is_announced_and_its_remedy_can_be_undone(opened):
    x, y = sine(noise=lambda x: 0.01 * 2**x)
    user = opened(x, y)
    assert "noise varies" in user.notices
    user.click("Let the noise vary")
    user.settle()
    assert user.notices == ""
    expected = faults.fit(x, y, noise="varying").predict(user.curve.x)
    assert_allclose(user.curve.observed.high, expected.interval(observed=True)[1])
    user.press("Ctrl+Z")
    user.settle()
    assert not user.scene.model.likelihood.heteroscedastic
    assert "noise varies" in user.notices


def test_outliers_are_linked_to_their_rows_and_marked_once_discounted(opened):
    x, y = sine()
    y[[30, 77]] += 3
    user = opened(x, y)
    user.click("Check")
    user.click("Select these rows")
    assert list(user.window.workspace.selection) == [30, 77]
    user.click("Copy them")
    copied = np.loadtxt(QApplication.clipboard().text().splitlines(), skiprows=1)
    assert_allclose(copied, np.c_[x, y][[30, 77]])
    user.click("More options")
    user.choose("Outliers", "Mostly ignore")
    assert_allclose(user.curve.discounted, np.c_[x, y][[30, 77]])


def test_copies_under_a_hand_set_model_are_handed_to_automatic(opened):
    user = opened(*faults.copied(np.random.default_rng(1)))
    assert "40 are exact copies" in user.notices
    user.click("Use Automatic")
    user.settle()
    user.click("Check")
    assert user.notices == ""
    assert "Each counts once" in text_of(user, "Check")
    assert len(user.window.tabs.pages["Check"].residuals.points.data) == 40


def test_a_noise_set_too_small_by_hand_flags_the_tab_without_moving_the_plot(user):
    user.place(*np.round(sine(14, lambda x: 0.5), 2))
    user.set_values({"noise": 0.01})
    user.settle()
    assert user.window.checker.alarm.kind == "noise too small"
    assert not user.window.tabs.buttons["Check"].icon().isNull()
    assert user.notices == ""


def test_a_transform_draws_in_the_users_units_on_a_logarithmic_axis(opened):
    x, y = sine(25)
    user = opened(x + 1, np.exp(4 * y))
    user.click("More options")
    user.choose("y varies by", "Percentages (fits log y)")
    for axis in "xy":
        user.menu("View", "Log scale", axis)
    user.settle()
    expected = faults.fit(x + 1, np.exp(4 * y), transform="log", log_inputs=[1]).predict(
        user.curve.x
    )
    assert_allclose(user.curve.function.low, expected.interval()[0])
    assert np.ptp(np.diff(user.view.down(np.array([0.1, 1, 10])))) < 1e-9
    user.click("Edit points")
    user.click((5.0, 20.0))
    assert_allclose(user.points[-1], (5, 20), rtol=0.03)


def test_a_transform_that_the_data_forbid_is_refused_with_the_row(opened):
    user = opened([1, 2, 3], [1, -2, 3])
    user.click("More options")
    user.choose("y varies by", "Percentages (fits log y)")
    assert "row 2 has -2" in user.notices
    assert user.find("y varies by").currentText() == "Amounts"


def test_the_shape_tab_gives_the_slope_the_area_and_the_peak(opened):
    user = opened(*sine(noise=lambda x: 1e-3))
    user.click("Shape")
    user.fill("To", "3.14159")
    slope = user.window.tabs.pages["Shape"].slope
    assert_allclose(slope.curve.prediction.mean, np.cos(slope.curve.x), atol=0.03)
    said = re.search(r"is (\S+) .*\nThe highest y is (\S+) .*at x (\S+) ", text_of(user, "Shape"))
    found = [float(number) for number in said.groups()]
    assert_allclose(found, [2, 1, np.pi / 2], atol=0.01)
    user.choose("Kernel", "Matérn 1/2")
    user.settle()
    assert user.window.tabs.pages["Shape"].slope is None
    assert "too jagged" in text_of(user, "Shape")


def test_a_remedy_in_the_check_tab_can_be_reached_by_keyboard(opened):
    user = opened(*sine(noise=lambda x: 0.01 * 2**x))
    user.press(f"{TAB_MODIFIERS}+2", "Tab", "Space")
    assert user.scene.model.likelihood.heteroscedastic


def test_without_a_fit_the_tabs_give_the_reason_and_no_old_verdict(user):
    user.paste("x\ty\n" + "".join(f"{i}\t{2 + i % 3}\n" for i in range(12)))
    user.window.workspace.edit("Transform", models.with_transform, "log")
    user.click("Predict")
    assert user.window.checker.checked
    user.window.workspace.edit("Type", columns.type_cells, 0, 1, [["-5"]])
    user.settle()
    assert user.window.checker.checked is None
    assert "needs y above 0" in user.window.tabs.pages["Predict"].problem.text()


def test_the_small_charts_follow_a_log_input(user):
    user.paste("dose\ty\n" + "".join(f"{10.0 ** (i / 4)}\t{i + i % 2}\n" for i in range(13)))
    user.window.workspace.edit("Log inputs", models.with_log_inputs, (0,))
    user.click("Check")
    residuals = user.window.tabs.pages["Check"].residuals
    assert_allclose(residuals.points.getData()[0], np.arange(13) / 4)
    assert residuals.plotItem.getAxis("bottom").tickStrings([3], 1, 1) == ["10³"]
