"""The tabs, for outcomes that are counted."""

import numpy as np
import pandas as pd

from gpdesk.scene.answers.predictions import predictions


def opened(user, tmp_path, **columns):
    pd.DataFrame(columns).to_csv(path := tmp_path / "rows.csv", index=False)
    user.drop(path)
    if user.front is not user.window:
        user.click("Open")


def test_yes_or_no_has_a_calibration_plot_and_no_band_for_one_answer(user, tmp_path):
    random = np.random.default_rng(3)
    dose = random.uniform(0, 10, 80)
    opened(user, tmp_path, dose=dose, dead=1 * (dose + random.normal(size=80) > 4))
    user.open_page("Check")
    predicted, happened = user.find("Calibration").points.getData()
    assert np.abs(predicted - happened).mean() < 0.1 < 0.8 < np.ptp(happened)
    user.open_page("Predict")
    headers = predictions(user.scene, user.picture.frame.fit).headers
    assert [name for name, _ in headers] == ["dose", "Predicted", "True chance", "True chance"]


def test_the_band_of_a_new_count_is_written_in_whole_numbers(user, tmp_path):
    random = np.random.default_rng(3)
    x = random.uniform(0, 10, 60)
    opened(user, tmp_path, x=x, cases=random.poisson(np.exp(x / 4 - 1)))
    *_, low, high = predictions(user.scene, user.picture.frame.fit).row(90)
    assert int(low) < np.exp(9 / 4 - 1) < int(high)


def test_a_limit_that_the_band_agrees_with_is_not_marked_as_a_miss(user, tmp_path):
    x = np.linspace(0, 20, 120)
    lead = 6 * np.exp(-x / 2 + np.random.default_rng(3).normal(0, 0.2, 120))
    opened(user, tmp_path, x=x, lead=np.where(lead < 0.5, "<0.5", lead.round(2).astype(str)))
    user.open_page("Check")
    far = user.find("Errors of the predictions").points.data[x > 9]
    assert np.abs(far["y"]).max() > 2
    assert len({brush.color().name() for brush in far["brush"]}) == 1


def test_one_control_overrides_the_outcome(user, tmp_path):
    random = np.random.default_rng(3)
    x = random.uniform(0, 10, 40)
    opened(user, tmp_path, x=x, cases=random.poisson(np.exp(x / 4 - 1)))
    control, before = user.find("Result is"), user.scene
    assert control.currentText() == "Automatic: counts"
    assert len(user.window.fits.current.losses) > 1
    user.choose("Result is", "Yes or no (1 or 0)")
    assert "must be 1 or 0, but row" in user.notices
    assert (user.scene, control.currentText()) == (before, "Automatic: counts")
    user.choose("Result is", "A number within limits…")
    user.fill(user.find("Highest possible y"), "20")
    fitted = user.picture.frame.fit.model
    assert (fitted.likelihood.low, fitted.likelihood.high) == (None, 20)
    assert "kernel" in fitted.automatic
    user.press("Ctrl+Z")
    assert (user.scene, control.currentText()) == (before, "Automatic: counts")
    user.choose("Model", "Set by hand")
    assert control.currentText() == "Counts"
    assert not user.window.model.settings["transform"].isVisibleTo(user.window.model.more.body)
