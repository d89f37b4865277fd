from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk import InputError
from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read_text
from gpdesk.files.reloading import reloaded
from gpdesk.scene.edits import added, columns, tables
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Counting, Use

HEAD = "day,dry mass (g),area (m²),abs,site\n"
ROWS = "2024-03-01,2,4,1,a\n2024-03-03,6,3,-2,b\n2024-03-10,8,,3,a\n"
NAN = np.nan


def opened(roles=Roles((0,), 1)):  # noqa: B008
    return imported(read_text(HEAD + ROWS).table, roles, None, ReadOptions())


def computed(formula="dry mass / area"):
    return added.add_computed(opened(), "new", "", formula)


def last(scene):
    return scene.table.columns[-1].values


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("dry mass / area", [0.5, 2, NAN]),
        ("=[dry mass (g)] / Area (m²)", [0.5, 2, NAN]),
        ("2 dry mass²", [8, 72, 128]),
        ("abs(abs) + abs", [2, 0, 6]),
        ("area > 3", [1, 0, NAN]),
        ("day - 2024-02-28", [2, 4, 11]),
        ("(day + 1) - day", [1, 1, 1]),
    ],
)
def test_a_formula_is_read_as_people_write_it(formula, expected):
    assert_allclose(last(computed(formula)), expected)


@pytest.mark.parametrize(
    ("formula", "problem"),
    [
        ("aera * 2", "Did you mean “area”"),
        ("site + 1", "holds text"),
        ("day * 2", "Subtract one date"),
        ("new + 1", "from itself"),
        ("(area", "do not pair up"),
        ("area * 1,5", "with a point"),
        ("area / 0", "no number in any row"),
        ("day - 2024-13-01", "not a date"),
        ("__import__('os')", "no meaning"),
    ],
)
def test_a_bad_formula_is_explained(formula, problem):
    with pytest.raises(InputError, match=problem):
        computed(formula)


def test_a_formula_follows_renames_edits_and_new_rows_and_is_saved(tmp_path):
    scene = added.add_computed(computed(), "twice", "", "2 new")
    scene = columns.rename(scene, 2, "dry mass", "m²")
    project.save(tmp_path / "a.gpdesk", project.Project(scene))
    scene = project.load(tmp_path / "a.gpdesk").scene
    assert scene.table.columns[5].formula == "[dry mass (g)] / [dry mass (m²)]"
    scene = columns.type_cells(scene, 2, 1, [["8", "2"], ["9", "3"]])
    assert_allclose(last(scene), [1, 4, 8, 6])


def test_a_computed_cell_is_not_typed_over_and_its_sources_keep_their_meaning():
    with pytest.raises(InputError, match="is computed as"):
        columns.type_cells(computed(), 0, 5, [["1"]])
    for change in columns.standardise, columns.as_category:
        with pytest.raises(InputError, match="“new” is computed from it"):
            change(computed(), 2)
    kept = columns.type_cells(added.with_formula(computed(), 5, ""), 0, 5, [["1"]])
    assert_allclose(last(kept), [1, 2, NAN])


def test_removing_a_column_keeps_the_roles_and_limits_of_later_ones():
    scene = added.add_computed(added.add_empty(opened(), "spare"), "new", "", "area")
    scene = tables.with_roles(scene, Roles((6,), 1))
    scene = added.remove(scene.with_plan(scene.plan.with_limits(6, low=1.0)), 5)
    assert (scene.measurements.x.name, scene.plan.limits_of(5).low) == ("new", 1)
    for index, problem in (5, "being fitted"), (3, "comes from the file"):
        with pytest.raises(InputError, match=problem):
            added.remove(scene, index)


def test_reload_computes_new_rows_and_typed_cells_stay_with_theirs():
    scene = added.add_empty(computed(), "note")
    scene = columns.type_cells(scene, 1, 6, [["7"]])
    scene = tables.use_rows(tables.with_roles(scene, Roles((0,), 5)), np.array([0]), Use.MASKED)
    row = "2024-02-01,9,3,1,a\n"
    grown = reloaded(scene, read_text(HEAD + ROWS + row)).scene
    assert_allclose(
        [grown.measurements.y.values, last(grown)], [[0.5, 2, NAN, 3], [NAN, 7, NAN, NAN]]
    )
    moved = reloaded(scene, read_text(HEAD + row + ROWS)).scene
    assert_allclose(
        [moved.measurements.y.values, last(moved)], [[3, 0.5, 2, NAN], [NAN, NAN, 7, NAN]]
    )
    assert moved.table.uses.array.tolist() == [0, 1, 0, 0]


def test_a_formula_of_the_row_number_follows_its_step():
    scene = added.add_computed(opened(Roles((5,), 1)), "new", "", "10 row")
    assert_allclose(last(columns.recount(scene, Counting(0, 0.5))), [0, 5, 10])


def test_an_axis_keeps_its_style_when_its_column_is_renamed():
    scene = opened()
    scene = replace(
        scene, figure=scene.figure.with_axis(replace(scene.figure.axis("day"), title="T"))
    )
    assert columns.rename(scene, 0, "date", "").figure.axis("date").title == "T"
