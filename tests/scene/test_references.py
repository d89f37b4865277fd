"""What refers to a column stays true when the column is renamed, scaled, replaced or removed."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk import InputError
from gpdesk.files.importing import imported
from gpdesk.files.reading import read_text
from gpdesk.files.reloading import reloaded
from gpdesk.scene.answers.where import places_of
from gpdesk.scene.edits import added, columns, tables
from gpdesk.scene.figure_style import AxisStyle, FigureStyle
from gpdesk.scene.requests import Span, Where
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Counting

TEXT = "heat (°C),time,yield\n20,1,5\n30,4,6\n60,2,8\n"


def asking(x=(0,), name="heat"):
    scene = imported(read_text(TEXT).table, Roles(x, 2), None, ReadOptions())
    scene = tables.with_display(scene, zooms=(AxisStyle(name, "", 25, 35),))
    figure = FigureStyle(axes=(AxisStyle(name, "Oven", 30, 50, reversed=True),))
    return replace(scene, figure=figure, where=Where("typed", typed="25"), span=Span("20", "40"))


def test_scaling_converts_a_typed_range_and_clears_places_in_the_old_units():
    scene = columns.scale_to(asking(), 0, 0, 1)
    assert scene.figure.axes == (AxisStyle("heat", "Oven", 0.25, 0.75, reversed=True),)
    assert (scene.display.zooms, scene.where.typed, scene.span) == ((), "", Span("", ""))
    assert columns.standardise(asking(), 2).where.typed == "25"


def test_places_along_one_input_are_not_read_along_another():
    assert tables.with_roles(asking(), Roles((1,), 2)).span == Span("", "")
    for roles in Roles((0,), 1), Roles((0, 1), 2):
        assert tables.with_roles(asking(), roles).span == Span("20", "40")
    for text, kept in ("heat\n45\n", False), ("heat,time\n45,3\n", True):
        scene = replace(asking(), where=Where("file", file=read_text(text).table))
        assert bool(tables.with_roles(scene, Roles((1,), 2)).where.file) == kept


def test_a_range_is_dropped_when_numbers_become_categories_or_get_another_step():
    labelled = columns.as_category(asking(), 0)
    assert labelled.figure.axes == (AxisStyle("heat", "Oven", reversed=True),)
    recounted = columns.recount(asking((3,), "row"), Counting(0, 0.1))
    assert recounted.figure.axes == (AxisStyle("x", "Oven", reversed=True),)
    assert labelled.display.zooms == recounted.display.zooms == ()


def test_renaming_a_column_takes_no_axis_from_another():
    with pytest.raises(InputError, match="Another axis"):
        columns.rename(asking(), 2, "heat", "K")
    assert columns.rename(asking(), 1, "heat", "K").figure == asking().figure


def test_a_removed_column_leaves_no_axis_behind():
    scene = added.remove(added.add_empty(asking(name="spare"), "spare"), 3)
    assert scene.figure.axes == scene.display.zooms == ()


def test_a_file_of_places_follows_renamed_inputs():
    file = read_text("time,heat (°C)\n3,45\n4,55\n").table
    scene = replace(asking((0, 1)), where=Where("file", file=file))
    scene = columns.rename(columns.rename(scene, 0, "oven", "C"), 1, "wait", "")
    assert_allclose(places_of(scene.where, scene.measurements), [[45, 3], [55, 4]])


def test_a_formula_cannot_give_other_numbers_than_it_seems_to():
    with pytest.raises(InputError, match="ln or log10"):
        added.add_computed(asking(), "new", "", "LOG(time)")
    scaled = columns.standardise(added.add_computed(asking(), "new", "", "2 time"), 3)
    with pytest.raises(InputError, match="has been scaled"):
        added.with_formula(scaled, 3, "3 time")


def test_added_cells_stay_when_the_file_gains_a_typed_row_or_a_planned_run():
    scene = columns.type_cells(added.add_empty(asking(), "note"), 3, 0, [["70", "3", "9", "11"]])
    scene = columns.type_cells(tables.add_pending(scene, np.array([[80.0]])), 4, 3, [["12"]])
    table = reloaded(scene, read_text(TEXT + "80,5,7\n70,3,9\n")).scene.table
    assert_allclose([c.values[3:] for c in table.columns], [[80, 70], [5, 3], [7, 9], [12, 11]])
