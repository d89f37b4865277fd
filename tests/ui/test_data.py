import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QTableView

from gpdesk.table.table import Use
from gpdesk.ui.widgets.keyboard import TAB_MODIFIERS
from tests import reference
from tests.ui.driver import SHIFT, wait_until


@pytest.fixture
def sheet(user, wave):
    user.drop(wave())
    user.click("Data")
    return user


def cell(user, row, column):
    view = user.find("Data", QTableView)
    view.scrollTo(index := view.model().index(row, column))
    return view.viewport().mapTo(user.window, view.visualRect(index).center())


def number(user, row):
    numbers = user.find("Data", QTableView).verticalHeader()
    return numbers.viewport().mapTo(
        user.window, QPoint(5, numbers.sectionViewportPosition(row) + 8)
    )


def rows_in(user, use):
    return np.flatnonzero(user.scene.table.uses.array == use).tolist()


def set_aside(user, what, which, **fields):
    user.menu("Edit", "Hold out or mask rows…")
    user.choose("What to do", what)
    user.choose("Which rows", which)
    for name, text in fields.items():
        user.fill(name, text, then="Tab")
    user.click("OK")


def test_opening_the_tab_gives_it_the_keyboard_and_selects_nothing(sheet):
    assert QApplication.focusWidget() is sheet.find("Data", QTableView)
    assert sheet.picture.selection is None


def test_a_typed_cell_moves_its_point_and_can_be_undone(sheet):
    before = sheet.points
    sheet.click(cell(sheet, 2, 1))
    sheet.type("7.5")
    sheet.press("Return")
    assert sheet.points[2, 1] == 7.5
    sheet.press("Ctrl+Z")
    assert_allclose(sheet.points, before)


def test_a_typed_limit_is_shown_as_one_and_can_be_undone(sheet):
    sheet.click(cell(sheet, 2, 1))
    sheet.type("< 0.5")
    sheet.press("Return")
    assert sheet.find("Data", QTableView).model().index(2, 1).data() == "<0.5"
    assert np.flatnonzero(sheet.scene.measurements.data().censored).tolist() == [2]
    sheet.press("Ctrl+Z")
    assert sheet.scene.measurements.data().censored is None


def test_trials_and_labels_are_chosen_among_the_roles(user):
    user.paste("dose\tjar\tlost\tfate\n1\t9\t1\ta\n3\t8\t4\tb\n7\t9\t9\tc\n9\t9\t8\tc\n")
    user.choose("y column", "fate")
    assert "has 3 labels" in user.front.roles.warning.text()
    user.choose("y column", "lost")
    user.choose("Out of", "jar")
    user.click("Open")
    assert_allclose(user.scene.measurements.data().y, [1 / 9, 0.5, 1, 8 / 9])
    user.click("Data")
    user.choose("Out of", "none")
    assert user.scene.measurements.data().y.tolist() == [1, 4, 9, 8]


def test_cells_pasted_below_the_last_row_become_points(sheet):
    sheet.press("Ctrl+End", "Home")
    sheet.paste("11\t1\n12\t2\n")
    assert sheet.points[30:].tolist() == [[11, 1], [12, 2]]


def test_the_sheet_and_the_plot_share_one_selection(sheet):
    sheet.click(cell(sheet, 1, 0))
    sheet.click(cell(sheet, 3, 0), held=SHIFT)
    assert sheet.picture.selection.rows.tolist() == [1, 2, 3]
    sheet.press("Ctrl+C")
    assert len(QApplication.clipboard().text().splitlines()) == 4
    sheet.click(tuple(sheet.points[25]))
    assert sheet.find("Data", QTableView).currentIndex().row() == 25


def test_masked_rows_stay_but_are_not_fitted(sheet):
    sheet.press("Down", "Shift+Down", "Ctrl+K")
    assert rows_in(sheet, Use.MASKED) == [1, 2]
    assert (len(sheet.points), len(sheet.picture.frame.fit.data)) == (30, 28)
    sheet.press("Ctrl+A", "Ctrl+U")
    assert len(sheet.picture.frame.fit.data) == 30


@pytest.mark.parametrize(
    ("which", "fields", "count"),
    [
        ("the last share of the rows", {"Percent": "10"}, 3),
        ("a random share of the rows", {"Percent": "20"}, 6),
        ("a range of time", {"From": "1", "To": "2"}, 4),
    ],
)
def test_held_out_rows_are_scored(sheet, which, fields, count):
    set_aside(sheet, "Hold out", which, **fields)
    assert len(rows_in(sheet, Use.HELD_OUT)) == count
    assert "RMSE" in sheet.window.tabs.pages["Data"].scores.text()


def test_the_view_follows_scaled_columns(sheet):
    sheet.menu("Edit", "Columns", "time (s)", "Scale to a range…")
    sheet.click("OK")
    sheet.menu("Edit", "Columns", "height (m)", "Standardise")
    x, y = sheet.points.T
    assert (x.min(), x.max(), y.mean(), y.std()) == pytest.approx((-1, 1, 0, 1))
    assert -1.5 < sheet.view.left < -1


def test_reload_picks_up_new_rows_and_keeps_the_mask(sheet, wave):
    sheet.press("Down", "Ctrl+K")
    wave(40)
    sheet.press("Ctrl+R")
    assert len(sheet.points) == 40
    assert rows_in(sheet, Use.MASKED) == [1]


def test_a_columns_name_stays_plain_text(user):
    name = "a<b & <i>c</i>"
    user.paste(f"x\t{name}\n1\t2\n2\t3\n3\t5\n")
    user.click("Data")
    user.hover((2, 3))
    labels = [label for label in user.window.findChildren(QLabel) if name in label.text()]
    assert {label.textFormat().name for label in labels} == {"PlainText"}
    items = user.window.canvas.scene().items()
    assert name in [getattr(item, "title", None) for item in items]
    user.menu("Edit", "Columns", name, "Standardise")


