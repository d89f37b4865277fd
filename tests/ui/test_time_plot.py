"""The forecast on the plot: its horizon, and a series with drivers against time."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from gpdesk.drawing.figure import Figure, Page
from gpdesk.scene.edits import tables
from gpdesk.scene.frames import curve
from gpdesk.scene.frames.drivers import course_of
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.requests import Where
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Roles
from gpdesk.table.table import DAY, Column, Table
from tests.ui.driver import SHIFT, wait_until


def day(text):
    return float(np.datetime64(text, "D").astype(float))


def figure_of(user):
    return Figure.of(user.scene, user.window.fits.recipe, Page(120, 80), Renderer())


def assert_band_in_view(view, shown, horizon):
    assert shown.x[-1] >= horizon < view.right
    own = (shown.x >= view.left) & (shown.x <= horizon)
    assert view.bottom < shown.observed.low[own].min() < shown.observed.high[own].max() < view.top


@pytest.fixture
def sales(user, plain, tmp_path):
    """Four years of months, up to December 2023."""
    months = np.arange("2020-01", "2024-01", dtype="M8[M]")
    y = 100 + 3 * np.arange(48) + np.random.default_rng(0).normal(0, 3, 48)
    rows = (f"{month}-01,{value:.1f}\n" for month, value in zip(months, y, strict=True))
    (path := tmp_path / "sales.csv").write_text("Month,Sales\n" + "".join(rows))
    user.window.documents.open(path)
    user.settle()
    return user


@pytest.fixture
def shop(user, plain, tmp_path):
    """Forty days, of which the last ten have no y. Time is not the first input."""
    rng, lines = np.random.default_rng(0), ["Heat,Day,Sky,Sold"]
    for i, date in enumerate(np.arange("2024-01-01", "2024-02-10", dtype="M8[D]")):
        heat = 10 + 7 * i % 13
        sold = f"{3 * heat + 9 * (i % 2) + rng.normal():.1f}" if i < 30 else ""
        lines.append(f"{heat},{date},{('dull', 'sunny')[i % 2]},{sold}")
    (path := tmp_path / "shop.csv").write_text("\n".join(lines))
    user.window.documents.open(path)
    user.settle()
    user.click("Open")
    user.window.workspace.edit("Roles", tables.with_roles, Roles((0, 1, 2), 3))
    user.settle()
    return user


def test_a_series_has_no_room_before_it_and_no_horizon_until_a_forecast_is_asked_for(sales):
    handle, before = sales.window.canvas.handle, sales.view
    assert day("2020-01-01") - 20 < before.left < day("2020-01-01")
    assert handle.horizon is None
    sales.click("Predict")
    assert handle.horizon > day("2023-12-01")
    assert_band_in_view(sales.view, sales.curve, handle.horizon)
    assert sales.scene.where is None
    sales.click("Predict")
    assert (handle.horizon, sales.view.right) == (None, before.right)


def test_a_typed_horizon_comes_into_view_and_into_figures(sales):
    sales.click("Predict")
    sales.fill(sales.window.tabs.pages["Predict"].reach, "5 years")
    end = day("2028-12-01")
    assert sales.window.canvas.handle.label == "Forecast to 2028-12-01"
    assert_band_in_view(sales.view, sales.curve, end)
    sales.click("Predict")
    sales.wheel((day("2022-01-01"), 150), 8)
    sales.press("Ctrl+0")
    assert_band_in_view(sales.view, sales.curve, end)
    figure = figure_of(sales)
    assert_band_in_view(figure.view, figure.frame.main, end)


def test_a_zoom_keeps_its_start_when_a_horizon_is_typed(sales):
    sales.window.canvas.look_at(replace(sales.view, left=day("2023-01-01"), bottom=200, top=250))
    sales.window.workspace.edit("Ask", replace, where=Where("ahead", reach="2 years"))
    sales.settle()
    assert sales.view.left == day("2023-01-01")
    assert_band_in_view(sales.view, sales.curve, day("2025-12-01"))


def test_the_handle_moves_by_whole_steps_as_one_undo_step(sales):
    sales.click("Predict")
    reach, handle = sales.window.tabs.pages["Predict"].reach, sales.window.canvas.handle
    sales.fill(reach, "3 years")
    sales.drag((handle.horizon, 150), (day("2025-12-09"), 150))
    assert (reach.text(), handle.horizon) == ("2 years", day("2025-12-01"))
    sales.window.workspace.history.undo()
    sales.settle()
    assert (reach.text(), handle.horizon) == ("3 years", day("2026-12-01"))


def test_the_view_makes_room_while_the_handle_is_held_at_the_edge(sales):
    sales.click("Predict")
    handle, view = sales.window.canvas.handle, sales.view
    with sales.hurried(), sales.holding((handle.horizon, 150)) as move:
        move(sales.pixel(view.right, 150) - QPoint(4, 0))
        wait_until(lambda: handle.horizon > view.right + 200)
    sales.settle()
    assert sales.view.left == view.left
    assert_band_in_view(sales.view, sales.curve, handle.horizon)


def test_the_curve_against_time_takes_each_rows_drivers_and_ends_with_them(shop):
    assert shop.find("Layout").currentText() == "Against Day"
    assert shop.window.canvas.isVisible()
    assert not shop.window.setting.isVisible()
    rows, fit = shop.scene.measurements.places(slice(None)), shop.picture.frame.fit
    assert shop.points[:, 0] == pytest.approx(rows[:30, 1])
    assert shop.curve.x[[0, -1]].tolist() == [day("2024-01-01"), day("2024-02-09")]
    drawn = np.interp(rows[:, 1], shop.curve.x, shop.curve.prediction.estimate)
    assert drawn == pytest.approx(fit.predict(rows).estimate)
    assert_band_in_view(shop.view, shop.curve, day("2024-02-09"))


def test_numbers_are_interpolated_categories_held_and_a_file_continues_them(shop):
    start, end = day("2024-01-01"), day("2024-02-09")
    assert course_of(shop.scene).at(np.array([start + 0.75])).tolist() == [[15.25, start + 0.75, 0]]
    heat, when, sky = shop.scene.measurements.inputs
    days = replace(when, cells=Cells.of([end * DAY, (end + 2) * DAY]))
    file = Table.of(
        Column(heat.name, Cells.of([30, 40])), days, replace(sky, cells=Cells.of([1, 0]))
    )
    course = course_of(replace(shop.scene, where=Where("ahead", file=file)))
    assert course.times[-1] == end + 2
    assert course.at(np.array([end + 1])).tolist() == [[35, end + 1, 1]]


def test_a_flag_of_noughts_and_ones_is_held_like_a_category(shop):
    heat, *others = shop.scene.table.columns
    flag = replace(heat, cells=Cells.of(np.arange(40.0) % 2))
    scene = tables.with_table(shop.scene, replace(shop.scene.table, columns=(flag, *others)))
    times = day("2024-01-01") + np.array([0.75, 1.75])
    assert course_of(scene).at(times)[:, 0].tolist() == [0, 1]


def test_an_envelope_holds_the_fit_at_every_row(shop, monkeypatch):
    monkeypatch.setattr(curve, "_ROWS_DRAWN", 5)
    fit, view = shop.picture.frame.fit, replace(shop.view, right=shop.view.left + 3000, width=100)
    shown = curve.curve_of("", "main", fit, shop.scene.display, view, course_of(shop.scene))
    nearest = np.abs(shown.x - fit.data.x[:, 1:2]).argmin(axis=1)
    median = fit.predict(fit.data.x).estimate
    assert (shown.envelope.low[nearest] <= median + 1e-3).all()
    assert (shown.envelope.high[nearest] >= median - 1e-3).all()


def test_against_time_the_mouse_selects_and_zooms_but_does_not_edit(shop):
    shop.window.workspace.edit("Unlock", replace, editable=True)
    scene, (first, second) = shop.scene, shop.points[3:5]
    shop.click((first[0], first[1] + 12))
    shop.drag(tuple(first), tuple(second))
    assert shop.scene == scene
    shop.press("Ctrl+0")
    view = shop.view
    shop.drag((first[0] - 0.5, view.top - 1), (second[0] + 0.5, view.bottom + 1), SHIFT)
    assert shop.window.workspace.selection.tolist() == [3, 4]


def test_the_other_layouts_remain_and_a_figure_follows_the_choice(shop):
    shop.press("Ctrl+P")
    figure = figure_of(shop)
    assert ([each.role for each in figure.frame.curves], figure.frame.slices) == (
        ["pin", "main"],
        (),
    )
    assert b">Day, 2024<" in figure.encoded(".svg")
    shop.choose("Layout", "One input at a time")
    assert (shop.window.canvas.isVisible(), len(figure_of(shop).frame.slices)) == (False, 3)
    shop.choose("Layout", "Against Day")
    assert shop.window.canvas.isVisible()
    assert_band_in_view(shop.view, shop.curve, day("2024-01-30"))


def test_the_prior_sample_curves_and_a_log_driver_are_drawn_against_time(shop):
    shop.window.workspace.edit("Display", tables.with_display, samples=2, animate=True)
    shop.click("Log scale for Heat")
    assert not shop.view.log_x
    assert np.isfinite(shop.curve.motion.at(1.0)).all()
    heat, when, sky = shop.scene.measurements.inputs
    cells = zip((heat, when, sky), (-5, day("2024-02-12") * DAY, 0), strict=True)
    frost = Table.of(*(replace(column, cells=Cells.of([value])) for column, value in cells))
    shop.window.workspace.edit("Ask", replace, where=Where("ahead", file=frost))
    shop.settle()
    assert np.isfinite(shop.curve.observed.high).all()
    assert shop.curve.x[-1] == day("2024-02-09")
    shop.click("Prior")
    assert shop.curve.samples.shape == (2, len(shop.curve.x))


def test_the_view_stays_while_points_are_placed_under_a_forecast(user):
    user.place([-2, 0, 1], [0, 1, 0])
    user.window.workspace.edit("Ask", replace, where=Where("ahead", reach="1"))
    user.settle()
    view = user.view
    user.click((1.5, 0.5))
    assert (len(user.scene.table), user.view.ends) == (4, view.ends)
