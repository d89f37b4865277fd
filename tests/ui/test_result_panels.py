"""Several responses drawn at once: stacked panels, rows of the profiler, and their figures."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF

from gpdesk.drawing.figure import Figure, Page
from gpdesk.drawing.plot import Axes
from gpdesk.drawing.theme import LIGHT
from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read
from gpdesk.scene.edits import columns, tables
from gpdesk.scene.frames.frame import OtherFit, Renderer
from gpdesk.scene.frames.groups import grouping_of
from gpdesk.scene.view import View
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Column, Use


@pytest.fixture
def results(tmp_path):
    """Makes a scene of two results, of which the first ends early."""

    def make(*inputs):
        rows = (
            f"{i},{'pq'[i % 2]},{i * 7 % 5},{2 * i + i % 3 if i < 12 else ''},{900 - 5 * i + i % 2}"
            for i in range(16)
        )
        (path := tmp_path / "a.csv").write_text("\n".join(["t,diet,heat,up,down", *rows]))
        scene = imported(read(path).table, Roles(inputs, 3), path, ReadOptions())
        scene = tables.with_results(scene, [4])
        return scene.for_each(lambda each: each.with_response(model=each.model.by_hand))

    return make


def show(user, scene):
    user.window.documents.show(project.Project(scene))
    user.settle()


def test_a_click_turns_to_a_panel_whose_points_can_then_be_edited(user, results):
    show(user, replace(results(0), editable=True))
    (other,) = user.picture.frame.others
    assert user.view.top < 100 < 800 < other.view.bottom
    assert user.view.right > 15
    lower = user.pixel(8, user.view.bottom - (user.view.top - user.view.bottom) / 2)
    user.click(lower)
    assert (user.scene.shown, len(user.scene.table)) == (1, 16)
    user.drag(user.pixel(4, 880), user.pixel(4, 850))
    assert user.scene.measurements.y.values[4] == pytest.approx(850, abs=1)
    user.click(user.pixel(9.5, 890))
    assert user.scene.measurements.y.values[16] == pytest.approx(890, abs=1)
    user.choose("Layout", "One result")
    assert (user.picture.frame.others, user.window.canvas.plot.tiling) == ((), None)


def test_rows_of_the_profiler_line_up_and_share_their_setting(user, results):
    show(user, tables.with_display(results(0, 2), layout="profiler"))
    view = user.window.explorer.view
    for upper, lower in zip(*view.board.rows, strict=True):
        assert upper.box.scenePos().x() == lower.box.scenePos().x()
        assert (upper.visible.ends, upper.box.size()) == (lower.visible.ends, lower.box.size())
    user.click(user.on_panel(0, 3))
    (other,) = user.window.frames.frame.others
    assert other.frame.slices[0].setting == pytest.approx(3, abs=0.1)
    assert other.frame.slices[1].curves[0].prediction.estimate == pytest.approx(885, abs=3)
    place = view.board.rows[1][0].box.scenePos() + QPointF(20, 20)
    user.click(view.viewport().mapTo(user.window, place.toPoint()))
    assert view.board.panels is view.board.rows[user.scene.shown] is view.board.rows[1]


@pytest.mark.parametrize("layout", [None, "together", "profiler"])
def test_a_figure_has_every_result_and_one_legend(qtbot, results, layout):
    scene = tables.use_rows(results(0, 1).showing(1), np.array([3]), Use.MASKED).showing(0)
    scene = tables.with_display(scene, layout=layout)
    renderer = Renderer()
    renderer.others = [OtherFit(each.manual) for each in scene.each]
    svg = Figure.of(scene, scene.manual, Page(), renderer).encoded(".svg").decode()
    for words in ">up<", ">down<", ">t<", ">Masked (not used)<", "band for the true curve<":
        assert svg.count(words) == 1, words


def test_a_group_keeps_its_colour_in_a_result_that_lacks_another_group(results):
    scene = tables.with_display(results(0, 1), layout="together")
    for row in range(0, 12, 2):
        scene = columns.type_cells(scene, row, 3, [[""]])
    assert [grouping_of(each).shown[-1].rank for each in scene.each] == [1, 1]


@pytest.mark.parametrize("kept", [0, 1, 2])
def test_a_result_with_hardly_any_rows_does_not_stop_the_others(user, results, kept):
    scene = columns.type_cells(results(0, 2), kept, 3, [[""]] * (12 - kept))
    show(user, scene.showing(1))
    assert user.window.frames.frame.main
    user.choose("Layout", "One input at a time, all results")
    assert len(user.window.explorer.view.board.rows) == 2


def test_whole_years_have_no_ticks_between_them(qtbot):
    axes, years = Axes(pg.GraphicsWidget()), Column("year", Cells.of([2001, 2002, 2003]))
    axes.label_axes(years, years, LIGHT)
    axes.look_at(View(2000.9, 2003.1))
    labels = axes.layout().itemAt(3, 1).laid_out(900).labels
    assert [label.lines for label in labels] == [("2001",), ("2002",), ("2003",)]
