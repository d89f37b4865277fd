"""Explain's pages for groups."""

import numpy as np
from PySide6.QtWidgets import QApplication

from gpdesk.scene.requests import Contrast
from gpdesk.scene.scene import Scene
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import Source
from gpdesk.table.table import Column, Table


def test_the_control_can_be_changed_and_undone_and_the_tables_are_copied(plain, user):
    x, group = np.tile(np.arange(8.0), 3), np.arange(3).repeat(8)
    table = Table.of(
        Column("time", Cells.of(x), "s"),
        Column("size", Cells.of(x + 3 * group + np.random.default_rng(0).normal(0, 0.1, 24))),
        Column("arm", Cells.of(group), kind="category", levels=("low", "vehicle", "high")),
    )
    user.window.workspace.open(Scene.imported(Measurements(table, Roles((0, 2))), Source("")))
    user.settle()
    user.click("Groups")
    text = user.window.tabs.pages["Groups"].text
    assert text.toPlainText().startswith("low is lower than vehicle for time from 0 to 7 s")
    user.choose("Compare with", "high")
    assert user.scene.contrast == Contrast("high")
    assert "vehicle is lower than high" in text.toPlainText()
    user.press("Ctrl+Z")
    user.click("Copy")
    assert QApplication.clipboard().text().startswith("arm\ttime (s)\tsize minus that of vehicle")
    user.click("Shape")
    user.fill("To", "4")
    user.click("Copy")
    heading, low, *_ = (row.split("\t") for row in QApplication.clipboard().text().splitlines())
    assert (heading[1], low[0], round(float(low[1]))) == ("area (size × s)", "low", 8)
