"""The structural model of a time series in the side panel, in Theory and in the exports."""

import runpy

import numpy as np
import pytest

from tests.ui.test_sidebar import assert_fits


def at_rows(user):
    return user.picture.frame.fit.at_sites.median


@pytest.fixture
def monthly(user, tmp_path):
    t, path = np.arange(60), tmp_path / "sales.csv"
    noise = np.random.default_rng(0).normal(0, 2, len(t))
    y = 100 + t + 15 * np.sin(t * np.pi / 6) + noise
    rows = (f"{np.datetime64('2015-01') + i}-01,{y[i]:.2f}" for i in range(len(t)))
    path.write_text("\n".join(["month,sales (kg)", *rows]))
    user.window.resize(1350, 728)
    user.drop(path)
    assert user.window.fits.leader.training == "series"
    return user


def test_the_model_can_be_taken_over_by_hand_and_given_back(monthly):
    user, panel = monthly, monthly.window.model
    said, curve = panel.description.text(), at_rows(user)
    assert said.startswith("sales grows by about")
    assert "a yearly cycle" in said
    user.click("Set it by hand")
    terms = user.find("Term")
    for t in range(terms.count()):
        user.choose("Term", terms.itemText(t))
        assert_fits(user)
    units = dict(zip(user.window.fits.leader.names, panel.kernel.rows, strict=True))
    assert units["damped.amplitude"].unit.text().endswith("/day")
    assert "periods" in [row.unit.text() for row in panel.kernel.rows]
    for mode in "Prior", "Manual", "Trained":
        user.click(mode)
        assert_fits(user)
        assert not user.notices
    user.click("noise lock")
    assert not user.scene.model.automatic
    assert user.scene.model.training == "series"
    assert at_rows(user) == pytest.approx(curve, rel=0.02)
    user.click("More options")
    assert_fits(user)
    assert user.find("Training").currentText() == "Averaged, for forecasts"
    user.click(panel.copy)
    assert user.scene.mode == "manual"
    assert at_rows(user) == pytest.approx(curve, rel=0.02)
    user.choose("Model", "Automatic")
    assert user.scene.model.training == "averaged"
    assert user.window.fits.leader.training == "series"


def test_theory_and_the_exports_follow_the_model(monthly, tmp_path):
    from gpdesk.files.exports import methods
    from gpdesk.files.exports.script import save_script

    monthly.open_page("Training")
    assert monthly.find("Value across").currentText().startswith("walk")
    fit = monthly.picture.frame.fit
    text = " ".join(methods.sentences(monthly.scene, fit))
    assert "(Harvey, 1989)" in text
    assert "trend, yearly cycle and short-lived changes" in text
    assert "stacking" not in text
    assert ("tempered" in text) == bool(fit.model.others)
    save_script(tmp_path / "again.py", monthly.scene, fit.model)
    ran = runpy.run_path(str(tmp_path / "again.py"))
    assert ran["prediction"].median == pytest.approx(fit.predict(ran["new_x"]).median, rel=1e-6)
