"""The page that reads x from y, and the shape of the curve in the side panel."""

import re

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from gpdesk.scene.edits import models, tables
from gpdesk.table.measurements import Roles
from gpdesk.ui.tabs.calibration import CalibrationTab


def opened(user, path, curve):
    x = np.repeat(np.arange(11.0), 2)
    y = curve(x) + np.random.default_rng(0).normal(0, 0.02, len(x))
    rows = (f"{a},{b:.3f},{'ab'[i % 2]}" for i, (a, b) in enumerate(zip(x, y, strict=True)))
    path.write_text("\n".join(["dose,signal,lot", *rows]))
    user.drop(path)
    if user.front is not user.window:
        user.front.accept()
        user.settle()
    user.window.workspace.edit("Roles", tables.with_roles, Roles((0,), 1))
    user.settle()
    user.open_page("Calibration")
    user.find("Readings").setFocus()
    return user.window.findChild(CalibrationTab)


def row(page, i):
    model = page.view.model()
    return [model.index(i, j).data() for j in range(model.columnCount())]


@pytest.mark.usefixtures("plain")
def test_pasted_readings_are_tabled_drawn_copied_and_undone(user, tmp_path):
    page = opened(user, tmp_path / "line.csv", lambda x: 2 * x)
    assert row(page, 0)[0] == "EC50: 50% of the rise"
    user.paste("A\t5,0\nB\t30")
    assert [row(page, i)[0] for i in range(2)] == ["A", "B"]
    assert float(row(page, 0)[2]) == pytest.approx(2.5, abs=0.03)
    assert row(page, 1)[2:] == ["above 10", "", "", "Above the curve's range"]
    assert [guide.y for guide in user.picture.guides] == [5, 30]
    user.click("Copy")
    assert "B\t30\t\t10\t\tAbove" in QApplication.clipboard().text()
    user.fill("Levels", "10 %, 4")
    assert [float(row(page, i)[2]) for i in (0, 1)] == pytest.approx([1, 2], abs=0.03)
    user.fill("Levels", "half")
    assert "not a number" in page.note.text()
    assert not user.picture.guides
    user.press("Ctrl+Z", "Ctrl+Z")
    user.find("Readings").setFocus()
    user.press("Ctrl+Z")
    assert user.scene.calibration is None
    assert not page.readings.toPlainText()
    user.open_page("Data")
    assert not user.picture.guides


@pytest.mark.usefixtures("plain")
def test_each_group_is_read_or_just_one(user, tmp_path):
    page = opened(user, tmp_path / "lots.csv", lambda x: x + np.arange(len(x)) % 2)
    user.window.workspace.edit("Roles", tables.with_roles, Roles((2, 0), 1))
    user.paste("5")
    assert [float(row(page, i)[3]) for i in (0, 1)] == pytest.approx([5, 4], abs=0.05)
    user.choose("Group", "b")
    assert [guide.group for guide in page.answer.guides] == [1]


@pytest.mark.usefixtures("plain")
def test_two_answers_bring_the_offer_of_one_direction(user, tmp_path):
    page = opened(user, tmp_path / "hook.csv", lambda x: 49 - (x - 7) ** 2)
    user.paste("45")
    assert [float(x) for x in row(page, 0)[2].split(" or ")] == pytest.approx([5, 9], abs=0.1)
    user.click("The curve only rises")
    assert user.find("Shape of the curve").currentText() == "Only rises"
    assert not page.cure.isVisible()
    user.choose("Shape of the curve", "Only falls")
    automatic = models.automatic(user.scene)
    assert automatic.model.direction == "falling"
    assert models.with_model(automatic, direction="rising").model.automatic


@pytest.mark.usefixtures("plain")
def test_the_level_on_the_plot_is_in_the_figure_with_its_value(user, tmp_path):
    opened(user, tmp_path / "line.csv", lambda x: 2 * x)
    user.export("Export figure…", tmp_path / "line.svg")
    assert re.search(r"EC50: (4\.99|5\.0)", (tmp_path / "line.svg").read_text(encoding="utf-8"))
