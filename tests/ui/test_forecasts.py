"""The Predict tab for a series: the horizon, totals, and the drivers' future."""

import pytest
from PySide6.QtWidgets import QApplication

from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read_text
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions

pytestmark = pytest.mark.usefixtures("plain")
MONTHS = [f"{2001 + m // 12}-{m % 12 + 1:02},{m + m * m % 7},{m % 5}" for m in range(45)]


def predicting(user, tmp_path, roles):
    user.window.resize(1366, 740)
    table = read_text("\n".join(["month,seats,price", *MONTHS])).table
    user.window.workspace.open(imported(table, roles, tmp_path / "seats.csv", ReadOptions()))
    user.click("Predict")
    return user.window.tabs.pages["Predict"]


def test_a_forecast_is_there_at_once_and_its_totals_are_kept_and_reported(user, tmp_path):
    (tmp_path / "seats.csv").touch()
    tab = predicting(user, tmp_path, Roles())
    assert (tab.reach.text(), len(tab.table)) == ("1 year", 12)
    assert tab.view.model().heading(2) == ("New measurement", "95% low")
    user.fill(tab.reach, "1 year")
    assert user.scene.where is None
    user.fill(tab.reach, "2005")
    user.choose("Show", "totals")
    user.choose("Period", "year")
    user.click("Copy")
    assert "9 measured + 3 forecast" in QApplication.clipboard().text()
    project.save(tmp_path / "a.gpdesk", project.Project(user.scene))
    assert project.load(tmp_path / "a.gpdesk").scene.where == user.scene.where
    user.export("Export report…", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<h2>Forecast totals</h2>" in page
    assert "{} to {}".format(*(tab.view.model().index(1, i).data() for i in (2, 3))) in page
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert (tab.reach.text(), len(tab.table)) == ("1 year", 12)


def test_a_file_supplies_the_future_of_a_driver(user, tmp_path):
    (tmp_path / "seats.csv").touch()
    tab = predicting(user, tmp_path, Roles((0, 2), 1))
    assert "future values of price" in tab.problem.text()
    (future := tmp_path / "future.csv").write_text("month,price\n2004-10,3\n2004-11,1\n")
    with user.naming(future):
        user.click("Choose a file…")
    assert (tab.reach.text(), len(tab.table)) == ("2 months", 2)
    user.click("Use the table's rows")
    assert "future values of price" in tab.problem.text()
