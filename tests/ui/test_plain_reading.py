"""What is shown can be believed and understood without knowing the model."""

import numpy as np
import pytest

import gpdesk
from gpdesk.analysis.description import Quantity
from gpdesk.analysis.parts.parts import parts
from gpdesk.ui.dialogs.figure.page import PRESETS, presets
from tests.ui.test_axes import DOSES, opening


def test_a_power_law_is_shown_on_two_log_axes_until_the_user_decides(user):
    opening(user, DOSES, 5 * DOSES**1.3 * np.exp(0.1 * np.cos(7.0 * np.arange(16) ** 2)))
    assert (user.view.log_x, user.view.log_y) == (True, True)
    user.click("Log scale for signal")
    assert (user.view.log_x, user.view.log_y) == (True, False)
    user.menu("View", "Log scale", "Let Automatic choose")
    assert user.view.log_y
    assert user.find("Log scale for signal").isChecked()


def test_dates_without_a_time_of_day_are_planned_in_whole_days(user, plain):
    days = np.arange(1, 30, 4)
    opening(user, [f"2024-03-{day:02}" for day in days], np.sin(days / 9), "day,signal")
    user.click("Plan")
    runs = user.window.tabs.pages["Next"].proposal.x
    assert len(runs)
    assert not (runs % 1).any()


def test_a_trend_that_another_term_cancels_is_one_part_with_the_true_rise():
    x = np.linspace(1, 9, 40)
    y = np.log(x)
    fit = gpdesk.fit(
        x, y + 0.002 * np.cos(7 * x**2), kernel="rbf(length=5, amplitude=3)", mean="linear"
    )
    (trend,) = parts(fit, x[:, None])
    assert trend.sentence().startswith(f"An overall rise of about {y[-1] - y[0]:.1f} ")


@pytest.mark.parametrize(
    ("quantity", "words"),
    [
        (Quantity("year"), "35 years"),
        (Quantity("depth", "m"), "35 m"),
        (Quantity("dose"), "35 units of dose"),
    ],
)
def test_a_distance_says_what_it_measures(quantity, words):
    assert quantity.distance(35) == words


def test_a_journal_column_grows_taller_for_many_panels():
    assert presets(2) == PRESETS
    assert [page.height for page in presets(8)] == [100, 150, 100, 180]
