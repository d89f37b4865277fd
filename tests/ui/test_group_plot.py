"""Groups on the main plot, together and in small panels."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from gpdesk.drawing.figure import Figure, Page
from gpdesk.drawing.legend import entries_of
from gpdesk.drawing.picture import Picture
from gpdesk.gp.options import ModelOptions
from gpdesk.scene.edits import tables
from gpdesk.scene.frames.cloud import cloud
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.frames.groups import grouping_of
from gpdesk.scene.frames.guides import Guide
from gpdesk.scene.requests import Calibration
from gpdesk.scene.scene import Display, Response, Scene
from gpdesk.scene.view import View
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.table import Column, Table, Use
from tests.ui.driver import LEFT, PLAIN, SHIFT


def study(labels, times=6, *, subjects=False, empty=()) -> Scene:
    """Group g rises from 10 g by one for each step of time. The category is the first input."""
    codes, t = np.repeat(np.arange(len(labels)), times), np.tile(np.arange(times), len(labels))
    table = Table.of(
        Column("kind", Cells.of(codes), kind="category", levels=(*labels, *empty)),
        Column("time", Cells.of(t)),
        Column("mass", Cells.of(10.0 * codes + t)),
        Column("Rat", Cells.of(t % 2)),
    )
    measurements = Measurements(table, Roles((0, 1), 2, subject=3 if subjects else None))
    kernel = "linear(inputs=2) + offset(inputs=1, amplitude=20)"
    model = ModelOptions(kernel).model().with_noise(0.1).bound_to(measurements.data())
    display = Display(samples=0, observed_band=True)
    return Scene((Response(measurements, model),), display=display, editable=False)


def show(user, scene):
    user.window.workspace.push("Open", scene)
    user.settle()
    return user.window.canvas.plot


def in_window(user, place: QPointF):
    return user.window.canvas.viewport().mapTo(user.window, place.toPoint())


def at(user, x, y, group):
    plot = user.window.canvas.plot
    across, down = plot.pixels(np.array([x]), np.array([y]), np.array([group]))
    return in_window(user, plot.box.scenePos() + QPointF(across[0], down[0]))


def entry(user, group):
    legend = user.window.canvas.plot.legend
    places = (legend.scenePos() + QPointF(x, 6) for x in range(4, 600, 4))
    return in_window(user, next(p for p in places if legend.group_at(p) == group))


def drawn(user):
    return [curve.group.label for curve in user.picture.frame.mains]


def words(scene):
    figure = Figure.of(scene, scene.manual, Page(85, 65), Renderer())
    return [each.text for each in entries_of(Picture(figure.theme, figure.frame, figure.cloud))]


def test_each_group_with_rows_has_its_own_curve_points_and_look(user):
    show(user, study("abc", empty="d"))
    parts = user.picture.parts
    assert drawn(user) == ["a", "b", "c"]
    assert len({part.theme.main for part in parts}) == len({part.shape for part in parts}) == 3
    for g, part in enumerate(parts):
        curve = part.frame.main
        assert np.interp(2, curve.x, curve.prediction.estimate) == pytest.approx(
            10 * g + 2, abs=0.3
        )
        assert part.cloud.y.tolist() == list(range(10 * g, 10 * g + 6))
    user.hover((2.0, 13.0))
    assert user.window.status.readout.text().startswith("b   ·   time 2")


def test_the_legend_hides_and_isolates_in_single_steps_of_undo(user):
    show(user, study("abc"))
    user.click(entry(user, 1))
    assert drawn(user) == ["a", "c"]
    user.click((2.0, 12.0))
    assert not len(user.window.workspace.selection)
    assert "b" not in words(user.scene)
    QTest.mouseDClick(user.window.windowHandle(), LEFT, PLAIN, entry(user, 2))
    user.settle()
    assert drawn(user) == ["c"]
    user.press("Ctrl+Z")
    assert drawn(user) == ["a", "c"]
    user.tick("Groups shown", "All")
    assert drawn(user) == ["a", "b", "c"]


def test_many_overlapping_groups_have_one_kind_of_band(user):
    show(user, study("abc"))
    assert user.curve.function
    assert not user.curve.observed
    user.click("a new measurement")
    assert user.curve.observed
    assert not user.curve.function


def test_points_are_selected_in_their_own_panel(user):
    plot = show(user, study("abcdefghi"))
    assert [tile.title for tile in plot.tiling.tiles] == list("abcdefghi")
    user.click(at(user, 3, 43, 4))
    assert user.window.workspace.selection.tolist() == [27]
    user.window.canvas.boxed.disconnect()
    user.drag(at(user, 0.5, 5, 1), at(user, 2.5, 70, 1), SHIFT)
    assert user.window.workspace.selection.tolist() == [7, 8]
    user.choose("Layout", "Groups together")
    assert plot.tiling is None
    user.choose("Layout", "One input at a time")
    assert user.window.frames.frame.slices


def test_pins_masks_and_guides_follow_their_groups(user):
    scene = study("ab")
    scene = tables.use_rows(tables.pin(scene, scene.manual), np.arange(6), Use.MASKED)
    plot = show(user, tables.with_display(scene, layout="apart"))
    plot.draw(guides=(Guide(12, 2, 1, np.inf, 1), Guide(30, np.nan, np.nan, np.nan)))
    parts = user.picture.parts
    assert [[curve.role for curve in part.frame.curves] for part in parts] == [
        ["pin"],
        ["pin", "main"],
    ]
    assert [len(part.guides) for part in parts] == [1, 2]
    assert not user.window.canvas.grab().isNull()


def test_a_figure_has_the_guides_that_were_asked_for(qtbot):
    scene = replace(study("ab"), calibration=Calibration("12.5", "b"))
    (guide,) = Figure.of(scene, scene.manual, Page(), Renderer()).guides
    assert (guide.x, guide.group) == (pytest.approx(2.5, abs=0.3), 1)


def test_many_panels_follow_a_pan_and_are_painted_afresh_after_it(user):
    plot = show(user, study([f"g{i}" for i in range(30)]))
    start, left = plot.box.scenePos() + plot.tiling.corners[7] + QPointF(9, 9), user.view.left
    with user.holding(in_window(user, start)) as move:
        move(in_window(user, start + QPointF(30, 0)))
        assert plot.tiling.sliding
    assert user.view.left < left
    assert not plot.tiling.sliding
    assert plot.picture.frame is user.window.frames.frame


def test_wells_lie_as_on_the_plate():
    labels = [f"{row}{column}" for column in (10, 2, 1) for row in "ABCD"]
    wells = dict(zip(labels, grouping_of(study(labels)).wells, strict=True))
    assert (wells["A1"], wells["B2"], wells["D10"]) == ((0, 0), (1, 1), (3, 2))


def test_subjects_are_joined_within_groups_and_named(qtbot):
    scene = study("ab", subjects=True)
    points = cloud(scene, View())
    first, second = points.links
    assert (points.y[second] - points.y[first]).tolist() == [2] * 8
    assert {"95% band for the average Rat", "95% band for a new Rat"} <= set(words(scene))


def test_a_long_table_keeps_its_groups_and_its_lone_points():
    scene = study("ab", 30_000)
    measurements = scene.measurements
    y = np.where(np.arange(60_000) == 777, 25_000, measurements.y.values)
    columns = list(measurements.table.columns)
    columns[2] = replace(columns[2], cells=Cells.of(y))
    scene = scene.with_response(measurements=replace(measurements, table=Table.of(*columns)))
    points = cloud(scene, View(0, 3e4, 0, 3e4))
    assert len(points.x) < 5000
    assert 777 in points.rows
    assert set(points.groups) == {0, 1}
