"""Sorting, pinned inputs, added columns, and the request that the Predict tab keeps."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QTableView

from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read_text
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from tests.ui.driver import SHIFT, wait_until

pytestmark = pytest.mark.usefixtures("plain")
SMALL = "time (s),height (m)\n1,30\n2,10\n3,\n4,20\n"


def sheet(user, text=SMALL, roles=Roles()):  # noqa: B008
    user.window.resize(1366, 740)
    user.window.workspace.open(imported(read_text(text).table, roles, None, ReadOptions()))
    user.click("Data")
    return user.find("Data", QTableView)


def click_header(user, view, column):
    header = view.horizontalHeader()
    user.click(header.mapTo(user.window, QPoint(header.sectionViewportPosition(column) + 20, 8)))


def cell(user, view, position, column):
    middle = view.visualRect(view.model().index(position, column)).center()
    return view.viewport().mapTo(user.window, middle)


def numbers(view, count=4):
    vertical = view.verticalHeader().orientation()
    return [view.model().headerData(i, vertical) for i in range(count)]


def test_a_header_sorts_up_then_down_then_not_at_all_and_changes_no_data(user):
    view = sheet(user)
    before = user.scene
    for expected in "2413", "1423", "1234":
        click_header(user, view, 1)
        assert numbers(view) == list(expected)
    assert user.scene is before
    assert not len(user.window.workspace.selection)


def test_selecting_pasting_and_deleting_act_on_the_rows_that_are_shown(user):
    view = sheet(user)
    click_header(user, view, 1)
    user.click(cell(user, view, 1, 1))
    user.click(cell(user, view, 2, 1), held=SHIFT)
    assert user.window.workspace.selection.tolist() == [0, 3]
    user.press("Ctrl+C")
    assert QApplication.clipboard().text().splitlines()[1:] == ["4\t20", "1\t30"]
    user.click(cell(user, view, 1, 1))
    user.paste("99\n5\n6\n7")
    assert user.scene.measurements.y.values.tolist() == [5, 10, 6, 99, 7]
    assert numbers(view, 5) == list("24135")
    user.window.workspace.select(np.array([3]))
    assert view.currentIndex().row() == 1
    user.press("Delete")
    assert [view.model().index(i, 1).data() for i in range(4)] == ["5", "6", "7", "10"]


def test_a_long_table_is_sorted_in_the_background(user):
    view = sheet(user, "a,b\n" + "".join(f"{i % 9},{-i}\n" for i in range(6000)))
    view.model().sort_next(1)
    assert numbers(view, 1) == ["1"]
    wait_until(lambda: numbers(view, 1) == ["6000"])


def test_the_input_stays_in_sight_and_the_keys_reach_every_column(user):
    names = ",".join(f"column number {i}" for i in range(30))
    view = sheet(user, names + f"\n{','.join('1' * 30)}\n{','.join('2' * 30)}\n", Roles((2,), 3))
    user.click(cell(user, view, 0, 0))
    view.setCurrentIndex(view.model().index(0, 29))
    assert view.columnAt(5) == 2
    assert view.viewport().rect().contains(view.visualRect(view.currentIndex()))
    for column in range(28, -1, -1):
        user.press("Left")
        assert view.currentIndex().column() == column
    assert view.columnAt(5) == 0


def test_a_column_is_added_from_a_formula_and_removed(user):
    sheet(user)
    user.menu("Edit", "Columns", "Add a column from a formula…")
    user.fill("Name", "speed", then="Tab")
    user.fill("Formula", "hieght / time")
    assert "Did you mean “height”" in user.front.problem.text()
    user.fill("Formula", "height / time")
    assert user.scene.table.columns[2].values[:2].tolist() == [30, 5]
    user.menu("Edit", "Columns", "speed", "Remove")
    assert len(user.scene.table.columns) == 2


def test_the_request_for_predictions_is_undone_saved_and_restored(user, tmp_path):
    sheet(user)
    user.click("Predict")
    assert user.scene.where is None
    user.choose("Where to predict", "beyond the last time")
    user.fill("How far", "6")
    project.save(tmp_path / "a.gpdesk", project.Project(user.scene))
    user.press("Ctrl+Z")
    assert (user.find("How far").text(), user.scene.where.reach) == ("", "")
    user.window.workspace.open(project.load(tmp_path / "a.gpdesk").scene)
    user.settle()
    assert user.find("How far").text() == "6"
    assert user.find("Predictions").model().rowCount() == 4


def test_a_coordinate_called_y_is_headed_as_an_input(user):
    model = sheet(user, "x,y,z\n1,2,3\n4,5,6\n2,7,1\n", Roles((0, 1), 2)).model()
    assert [model.heading(i) for i in range(3)] == [("input: x",), ("input: y",), ("result: z",)]
