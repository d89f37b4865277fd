import io

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QTableView

# The primer's mean and sd at x = -1 and 0.5, from scikit-learn.
MOMENTS = [[-1, 1.39910743, 0.52241168], [0.5, 0.69558938, 0.13045462]]
EXPECTED = [[x, mean, mean - 1.959963985 * sd] for x, mean, sd in MOMENTS]  # the band's lower end


@pytest.fixture
def tab(primer):
    primer.click("Predict")
    return primer.window.tabs.pages["Predict"]


def numbers(tab):
    return np.column_stack([column.values for column in tab.table.columns[:3]])


def test_the_grid_spans_the_points_and_follows_an_edit(primer, tab):
    assert_allclose(numbers(tab)[:, 0], np.linspace(-2, 2, 101))
    primer.enter([4], [0])
    assert_allclose(numbers(tab)[-1, :2], [4, 0], atol=1e-3)


def test_a_forecast_reaches_a_typed_time_beyond_the_last_row(user):
    user.paste("day\tlevel\n" + "".join(f"2026-03-{day}\t{day % 3}\n" for day in range(13, 24)))
    user.click("Predict")
    tab = user.window.tabs.pages["Predict"]
    user.choose("Where to predict", "beyond the last day")
    user.fill(tab.reach, "36 hours")
    user.fill(tab.step, "18 hours")
    times = numbers(tab)[:, 0].astype("datetime64[s]").astype(str)
    assert list(times) == ["2026-03-23T18:00:00", "2026-03-24T12:00:00"]


def test_predictions_at_typed_values_can_be_copied(primer, tab):
    primer.choose("Where to predict", "at typed values")
    primer.fill(tab.typed, "-1; 0.5")
    primer.click("Copy")
    copied = np.loadtxt(io.StringIO(QApplication.clipboard().text()), skiprows=1)
    assert_allclose(copied[:, :3], EXPECTED, atol=1e-7)


def test_a_mistyped_place_is_named_and_nothing_stale_can_be_copied(primer, tab):
    primer.fill(tab.first, "soon")
    assert "soon" in tab.problem.text()
    assert not tab.copy.isEnabled()
    assert not tab.view.model().rowCount()


MONTHLY = "month\tseats\n" + "".join(f"1958-{m:02}\t{m + m % 3}\n" for m in range(1, 13))


def test_dates_are_typed_as_a_monthly_file_spells_them(user):
    user.paste(MONTHLY)
    user.click("Predict")
    tab = user.window.tabs.pages["Predict"]
    user.choose("Where to predict", "at typed values")
    user.fill(tab.typed, "1959-01; 1960; 1960/2/3 04:05")
    times = numbers(tab)[:, 0].astype("datetime64[s]").astype("datetime64[m]").astype(str)
    assert list(times) == ["1959-01-01T00:00", "1960-01-01T00:00", "1960-02-03T04:05"]


def contents(page):
    texts = [
        widget.text()
        for kind in (QLabel, QLineEdit, QAbstractButton)
        for widget in page.findChildren(kind)
        if widget.isVisible()
    ]
    return texts, [view.model().rowCount() for view in page.findChildren(QTableView)]


@pytest.mark.parametrize(
    "name", ["Data", "Check", "Training", "Covariance", "Parts", "Shape", "Predict", "Next"]
)
def test_a_tab_keeps_nothing_of_an_earlier_document(user, name):
    user.click(name)
    page = user.window.tabs.pages[name]
    fresh = contents(page)
    QApplication.clipboard().setText(MONTHLY)
    user.menu("Edit", "Paste data")
    if name in ("Shape", "Predict"):
        user.fill(page.first, "1958-03")
    user.press("Ctrl+N")
    user.click("Discard")
    user.click(name)  # An empty plot starts with its tabs folded away.
    assert contents(page) == fresh


def test_predictions_at_a_files_rows_can_be_saved(primer, tab, tmp_path):
    (tmp_path / "at.csv").write_text("x\n-1\n0.5\n")
    primer.choose("Where to predict", "at a file's rows")
    with primer.naming(tmp_path / "at.csv"):
        primer.click("Choose a file…")
    with primer.naming(tmp_path / "out.csv"):
        primer.click("Save…")
    saved = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1, encoding="utf-8")
    assert_allclose(saved[:, :3], EXPECTED, atol=1e-7)


def test_a_figure_has_the_chosen_size(primer, tmp_path):
    primer.menu("File", "Export figure…")
    primer.fill("Width", "127", then="Tab")
    with primer.naming(tmp_path / "figure"):
        primer.click("Export…")
    assert QImage(tmp_path / "figure.png").width() == 5 * 300


def test_the_figure_can_be_copied(primer):
    primer.press("Ctrl+C")
    assert not QApplication.clipboard().image().isNull()


def test_a_script_is_written(primer, tmp_path):
    with primer.naming(tmp_path / "fit.py"):
        primer.menu("File", "Export Python script…")
    assert "gpdesk.fit(" in (tmp_path / "fit.py").read_text(encoding="utf-8")
