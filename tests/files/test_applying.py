"""A project's choices, applied to another file."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk.errors import InputError
from gpdesk.files.applying import applied, read_alike
from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read
from gpdesk.files.reloading import reloaded
from gpdesk.gp.options import ModelOptions
from gpdesk.scene.edits import added, columns, tables
from gpdesk.scene.figure_style import AxisStyle, FigureStyle
from gpdesk.scene.plan import Limits
from gpdesk.scene.requests import Where
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Counting, Use

OLD = "heat (C),batch,mass,note\n10,1,4,a\n20,2,6,b\n30,3,-999,c\n"
NEW = "extra,mass,batch,heat (C)\n0,8,3,20\n0,-999,4,50\n1,2,4,40\n"


@pytest.fixture
def opened(tmp_path):
    def open_(text, roles):
        (path := tmp_path / "old.csv").write_text(text)
        options = ReadOptions(missing=("-999",))
        return imported(read(path, options).table, roles, path, options)

    return open_


@pytest.fixture
def apply(tmp_path):
    def apply_(scene, text):
        (path := tmp_path / "new.csv").write_text(text)
        reading, options = read_alike(path, scene.source.options)
        return applied(scene, reading, path, options)

    return apply_


def test_choices_follow_the_columns_by_name_and_rows_stay_behind(opened, apply, tmp_path):
    scene = columns.as_category(opened(OLD, Roles((0, 1), 2)), 1)
    scene = columns.rename(columns.scale_to(scene, 0, 0, 1), 2, "weight", "g")
    scene = added.add_computed(scene, "double", "", "2 * weight")
    scene = tables.use_rows(tables.with_roles(scene, Roles((0, 1), 4)), np.array([0]), Use.MASKED)
    model = ModelOptions("matern32(length=2, inputs=[1])", noise=0.5).model().bound(2, (0, 3))
    scene = tables.pin(scene.with_response(model=model), scene.manual)
    scene = replace(scene, report_title="Oven", notes="May", limits=(Limits(1, barred=(0, 2)),))

    new = apply(scene, NEW)
    heat, batch = new.measurements.inputs
    assert_allclose(heat.values, [0.5, 2, 1.5])
    assert (batch.levels, new.limits) == (("3", "4"), (Limits(2, barred=(0,)),))
    assert_allclose(new.measurements.y.values, [16, np.nan, 4])
    assert new.model.noise.number == 0.5
    assert [h.number for h in new.model.kernel.hyperparameters if h.held] == [2]
    assert (new.report_title, new.notes, new.pins) == ("Oven", "", ())
    assert not new.table.uses.array.any()

    project.save(path := tmp_path / "new.gpdesk", project.Project(new))
    (file := tmp_path / "new.csv").write_text(NEW + "1,5,4,10\n")
    grown = reloaded(project.load(path).scene, read(file, new.source.options))
    assert grown.sentence == "1 new row from new.csv."
    assert_allclose(grown.scene.measurements.data().y, [16, 4, 10])


def test_rows_are_numbered_as_before(opened, apply):
    scene = columns.recount(opened("y\n1\n2\n", Roles((1,), 0)), Counting(10, 5))
    assert apply(scene, "y\n4\n5\n7\n").measurements.x.values.tolist() == [10, 15, 20]


def test_only_ranges_that_still_suit_are_kept(opened, apply):
    axes = AxisStyle("heat", "Oven", 0, 35), AxisStyle("mass", low=0, high=10)
    scene = replace(opened(OLD, Roles((0,), 2)), figure=FigureStyle("Title", axes))
    assert apply(scene, NEW).figure == FigureStyle("Title", (AxisStyle("heat", "Oven"), axes[1]))


@pytest.mark.parametrize(("reach", "kept"), [("to 100", "to 100"), ("to 35", ""), ("5", "5")])
def test_a_forecasts_end_is_dropped_once_it_has_passed(opened, apply, reach, kept):
    scene = replace(opened(OLD, Roles((0,), 2)), where=Where("ahead", reach=reach))
    assert apply(scene, NEW).where == Where("ahead", reach=kept)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("heat (C),size\n1,2\n2,3\n", "needs the column “mass”, which new.csv lacks"),
        ("heat (F),mass\n1,2\n2,3\n", r"needs the column “heat \(C\)”.*It has: “heat \(F\)”"),
        ("heat,mass\n1,low\n2,high\n", "“mass” in new.csv holds text"),
        ("heat,mass\n1,-999\n2,-999\n", "No row of new.csv"),
    ],
)
def test_a_file_of_another_kind_is_refused_by_name(opened, apply, text, words):
    with pytest.raises(InputError, match=words):
        apply(opened(OLD, Roles((0,), 2)), text)


def test_a_lone_sheet_may_have_another_name(opened, apply):
    scene = opened(OLD, Roles((0,), 2))
    scene = replace(scene, source=replace(scene.source, options=ReadOptions(sheet="May")))
    assert apply(scene, NEW).source.options.sheet is None
