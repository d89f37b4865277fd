from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from gpdesk.files.projects import project
from gpdesk.scene.edits import tables
from gpdesk.scene.figure_style import AxisStyle, FigureStyle
from gpdesk.scene.frames.frame import Renderer
from tests.ui.driver import LEFT, PLAIN, SHIFT

DOSES = np.repeat(3.0 ** np.arange(-4, 4), 2)


def opening(user, x, y, header="dose (mg),signal"):
    rows = (",".join(map(str, row)) for row in zip(*np.atleast_2d(x), y, strict=True))
    user.paste("\n".join([header, *rows]))
    return user


def response(x):
    return 1 + 9 * x / (x + 0.5) + 0.05 * np.cos(7.0 * np.arange(len(x)) ** 2)


def double_click(user, across, down):
    """At a pixel that is counted from the top left of the area between the axes."""
    canvas = user.window.canvas
    at = (canvas.plot.box.scenePos() + QPointF(across, down)).toPoint()
    at = canvas.viewport().mapTo(user.window, at)
    QTest.mouseDClick(user.window.windowHandle(), LEFT, PLAIN, at)
    user.settle()


def test_the_axis_and_the_tick_follow_automatic_until_the_user_decides(user, tmp_path):
    opening(user, DOSES, response(DOSES))
    assert user.view.log_x
    assert user.find("Log scale for dose").isChecked()
    assert user.curve.label == "Fitted curve"
    chosen = user.window.documents.project
    user.click("Log scale for dose")
    assert not user.view.log_x
    assert not user.picture.frame.fit.model.log_inputs
    user.menu("View", "Log scale", "Let Automatic choose")
    assert user.view.log_x

    # This is how version 0.1.0 saved the same fit.
    old = replace(chosen, scene=tables.with_display(chosen.scene, log_x=False), view=None)
    for saved, log in (old, False), (chosen, True):
        project.save(tmp_path / "p.gpdesk", saved)
        user.window.documents.show(project.load(tmp_path / "p.gpdesk"))
        user.settle()
        assert user.view.log_x == user.find("Log scale for dose").isChecked() == log
        assert user.picture.frame.fit.model.log_inputs == (0,)


def test_a_blank_lies_where_the_model_puts_it_and_can_be_clicked(user, plain):
    x = np.append(0, DOSES)
    opening(user, x, y := response(x)).click("Log scale for dose")
    model = user.picture.frame.fit.model
    assert_allclose(user.view.placed(x), model.placed(x[:, None])[:, 0])
    assert user.curve.x[0] == 0
    assert user.view.at(*user.view.across(x[:1]), 0)[0] == 0
    user.click((0.0, y[0]))
    assert user.window.workspace.selection.tolist() == [0]
    assert Renderer().tidy_view(user.scene, user.window.fits.recipe).floor == user.view.floor


def test_the_tick_on_y_leaves_the_model_and_a_negative_input_has_none(user, plain):
    model = opening(user, DOSES - 1, response(DOSES)).scene.model
    user.click("Log scale for signal")
    assert user.view.log_y
    assert user.scene.model == model
    with pytest.raises(LookupError):
        user.find("Log scale for dose")


def test_several_inputs_share_a_list_of_ticks(user):
    user.menu("File", "New plot to click on", "Two inputs")
    for row in (1, 2, 3), (2, 20, 1), (3, 200, 2):
        user.window.workspace.edit("Add point", tables.add_point, *map(float, row))
    user.tick("Log scale", "x2")
    assert user.scene.model.log_inputs == (1,)
    assert user.picture.frame.maps.view.log_y


def test_the_view_and_the_curve_stop_at_zero_but_a_point_there_is_whole(user, plain):
    x = np.arange(12.0) * 1.5
    view = opening(user, x, 0.6 + x + 0.05 * np.cos(7 * x**2)).view
    assert user.curve.x[0] == 0
    assert 5 < view.across(0.0) < 0.021 * view.width
    assert view.down(0.0) > 0.979 * view.height


def test_a_double_click_edits_an_axis_as_one_step(user, plain):
    days = [f"2024-03-{day:02}" for day in range(1, 17)]
    before = opening(user, days, response(DOSES), "day,signal").scene
    double_click(user, 200, user.view.height + 12)
    user.fill("Title", "March", then="Tab")
    user.click("Reversed")
    user.fill("From", "2024-04-01", then="Tab")
    user.fill("To", "2024-03-20")
    assert "less than To" in user.front.problem.text()
    user.fill("From", "2024-03-05")
    ends = np.array(["2024-03-05", "2024-03-20"], "datetime64[D]").astype(float)
    assert user.scene.figure.axes == (AxisStyle("day", "March", *ends, True),)
    user.press("Ctrl+-", "Ctrl+0")
    assert_allclose(user.view.ends, ends)
    assert user.view.reversed_x
    user.press("Ctrl+Z")
    assert user.scene == before
    assert not user.view.reversed_x


def test_a_title_is_added_above_the_plot_or_from_the_menu(user):
    double_click(user, 300, -8)
    user.fill("Title", "a<b")
    assert (user.scene.figure.title, len(user.scene.table)) == ("a<b", 0)
    user.menu("View", "Axis", "y…")
    user.fill("To", "9")
    assert user.view.top == 9


def test_gestures_on_reversed_axes_keep_to_the_mouse(primer):
    user, figure = primer, FigureStyle(axes=tuple(AxisStyle(n, reversed=True) for n in "xy"))
    user.window.workspace.edit("Reverse", replace, figure=figure)
    assert user.pixel(1, 1).x() < user.pixel(0, 0).x()
    start = user.pixel(-3.0, -2.0)
    user.drag(start, end := start + QPoint(-60, 40))
    assert (user.pixel(-3.0, -2.0) - end).manhattanLength() <= 2
    user.wheel(end, 2)
    assert (user.pixel(-3.0, -2.0) - end).manhattanLength() <= 3
    user.press("Right", "Down")
    assert user.pixel(-3.0, -2.0).x() < end.x() - 20
    assert user.pixel(-3.0, -2.0).y() < end.y() - 20
    user.press("Ctrl+0")
    user.drag((0.0, 1.2), (0.3, 2.0))
    assert_allclose(user.points[1], (0.3, 2.0), atol=0.03)
    user.drag((-0.5, 0.6), (1.5, 2.5), held=SHIFT)
    assert user.window.workspace.selection.tolist() == [1, 2]
