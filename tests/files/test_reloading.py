import numpy as np
import pytest

from gpdesk import InputError
from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read_text
from gpdesk.files.reloading import reloaded
from gpdesk.scene.edits import columns, tables
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Counting, Table, Use

LOG = "x,y,site\n0,5,a\n10,6,b\n"


def opened(text, roles):
    return imported(read_text(text).table, roles, None, ReadOptions())


@pytest.fixture
def scene():
    masked = tables.use_rows(opened(LOG, Roles()), np.array([0]), Use.MASKED)
    return columns.scale_to(masked, 0, 0, 1)


def test_a_grown_file_adds_scaled_rows_and_keeps_masks(scene):
    reading = read_text(LOG + "20,7,c\n30,8,a\n")
    result = reloaded(scene, reading)
    x, _, site = result.scene.table.columns
    assert result.sentence.startswith("2 new rows")
    assert x.values.tolist() == [0, 1, 2, 3]
    assert [site.levels[int(code)] for code in site.values] == list("abca")
    assert result.scene.table.uses.array.tolist() == [1, 0, 0, 0]
    assert reloaded(result.scene, reading).scene is result.scene


def test_rows_that_a_rewrite_left_alone_keep_their_masks():
    scene = opened("x,y\n0,5\n1,6\n1,6\n2,7\n3,8\n", Roles())
    scene = tables.use_rows(scene, np.array([2, 3]), Use.MASKED)
    scene = tables.use_rows(scene, np.array([4]), Use.HELD_OUT)
    result = reloaded(scene, read_text("x,y\n-1,4\n0,5\n1,6\n1,6\n2,7.5\n3,8\n"))
    assert result.scene.table.uses.array.tolist() == [0, 0, 0, Use.MASKED, 0, Use.HELD_OUT]


def test_a_rewritten_file_is_read_afresh_and_says_so(scene):
    result = reloaded(scene, read_text(LOG.replace("5", "4")))
    assert result.scene.measurements.data().y.tolist() == [4, 6]
    assert "Undo" in result.sentence


def test_new_damage_in_a_column_that_is_not_used_leaves_it_as_text():
    log = "x,y,z\n0,5,1\n1,6,2\n"
    table = reloaded(opened(log, Roles()), read_text(log + "2,7,~1\n")).scene.table
    assert table.columns[1].values.tolist() == [5, 6, 7]
    assert (table.columns[2].levels, table.columns[2].unparsed) == (("1", "2", "~1"), True)


def test_an_empty_column_that_the_reader_now_leaves_out_stays():
    scene = opened("x,y,note\n0,5,\n1,6,\n", Roles())
    assert reloaded(scene, read_text("x,y,note\n0,5\n1,6\n2,7\n")).sentence.startswith("1 new row")


def test_other_columns_are_refused(scene):
    with pytest.raises(InputError, match="have changed"):
        reloaded(scene, read_text(LOG.replace("y", "z")))


def test_row_numbers_go_on_counting():
    result = reloaded(opened("y\n5\n6\n", Roles((1,), 0)), read_text("y\n5\n6\n7\n"))
    assert result.scene.measurements.x.values.tolist() == [1, 2, 3]


def test_a_corrected_category_is_noticed(scene):
    site = reloaded(scene, read_text(LOG.replace(",b", ",c"))).scene.table.columns[2]
    assert site.levels[int(site.values[1])] == "c"


def test_numbers_that_were_made_categories_go_on_as_categories():
    scene = columns.as_category(opened(LOG, Roles()), 0)
    x = reloaded(scene, read_text(LOG + "5,7,a\n10,8,a\n")).scene.measurements.x
    assert (x.levels, x.values.tolist()) == (("0", "10", "5"), [0, 1, 2, 1])


@pytest.mark.parametrize("earlier", [LOG, LOG.replace("5", "4")])
def test_a_pending_run_stays_until_the_file_has_its_result(earlier):
    scene = tables.add_pending(opened(LOG, Roles()), np.array([[20.0], [30.0]]))
    measurements = reloaded(scene, read_text(earlier + "20,7,a\n")).scene.measurements
    assert measurements.x.values[measurements.pending].tolist() == [30]
    assert measurements.data().x.ravel().tolist() == [0, 10, 20]


def test_a_project_that_was_saved_without_the_joined_date_still_reloads():
    text = "year,month,y\n2021,1,5\n2021,2,6\n"
    saved = imported(
        Table.of(*read_text(text).table.columns[:3]), Roles((1,), 2), None, ReadOptions()
    )
    result = reloaded(saved, read_text(text + "2021,3,7\n"))
    assert result.sentence.startswith("1 new row")
    assert result.scene.measurements.data().y.tolist() == [5, 6, 7]


def test_masks_outlast_a_rewrite_after_two_scalings():
    text = "x,y\n" + "".join(f"{i * 0.37:.2f},{np.sin(i):.3f}\n" for i in range(40))
    scene = tables.use_rows(opened(text, Roles()), np.arange(20), Use.MASKED)
    scene = columns.scale_to(columns.standardise(scene, 0), 0, 0, 1)
    result = reloaded(scene, read_text(text.replace("14.43,", "14.44,")))
    assert "read again" in result.sentence
    assert result.scene.table.uses.array.tolist() == [Use.MASKED] * 20 + [0] * 20


def test_a_result_that_was_typed_and_then_logged_counts_once_but_a_replicate_twice():
    scene = tables.add_pending(opened(LOG, Roles()), np.array([[20.0]]))
    scene = columns.type_cells(scene, 2, 1, [["7"]])
    data = reloaded(scene, read_text(LOG + "10,6,b\n20,7,c\n")).scene.measurements.data()
    assert data.y.tolist() == [5, 6, 6, 7]


def test_row_numbers_keep_their_start_and_step_through_a_project_and_a_reload(tmp_path):
    scene = columns.recount(opened("y\n5\n6\n", Roles((1,), 0)), Counting(0, 0.1))
    project.save(tmp_path / "a.gpdesk", project.Project(scene))
    scene = project.load(tmp_path / "a.gpdesk").scene
    for text in "y\n5\n6\n7\n8\n", "y\n1\n6\n7\n8\n":
        x = reloaded(scene, read_text(text)).scene.measurements.x
        assert x.values.tolist() == [0, 0.1, 0.2, 0.3]
