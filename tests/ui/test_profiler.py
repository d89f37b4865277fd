"""Zooming the profiler, and how its panels and labels are drawn."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QHelpEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from gpdesk.drawing.lettering import shortened
from gpdesk.drawing.tick_labels import date_ticks, linear_ticks, log_ticks
from gpdesk.scene.figure_style import AxisStyle, FigureStyle
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import Source
from tests.scene.examples import table_of
from tests.ui.driver import LEFT, PLAIN

SALTS = tuple(f"Benzyltrimethylammonium <b>{ion}" for ion in ("bromide", "chloride", "iodide"))
STYLE = FigureStyle("Trial", (AxisStyle("dose", "Dose given", 2, 8, reversed=True),))


@pytest.fixture
def lab(user, plain):
    dose, salt = np.repeat([0.0, 2, 5, 10], 3), np.tile([0.0, 1, 2], 4)
    table = table_of(dose=dose, salt=salt, y=1 + dose + salt)
    columns = list(table.columns)
    columns[1] = replace(columns[1], kind="category", levels=SALTS)
    measurements = Measurements(replace(table, columns=tuple(columns)), Roles((0, 1), 2))
    scene = replace(Scene.imported(measurements, Source("", None)), mode="manual")
    user.window.workspace.open(replace(scene, display=replace(scene.display, layout="profiler")))
    user.settle()
    return user


def panels(user):
    return user.window.explorer.view.board.panels


def on_axis(user, axis, share=0.5):
    place = axis.mapToScene(QPointF(share * axis.rect().width(), 10))
    return user.window.explorer.view.viewport().mapTo(user.window, place.toPoint())


def wheel(user, pixel, notches):
    viewport = user.window.explorer.view.viewport()
    at, turn = QPointF(viewport.mapFrom(user.window, pixel)), QPoint(0, 120 * notches)
    rest = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(viewport, QWheelEvent(at, at, QPoint(), turn, *rest))


def test_turns_of_the_wheel_add_up_and_undo_as_one(lab):
    before, whole, pixel = lab.scene, panels(lab)[0].visible, lab.on_panel(0, 5)
    for _ in range(4):
        wheel(lab, pixel, 1)
    lab.settle()
    near = panels(lab)[0].visible
    assert np.ptp(whole.ends) / np.ptp(near.ends) == pytest.approx(1.0015**480)
    assert near.across(5) == pytest.approx(whole.across(5), abs=3)
    assert near.top == panels(lab)[1].visible.top < whole.top
    assert lab.window.frames.frame.slices[0].curves[-1].x[[0, -1]] == pytest.approx(near.ends)
    lab.window.workspace.history.undo()
    assert lab.scene == before


def test_one_axis_zooms_alone_and_never_reaches_a_negative_dose(lab):
    whole = panels(lab)[0].visible
    wheel(lab, on_axis(lab, panels(lab)[0].across), -5)
    lab.window.explorer.view.setFocus()
    lab.press("Left", "Left")
    far = panels(lab)[0].visible
    assert (far.top, far.right > 20, far.left > -0.03 * far.right) == (whole.top, True, True)
    assert lab.window.frames.frame.slices[0].curves[-1].x[0] == 0
    lab.press("PgDown", "Shift+Right")
    assert np.ptp(panels(lab)[1].visible.ends) == pytest.approx(3 / 1.4)
    lab.window.explorer.zoom(2)
    lab.window.explorer.zoom_to_fit()
    lab.settle()
    assert panels(lab)[0].visible == whole


@pytest.mark.parametrize("layout", ["profiler", "map"])
def test_the_figures_style_is_honoured_and_edited_by_a_double_click(lab, layout):
    display = replace(lab.scene.display, layout=layout)
    lab.window.workspace.push("Style", replace(lab.scene, figure=STYLE, display=display))
    lab.settle()
    panel = panels(lab)[0]
    assert (panel.visible.ends, panel.visible.reversed_x) == ((2, 8), True)
    assert (panel.across.title, lab.window.explorer.view.board.title.text) == (
        "Dose given",
        "Trial",
    )
    QTest.mouseDClick(lab.window.windowHandle(), LEFT, PLAIN, on_axis(lab, panel.across))
    lab.settle()
    assert lab.front.windowTitle() == "Axis of dose"


def test_a_category_has_one_estimate_and_spread_points_and_a_tooltip(lab):
    each = lab.window.frames.frame.slices[1]
    assert each.curves[-1].x.tolist() == [0, 1, 2]
    assert len(set(each.points.x)) == 12
    assert np.rint(each.points.x).tolist() == [0, 1, 2] * 4
    viewport = lab.window.explorer.view.viewport()
    at = viewport.mapFrom(lab.window, on_axis(lab, panels(lab)[1].across, 0.5))
    QApplication.sendEvent(
        viewport, QHelpEvent(QHelpEvent.Type.ToolTip, at, viewport.mapToGlobal(at))
    )
    assert "Benzyltrimethylammonium &lt;b&gt;chloride" in QToolTip.text()
    QToolTip.hideText()


@pytest.mark.parametrize("width", [10, 40, 90])
def test_shortened_labels_can_be_told_apart(qapp, width):
    assert len(set(shortened(dict(enumerate(SALTS)), QFontMetricsF(QFont()), width))) == 3


def day(text):
    return np.datetime64(text, "s").astype(float) / 86400


@pytest.mark.parametrize(
    ("ticks", "labels", "context"),
    [
        (linear_ticks(0, 2e6, 2), "0|1,000,000|2,000,000", ""),
        (linear_ticks(1990, 2010, 2), "1990|2000|2010", ""),
        (linear_ticks(-0.5, 0.5, 2), "-0.5|0.0|0.5", ""),
        (linear_ticks(0, 4e-9, 2), "0|2e-9|4e-9", ""),
        (log_ticks(-5, 7, 3), "0.0001|1|10,000", ""),
        (log_ticks(-1.5, 2, 4, floor=0.1), "0|1|10|100", ""),
        (date_ticks(day("1958-03"), day("2001-12"), 3), "1960|1980|2000", ""),
        (date_ticks(day("2011-06"), day("2012-08"), 3), "Jul|2012|Jul", ""),
        (date_ticks(day("2011-02-20"), day("2011-03-10"), 3), "22 Feb|1 Mar|8 Mar", "2011"),
        (date_ticks(day("1931-02-20T11"), day("1931-02-21T13"), 3), "12:00|21 Feb|12:00", "1931"),
    ],
)
def test_ticks_are_written_as_people_write_them(ticks, labels, context):
    assert ("|".join(ticks.labels), ticks.context) == (labels, context)
