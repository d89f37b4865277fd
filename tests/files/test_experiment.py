"""A campaign's sheet: its first design, failed runs and candidates, through files and back."""

import numpy as np
import pytest

from gpdesk.errors import InputError
from gpdesk.files.experiment import TypedFactor, experiment
from gpdesk.files.exports.tables_out import save_table
from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read, read_text
from gpdesk.files.reading.records import NoTableError
from gpdesk.files.reloading import reloaded
from gpdesk.scene.answers.responses import with_row_states
from gpdesk.scene.edits import runs, tables
from gpdesk.scene.edits.columns import type_cells
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Use

FACTORS = [
    TypedFactor("heat (°C)", "20", "90", "5"),
    TypedFactor("dose", "0.01", "100", log=True),
    TypedFactor("solvent", categories="water; 1,4-dioxane"),
]
GOALS = [("yield (%)", "max"), ("viscosity", "<= 800")]
FITTED, PENDING, FAILED, CANDIDATE = Use.FITTED, Use.PENDING, Use.FAILED, Use.CANDIDATE


@pytest.fixture(scope="module")
def design():
    return experiment(FACTORS, GOALS, "", 8)


def states(scene, rows=slice(3)):
    return [each.table.uses.array[rows].tolist() for each in scene.each]


def opened(path, roles):
    reading = read(path)
    assert reading.clean
    return imported(reading.table, roles, path, ReadOptions())


def test_a_first_design_keeps_its_steps_scales_and_goals(design):
    heat, dose, solvent = (column.values for column in design.measurements.inputs)
    assert states(design, slice(None)) == [[PENDING] * 8] * 2
    assert set(heat) <= set(range(20, 91, 5))
    assert (dose < 1).sum() == (solvent == 1).sum() == 4
    assert [own.model.log_inputs for own in design.responses] == [(1,), (1,)]
    assert [(own.goal, own.high) for own in design.responses] == [("max", None), ("within", 800)]


def test_a_design_obeys_a_mixture_and_repeats_settings_if_they_are_few():
    scene = experiment(
        [TypedFactor(n, "0", "100", "50") for n in "abc"], GOALS, "a + b + c = 100", 12
    )
    x = scene.measurements.places(slice(None))
    assert (x.sum(axis=1) == 100).all()
    assert np.unique(x, axis=0, return_counts=True)[1].tolist() == [2] * 6


@pytest.mark.parametrize(
    ("factor", "rule", "cause"),
    [
        (TypedFactor("a", "5", "1"), "", "“a”, From must be less"),
        (TypedFactor("a", "0", "1", log=True), "", "“a” is on a log scale"),
        (TypedFactor("a", "0", "ten"), "", "“a”, “ten” is not a number"),
        (TypedFactor("yield", "0", "1"), "", "Two columns are called “yield”"),
        (TypedFactor("a", "0", "1"), "a >= 2", "a >= 2"),
    ],
)
def test_a_mistake_is_named(factor, rule, cause):
    with pytest.raises(InputError, match=cause):
        experiment([factor], GOALS, rule, 8)


def test_a_run_fails_for_all_responses_until_a_number_is_typed(design, tmp_path):
    scene = type_cells(design, 0, 3, [["1", "FAIL"], ["2", ""]])
    project.save(tmp_path / "p.gpdesk", project.Project(scene))
    scene = project.load(tmp_path / "p.gpdesk").scene
    assert states(scene) == [[FAILED, FITTED, PENDING], [FAILED, PENDING, PENDING]]
    assert scene.measurements.data().y.tolist() == [2]
    assert states(type_cells(scene, 0, 3, [["5"]]), 0) == [FITTED, PENDING]
    assert states(type_cells(scene, 1, 4, [["5"]]), 0) == [FAILED, FAILED]
    with pytest.raises(InputError, match="not a number"):
        type_cells(scene, 0, 0, [["failed"]])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_sheet_is_read_back_as_it_is_filled_in(design, tmp_path, suffix):
    path, scene = tmp_path / f"sheet{suffix}", runs.fail_rows(design, np.array([2]))
    scene = type_cells(scene, 7, 3, [["9"]])
    for block in [["failed", ""]], [["failed", ""], ["3", "4"]]:
        save_table(path, with_row_states(type_cells(design, 0, 3, block)))
        scene = reloaded(scene, read(path)).scene
        assert len(scene.table) == 8
    assert states(scene, slice(4)) == [[FAILED, FITTED, FAILED, PENDING]] * 2
    assert scene.measurements.data().y.tolist() == [3, 9]
    assert scene.limits == design.limits


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("rows", [4, 3000])
def test_a_file_with_the_word_opens_with_failed_runs(tmp_path, suffix, rows):
    failed = [0, rows // 2, rows - 1]
    lines = (f"{i}\t{'Failed' if i in failed else i / 2}" for i in range(rows))
    save_table(path := tmp_path / f"f{suffix}", read_text("x\ty\n" + "\n".join(lines)).table)
    uses = opened(path, Roles()).table.uses.array
    assert (len(uses), np.flatnonzero(uses == FAILED).tolist()) == (rows, failed)


def test_pass_and_fail_stay_labels_and_a_column_may_be_called_failed(tmp_path):
    (path := tmp_path / "f.csv").write_text("x,failed,test\n1,0,fail\n2,3,pass\n3,1,fail\n")
    scene = opened(path, Roles((0,), 2))
    assert scene.measurements.data().y.tolist() == [0, 1, 0]
    assert scene.table.columns[1].name == "failed"


def test_a_file_of_headings_gives_them(tmp_path):
    (path := tmp_path / "f.csv").write_text("heat (°C),time,yield\n", encoding="utf-8")
    with pytest.raises(NoTableError) as caught:
        read(path)
    assert caught.value.headings == ("heat (°C)", "time", "yield")


def test_candidates_come_from_a_file_by_name_and_become_runs(design):
    text = "Solvent\tdose\theat\noil\t1\t30\nwater\t2\t40\noil\t1\t30"
    scene = runs.list_file(design, read_text(text).table, "list.csv")
    assert scene.measurements.places(runs.candidates(scene)).tolist() == [[30, 1, 2], [40, 2, 0]]
    scene = type_cells(tables.use_rows(scene, np.array([9]), Use.MASKED), 8, 3, [["7"]])
    assert states(scene, slice(8, None)) == [[FITTED, CANDIDATE], [PENDING, CANDIDATE]]
    assert not len(runs.candidates(dropped := runs.drop_list(scene)))
    assert runs.candidates(runs.list_unmeasured(dropped)).tolist() == [9]
    with pytest.raises(InputError, match=r"no column “dose”. Is “dosse” misspelt"):
        runs.list_file(design, read_text(text.replace("dose", "dosse")).table, "list.csv")
