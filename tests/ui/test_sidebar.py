"""The side panel on a small screen, and its lists and fields."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from gpdesk.scene.edits import tables
from gpdesk.table.measurements import Roles
from gpdesk.ui.widgets.choice import TickList

LONG = "Concentration_of_a_component_with_a_very_long_name_{} (kg in a m^3 of the mixture)"


def assert_fits(user):
    QTest.qWait(20)
    window = user.window
    (side,) = (a for a in window.findChildren(QScrollArea) if a.isAncestorOf(window.model))
    assert side.verticalScrollBar().maximum() == 0
    assert side.widget().width() == side.viewport().width()


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("inputs", [1, 2, 8])
def test_the_panel_fits_a_small_screen_whichever_fold_is_opened(user, tmp_path, inputs):
    user.window.resize(1350, 728)
    cells, path = np.random.default_rng(0).random((12, inputs + 1)), tmp_path / "long.csv"
    names = ",".join(map(LONG.format, range(inputs + 1)))
    np.savetxt(path, cells, "%.3f", ",", header=names, comments="")
    user.drop(path)
    if user.front is not user.window:
        user.click("Open")
    user.window.workspace.edit("Roles", tables.with_roles, Roles(tuple(range(inputs)), inputs))
    user.click("Manual")
    assert_fits(user)
    user.click("More options")
    assert_fits(user)
    user.fill("Kernel formula", "rq + matern32 + rbf * linear(inputs=1)")
    assert_fits(user)
    user.click("More options")
    assert_fits(user)
    assert user.find("Term").currentText().startswith("Term 1 of 3")
    if inputs == 8:
        user.choose("Length along", LONG.format(5).partition(" (")[0])
        assert user.find(f"rq length {LONG.format(5)} value")
        user.click("Setting")
        assert user.find(f"{LONG.format(7)} setting")
        assert_fits(user)


def test_undo_passes_through_a_formula_that_was_applied(user):
    user.click("More options")
    user.fill("Kernel formula", "rq")
    user.press("Ctrl+Z")
    assert user.find("Kernel formula").text() == "rbf"


def test_a_list_stays_open_while_it_is_ticked(qtbot):
    options = dict(enumerate("abc"))
    qtbot.addWidget(ticks := TickList("Letters", "", lambda ticked: ticks.offer(options, ticked)))
    ticks.offer(options, ())
    menu = ticks.list
    menu.popup(ticks.pos())
    a, b, c = menu.actions()[-3:]
    for action in a, c:
        QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    menu.setActiveAction(b)
    QTest.keyClick(menu, Qt.Key.Key_Space)
    assert (ticks.ticked, menu.isVisible(), b.isChecked()) == ((0, 1, 2), True, True)
    QTest.keyClick(menu, Qt.Key.Key_Escape)
    assert not menu.isVisible()