def test_the_bike_table_comes_from_pointing_and_clicking(user, plain):
    def results():
        fit, text = user.picture.frame.fit, user.window.tabs.pages["Data"].scores.text()
        return -fit.log_marginal_likelihood / len(fit.data), text

    user.drop(reference.folder() / "bike.mat")
    user.choose("x column", "data 17")
    user.choose("y column", "data 18")
    user.click("Open")
    user.click("Manual")
    user.set_model(training="ml")
    user.menu("Edit", "Columns", "data 17", "Scale to a range…")
    user.click("OK")
    user.menu("Edit", "Columns", "data 18", "Standardise")
    set_aside(user, "Mask", "a range of rows", From="3001")
    set_aside(user, "Hold out", "the last share of the rows")
    user.choose("Kernel", "RBF")
    user.choose("Band level", "95.45% (2 sd)")
    user.click("More options")
    user.choose("Mean", "Zero")
    user.click("Data")
    for ls, scale, variance, loss, inside in (
        (0.1719, 0.5283, 0.027, pytest.approx(-0.453, abs=1e-3), "96.0%"),
        (0.2, 0.5, 0.01, pytest.approx(-0.267018, abs=1e-6), "89.9%"),
    ):
        values = {"rbf length": ls / 2**0.5, "rbf amplitude": scale**0.5, "noise": variance**0.5}
        user.set_values(values)
        assert results()[0] == loss
        assert f"(RMSE) 0.1465, and {inside}" in results()[1]
    user.click("Trained")
    assert round(results()[0], 4) <= -0.6221
    assert "(RMSE) 0.1241, and 94.9%" in results()[1]


def test_enter_goes_down_a_row_unless_the_entry_was_refused(user):
    user.paste("t\tlevel\n1\t2\n2\t5\n3\t3\n")
    user.press(f"{TAB_MODIFIERS}+1", "Right")
    for entry in "7", "abc", "8":
        user.type(entry)
        user.press("Return")
    assert user.scene.measurements.y.values.tolist() == [7, 8, 3]


def test_enter_returns_to_the_column_where_the_tabs_began(user):
    user.paste("t\ta\tb\tc\n1\t2\t2\t2\n2\t5\t5\t5\n3\t3\t3\t3\n")
    user.click("Open")
    user.press(f"{TAB_MODIFIERS}+1")
    user.click(cell(user, 0, 1))
    for entry, key in zip(
        "789146", ["Tab", "Tab", "Return", "Tab", "Return", "Return"], strict=True
    ):
        user.type(entry)
        user.press(key)
    typed = [column.values.tolist() for column in user.scene.table.columns[1:]]
    assert typed == [[7, 1, 6], [8, 4, 3], [9, 5, 3]]


@pytest.mark.parametrize(
    ("act", "rows"),
    [
        (lambda user: user.click(number(user, 4)), [4]),
        (lambda user: user.click(number(user, 1)), [1]),
        (lambda user: user.click(cell(user, 1, 1)), [1]),
        (lambda user: user.click(number(user, 3), held=SHIFT), [0, 1, 2, 3]),
        (lambda user: user.drag(number(user, 3), number(user, 5)), [3, 4, 5]),
    ],
    ids=["number", "current number", "current cell", "shift", "drag"],
)
def test_the_rows_that_were_clicked_last_are_masked(sheet, act, rows):
    sheet.click(cell(sheet, 0, 0))
    sheet.click(cell(sheet, 1, 1), held=SHIFT)
    act(sheet)
    sheet.press("Ctrl+K")
    assert rows_in(sheet, Use.MASKED) == rows


def test_the_menu_of_a_rows_number_is_about_that_row(sheet):
    sheet.click(cell(sheet, 0, 0))
    numbers = sheet.find("Data", QTableView).verticalHeader()
    numbers.customContextMenuRequested.emit(numbers.mapFrom(sheet.window, number(sheet, 4)))
    sheet.menu("Mask selected")
    assert rows_in(sheet, Use.MASKED) == [4]


def test_cells_that_are_typed_while_the_window_is_busy_land_in_their_places(sheet):
    """No event is handled between the keys, as when they have queued up during a stall."""
    sheet.click(cell(sheet, 0, 0))
    for first, second in ("1.5", "7"), ("2.5", "8"):
        for text, key in (first, Qt.Key.Key_Tab), (second, Qt.Key.Key_Return):
            sheet.type(text)
            QTest.keyClick(QApplication.focusWidget(), key)
    sheet.settle()
    assert [c.values[:2].tolist() for c in sheet.scene.table.columns] == [[1.5, 2.5], [7, 8]]


def test_tab_stays_on_a_cell_whose_entry_is_refused(sheet):
    sheet.click(cell(sheet, 0, 0))
    sheet.type("1..5")
    sheet.press("Tab")
    assert "not a number" in sheet.notices
    assert sheet.find("Data", QTableView).currentIndex().column() == 0


def test_choosing_the_result_as_x_swaps_the_two(sheet):
    sheet.choose("x column", "height (m)")
    roles = sheet.scene.measurements.roles
    assert (roles.x, roles.y) == ((1,), 0)


def test_exporting_predictions_asks_for_a_file_and_writes_it(sheet, tmp_path):
    path = tmp_path / "predicted.csv"
    with sheet.naming(path):
        sheet.menu("File", "Export predictions…")
        wait_until(path.exists)
    assert path.read_text("utf-8-sig").startswith("time (s),")
